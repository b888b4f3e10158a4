package physics

const (
	// An island is solved until no impulse changes by more than convergence, which is a quarter
	// of the least speed that a body can store, or until its passes run out.
	convergence = 1 << (speedShift - 2)

	// The number of passes is passBudget divided by the island's contacts. A tower needs many
	// passes to stand. A great heap cannot afford them, and its bodies support each other anyway.
	passBudget           = 2048
	minPasses, maxPasses = 12, 96
)

// solveIsland solves one island's active contacts by sequential impulses.
func (s *stepper) solveIsland(island []sortedContact) {
	for range min(max(passBudget/len(island), minPasses), maxPasses) {
		var change int64
		for _, q := range island {
			if c := &s.contacts[q.contact]; c.active {
				change = max(change, c.solve())
			}
		}
		// Nothing can disturb a lone contact without friction.
		if change <= convergence || len(island) == 1 && s.contacts[island[0].contact].friction == 0 {
			return
		}
	}
}

// solve satisfies c, with all other contacts held as they are, and returns how much its
// impulses changed. Friction is solved first, so that any error is left in the sliding and not
// in the gap.
func (c *contact) solve() (change int64) {
	a, b := &c.a.motion, &c.b.motion
	p, q := &c.rows[0], &c.rows[1]
	if c.friction != 0 {
		across := c.normal.perp()
		grip := (p.impulse + q.impulse) * c.friction >> lengthBits
		want := c.frictionRow.impulse + mul(c.frictionRow.target-c.frictionRow.speed(across, a, b), c.frictionRow.inverse)
		change = c.setImpulse(&c.frictionRow, across, clamp(want, grip))
	}
	lackP := p.target - p.speed(c.normal, a, b)
	if c.count == 1 {
		return change + c.setImpulse(p, c.normal, max(p.impulse+mul(lackP, p.inverse), 0))
	}
	onP, onQ := c.solveBlock(lackP, q.target-q.speed(c.normal, a, b))
	return change + c.setImpulse(p, c.normal, onP) + c.setImpulse(q, c.normal, onQ)
}

// solveBlock solves a contact's two points together, given the speed that each lacks, and
// returns their impulses. Solving them in turn would rock a box that lies flat.
func (c *contact) solveBlock(lackP, lackQ int64) (onP, onQ int64) {
	p, q := &c.rows[0], &c.rows[1]
	// What each would lack if neither pushed.
	lackP += shiftRound(p.impulse*p.response+q.impulse*c.coupling, ratioBits)
	lackQ += shiftRound(q.impulse*q.response+p.impulse*c.coupling, ratioBits)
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

// setImpulse brings a row's impulse to a new total, and returns the size of the change.
func (c *contact) setImpulse(r *row, dir vec, total int64) int64 {
	// The cap only matters to a body crushed between things that cannot give
	// way, whose impulses would otherwise grow until they overflowed.
	const maxImpulse = 1 << 32
	change := clamp(total, maxImpulse) - r.impulse
	if change == 0 {
		return 0
	}
	r.impulse += change
	if c.shareA != 0 {
		c.a.applyImpulse(dir, r.leverA, mul(change, c.shareA))
	}
	if c.shareB != 0 {
		c.b.applyImpulse(dir, r.leverB, -mul(change, c.shareB))
	}
	return abs(change)
}

func (m *motion) applyImpulse(dir vec, lever, speed int64) {
	m.vel.x += mul(speed, dir.x)
	m.vel.y += mul(speed, dir.y)
	m.rimSpeed += mul(speed, lever)
}
