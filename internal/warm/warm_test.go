package warm

import "testing"

func TestASpanNeverPassesTheEndOfItsValue(t *testing.T) {
	type value struct{ _ [17]uint32 }
	for name, c := range map[string]struct {
		span Span
		size uintptr
	}{
		"all": {Of(new(value), All), 68}, "some": {Of(new(value), 10), 10}, "behind": {Behind(new(value)), 68},
		"no pointer": {Behind(value{}), 0}, "unaligned": {Behind(new([70]byte)), 0}, "nil": {Behind(nil), 0}, "nil pointer": {Behind((*value)(nil)), 0},
	} {
		if c.span.Touch(); c.span.size != c.size {
			t.Errorf("%s has %d bytes, want %d", name, c.span.size, c.size)
		}
	}
}
