package physics

const (
	// An island is solved until no impulse changes by more than settled, which
	// is a quarter of the least speed a body can hold, or its passes are spent.
	settled = 1 << (speedShift - 2)

	// The passes go as far as a budget of contacts visited. A tower needs many to
	// stand, while a great heap cannot afford them and leans on its neighbours.
	passBudget           = 2048
	minPasses, maxPasses = 12, 96
)

// relax goes round the armed contacts of one island, mending each in turn.
func (s *stepper) relax(island []queued) {
	for range min(max(passBudget/len(island), minPasses), maxPasses) {
		var change int64
		for _, q := range island {
			if c := &s.contacts[q.contact]; c.armed {
				change = max(change, c.relax())
			}
		}
		// Nothing can disturb a lone contact without friction.
		if change <= settled || len(island) == 1 && s.contacts[island[0].contact].friction == 0 {
			return
		}
	}
}

// relax makes c hold, given all other contacts, and returns how much its
// impulses changed. Friction is first, so that any error is left in the sliding
// and not in the gap.
func (c *contact) relax() (change int64) {
	a, b := &c.a.motion, &c.b.motion
	p, q := &c.rows[0], &c.rows[1]
	if c.friction != 0 {
		across := c.normal.perp()
		grip := (p.impulse + q.impulse) * c.friction >> lengthBits
		want := c.slide.impulse - mul(c.slide.speed(across, a, b), c.slide.inverse)
		change = c.push(&c.slide, across, clamp(want, grip))
	}
	lackP := p.target - p.speed(c.normal, a, b)
	if c.count == 1 {
		return change + c.push(p, c.normal, max(p.impulse+mul(lackP, p.inverse), 0))
	}
	onP, onQ := c.shareLoad(lackP, q.target-q.speed(c.normal, a, b))
	return change + c.push(p, c.normal, onP) + c.push(q, c.normal, onQ)
}

// shareLoad returns the impulses that make up the speed which each of two spots
// lacks. Solving them in turn would rock a box that lies flat.
func (c *contact) shareLoad(lackP, lackQ int64) (onP, onQ int64) {
	p, q := &c.rows[0], &c.rows[1]
	// What each would lack if neither pushed.
	lackP += shrink(p.impulse*p.response+q.impulse*c.coupling, ratioBits)
	lackQ += shrink(q.impulse*q.response+p.impulse*c.coupling, ratioBits)
	if lackP <= 0 && lackQ <= 0 {
		return 0, 0
	}
	bothP, bothQ := lackP*q.response-lackQ*c.coupling, lackQ*p.response-lackP*c.coupling
	switch {
	case bothP > 0 && bothQ > 0:
		return bothP / c.determinant, bothQ / c.determinant
	case lackP > 0 && bothQ <= 0:
		return mul(lackP, p.inverse), 0
	}
	return 0, max(mul(lackQ, q.inverse), 0)
}

// push brings a row's impulse to a new total, and returns the size of the change.
func (c *contact) push(r *row, dir vec, total int64) int64 {
	// The cap only matters to a body crushed between things that cannot give
	// way, whose impulses would otherwise grow until they overflowed.
	const maxImpulse = 1 << 32
	change := clamp(total, maxImpulse) - r.impulse
	if change == 0 {
		return 0
	}
	r.impulse += change
	if c.shareA != 0 {
		c.a.kick(dir, r.leverA, mul(change, c.shareA))
	}
	if c.shareB != 0 {
		c.b.kick(dir, r.leverB, -mul(change, c.shareB))
	}
	return abs(change)
}

func (m *motion) kick(dir vec, lever, speed int64) {
	m.vel.x += mul(speed, dir.x)
	m.vel.y += mul(speed, dir.y)
	m.rim += mul(speed, lever)
}
