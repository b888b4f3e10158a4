package physics

// shortenPasses is how often guard shortens moves before it cancels them, which
// is sure to end.
const shortenPasses = 4

// guard is what makes tunnelling impossible rather than unlikely. The solver can
// run out of passes or rounds, as when a heavy body rams a light one into a wall.
// guard then cuts moves short, so that no body's core goes into anything.
func (s *stepper) guard() {
	for pass, again := 0, true; again; pass++ {
		again = false
		for i := range s.pairs {
			p := &s.pairs[i]
			if p.a.stirred|p.b.stirred == 0 {
				continue // its sweep was clear, and still holds
			}
			time := p.safeTime()
			if time == whole {
				continue
			}
			if pass >= shortenPasses {
				time = 0
			}
			cutA, cutB := p.a.cutShort(time), p.b.cutShort(time)
			again = again || cutA || cutB
		}
	}
}

// safeTime returns how much of their moves a pair can make.
func (p *pair) safeTime() int64 {
	a, b, move := &p.a.shape, &p.b.shape, p.closing()
	time := coreTime(a, b, move)
	if p.b.body != nil {
		time = min(time, coreTime(b, a, move.neg()))
	}
	return time
}

// coreTime returns how much of a move a can make before its core, a circle half
// as wide as it is, goes into b or further into it.
func coreTime(a, b *shape, move vec) int64 {
	if move == (vec{}) {
		return whole
	}
	core := shape{pos: a.pos, radius: a.inner() / 2, round: true}
	near, ok := nearest(&core, b, abs(move.x)+abs(move.y))
	switch {
	case !ok || near.gap < -core.radius: // too far, or put inside by the game
		return whole
	case near.gap <= 1:
		// Allowing for rounding lets it slide, but not up to its very centre.
		if inward := -move.dot(near.normal); inward > 0 && near.gap-inward < -core.radius/2 {
			return 0
		}
		return whole
	}
	if hit, ok := sweepApart(&core, b, move, 0); ok {
		return hit.time - hit.time/16
	}
	return whole
}

// cutShort keeps part of a's move, and reports whether that changed it.
func (a *actor) cutShort(time int64) bool {
	if a.mass == 0 || a.move == (vec{}) {
		return false
	}
	a.move, a.turn = a.move.scale(time), mul(a.turn, time)
	a.stirred = max(a.stirred, 1)
	return true
}
