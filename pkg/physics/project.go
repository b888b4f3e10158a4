package physics

import (
	"slices"

	"github.com/tickyard/tickyard/pkg/fixed"
)

const (
	// jointSlop is the error, in units or radians, that the projection leaves in a joint.
	jointSlop = slop
	// limitSlop is the same for the limit of an angle, where an error is harder to see.
	limitSlop = 8 * slop

	maxProjections = 6
	maxRejoins     = 3
	// One projection moves and turns a body by no more than these, because it treats arcs as lines.
	maxProjectionMove = int64(fixed.One)
	maxProjectionTurn = int64(fixed.One) / 3
)

// projectJoints corrects the moves, so that each joint is together at the end of the tick. The
// solver works on velocities, and so leaves an error wherever bodies turn fast or the game has
// moved them. The projection changes no velocity.
func (s *solver) projectJoints() {
	for i := range s.mechanisms {
		if m := &s.mechanisms[i]; m.prepared {
			s.project(m)
		}
	}
}

// hold notes that a's move has been cut short. If it has joints, they are now apart, and the
// projection must close them by moving the other bodies.
func (s *solver) hold(a *collider) {
	const heavier = 1024
	if a.mass == 0 || s.state(a).held {
		return
	}
	state := s.state(a)
	state.held = true
	state.inverseMass = max(state.inverseMass/heavier, ratioOne/maxMassRatio)
}

// rejoin projects the mechanisms that have held bodies, and reports whether it changed any move.
func (s *solver) rejoin() (moved bool) {
	for i := range s.mechanisms {
		m := &s.mechanisms[i]
		if m.prepared && s.isHeld(m) {
			moved = s.project(m) || moved
		}
	}
	return moved
}

func (s *solver) isHeld(m *mechanism) bool {
	return slices.ContainsFunc(m.bodies, func(a *collider) bool { return s.state(a).held })
}

// project is Newton's method. Where the joints cannot all be met, a step may make things worse,
// and is then taken back. It reports whether there was an error to work on.
func (s *solver) project(m *mechanism) bool {
	worst, total := s.measure(m)
	if worst <= jointSlop {
		return false
	}
	for range maxProjections {
		s.stepProjection(m)
		before := total
		worst, total = s.measure(m)
		for halvings := 0; total >= before && halvings < 3; halvings++ {
			s.takeBack(m, 2)
			worst, total = s.measure(m)
		}
		if total >= before {
			s.takeBack(m, 1)
			break
		}
		if worst <= jointSlop {
			break
		}
	}
	for _, a := range m.bodies {
		s.growBounds(a)
	}
	if m.startsApart {
		s.stopAtWalls(m)
	}
	return true
}

// measure finds m's constraints at the end of the tick. It returns the worst error beyond what
// is allowed, and the sum of their squares.
func (s *solver) measure(m *mechanism) (worst, total int64) {
	s.findConstraints(m, true)
	for i := range s.constraints {
		if c := &s.constraints[i]; c.canMove() {
			low, high := c.correction()
			excess := max(low, -high, 0)
			worst = max(worst, excess)
			total += excess * excess >> 8
		}
	}
	return worst, total
}

// canMove reports whether either body is free to change c's coordinate.
func (c *constraint) canMove() bool {
	a, b := c.link.ends[0].body, c.link.ends[1].body
	return c.dir != vec{} || a.mass != 0 && a.gyration != 0 || b.mass != 0 && b.gyration != 0
}

// correction returns the range of changes that would bring c's coordinate within its slop.
func (c *constraint) correction() (low, high int64) {
	allowed := jointSlop
	if c.slot == slotLimit && c.dir == (vec{}) {
		allowed = limitSlop
	}
	return c.lower - c.value - allowed, c.upper - c.value + allowed
}

// stepProjection solves the constraints that measure found, and adds the result to the moves.
func (s *solver) stepProjection(m *mechanism) {
	mark := s.mark()
	trial := mechanism{bodies: m.bodies, links: m.links, lightest: m.lightest}
	s.buildRows(&trial, func(r *jointRow, c *constraint) {
		low, high := c.correction()
		if c.lower == c.upper {
			low = max(low, 0) + min(high, 0)
			high = low
		}
		r.setTargets(low, high)
	})
	for _, a := range m.bodies {
		s.state(a).saved, a.motion = a.motion, motion{}
	}
	for pass := range maxProjections {
		if trial.solve(pass) <= jointSlop/2<<speedShift {
			break
		}
	}
	s.rewind(mark)

	share := int64(ratioOne)
	for _, a := range m.bodies {
		state := s.state(a)
		state.shift = a.vel.shiftRound(speedShift)
		state.twist = 0
		if a.gyration != 0 {
			state.twist = a.rimSpeed << (lengthBits - speedShift) / a.gyration
		}
		a.motion = state.saved
		if size := state.shift.roughLength(); size > maxProjectionMove {
			share = min(share, ratio(maxProjectionMove, size))
		}
		if size := abs(state.twist); size > maxProjectionTurn {
			share = min(share, ratio(maxProjectionTurn, size))
		}
	}
	for _, a := range m.bodies {
		state := s.state(a)
		state.shift, state.twist = state.shift.scale(share), mul(state.twist, share)
		a.move = a.move.add(state.shift)
		a.turn += state.twist
	}
}

// takeBack undoes one of the given number of parts of what is left of the last step.
func (s *solver) takeBack(m *mechanism, parts int64) {
	for _, a := range m.bodies {
		state := s.state(a)
		shift, twist := vec{state.shift.x / parts, state.shift.y / parts}, state.twist/parts
		state.shift, a.move = state.shift.sub(shift), a.move.sub(shift)
		state.twist, a.turn = state.twist-twist, a.turn-twist
	}
}
