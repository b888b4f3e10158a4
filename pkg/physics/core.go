package physics

// preventTunnelling is [stepper.preventTunnelling] for fixtures.
func (s *solver) preventTunnelling() {
	s.expandPairs()
	for pass, again := 0, true; again; pass++ {
		again = false
		for i := range s.fixturePairs {
			p := &s.fixturePairs[i]
			if p.buried || p.a.sweepRound|p.b.sweepRound == 0 && !p.hasHit {
				continue
			}
			a, b := movingFixture{p.fixtureA, p.a}, movingFixture{p.fixtureB, p.b}
			cut := a.keepCoreOut(b, pass)
			if p.b.body != nil {
				cut = b.keepCoreOut(a, pass) || cut
			}
			if cut {
				again = true
				s.hold(p.a)
				s.hold(p.b)
			}
		}
	}
}

// A movingFixture is a fixture with the collider that carries it.
type movingFixture struct {
	*fixture
	owner *collider
}

// coreMove returns how far this tick takes f's core. One that is off centre swings with the body.
func (f movingFixture) coreMove() vec {
	if f.hull == nil || f.owner.turn == 0 || f.hull.core == (vec{}) {
		return f.owner.move
	}
	return f.owner.move.add(f.hull.core.outOf(smallHeading(f.owner.turn))).sub(f.hull.core)
}

// keepCoreOut stops f's core short of g, and reports whether it cut a move.
func (f movingFixture) keepCoreOut(g movingFixture, pass int) bool {
	move := f.coreMove()
	hit, ok := f.coreImpact(g, move.sub(g.owner.move))
	if !ok || !f.blocks(g.fixture, hit.normal) {
		return false
	}
	time := hit.time - hit.time/16
	if pass >= shortenPasses {
		time = 0
	}
	// A body that is moving out of the way keeps its move, or a tight cluster would never loosen.
	cutF := move.dot(hit.normal) <= 0 && f.shortenMove(time)
	cutG := g.owner.move.dot(hit.normal) >= 0 && g.owner.shortenMove(time)
	return cutF || cutG
}

// coreImpact is the function of that name for fixtures.
func (f movingFixture) coreImpact(g movingFixture, move vec) (impact, bool) {
	if move == (vec{}) {
		return impact{}, false
	}
	circle := f.inner()
	circle.radius /= 2
	core := fixture{shape: &circle}
	near, ok := core.nearest(g.fixture, abs(move.x)+abs(move.y))
	switch {
	case !ok:
		return impact{}, false
	case near.gap > 1:
		return core.sweep(g.fixture, move, 0)
	case near.gap < -circle.radius && g.owner.mass == 0:
		return impact{}, false
	case near.gap < -circle.radius:
		offset := circle.pos.sub(g.inner().pos)
		return impact{normal: offset.direction()}, offset.x*move.x+offset.y*move.y < 0
	}
	inward := -move.dot(near.normal)
	return impact{normal: near.normal}, inward > 0 && near.gap-inward < -circle.radius/2
}

// shortenMove keeps part of the move of f's core, and reports whether that changed it.
func (f movingFixture) shortenMove(time int64) bool {
	a := f.owner
	swings := a.mass != 0 && f.coreMove() != a.move
	if swings {
		a.turn = mul(a.turn, time)
		a.sweepRound = max(a.sweepRound, 1)
	}
	return a.shortenMove(time) || swings
}
