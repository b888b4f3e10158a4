package tinyfmt

import (
	"errors"
	"fmt"
	"reflect"
	"testing"
)

func TestItAgreesWithFmt(t *testing.T) {
	type name string
	const format = "%v, %q, %v%v (%v) %v."
	args := []any{"50%v", name("a\"b"), -3, uint64(1 << 63), errors.New("no"), reflect.TypeFor[[]int]()}
	if got, want := Format(format, args...), fmt.Sprintf(format, args...); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
