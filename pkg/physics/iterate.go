package physics

import "github.com/tickyard/tickyard/pkg/fixed"

const (
	// pushOutLimit is the fastest that one contact undoes an overlap. It is below maxPushOut,
	// because the speeds add up across a crowd.
	pushOutLimit = int64(fixed.One) / 40 << speedShift

	// An island's passes end once no impulse changes by more than its tolerance. That is
	// convergence for a few bodies, and grows with their number.
	maxTolerance = 4 << speedShift
)

// An island lists what is solved together. Its slices are reused for the next one.
type island struct {
	number          int32
	root            *collider
	bodies          []*collider // the movable ones
	contacts        []*contact  // the active ones
	mechanisms      []*mechanism
	fresh           []*contact // the active contacts that have not been solved before
	trends          []trend    // one for each contact
	hasPlainContact bool       // One of the contacts is between bodies with no joints.
}

// eachIsland fills s.island with each island that wanted picks by its root, and calls visit.
func (s *solver) eachIsland(wanted func(root *collider) bool, visit func(*island)) {
	s.queue = s.queue[:0]
	for i := range s.contacts {
		c := &s.contacts[i]
		if root := s.stepper.island(c); wanted(root) {
			*extend(&s.queue) = sortedContact{c.key, root.slot, int32(i)}
		}
	}
	for i := range s.mechanisms {
		// A mechanism's index is stored complemented, to tell it from a contact's.
		first := s.mechanisms[i].bodies[0]
		if root := s.root(first); wanted(root) {
			*extend(&s.queue) = sortedContact{uint64(first.order) << 40, root.slot, ^int32(i)}
		}
	}
	s.sortQueue()
	for rest := s.queue; len(rest) > 0; {
		rest = s.fillIsland(rest)
		visit(&s.island)
	}
}

// fillIsland fills s.island from the start of a sorted queue, and returns the rest.
func (s *solver) fillIsland(queue []sortedContact) []sortedContact {
	is := &s.island
	is.number++
	is.trends = is.trends[:0]
	is.hasPlainContact = false
	is.root = &s.solids[queue[0].island]
	is.bodies, is.contacts, is.mechanisms = is.bodies[:0], is.contacts[:0], is.mechanisms[:0]
	for ; len(queue) > 0 && queue[0].island == is.root.slot; queue = queue[1:] {
		if i := queue[0].contact; i < 0 {
			*extend(&is.mechanisms) = &s.mechanisms[^i]
			for _, a := range s.mechanisms[^i].bodies {
				s.listBody(a)
			}
			continue
		}
		c := &s.contacts[queue[0].contact]
		s.listBody(c.a)
		s.listBody(c.b)
		if c.active {
			*extend(&is.contacts) = c
			t := extend(&is.trends)
			t.mechanisms = [2]*mechanism{s.mechanismOf(c.a), s.mechanismOf(c.b)}
			is.hasPlainContact = is.hasPlainContact || t.mechanisms == [2]*mechanism{}
		}
	}
	return queue
}

func (s *solver) listBody(a *collider) {
	if a.mass != 0 && s.state(a).visit != s.island.number {
		s.state(a).visit = s.island.number
		*extend(&s.island.bodies) = a
	}
}

// solveMoves finds moves that respect every joint and every contact so far, for the islands
// that have gained one.
func (s *solver) solveMoves(round int8) {
	s.eachIsland(func(root *collider) bool { return root.awake && root.unsolved }, func(is *island) {
		is.root.unsolved = false
		for _, m := range is.mechanisms {
			if !m.prepared {
				s.prepareMechanism(m)
			}
		}
		is.fresh = is.fresh[:0]
		for _, c := range is.contacts {
			if c.shareA|c.shareB == 0 {
				c.prepare()
				s.addTraction(c)
				c.rows[0].target = min(c.rows[0].target, pushOutLimit)
				c.rows[1].target = min(c.rows[1].target, pushOutLimit)
				*extend(&is.fresh) = c
			}
		}
		s.seedContacts(is)
		for _, c := range is.fresh {
			s.recall(c)
		}
		is.solve()
		for _, a := range is.bodies {
			s.applySolvedMove(a, round)
		}
	})
}

// solve runs passes of sequential impulses over the contacts, and between them solves the joints
// exactly.
func (is *island) solve() {
	passes := min(max(passBudget/(len(is.contacts)+len(is.bodies)), minPasses), maxPasses)
	if len(is.mechanisms) > 0 {
		is.reconcile(passes)
		if !is.hasPlainContact {
			return
		}
	}
	tolerance := min(convergence*int64(1+len(is.contacts)/4), maxTolerance)
	for range passes {
		// Nothing can disturb a lone contact without friction.
		if is.solveContacts() <= tolerance || len(is.contacts) == 1 && is.contacts[0].friction == 0 {
			return
		}
	}
}

// solveContacts makes one pass, and returns the most that any impulse changed.
func (is *island) solveContacts() (change int64) {
	for _, c := range is.contacts {
		change = max(change, c.solve())
	}
	return change
}

// finishIsland gives an island the velocities that it leaves the tick with.
func (s *solver) finishIsland(is *island) {
	var pushedOut bool
	var change int64
	for _, c := range is.contacts {
		before := c.rows
		s.setBounce(c)
		for i := range c.count {
			pushedOut = pushedOut || before[i].target > 0
			if r := &c.rows[i]; r.impulse > 0 || r.target > before[i].target {
				change = max(change, abs(r.target-before[i].target))
			}
		}
	}
	// The passes may be too few to take back all the speed that undid an overlap. If that speed
	// outweighs what the bodies came with, starting afresh is nearer to the answer.
	if pushedOut && is.gainedEnergy() {
		is.restart()
		change = unbounded
	}
	tolerance := int64(convergence)
	if len(is.mechanisms) > 0 && !is.hasPlainContact {
		tolerance = max(is.jointTolerance(), slop/2<<speedShift)
	}
	if change > tolerance {
		is.solve()
	}
}

func (is *island) gainedEnergy() bool {
	var gain int64
	for _, a := range is.bodies {
		gain += clamp(mulDiv(a.energy()-a.before.energy(), a.mass, 1<<speedShift), 1<<50)
	}
	return gain > 0
}

// energy returns twice the kinetic energy of a unit of mass, in steps squared.
func (m motion) energy() int64 {
	const fastest = 1 << 24
	rim := clamp(shiftRound(m.rimSpeed, speedShift), fastest)
	return m.vel.shiftRound(speedShift).clamp(fastest).square() + rim*rim
}

// restart takes back every impulse.
func (is *island) restart() {
	for _, a := range is.bodies {
		a.motion = a.before
	}
	for _, c := range is.contacts {
		c.rows[0].impulse, c.rows[1].impulse, c.frictionRow.impulse = 0, 0, 0
	}
	for _, m := range is.mechanisms {
		m.disturbance = unbounded
		m.factored = false
		for i := range m.rows {
			m.rows[i].impulse = 0
		}
	}
}

// setBounce is [contact.setRestitution], with one correction. A body that lands ends the tick on
// the ground, so it has fallen through the gap, and the bounce must return that energy too.
func (s *solver) setBounce(c *contact) {
	a, b := c.a, c.b
	c.setRestitution(4 * s.world.gravityLen << speedShift)
	if a.falls == b.falls {
		return
	}
	pull := -s.world.gravity.dot(c.normal)
	if b.falls {
		pull = -pull
	}
	restitution := int64(max(a.restitution, b.restitution).Clamp(0, fixed.One))
	fallen := b.move.sub(a.move).dot(c.normal)
	for i := range c.count {
		r := &c.rows[i]
		if r.target <= 0 {
			continue
		}
		// Stepping conserves the energy of the speed that is half a tick of gravity behind.
		// These count half steps. They round down, and leave out that half tick's own energy,
		// so that a ball never climbs.
		speed := -r.speed(c.normal, &a.before, &b.before)>>(speedShift-1) - pull
		landing := sqrt(speed*speed - pull*pull + 8*pull*fallen)
		r.target = max(landing+pull, 0) * restitution >> (lengthBits + 1) << speedShift
	}
}
