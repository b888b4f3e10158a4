package physics

// deepOverlap is more than collisions leave, so it comes from where the game has put a body.
const deepOverlap = 4 * graze

// A fixturePair is a pair of colliders, narrowed to one fixture of each.
type fixturePair struct {
	pair
	fixtureA, fixtureB *fixture
	key                uint64 // orders it by its colliders, and then by its fixtures
	buried             bool   // The centre of fixtureA is inside the ring that fixtureB is an edge of.
}

// expandPairs finds the fixture pairs of the pairs that the broad phase has added.
func (s *solver) expandPairs() {
	for ; s.expanded < len(s.pairs); s.expanded++ {
		if p := &s.pairs[s.expanded]; !s.jointsExempt(p.a, p.b) {
			s.expand(p)
		}
	}
}

func (s *solver) expand(p *pair) {
	key := uint64(p.a.order)<<40 | uint64(p.b.order)<<8
	fixturesA := s.state(p.a).fixtures
	for i := range fixturesA {
		f, key := &fixturesA[i], key+uint64(i*maxFixtures)
		if piece := s.engine.pieceOf(&p.b.shape); piece != nil {
			s.addFixturePair(p, f, &piece.fixture, key, piece.isEdge && s.engine.isBuried(f.inner().pos, piece))
			continue
		}
		fixturesB := s.state(p.b).fixtures
		for j := range fixturesB {
			s.addFixturePair(p, f, &fixturesB[j], key+uint64(j), false)
		}
	}
}

func (s *solver) addFixturePair(p *pair, f, g *fixture, key uint64, buried bool) {
	if p.a.sensor || p.b.sensor || !f.passesThrough(g) {
		*extend(&s.fixturePairs) = fixturePair{*p, f, g, key, buried}
	}
}

// accept corrects a normal from b toward a, and reports whether the pair can press along it.
func (p *fixturePair) accept(normal vec) (vec, bool) {
	normal, ok := p.fixtureA.fixGhostNormal(normal, p.b)
	return normal, ok && p.fixtureA.blocks(p.fixtureB, normal)
}

// addContact sets p's contact to where its fixtures meet after the given move.
func (s *solver) addContact(p *fixturePair, normal, move vec) *contact {
	if p.contact < 0 {
		p.contact = int32(len(s.contacts))
		c := extend(&s.contacts)
		*c = contact{}
		c.a, c.b, c.key = p.a, p.b, p.key
		s.mergeIslands(p.a, p.b)
	}
	c := &s.contacts[p.contact]
	p.fixtureA.computeManifold(&c.manifold, p.fixtureB, normal, move)
	return c
}

// findTouches makes a contact for each pair that touches as the tick begins.
func (s *solver) findTouches() {
	s.expandPairs()
	for i := range s.fixturePairs {
		p := &s.fixturePairs[i]
		near, ok := s.measureTouch(p)
		if !ok {
			continue
		}
		c := s.addContact(p, near.normal, vec{})
		p.a.addSupport(c)
		p.b.addSupport(c)
		// A corner only blocks once a sweep shows that the path goes into it, unless it may bear joints.
		if !near.corner || s.isSlowAndJoined(p) {
			s.activate(&p.pair, c)
		}
	}
}

func (s *solver) isSlowAndJoined(p *fixturePair) bool {
	joined := s.mechanismOf(p.a) != nil || s.mechanismOf(p.b) != nil
	return joined && p.relativeMove().roughLength() <= 2*s.world.gravityLen+graze
}

// measureTouch returns how p's fixtures lie as the tick begins, and whether they touch.
func (s *solver) measureTouch(p *fixturePair) (separation, bool) {
	// Joints remember the load on a slow body, so a contact that bears it must not come and go.
	within := slop
	if s.isSlowAndJoined(p) {
		within = 4 * slop
	}
	near, ok := p.fixtureA.nearest(p.fixtureB, within)
	if !ok || near.corner && !p.fixtureA.isRound() && !p.fixtureB.isRound() {
		return near, false
	}
	switch piece := s.engine.pieceOf(&p.b.shape); {
	case p.buried:
		return separation{normal: piece.outward()}, true
	case near.gap >= -deepOverlap:
	case piece == nil && p.a.pos == p.b.pos:
		// Bodies that are made in one spot spread out all round, and not in one long row.
		const goldenAngle = 157283
		near.normal = heading(saturate(wrapAngle(int64(p.b.index-p.a.index-1) * goldenAngle)))
	case piece != nil && piece.oneWay == vec{}:
		near.normal = s.engine.wayOut(p.fixtureA, piece, near.normal)
	}
	near.normal, ok = p.accept(near.normal)
	return near, ok
}

// findImpacts is [stepper.findImpacts] for fixtures.
func (s *solver) findImpacts(round int8) (found bool) {
	s.expandPairs()
	for i := range s.fixturePairs {
		p := &s.fixturePairs[i]
		if p.active || p.buried || round > 1 && !p.waiting && max(p.a.sweepRound, p.b.sweepRound) < round {
			continue
		}
		p.hit, p.hasHit = p.impact()
		p.waiting = p.hasHit
		if p.hasHit {
			p.hit.normal, p.waiting = p.accept(p.hit.normal)
		}
		if p.waiting {
			found = true
			p.a.noteImpact(p.hit.time)
			p.b.noteImpact(p.hit.time)
		}
	}
	if found {
		s.activateFirstImpacts()
	}
	return found
}

func (s *solver) activateFirstImpacts() {
	for i := range s.fixturePairs {
		p := &s.fixturePairs[i]
		if p.waiting && p.a.isFirstImpact(p.hit.time) && p.b.isFirstImpact(p.hit.time) {
			c := s.addContact(p, p.hit.normal, p.relativeMove().scale(p.hit.time))
			c.allowGrazeOverlap()
			s.activate(&p.pair, c)
		}
	}
	for i := range s.fixturePairs {
		if p := &s.fixturePairs[i]; p.waiting {
			p.waiting = !p.active
			p.a.clearImpact()
			p.b.clearImpact()
		}
	}
}

// impact is [pair.impact] for fixtures.
func (p *fixturePair) impact() (impact, bool) {
	move, swing := p.relativeMove(), p.a.rotationReach()+p.b.rotationReach()
	if hit, ok := p.fixtureA.sweep(p.fixtureB, move, graze); ok || swing <= graze {
		return hit, ok
	}
	end := *p.fixtureA.shape
	end.pos = end.pos.add(move)
	moved := fixture{shape: &end, hull: p.fixtureA.hull}
	near, ok := moved.nearest(p.fixtureB, swing)
	ok = ok && !near.corner && near.gap-move.dot(near.normal) >= -graze
	return impact{ratioOne, near.normal}, ok
}

// findSensorOverlaps is [stepper.findSensorOverlaps] for fixtures.
func (s *solver) findSensorOverlaps() {
	for i := range s.sensors {
		a := &s.sensors[i]
		box := a.sweptBounds(0)
		s.pairUp(a, &box, nil)
	}
	s.fixturePairs = s.fixturePairs[:0]
	for i := range s.sensorPairs {
		s.expand(&s.sensorPairs[i])
	}
	for i := range s.fixturePairs {
		p := &s.fixturePairs[i]
		if hit, ok := p.fixtureA.sweep(p.fixtureB, p.relativeMove(), 0); ok {
			*extend(&s.queue) = sortedContact{key: p.key, contact: int32(len(s.contacts))}
			*extend(&s.contacts) = contact{a: p.a, b: p.b, sensorTimeLeft: ratioOne - hit.time}
			p.fixtureA.computeManifold(&s.contacts[len(s.contacts)-1].manifold, p.fixtureB, hit.normal, p.relativeMove().scale(hit.time))
		}
	}
}
