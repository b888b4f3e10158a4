package physics

// A game can ask for what a wall forbids, by shortening a rope or moving an anchor. The projection
// knows nothing of contacts, so it would drag the body into the wall. Instead the body stops there,
// and the joint stays apart and bears a strain.

// wallPasses is enough for a move to slide along one wall and into a corner.
const wallPasses = 3

// minStrainGap is more than a projection and rounding leave in a joint that is free to close.
const minStrainGap = 2 * jointSlop

// gap returns the change that would close a joint along c. It returns 0 for an angle, a motor
// or a spring.
func (c *constraint) gap() int64 {
	if !c.isPositional() || c.dir == (vec{}) {
		return 0
	}
	low, high := c.correction()
	return max(low, 0) + min(high, 0)
}

// stopAtWalls makes the projected moves of m's bodies slide along all that is immovable.
func (s *solver) stopAtWalls(m *mechanism) {
	for pass, again := 0, true; again && pass < wallPasses; pass++ {
		again = false
		s.expandPairs()
		for i := range s.fixturePairs {
			p := &s.fixturePairs[i]
			if s.mechanismOf(p.a) == m && p.b.mass == 0 || s.mechanismOf(p.b) == m && p.a.mass == 0 {
				again = s.stopAtWall(p) || again
			}
		}
	}
}

// stopAtWall takes from the move of p's movable body the part that goes into the other, and
// reports whether there was any.
func (s *solver) stopAtWall(p *fixturePair) bool {
	move := p.relativeMove()
	hit, ok := p.fixtureA.sweep(p.fixtureB, move, graze)
	if !ok || p.buried {
		return false
	}
	normal, ok := p.accept(hit.normal)
	inward := -move.dot(normal)
	if !ok || inward <= slop {
		return false
	}
	// The sweep went in as far as a corner may graze, so back off to where the two touch.
	depth := min(mul(inward, ratioOne-hit.time)+graze, inward)
	a := p.a
	if a.mass == 0 {
		a, normal = p.b, normal.neg()
	}
	a.move = a.move.add(normal.scale(depth))
	s.hold(a)
	s.growBounds(a)
	return true
}

// storeStrains adds to the force of each joint that something holds apart. The strain is the force
// that would move the lighter of the joint's bodies across the gap in one tick.
func (s *solver) storeStrains() {
	const most = 1 << 50
	for i := range s.mechanisms {
		m := &s.mechanisms[i]
		if !m.startsApart || !s.isHeld(m) {
			continue
		}
		s.findConstraints(m, true)
		for k := range s.constraints {
			c := &s.constraints[k]
			if gap := c.gap(); abs(gap) > minStrainGap {
				c.link.joint.impulses[c.slot] += clamp(mulDiv(gap, c.link.lighterMass(), 1), most)
				c.link.joint.breakIfOverloaded()
			}
		}
	}
}

// lighterMass returns the least mass of l's movable bodies.
func (l *jointLink) lighterMass() int64 {
	a, b := l.ends[0].body.mass, l.ends[1].body.mass
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}
