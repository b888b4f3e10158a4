package physics

const (
	// Joints and contacts need to agree less closely than contacts alone do, because they keep their
	// impulses, and the next tick carries on where this one stops.
	minJointTolerance = 8 << speedShift
	maxJointTolerance = 2 * graze << speedShift
	// The tolerance doubles after each run of this many passes.
	passesPerDoubling = 6
)

// jointTolerance returns the change of an impulse below which joints and contacts agree. It is a
// part of the island's speed, so that the error shrinks as the island comes to rest.
func (is *island) jointTolerance() int64 {
	var speed int64
	for _, a := range is.bodies {
		speed = max(speed, widen(a.body.Vel).roughLength())
	}
	// Storing velocities rounds them, and the errors add up along a chain.
	noise := int64(minJointTolerance)
	for _, m := range is.mechanisms {
		noise = max(noise, int64(min(len(m.bodies), 24)-7)<<speedShift)
	}
	return min(max(speed<<speedShift/8, noise), maxJointTolerance)
}

// reconcile takes turns between the joints and the contacts. A contact feels only the mass of its
// own body, and not of all that is joined to it, so that would converge slowly. It is accelerated
// by the nonsmooth nonlinear conjugate gradient method: each pass goes on in the direction of
// those before it, for as long as the changes shrink.
func (is *island) reconcile(passes int) {
	tolerance := is.jointTolerance()
	for i, c := range is.contacts {
		t := &is.trends[i]
		t.direction = contactImpulses{}
		t.disturb(c.solve())
	}
	var lastSize int64
	for pass := 0; ; pass++ {
		var change, size int64
		for _, m := range is.mechanisms {
			// In a pile, most mechanisms are done long before the last.
			if m.disturbance > tolerance/2 {
				m.disturbance = m.solve(pass)
				change = max(change, m.disturbance)
			}
		}
		for i, c := range is.contacts {
			before := c.impulses()
			step := c.solve()
			is.trends[i].disturb(step)
			change = max(change, step)
			size += is.trends[i].note(before, c.impulses())
		}
		if change <= tolerance<<(pass/passesPerDoubling) || pass == passes-1 {
			return
		}
		var momentum int64
		if size < lastSize {
			momentum = mulDiv(size, ratioOne, lastSize)
		}
		lastSize = size
		for i, c := range is.contacts {
			is.trends[i].follow(c, momentum)
		}
	}
}

// contactImpulses are those of a contact's two points and of its friction.
type contactImpulses struct{ first, second, friction int64 }

func (c *contact) impulses() contactImpulses {
	return contactImpulses{c.rows[0].impulse, c.rows[1].impulse, c.frictionRow.impulse}
}

// A trend is how a contact's impulses have been changing from pass to pass.
type trend struct {
	change, direction contactImpulses
	mechanisms        [2]*mechanism // of the contact's bodies; nil for one with no joints
}

// disturb tells the contact's mechanisms that its impulses have changed by some amount.
func (t *trend) disturb(change int64) {
	for _, m := range t.mechanisms {
		if m != nil {
			m.disturbance += change
		}
	}
}

// note records the change that a pass made, and returns the square of its size.
func (t *trend) note(before, after contactImpulses) int64 {
	t.change = contactImpulses{after.first - before.first, after.second - before.second, after.friction - before.friction}
	square := func(x int64) int64 { return min(abs(x), 1<<26) * min(abs(x), 1<<26) }
	return square(t.change.first) + square(t.change.second) + square(t.change.friction)
}

// follow takes c's impulses further by a part of the direction, and adds the last change to that.
func (t *trend) follow(c *contact, momentum int64) {
	extra := contactImpulses{mul(t.direction.first, momentum), mul(t.direction.second, momentum), mul(t.direction.friction, momentum)}
	t.direction = contactImpulses{extra.first + t.change.first, extra.second + t.change.second, extra.friction + t.change.friction}
	if extra == (contactImpulses{}) || c.impulse() == 0 {
		return
	}
	var change int64
	if r := &c.rows[0]; r.impulse != 0 {
		change += c.setImpulse(r, c.normal, max(r.impulse+extra.first, 0))
	}
	if r := &c.rows[1]; r.impulse != 0 {
		change += c.setImpulse(r, c.normal, max(r.impulse+extra.second, 0))
	}
	change += c.setImpulse(&c.frictionRow, c.normal.perp(), clamp(c.frictionRow.impulse+extra.friction, c.impulse()*c.friction>>lengthBits))
	t.disturb(change)
}
