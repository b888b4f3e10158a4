package replay

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestWindowAgreesWithASet(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		var w Window
		seen, highest := map[uint64]bool{}, uint64(0)
		for _, n := range rapid.SliceOf(rapid.Uint64Range(0, 3*Size)).Draw(t, "numbers") {
			w.Mark(n)
			seen[n], highest = true, max(highest, n)
			for n := range uint64(4 * Size) {
				if want := !seen[n] && n+Size > highest; w.Fresh(n) != want {
					t.Fatalf("Fresh(%d) is %v with %d highest", n, !want, highest)
				}
			}
		}
	})
}
