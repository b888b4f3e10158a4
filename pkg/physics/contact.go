package physics

import "github.com/tickyard/tickyard/pkg/fixed"

const (
	// An overlap beyond slop is undone by a quarter each tick, up to maxPushOut.
	maxPushOut = int64(fixed.One) / 8
	// slack is a target speed so low that a row with it never acts.
	slack = -1 << 32
)

// A contact keeps two actors from moving into each other.
type contact struct {
	a, b *actor
	key  uint64
	patch
	armed bool
	early int64 // how much of the tick was left when a sensor was entered

	// An impulse is measured by the speed that it adds between the two centres.
	// Each takes its share of that, the lighter more.
	shareA, shareB int64
	friction       int64
	rows           [2]row // along the normal, one for each spot
	slide          row    // across it
	coupling       int64  // the speed that an impulse at one spot adds at the other
	determinant    int64  // of the two rows together
}

// A row is one direction, at one point, in which a contact can push.
type row struct {
	leverA, leverB int64 // the rim speed that goes with a speed along the row
	response       int64 // the speed that an impulse adds along the row
	inverse        int64 // 1 / response
	target         int64 // the least speed allowed
	impulse        int64
}

// addContact gives p a contact, in place of any it has, for where a meets b
// after the given move.
func (s *stepper) addContact(p *pair, normal, move vec) *contact {
	if p.contact < 0 {
		p.contact = int32(len(s.contacts))
		s.contacts = append(s.contacts, contact{a: p.a, b: p.b, key: p.key()})
		s.unite(p.a, p.b)
	}
	c := &s.contacts[p.contact]
	c.set(&p.a.shape, &p.b.shape, normal, move)
	return c
}

// arm hands a contact to the solver.
func (s *stepper) arm(p *pair, c *contact) {
	p.armed, c.armed = true, true
	s.island(c).unsolved = true
}

// forgiveGraze keeps the overlap that a sweep allows from being pushed out, or a
// body lying on a corner would sink and rise for ever.
func (c *contact) forgiveGraze() {
	for i := range c.count {
		if gap := &c.spots[i].gap; *gap < 0 {
			*gap = min(*gap+graze-slop, 0)
		}
	}
}

// prepare sets c up to let its actors close the gap in this tick and no more.
func (c *contact) prepare() {
	a, b := c.a, c.b
	switch {
	case b.mass == 0:
		c.shareA = whole
	case a.mass != 0:
		c.shareA = over(b.mass, a.mass+b.mass)
	}
	c.shareB = whole - c.shareA
	for i := range c.count {
		spot := &c.spots[i]
		c.rows[i] = c.newRow(-spot.armA.y, -spot.armB.y)
		c.rows[i].target = -max(spot.gap, 0)<<speedShift + min(max(-spot.gap-slop, 0)<<speedShift/4, maxPushOut<<speedShift)
	}
	if c.count == 2 {
		p, q := &c.rows[0], &c.rows[1]
		c.coupling = whole + mul(mul(p.leverA, q.leverA), c.shareA) + mul(mul(p.leverB, q.leverB), c.shareB)
		c.determinant = mul(p.response, q.response) - mul(c.coupling, c.coupling)
		if c.determinant < whole>>10 {
			c.count = 1 // the spots act as one, and cannot be solved apart
			c.spots[0].armA = c.spots[0].armA.add(c.spots[1].armA).shrink(1)
		}
	}
	if c.friction = int64(min(a.friction, b.friction).Clamp(0, 16*fixed.One)); c.friction != 0 {
		c.slide = c.newRow(c.spots[0].armA.x, c.spots[0].armB.x)
	}
}

func (c *contact) newRow(armA, armB int64) row {
	r := row{leverA: c.a.lever(armA), leverB: c.b.lever(armB), response: whole, inverse: whole}
	if r.leverA|r.leverB != 0 {
		r.response += mul(mul(r.leverA, r.leverA), c.shareA) + mul(mul(r.leverB, r.leverB), c.shareB)
		r.inverse = over(whole, r.response)
	}
	return r
}

func (a *actor) lever(arm int64) int64 {
	if arm == 0 || a.gyration == 0 {
		return 0
	}
	// No point of a body is two radii of gyration from its centre.
	return over(clamp(arm, 2*a.gyration), a.gyration)
}

// speed returns how fast a moves away from b along a row.
func (r *row) speed(dir vec, a, b *motion) int64 {
	return shrink((a.vel.x-b.vel.x)*dir.x+(a.vel.y-b.vel.y)*dir.y+a.rim*r.leverA-b.rim*r.leverB, ratioBits)
}

// rebound turns c from guarding the gap to setting the speed at which its
// actors part. Impacts no faster than threshold land dead, or gravity would keep
// a bouncy body hopping.
func (c *contact) rebound(threshold int64) {
	a, b := c.a, c.b
	restitution := int64(max(a.restitution, b.restitution).Clamp(0, fixed.One))
	if !a.falls && !b.falls {
		threshold = 0
	}
	for i := range c.count {
		r := &c.rows[i]
		r.target = 0
		left := c.spots[i].gap + shrink(r.speed(c.normal, &a.motion, &b.motion), speedShift)
		if r.impulse == 0 && left > slop {
			r.target = slack
		} else if speed := r.speed(c.normal, &a.before, &b.before); abs(speed) > threshold {
			// A pair that was parting gets a negative target. Holding it to zero
			// would add energy when several contacts bounce at once.
			r.target = shrink(-speed*restitution, lengthBits)
		}
	}
}
