package physics

// shortenPasses is how often guard shortens moves before it cancels them, which
// is sure to end.
const shortenPasses = 4

// guard stops tunnelling where the solver has run out of passes or rounds, as
// when a heavy body rams a light one into a wall. It cuts moves short, so that
// no body's core goes into anything.
func (s *stepper) guard() {
	for pass, again := 0, true; again; pass++ {
		again = false
		for i := range s.pairs {
			p := &s.pairs[i]
			if p.a.stirred|p.b.stirred == 0 && !p.struck {
				continue // its sweep was clear, and still holds
			}
			again = keepCoreOut(p.a, p.b, pass) || again
			if p.b.body != nil {
				again = keepCoreOut(p.b, p.a, pass) || again
			}
		}
	}
}

// keepCoreOut stops a's core short of b, and reports whether it cut a move.
func keepCoreOut(a, b *actor, pass int) bool {
	hit, ok := coreImpact(a, b)
	if !ok {
		return false
	}
	time := hit.time - hit.time/16
	if pass >= shortenPasses {
		time = 0
	}
	// One that is getting out of the way may go on, or a tight knot would never
	// loosen.
	cutA := a.move.dot(hit.normal) <= 0 && a.cutShort(time)
	cutB := b.move.dot(hit.normal) >= 0 && b.cutShort(time)
	return cutA || cutB
}

// coreImpact finds when a's core, a circle half as wide as a, goes into b or
// further into it.
func coreImpact(a, b *actor) (impact, bool) {
	move := a.move.sub(b.move)
	if move == (vec{}) {
		return impact{}, false
	}
	core := shape{pos: a.pos, radius: a.inner() / 2, round: true}
	near, ok := nearest(&core, &b.shape, abs(move.x)+abs(move.y))
	switch {
	case !ok:
		return impact{}, false
	case near.gap > 1:
		return sweepApart(&core, &b.shape, move, 0)
	case near.gap < -core.radius && b.mass == 0:
		return impact{}, false // the game put it inside, and any way out will do
	case near.gap < -core.radius:
		// With its centre inside b, no face says which side it belongs on.
		offset := a.pos.sub(b.pos)
		return impact{normal: offset.direction()}, offset.x*move.x+offset.y*move.y < 0
	}
	// It may slide and allow for rounding, but not sink as far as its centre.
	inward := -move.dot(near.normal)
	return impact{normal: near.normal}, inward > 0 && near.gap-inward < -core.radius/2
}

// cutShort keeps part of a's move, and reports whether that changed it.
func (a *actor) cutShort(time int64) bool {
	if a.mass == 0 || a.move == (vec{}) {
		return false
	}
	a.move = a.move.scale(time)
	a.stirred = max(a.stirred, 1)
	return true
}
