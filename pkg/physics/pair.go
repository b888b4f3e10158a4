package physics

// A pair is two actors that may meet in this tick. a comes first in order, so
// it is always a body.
type pair struct {
	a, b    *actor
	contact int32 // its index in the stepper's contacts, or -1
	armed   bool  // the solver keeps the two apart

	// What its last sweep found.
	hit     impact
	struck  bool // hit is valid
	waiting bool // and should be armed, once it is the earliest
}

func (p *pair) key() uint64 { return uint64(p.a.order)<<32 | uint64(p.b.order) }

// closing returns a's move as b sees it.
func (p *pair) closing() vec { return p.a.move.sub(p.b.move) }

// findPairs runs the broad phase over the moves that the bodies would make if
// nothing were in the way.
func (s *stepper) findPairs() {
	var width int64
	if len(s.solids) > fewItems {
		for i := range s.solids {
			box := s.solids[i].path(0)
			width += max(box.hi.x-box.lo.x, box.hi.y-box.lo.y)
		}
		width /= int64(len(s.solids))
	}
	s.grid.reset(len(s.solids), width)
	for i := range s.solids {
		a := &s.solids[i]
		a.slot, a.parent = int32(i), int32(i)
		box := a.path(4 * slop)
		s.pairUp(a, &box, nil)
		s.grid.put(a.slot, &box)
	}
}

// widenPath finds the further pairs of a body that a contact has sent outside
// its bounds.
func (s *stepper) widenPath(a *actor) {
	old := s.grid.items[a.slot].bounds
	box := old
	if box.include(a.path(slop)); box == old {
		return
	}
	box.include(a.path(4 * slop))
	s.pairUp(a, &box, &old)
	s.grid.put(a.slot, &box)
}

// pairUp pairs a with whatever meets box, except what meets done.
func (s *stepper) pairUp(a *actor, box, done *bounds) {
	for _, i := range s.grid.search(box) {
		if done == nil || !done.meets(&s.grid.items[i].bounds) {
			s.addPair(a, &s.solids[i])
		}
	}
	s.world.tree.search(box, func(leaf *node) {
		if done == nil || !done.meets(&leaf.bounds) {
			s.addPair(a, &s.world.pieces[leaf.item])
		}
	})
}

func (s *stepper) addPair(a, b *actor) {
	if b.order < a.order {
		a, b = b, a
	}
	switch {
	case !a.admits(b.filter):
	case a.sensor != b.sensor:
		s.sensed = append(s.sensed, pair{a: a, b: b, contact: -1})
	case a.mass != 0 || b.mass != 0:
		s.pairs = append(s.pairs, pair{a: a, b: b, contact: -1})
	}
}

// findTouches makes a contact for each pair that touches as the tick begins.
func (s *stepper) findTouches() {
	for i := range s.pairs {
		p := &s.pairs[i]
		near, ok := nearest(&p.a.shape, &p.b.shape, slop)
		if !ok || near.corner && !p.a.round && !p.b.round {
			continue
		}
		if near.normal, ok = p.b.smooth(near.normal, &p.a.shape); !ok {
			continue
		}
		c := s.addContact(p, near.normal, vec{})
		p.a.feel(c)
		p.b.feel(c)
		// A corner only blocks once a sweep shows that the path goes into it.
		if !near.corner {
			s.arm(p, c)
		}
	}
	s.wake()
}

// findImpacts sweeps the pairs whose moves have changed, and reports whether any
// collide. Only a body's earliest impact counts: it changes the body's path, and
// obeying the later ones would bounce it off things that it never reaches.
func (s *stepper) findImpacts(round int8) (found bool) {
	for i := range s.pairs {
		p := &s.pairs[i]
		if p.armed || round > 1 && !p.waiting && max(p.a.stirred, p.b.stirred) < round {
			continue
		}
		p.hit, p.struck = p.impact()
		if p.waiting = p.struck; p.struck {
			p.hit.normal, p.waiting = p.b.smooth(p.hit.normal, &p.a.shape)
		}
		if p.waiting {
			found = true
			p.a.expect(p.hit.time)
			p.b.expect(p.hit.time)
		}
	}
	if !found {
		return false
	}
	for i := range s.pairs {
		p := &s.pairs[i]
		if p.waiting && p.a.expects(p.hit.time) && p.b.expects(p.hit.time) {
			c := s.addContact(p, p.hit.normal, p.closing().scale(p.hit.time))
			c.forgiveGraze()
			s.arm(p, c)
		}
	}
	for i := range s.pairs {
		if p := &s.pairs[i]; p.waiting {
			p.waiting = !p.armed
			p.a.forget()
			p.b.forget()
		}
	}
	return true
}

func (p *pair) impact() (impact, bool) {
	a, b, move := &p.a.shape, &p.b.shape, p.closing()
	if hit, ok := sweep(a, b, move, graze); ok {
		return hit, true
	}
	swing := p.a.swing() + p.b.swing()
	if swing <= graze {
		return impact{}, false
	}
	// The straight path is clear, but a turning corner may reach across the gap
	// at its end. The solver can tell, if the two start on their own sides.
	moved := *a
	moved.pos = a.pos.add(move)
	near, ok := nearest(&moved, b, swing)
	ok = ok && !near.corner && near.gap-move.dot(near.normal) >= -graze
	return impact{whole, near.normal}, ok
}

// expect notes an impact on a at the given time. What nothing pushes keeps its
// path, and so can take any number in a round.
func (a *actor) expect(time int64) {
	if a.mass != 0 {
		a.lead = max(a.lead, whole-time)
	}
}

func (a *actor) expects(time int64) bool { return a.lead <= whole-time }

func (a *actor) forget() {
	if a.mass != 0 {
		a.lead = 0
	}
}
