package reference

import (
	"cmp"
	"slices"
)

const (
	maxPartScalars = 64
	noSeat         = -1
)

// A part is a group of scalars that a view's snapshots carry together.
type part struct {
	numbers []int // of its scalars in the frame
	secret  bool
	seat    int
}

// all returns the mask of all the part's scalars.
func (p part) all() uint64 { return 1<<len(p.numbers) - 1 }

// group orders the parts: the public ones, the secret ones with no seat, and then seat by seat.
func (p part) group() int {
	if !p.secret {
		return noSeat - 1
	}
	return p.seat
}

// An owner is a secret value, or the frame for the public scalars.
type owner struct {
	secret bool
	open   *part // or nil
}

type partitioner struct {
	seats int
	next  int     // the number of the next scalar
	parts []*part // in the order in which they were opened
}

// partition returns a game's parts, in the order of their numbers.
func partition(g Game) []part {
	p, public := partitioner{seats: g.Seats}, owner{}
	for _, field := range g.frame().children {
		if p.next == tickScalar {
			p.next++
		} else {
			p.walk(field, &public, noSeat)
		}
	}
	var parts []part
	for _, opened := range p.parts {
		parts = append(parts, *opened)
	}
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(a.group(), b.group()) })
	return parts
}

// walk adds a value's scalars to the parts. The page lists the three rules that close a part.
func (p *partitioner) walk(v value, o *owner, seat int) {
	if v.secret {
		o = &owner{secret: true}
	}
	size := v.size()
	if o.open != nil && size <= maxPartScalars && len(o.open.numbers)+size > maxPartScalars {
		o.open = nil // rule 1
	}
	if v.kind != kindComposite {
		p.addScalar(o, seat)
		return
	}
	isLargeArray := v.isArray && size > maxPartScalars
	isBySeat := v.isArray && seat == noSeat && len(v.children)%p.seats == 0
	if isLargeArray {
		o.open = nil // rule 2
	}
	for i, child := range v.children {
		if v.isArray && v.secret && child.kind == kindComposite {
			o.open = nil // rule 3
		}
		if isBySeat {
			seat = i / (len(v.children) / p.seats)
		}
		p.walk(child, o, seat)
	}
	if isLargeArray {
		o.open = nil // rule 2
	}
}

func (p *partitioner) addScalar(o *owner, seat int) {
	if o.open == nil {
		o.open = &part{secret: o.secret, seat: seat}
		p.parts = append(p.parts, o.open)
	}
	o.open.numbers = append(o.open.numbers, p.next)
	p.next++
}

// size counts a value's scalars, without those of the secret values inside it.
func (v value) size() int {
	if v.kind != kindComposite {
		return 1
	}
	size := 0
	for _, child := range v.children {
		if !child.secret {
			size += child.size()
		}
	}
	return size
}
