package expect

import (
	"fmt"
	"slices"
	"testing"
)

type recorder []string

func (*recorder) Helper() {}

func (r *recorder) Errorf(format string, args ...any) { *r = append(*r, fmt.Sprintf(format, args...)) }

func TestEachCheckFailsOnlyBeyondItsLimit(t *testing.T) {
	var got recorder
	for n := 1; n <= 3; n++ {
		Equal(&got, "equal", n, 2)
		AtMost(&got, "at most", n, 2)
		AtLeast(&got, "at least", n, 2)
		Below(&got, "below", n, 3)
		Above(&got, "above", n, 1)
		Between(&got, "between", n, 2, 2)
	}
	want := recorder{
		"equal: got 1, want 2", "at least: got 1, want at least 2", "above: got 1, want more than 1", "between: got 1, want at least 2",
		"equal: got 3, want 2", "at most: got 3, want at most 2", "below: got 3, want less than 3", "between: got 3, want at most 2",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got the failures %q, want %q", got, want)
	}
}
