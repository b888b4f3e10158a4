package physics

import (
	"cmp"
	"slices"
)

// Other engines start each contact from the impulse that it had in the last tick. A Body has no
// room for those, and a stack that starts from zero needs hundreds of passes. So the solver
// estimates them: from the top of a stack down, it finds the impulses that hold up each body,
// and hands those on as a load to the bodies below.

const (
	// A contact holds a body up if its normal is within about 80° of up.
	supportCosine = ratioOne / 6
	maxSeedPasses = 8
)

// A seedState is a body's part in the estimate.
type seedState struct {
	seeded       bool
	grounded     bool  // It rests on something that cannot fall, directly or through others.
	firstSupport int32 // in seeding.supports, counting from 1
	load         motion
}

// A support is a contact that holds one of its bodies up.
type support struct {
	contact *contact
	lower   *collider
	next    int32 // of the same upper body, counting from 1
}

// seeding is the working memory of the estimate.
type seeding struct {
	supports []support
	uppers   []*collider // the bodies that have supports
	trials   []contact   // copies of one body's supports, against something that cannot move
	sources  []support   // which support each trial is a copy of
	body     collider
	floor    collider
}

// seedContacts applies the estimated impulses to the bodies of an island that have had none yet.
// Bodies with joints need no estimate, because their joints remember the load.
func (s *solver) seedContacts(is *island) {
	if len(is.bodies) < 2 || !s.findSupports(is) {
		return
	}
	up, uppers := s.engine.up, s.seeding.uppers
	slices.SortFunc(uppers, func(a, b *collider) int {
		if p, q := a.pos.dot(up), b.pos.dot(up); p != q {
			return cmp.Compare(p, q)
		}
		return cmp.Compare(a.order, b.order)
	})
	for _, a := range uppers {
		state := s.state(a)
		state.seeded = true
		for i := state.firstSupport; i != 0; i = s.seeding.supports[i-1].next {
			state.grounded = state.grounded || s.isFirm(s.seeding.supports[i-1].lower)
		}
	}
	for _, a := range slices.Backward(uppers) {
		if s.state(a).grounded {
			s.holdUp(a)
		}
	}
}

// findSupports lists the supports, and reports whether any movable body stands on another.
func (s *solver) findSupports(is *island) (stacked bool) {
	z := &s.seeding
	z.supports, z.uppers = z.supports[:0], z.uppers[:0]
	for _, a := range is.bodies {
		s.state(a).firstSupport = 0
	}
	for _, c := range is.contacts {
		upper, lower, rise := c.a, c.b, c.normal.dot(s.engine.up)
		if rise < 0 {
			upper, lower = lower, upper
		}
		if abs(rise) < supportCosine || !upper.falls || c.points[0].gap > slop || c.impulse() != 0 {
			continue
		}
		state := s.state(upper)
		if state.seeded || state.inMechanism {
			continue
		}
		if state.firstSupport == 0 {
			z.uppers = append(z.uppers, upper)
		}
		z.supports = append(z.supports, support{c, lower, state.firstSupport})
		state.firstSupport = int32(len(z.supports))
		stacked = stacked || lower.mass != 0
	}
	return stacked
}

func (s *solver) isFirm(a *collider) bool {
	return a.mass == 0 || s.state(a).grounded || s.state(a).inMechanism
}

// holdUp finds the impulses with which a's supports would bear its weight and its load if they
// could not move, and applies those.
func (s *solver) holdUp(a *collider) {
	z, state := &s.seeding, s.state(a)
	z.body.motion = state.load
	z.body.vel = z.body.vel.add(vec{s.world.gravity.x << speedShift, s.world.gravity.y << speedShift})
	z.trials, z.sources = z.trials[:0], z.sources[:0]
	for i := state.firstSupport; i != 0; i = z.supports[i-1].next {
		if source := z.supports[i-1]; s.isFirm(source.lower) {
			z.sources = append(z.sources, source)
			z.setTrial(extend(&z.trials), source.contact, a)
		}
	}
	for range maxSeedPasses {
		var change int64
		for i := range z.trials {
			change = max(change, z.trials[i].solve())
		}
		if change <= convergence {
			break
		}
	}
	for i, source := range z.sources {
		before := source.lower.motion
		source.contact.copyImpulses(&z.trials[i], a)
		if lower := source.lower; lower.mass != 0 {
			load := &s.state(lower).load
			load.vel = load.vel.add(lower.vel).sub(before.vel)
			load.rimSpeed += lower.rimSpeed - before.rimSpeed
		}
	}
}

// setTrial makes trial a copy of c in which only upper can move, and all gaps are closed.
func (z *seeding) setTrial(trial, c *contact, upper *collider) {
	trial.normal, trial.count, trial.friction = c.normal, c.count, c.friction
	trial.a, trial.b, trial.shareA, trial.shareB = &z.body, &z.floor, ratioOne, 0
	if upper == c.b {
		trial.a, trial.b, trial.shareA, trial.shareB = &z.floor, &z.body, 0, ratioOne
	}
	alone := func(r *row) (alone row, lever int64) {
		lever = r.leverA
		if upper == c.b {
			lever = r.leverB
		}
		response := ratioOne + mul(lever, lever)
		return row{leverA: r.leverA, leverB: r.leverB, response: response, inverse: ratio(ratioOne, response)}, lever
	}
	var leverP, leverQ int64
	trial.frictionRow, _ = alone(&c.frictionRow)
	trial.rows[0], leverP = alone(&c.rows[0])
	trial.rows[1], leverQ = alone(&c.rows[1])
	trial.coupling = ratioOne + mul(leverP, leverQ)
	trial.determinant = mul(leverP-leverQ, leverP-leverQ)
	if c.points[1].gap > slop || trial.determinant < ratioOne>>10 {
		trial.count = 1
	}
}

// copyImpulses gives upper the same impulses through c as it had in a trial.
func (c *contact) copyImpulses(trial *contact, upper *collider) {
	share := c.shareA
	if upper == c.b {
		share = c.shareB
	}
	if share == 0 {
		return // It is too heavy for what it stands on to matter.
	}
	for i := range trial.count {
		c.setImpulse(&c.rows[i], c.normal, ratio(trial.rows[i].impulse, share))
	}
	c.setImpulse(&c.frictionRow, c.normal.perp(), ratio(trial.frictionRow.impulse, share))
}
