package physics

import (
	"slices"
	"testing"
)

func TestSortingAllocatesNothingWhileTheListHasRoom(t *testing.T) {
	var s stepper
	s.queue = make([]sortedContact, 0, 301)
	// The first run, which AllocsPerRun does not count, sorts one contact. The second fills the list.
	length := 1
	allocations := testing.AllocsPerRun(1, func() {
		s.queue = s.queue[:length]
		for i := range s.queue {
			s.queue[i].key = uint64(length - i)
		}
		s.sortQueue()
		length = cap(s.queue)
	})
	if allocations != 0 {
		t.Errorf("sorting a longer list allocated %v times, want 0", allocations)
	}
	if !slices.IsSortedFunc(s.queue, func(a, b sortedContact) int { return int(a.key) - int(b.key) }) {
		t.Errorf("the list is not in the order of its keys: %v", s.queue)
	}
}
