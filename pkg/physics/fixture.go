package physics

const (
	// A body that is deeper than oneWayDepth in a one-way platform is passing through it.
	oneWayDepth = 32 * slop
	// A one-way platform pushes only within about 75° of its direction.
	oneWayCosine = ratioOne / 4
)

// A fixture is one convex part of a body or of the level, in a world from New. Two plain
// fixtures collide by the released solver's functions, which are faster than those for hulls.
type fixture struct {
	shape  *shape
	hull   *hull // nil if the fixture is the plain shape itself
	oneWay vec   // the side that it blocks from; zero if it blocks from all
}

// asHull returns f's hull. A plain fixture makes one in spare.
//
//go:noinline
func (f *fixture) asHull(spare *hull) *hull {
	if f.hull != nil {
		return f.hull
	}
	spare.setShape(f.shape)
	return spare
}

func (f *fixture) isRound() bool {
	return f.shape.isCircle || f.hull != nil && f.hull.radius > 0
}

// inner returns a circle that is inside f.
func (f *fixture) inner() shape {
	if f.hull == nil {
		return shape{pos: f.shape.pos, radius: f.shape.innerRadius(), isCircle: true}
	}
	return shape{pos: f.shape.pos.add(f.hull.core), radius: f.hull.innerRadius, isCircle: true}
}

// nearest measures from g to f, unless they are further apart than within.
func (f *fixture) nearest(g *fixture, within int64) (separation, bool) {
	if f.hull == nil && g.hull == nil {
		return nearest(f.shape, g.shape, within)
	}
	var spare hull
	return nearestHulls(f.asHull(&spare), g.asHull(&spare), f.shape.pos.sub(g.shape.pos), within)
}

// sweep moves f in a straight line, and finds when it is first more than depth inside g.
func (f *fixture) sweep(g *fixture, move vec, depth int64) (impact, bool) {
	if f.hull == nil && g.hull == nil {
		return sweep(f.shape, g.shape, move, depth)
	}
	var spare hull
	return sweepHulls(f.asHull(&spare), g.asHull(&spare), f.shape.pos.sub(g.shape.pos), move, depth)
}

// computeManifold is [manifold.compute] for fixtures.
func (f *fixture) computeManifold(m *manifold, g *fixture, normal, move vec) {
	if f.hull == nil && g.hull == nil {
		m.compute(f.shape, g.shape, normal, move)
		return
	}
	var spare hull
	offset := f.shape.pos.sub(g.shape.pos)
	m.normal, m.count = normal, 1
	m.clip(f.asHull(&spare).face(normal, -1), g.asHull(&spare).face(normal, 1), offset.dot(normal), offset.add(move).dot(normal.perp()))
}

// fixGhostNormal is [collider.fixGhostNormal] for a normal from a piece of the level toward f.
func (f *fixture) fixGhostNormal(normal vec, piece *collider) (vec, bool) {
	if piece.neighbours == nil {
		return normal, true
	}
	body := f.inner()
	body.isCircle = f.isRound()
	return piece.fixGhostNormal(normal, &body)
}

// blocks reports whether f and g can press on each other along a normal from g toward f.
func (f *fixture) blocks(g *fixture, normal vec) bool {
	return (f.oneWay == vec{} || f.oneWay.dot(normal) < -oneWayCosine) &&
		(g.oneWay == vec{} || g.oneWay.dot(normal) > oneWayCosine)
}

// passesThrough reports whether one of f and g is a one-way platform that the other is part of
// the way through.
func (f *fixture) passesThrough(g *fixture) bool {
	if f.oneWay == (vec{}) && g.oneWay == (vec{}) {
		return false
	}
	near, ok := f.nearest(g, 0)
	return ok && (near.gap < -oneWayDepth || near.gap < -graze && !f.blocks(g, near.normal))
}
