package prefetch

import "testing"

func TestASpanHasTheSizeOfItsValueAndAnyCanBeFetched(t *testing.T) {
	type value struct{ _ [17]uint32 }
	var f Footprint
	var fields struct{ a, b, c value }
	for name, c := range map[string]struct {
		span Span
		size uintptr
	}{
		"all": {Of(new(value)), 68}, "head": {Head(new(value), 10), 10}, "slice": {Slice(make([]value, 2, 9)), 136}, "behind": {Behind(new(value)), 68},
		"between":    {Between(&fields.a, &fields.c), 136},
		"no pointer": {Behind(value{}), 0}, "nil": {Behind(nil), 0}, "nil pointer": {Of((*value)(nil)), 0}, "nil slice": {Slice([]value(nil)), 0},
	} {
		f.Add(c.span, c.span, c.span)
		if c.span.size != c.size {
			t.Errorf("%s has %d bytes, want %d", name, c.span.size, c.size)
		}
	}
	f.Fetch()
	if f.count != len(f.spans) {
		t.Errorf("a full footprint has %d spans, want %d", f.count, len(f.spans))
	}
}
