package reference

import (
	"errors"
	"math/bits"
)

// A Change is what a snapshot of a view does to one part.
type Change string

// The changes, in the order of the page's table.
const (
	Updated   Change = "updated"
	Deferred  Change = "deferred"
	FromOlder Change = "from an older view"
	FromZeros Change = "from zeros"
	Hidden    Change = "hidden"
)

// readView reads the body of a game with secrets.
func (d *Decoder) readView(r *reader, s *Snapshot) {
	s.Scalars[tickScalar] = uint64(s.Tick)
	s.Changes = map[int]Change{}
	number := -1
	for range r.count() {
		number += 1 + r.count()
		if number >= len(d.parts) {
			r.fail(errors.New("a change goes past the last part"))
			return
		}
		s.Changes[number] = d.readChange(r, s.Frame, number)
	}
	r.flag() // More events are waiting.
	if count := r.count(); count > 0 {
		s.Events = d.readEvents(r, s.Tick, count, r.count())
	}
	s.Hash = d.viewHash(s)
}

func (d *Decoder) readChange(r *reader, view Frame, number int) Change {
	p := d.parts[number]
	zeros := 0 // A change starts with up to three, and then a one.
	for zeros < 4 && !r.flag() {
		zeros++
	}
	switch zeros {
	case 0:
		d.readDelta(r, view.Scalars, p.numbers)
		return Updated
	case 1:
		if len(d.frames) == 0 {
			r.fail(ErrNoBaseline)
		} else {
			d.copyPart(view, d.frames[len(d.frames)-1], number)
		}
		return Deferred
	case 2:
		return d.readRebase(r, view, number)
	case 3:
		d.resetPart(view, number, 0)
	default:
		r.fail(errors.New("a change starts with four zeros"))
	}
	return Hidden
}

// readRebase reads a change whose delta does not start from the baseline.
func (d *Decoder) readRebase(r *reader, view Frame, number int) Change {
	p, change := d.parts[number], FromZeros
	age := r.count()
	switch {
	case age > 0:
		d.copyPart(view, d.baseline(r, view.Tick, age), number)
		change = FromOlder
	case !p.secret || r.flag():
		d.resetPart(view, number, p.all())
	default:
		d.resetPart(view, number, r.bits(len(p.numbers)))
	}
	d.readDelta(r, view.Scalars, p.numbers)
	return change
}

func (d *Decoder) copyPart(view, from Frame, number int) {
	view.Masks[number] = from.Masks[number]
	for _, n := range d.parts[number].numbers {
		view.Scalars[n] = from.Scalars[n]
	}
}

func (d *Decoder) resetPart(view Frame, number int, mask uint64) {
	view.Masks[number] = mask
	for _, n := range d.parts[number].numbers {
		view.Scalars[n] = 0
	}
}

func (d *Decoder) viewHash(s *Snapshot) uint32 {
	var hash uint32
	for number, p := range d.parts {
		mask := s.Masks[number]
		if mask == 0 || s.Changes[number] == Deferred {
			continue
		}
		h := mask ^ uint64(len(p.numbers))
		for i, n := range p.numbers {
			if mask>>i&1 == 1 {
				h = (bits.RotateLeft64(h, 23) ^ s.Scalars[n]) * 0x9e3779b97f4a7c15
			}
		}
		hash += uint32(h>>32) * uint32(2*number+1)
	}
	return hash
}
