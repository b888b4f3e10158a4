package physics

// shortenPasses is how many passes preventTunnelling spends shortening moves. After that it
// cancels them, which guarantees that it ends.
const shortenPasses = 4

// preventTunnelling is the last resort for when the solver has run out of passes or rounds, as
// when a heavy body rams a light one into a wall. It shortens moves, so that no body's core
// enters anything.
func (s *stepper) preventTunnelling() {
	for pass, again := 0, true; again; pass++ {
		again = false
		for i := range s.pairs {
			p := &s.pairs[i]
			if p.a.sweepRound|p.b.sweepRound == 0 && !p.hasHit {
				continue // Its sweep found no impact, and neither move has changed since.
			}
			again = keepCoreOut(p.a, p.b, pass) || again
			if p.b.body != nil {
				again = keepCoreOut(p.b, p.a, pass) || again
			}
		}
	}
}

// keepCoreOut stops a's core short of b, and reports whether it cut a move.
func keepCoreOut(a, b *collider, pass int) bool {
	hit, ok := coreImpact(a, b)
	if !ok {
		return false
	}
	time := hit.time - hit.time/16
	if pass >= shortenPasses {
		time = 0
	}
	// A body that is moving out of the way keeps its move, or a tight cluster would never loosen.
	cutA := a.move.dot(hit.normal) <= 0 && a.shortenMove(time)
	cutB := b.move.dot(hit.normal) >= 0 && b.shortenMove(time)
	return cutA || cutB
}

// coreImpact finds when a's core, a circle half as wide as a, goes into b or
// further into it.
func coreImpact(a, b *collider) (impact, bool) {
	move := a.move.sub(b.move)
	if move == (vec{}) {
		return impact{}, false
	}
	core := shape{pos: a.pos, radius: a.innerRadius() / 2, isCircle: true}
	near, ok := nearest(&core, &b.shape, abs(move.x)+abs(move.y))
	switch {
	case !ok:
		return impact{}, false
	case near.gap > 1:
		return sweepApart(&core, &b.shape, move, 0)
	case near.gap < -core.radius && b.mass == 0:
		return impact{}, false // The game placed it inside, so it may leave in any direction.
	case near.gap < -core.radius:
		// With its centre inside b, no face says which side it belongs on.
		offset := a.pos.sub(b.pos)
		return impact{normal: offset.direction()}, offset.x*move.x+offset.y*move.y < 0
	}
	// It may slide and allow for rounding, but not sink as far as its centre.
	inward := -move.dot(near.normal)
	return impact{normal: near.normal}, inward > 0 && near.gap-inward < -core.radius/2
}

// shortenMove keeps part of a's move, and reports whether that changed it.
func (a *collider) shortenMove(time int64) bool {
	if a.mass == 0 || a.move == (vec{}) {
		return false
	}
	a.move = a.move.scale(time)
	a.sweepRound = max(a.sweepRound, 1)
	return true
}
