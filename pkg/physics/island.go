package physics

// An islandNode is a collider's node in a union-find of islands. An island is a set of movable
// bodies that contacts link together. Each island is solved alone, so a body's result never
// depends on one far away, and a client that mispredicts one corner of the world is still exact
// in the others.
type islandNode struct {
	slot   int32 // its index among the solids
	parent int32 // the slot of another in its island; its own if it is the root

	falls        bool
	onMovingBody bool   // It touches an immovable body that is moving.
	support      uint32 // a hash of what it touches

	// These describe the whole island, and are valid only in its root.
	awake      bool
	unsolved   bool // It has a contact that the solver has not seen.
	notResting bool // Some body in it is not ready to rest.
}

func (s *stepper) root(a *collider) *collider {
	for a.parent != a.slot {
		up := &s.solids[a.parent]
		a.parent = up.parent
		a = up
	}
	return a
}

func (s *stepper) island(c *contact) *collider {
	if c.a.mass != 0 {
		return s.root(c.a)
	}
	return s.root(c.b)
}

func (s *stepper) mergeIslands(a, b *collider) {
	switch {
	case a.mass == 0:
		s.wakeIfMoving(b, a)
	case b.mass == 0:
		s.wakeIfMoving(a, b)
	default:
		a, b = s.root(a), s.root(b)
		b.parent = a.slot
		a.awake, a.unsolved = a.awake || b.awake, a.unsolved || b.unsolved
	}
}

func (s *stepper) wakeIfMoving(a, immovable *collider) {
	if immovable.motion != (motion{}) {
		a.onMovingBody = true
		s.root(a).awake = true
	}
}

// A sortedContact is a contact with the keys that it is sorted by.
type sortedContact struct {
	key     uint64
	island  int32
	contact int32
}

func (s *stepper) sortQueue() {
	mergeSort(s.queue, spareFor(s.queue, &s.spareQueue), func(p, q *sortedContact) bool {
		return p.island < q.island || p.island == q.island && p.key < q.key
	})
}

// eachIsland visits the contacts of each island that wanted picks by its root.
func (s *stepper) eachIsland(wanted func(root *collider) bool, visit func(root *collider, island []sortedContact)) {
	s.queue = s.queue[:0]
	for i := range s.contacts {
		c := &s.contacts[i]
		if root := s.island(c); wanted(root) {
			s.queue = append(s.queue, sortedContact{c.key, root.slot, int32(i)})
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
	s.eachIsland(func(root *collider) bool { return root.awake && root.unsolved }, func(root *collider, island []sortedContact) {
		root.unsolved = false
		for _, q := range island {
			if c := &s.contacts[q.contact]; c.active && c.shareA|c.shareB == 0 {
				c.prepare()
			}
		}
		s.solveIsland(island)
		for _, q := range island {
			c := &s.contacts[q.contact]
			s.applySolvedMove(c.a, round)
			s.applySolvedMove(c.b, round)
		}
	})
}

// applySolvedMove makes the solver's motion a's move, to be swept in the next round.
func (s *stepper) applySolvedMove(a *collider, round int8) {
	if a.mass != 0 && a.sweepRound <= round {
		a.sweepRound = round + 1
		a.move, a.turn = a.velocity()
		s.growBounds(a)
	}
}

// solveVelocities gives each island the velocities that it leaves the tick with.
func (s *stepper) solveVelocities() {
	s.updateResting()
	threshold := 4 * s.world.gravityLen << speedShift
	s.eachIsland(func(root *collider) bool { return root.notResting }, func(_ *collider, island []sortedContact) {
		for _, q := range island {
			if c := &s.contacts[q.contact]; c.active {
				c.setRestitution(threshold)
			}
		}
		s.solveIsland(island)
	})
}
