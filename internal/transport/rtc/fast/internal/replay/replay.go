// Package replay remembers which recent sequence numbers have been seen
// (RFC 6347, section 4.1.2.6).
package replay

// Size is how many numbers a window spans, its highest included.
const Size = 64

// A Window is empty when zero.
type Window struct {
	highest uint64
	seen    uint64 // bit i stands for highest-i
}

// Highest returns the highest number marked.
func (w *Window) Highest() uint64 { return w.highest }

// Fresh reports whether n is certain not to have been marked.
func (w *Window) Fresh(n uint64) bool {
	if n > w.highest {
		return true
	}
	age := w.highest - n
	return age < Size && w.seen&(1<<age) == 0
}

// Mark records n.
func (w *Window) Mark(n uint64) {
	if n > w.highest {
		w.seen <<= n - w.highest
		w.highest = n
	}
	w.seen |= 1 << (w.highest - n)
}
