package physics

import "github.com/tickyard/tickyard/pkg/fixed"

const (
	// An overlap beyond slop is undone by a quarter each tick, up to maxPushOut.
	maxPushOut = int64(fixed.One) / 8
	// inactiveTarget is a target speed so low that a row with it never applies an impulse.
	inactiveTarget = -1 << 32
)

// A contact keeps two colliders from moving into each other.
type contact struct {
	a, b *collider
	key  uint64
	manifold
	active         bool
	sensorTimeLeft int64 // how much of the tick was left when a sensor was entered

	// An impulse is measured by the relative speed that it gives the two centres. Each collider
	// takes a share of that speed, and the lighter one takes more.
	shareA, shareB int64
	friction       int64
	rows           [2]row // along the normal, one for each point
	frictionRow    row    // across the normal
	coupling       int64  // the speed that an impulse at one point adds at the other
	determinant    int64  // of the two rows together
}

// A row is one constraint of the solver: a direction in which a contact can push, at one point.
type row struct {
	leverA, leverB int64 // the rim speed that goes with a speed along the row
	response       int64 // the speed that an impulse adds along the row
	inverse        int64 // 1 / response
	target         int64 // the least speed allowed; for friction, the speed that it drives toward
	impulse        int64
}

// addContact sets p's contact to where its colliders meet after the given move, replacing any
// contact that p had.
func (s *stepper) addContact(p *pair, normal, move vec) *contact {
	if p.contact < 0 {
		p.contact = int32(len(s.contacts))
		s.contacts = append(s.contacts, contact{a: p.a, b: p.b, key: p.key()})
		s.mergeIslands(p.a, p.b)
	}
	c := &s.contacts[p.contact]
	c.compute(&p.a.shape, &p.b.shape, normal, move)
	return c
}

// activate hands a contact to the solver.
func (s *stepper) activate(p *pair, c *contact) {
	p.active, c.active = true, true
	s.island(c).unsolved = true
}

// allowGrazeOverlap stops the solver from pushing out the overlap that a sweep allows.
// Otherwise a body lying on a corner would sink and rise for ever.
func (c *contact) allowGrazeOverlap() {
	for i := range c.count {
		if gap := &c.points[i].gap; *gap < 0 {
			*gap = min(*gap+graze-slop, 0)
		}
	}
}

// prepare sets c up to let its colliders close the gap in this tick and no more.
func (c *contact) prepare() {
	a, b := c.a, c.b
	switch {
	case b.mass == 0:
		c.shareA = ratioOne
	case a.mass != 0:
		c.shareA = ratio(b.mass, a.mass+b.mass)
	}
	c.shareB = ratioOne - c.shareA
	for i := range c.count {
		point := &c.points[i]
		c.rows[i] = c.newRow(-point.armA.y, -point.armB.y)
		c.rows[i].target = -max(point.gap, 0)<<speedShift + min(max(-point.gap-slop, 0)<<speedShift/4, maxPushOut<<speedShift)
	}
	if c.count == 2 {
		p, q := &c.rows[0], &c.rows[1]
		c.coupling = ratioOne + mul(mul(p.leverA, q.leverA), c.shareA) + mul(mul(p.leverB, q.leverB), c.shareB)
		c.determinant = mul(p.response, q.response) - mul(c.coupling, c.coupling)
		if c.determinant < ratioOne>>10 {
			c.count = 1 // The two points are too close to be solved separately, so they act as one.
			c.points[0].armA = c.points[0].armA.add(c.points[1].armA).shiftRound(1)
		}
	}
	c.friction = int64(min(a.friction, b.friction).Clamp(0, 16*fixed.One))
	if c.friction != 0 {
		c.frictionRow = c.newRow(c.points[0].armA.x, c.points[0].armB.x)
	}
}

func (c *contact) newRow(armA, armB int64) row {
	r := row{leverA: c.a.lever(armA), leverB: c.b.lever(armB), response: ratioOne, inverse: ratioOne}
	if r.leverA|r.leverB != 0 {
		r.response += mul(mul(r.leverA, r.leverA), c.shareA) + mul(mul(r.leverB, r.leverB), c.shareB)
		r.inverse = ratio(ratioOne, r.response)
	}
	return r
}

func (a *collider) lever(arm int64) int64 {
	if arm == 0 || a.gyration == 0 {
		return 0
	}
	// No point of a body is two radii of gyration from its centre.
	return ratio(clamp(arm, 2*a.gyration), a.gyration)
}

// speed returns how fast a moves away from b along a row.
func (r *row) speed(dir vec, a, b *motion) int64 {
	return shiftRound((a.vel.x-b.vel.x)*dir.x+(a.vel.y-b.vel.y)*dir.y+a.rimSpeed*r.leverA-b.rimSpeed*r.leverB, ratioBits)
}

// setRestitution switches c from limiting this tick's move to setting the speed at which its
// colliders separate. Impacts no faster than threshold do not bounce, or gravity would keep a
// bouncy body hopping.
func (c *contact) setRestitution(threshold int64) {
	a, b := c.a, c.b
	restitution := int64(max(a.restitution, b.restitution).Clamp(0, fixed.One))
	if !a.falls && !b.falls {
		threshold = 0
	}
	for i := range c.count {
		r := &c.rows[i]
		r.target = 0
		left := c.points[i].gap + shiftRound(r.speed(c.normal, &a.motion, &b.motion), speedShift)
		if r.impulse == 0 && left > slop {
			r.target = inactiveTarget
		} else if speed := r.speed(c.normal, &a.before, &b.before); abs(speed) > threshold {
			// A pair that was parting gets a negative target. Holding it to zero
			// would add energy when several contacts bounce at once.
			r.target = shiftRound(-speed*restitution, lengthBits)
		}
	}
}
