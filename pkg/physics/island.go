package physics

import (
	"cmp"
	"slices"
)

// An islander is an actor's place in an island: the movable bodies that contacts
// link together. Each island is solved alone, so a body's result never depends
// on one far away, and a client that mispredicts one corner of the world is
// still exact in the others.
type islander struct {
	slot   int32 // its index among the solids
	parent int32 // the slot of another in its island; its own if it is the root

	falls   bool
	shaken  bool   // it touches an immovable body that is moving
	support uint32 // a hash of what it touches

	// These are of the whole island, and kept in its root.
	awake    bool
	unsolved bool // it has a contact that the solver has not seen
	restless bool // some body in it is not ready to rest
}

func (s *stepper) root(a *actor) *actor {
	for a.parent != a.slot {
		up := &s.solids[a.parent]
		a.parent = up.parent
		a = up
	}
	return a
}

func (s *stepper) island(c *contact) *actor {
	if c.a.mass != 0 {
		return s.root(c.a)
	}
	return s.root(c.b)
}

func (s *stepper) unite(a, b *actor) {
	switch {
	case a.mass == 0:
		s.shake(b, a)
	case b.mass == 0:
		s.shake(a, b)
	default:
		a, b = s.root(a), s.root(b)
		b.parent = a.slot
		a.awake, a.unsolved = a.awake || b.awake, a.unsolved || b.unsolved
	}
}

func (s *stepper) shake(a, immovable *actor) {
	if immovable.motion != (motion{}) {
		a.shaken, s.root(a).awake = true, true
	}
}

// queued is a contact's place in a sorted run of them.
type queued struct {
	key     uint64
	island  int32
	contact int32
}

func (s *stepper) sortQueue() {
	slices.SortFunc(s.queue, func(p, q queued) int {
		if p.island != q.island {
			return int(p.island - q.island)
		}
		return cmp.Compare(p.key, q.key)
	})
}

// eachIsland visits the contacts of each island that wanted picks by its root.
func (s *stepper) eachIsland(wanted func(root *actor) bool, visit func(root *actor, island []queued)) {
	s.queue = s.queue[:0]
	for i := range s.contacts {
		c := &s.contacts[i]
		if root := s.island(c); wanted(root) {
			s.queue = append(s.queue, queued{c.key, root.slot, int32(i)})
		}
	}
	s.sortQueue()
	for rest := s.queue; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].island == rest[0].island {
			n++
		}
		visit(&s.solids[rest[0].island], rest[:n])
		rest = rest[n:]
	}
}

// solveMoves finds moves that respect every contact so far, for the islands
// that have gained one.
func (s *stepper) solveMoves(round int8) {
	s.eachIsland(func(root *actor) bool { return root.awake && root.unsolved }, func(root *actor, island []queued) {
		root.unsolved = false
		for _, q := range island {
			if c := &s.contacts[q.contact]; c.armed && c.shareA|c.shareB == 0 {
				c.prepare()
			}
		}
		s.relax(island)
		for _, q := range island {
			c := &s.contacts[q.contact]
			s.redirect(c.a, round)
			s.redirect(c.b, round)
		}
	})
}

// redirect makes the solver's motion a's move, to be swept in the next round.
func (s *stepper) redirect(a *actor, round int8) {
	if a.mass != 0 && a.stirred <= round {
		a.stirred = round + 1
		a.move, a.turn = a.velocity()
		s.widenPath(a)
	}
}

// settle gives each island the velocities that it leaves the tick with.
func (s *stepper) settle() {
	s.rest()
	threshold := 4 * s.world.pull << speedShift
	s.eachIsland(func(root *actor) bool { return root.restless }, func(_ *actor, island []queued) {
		for _, q := range island {
			if c := &s.contacts[q.contact]; c.armed {
				c.rebound(threshold)
			}
		}
		s.relax(island)
	})
}
