package physics

import "math"

// A pair is two colliders that may meet in this tick. The collider a comes first in order, so
// it is always a body.
type pair struct {
	a, b    *collider
	contact int32 // its index in the stepper's contacts, or -1
	active  bool  // The solver keeps the two apart.

	// These hold what the pair's last sweep found.
	hit     impact
	hasHit  bool // The field hit is valid.
	waiting bool // The hit should become an active contact once it is the earliest.
}

func (p *pair) key() uint64 { return uint64(p.a.order)<<32 | uint64(p.b.order) }

// relativeMove returns a's move relative to b.
func (p *pair) relativeMove() vec { return p.a.move.sub(p.b.move) }

// findPairs runs the broad phase over the moves that the bodies would make if
// nothing were in the way.
func (s *stepper) findPairs() {
	var width int64
	if len(s.solids) > fewItems {
		for i := range s.solids {
			box := s.solids[i].sweptBounds(0)
			width += max(box.hi.x-box.lo.x, box.hi.y-box.lo.y)
		}
		width /= int64(len(s.solids))
	}
	s.grid.reset(len(s.solids), width)
	s.commonFilter = filter{math.MaxUint16, math.MaxUint16}
	for i := range s.solids {
		a := &s.solids[i]
		a.slot, a.parent = int32(i), int32(i)
		box := a.sweptBounds(4 * slop)
		s.pairUp(a, &box, nil)
		s.grid.put(a.slot, &box)
		s.commonFilter = filter{s.commonFilter.layer & a.layer, s.commonFilter.ignore & a.ignore}
	}
}

// growBounds finds the further pairs of a body that a contact has sent outside
// its bounds.
func (s *stepper) growBounds(a *collider) {
	old := s.grid.items[a.slot].bounds
	box := old
	box.include(a.sweptBounds(slop))
	if box == old {
		return
	}
	box.include(a.sweptBounds(4 * slop))
	s.pairUp(a, &box, &old)
	s.grid.put(a.slot, &box)
}

// pairUp pairs a with whatever meets box, except what meets done.
func (s *stepper) pairUp(a *collider, box, done *bounds) {
	// Players who pass through each other often crowd together, and would each find all the rest.
	if a.collidesWith(s.commonFilter) {
		for _, i := range s.grid.search(box) {
			if done == nil || !done.overlaps(&s.grid.items[i].bounds) {
				s.addPair(a, &s.solids[i])
			}
		}
	}
	s.world.tree.search(box, func(leaf *node) {
		if done == nil || !done.overlaps(&leaf.bounds) {
			s.addPair(a, &s.world.pieces[leaf.item])
		}
	})
}

func (s *stepper) addPair(a, b *collider) {
	if b.order < a.order {
		a, b = b, a
	}
	switch {
	case !a.collidesWith(b.filter):
	case a.sensor != b.sensor:
		s.sensorPairs = append(s.sensorPairs, pair{a: a, b: b, contact: -1})
	case a.mass != 0 || b.mass != 0:
		s.pairs = append(s.pairs, pair{a: a, b: b, contact: -1})
	}
}

// findTouches makes a contact for each pair that touches as the tick begins.
func (s *stepper) findTouches() {
	for i := range s.pairs {
		p := &s.pairs[i]
		near, ok := nearest(&p.a.shape, &p.b.shape, slop)
		if !ok || near.corner && !p.a.isCircle && !p.b.isCircle {
			continue
		}
		if near.normal, ok = p.b.fixGhostNormal(near.normal, &p.a.shape); !ok {
			continue
		}
		c := s.addContact(p, near.normal, vec{})
		p.a.addSupport(c)
		p.b.addSupport(c)
		// A corner only blocks once a sweep shows that the path goes into it.
		if !near.corner {
			s.activate(p, c)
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
		if p.active || round > 1 && !p.waiting && max(p.a.sweepRound, p.b.sweepRound) < round {
			continue
		}
		p.hit, p.hasHit = p.impact()
		p.waiting = p.hasHit
		if p.hasHit {
			p.hit.normal, p.waiting = p.b.fixGhostNormal(p.hit.normal, &p.a.shape)
		}
		if p.waiting {
			found = true
			p.a.noteImpact(p.hit.time)
			p.b.noteImpact(p.hit.time)
		}
	}
	if !found {
		return false
	}
	for i := range s.pairs {
		p := &s.pairs[i]
		if p.waiting && p.a.isFirstImpact(p.hit.time) && p.b.isFirstImpact(p.hit.time) {
			c := s.addContact(p, p.hit.normal, p.relativeMove().scale(p.hit.time))
			c.allowGrazeOverlap()
			s.activate(p, c)
		}
	}
	for i := range s.pairs {
		if p := &s.pairs[i]; p.waiting {
			p.waiting = !p.active
			p.a.clearImpact()
			p.b.clearImpact()
		}
	}
	return true
}

func (p *pair) impact() (impact, bool) {
	a, b, move := &p.a.shape, &p.b.shape, p.relativeMove()
	if hit, ok := sweep(a, b, move, graze); ok {
		return hit, true
	}
	swing := p.a.rotationReach() + p.b.rotationReach()
	if swing <= graze {
		return impact{}, false
	}
	// The straight path is clear, but a turning corner may reach across the gap
	// at its end. The solver can tell, if the two start on their own sides.
	moved := *a
	moved.pos = a.pos.add(move)
	near, ok := nearest(&moved, b, swing)
	ok = ok && !near.corner && near.gap-move.dot(near.normal) >= -graze
	return impact{ratioOne, near.normal}, ok
}

// noteImpact records an impact on a at the given time. An immovable collider keeps its path, so
// it can take any number of impacts in a round.
func (a *collider) noteImpact(time int64) {
	if a.mass != 0 {
		a.firstImpactLeft = max(a.firstImpactLeft, ratioOne-time)
	}
}

func (a *collider) isFirstImpact(time int64) bool { return a.firstImpactLeft <= ratioOne-time }

func (a *collider) clearImpact() {
	if a.mass != 0 {
		a.firstImpactLeft = 0
	}
}
