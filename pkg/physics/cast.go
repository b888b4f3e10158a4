package physics

import "github.com/tickyard/tickyard/pkg/fixed"

// fixtureCount returns how many fixtures a shape that a query has found stands for.
func (e *engine) fixtureCount(s *shape) int {
	if f := e.formOf(s); f != nil {
		return len(f.hulls)
	}
	return 1
}

// fixture returns one of those fixtures. If it needs a hull, it uses spare.
func (e *engine) fixture(s *shape, i int, spare *hull) fixture {
	if piece := e.pieceOf(s); piece != nil {
		return piece.fixture
	}
	f := e.formOf(s)
	if f == nil {
		return fixture{shape: s}
	}
	spare.setTurned(&f.hulls[i], s.axis)
	spare.shift(f.centre.outOf(s.axis))
	return fixture{s, spare, f.oneWay.outOf(s.axis)}
}

func (e *engine) overlap(a, b shape) bool {
	var spareA, spareB hull
	for i := range e.fixtureCount(&a) {
		f := e.fixture(&a, i, &spareA)
		for k := range e.fixtureCount(&b) {
			g := e.fixture(&b, k, &spareB)
			if near, ok := f.nearest(&g, 0); ok && near.gap < 0 {
				return true
			}
		}
	}
	return false
}

func (e *engine) ray(tip, target shape, move vec) (first impact, found bool) {
	if e.overlap(tip, target) {
		return impact{}, false
	}
	var spare hull
	f, piece := fixture{shape: &tip}, e.pieceOf(&target)
	for i := range e.fixtureCount(&target) {
		g := e.fixture(&target, i, &spare)
		hit, ok := f.sweep(&g, move, 0)
		leavesRing := piece != nil && piece.isEdge && move.dot(piece.outward()) > 0
		if ok && !leavesRing && f.blocks(&g, hit.normal) && (!found || hit.time < first.time) {
			first, found = hit, true
		}
	}
	return first, found
}

// Cast moves a copy of the probe in a straight line, without turning it, and returns the first
// thing that it runs into, among the level and the given bodies. The fraction is how much of the
// move it can make before the two touch.
//
// The probe slides along what it only touches, and passes through all that it would not collide
// with. It may be one of the bodies, and does not hit itself. Cast needs a world from [New].
func (w *World) Cast(probe *Body, move fixed.Vec, groups ...[]Body) (hit Hit, fraction fixed.Num, ok bool) {
	var first castHit
	w.engine("Cast").cast(probe, worldPos(probe.Pos), widen(move), groups, func(h castHit) {
		if !ok || h.time < first.time {
			first, ok = h, true
		}
	})
	if !ok {
		return Hit{}, fixed.One, false
	}
	const toNum = ratioBits - lengthBits
	return Hit{first.ref.in(groups), first.point.narrow(), first.normal.shiftRound(toNum).narrow()}, fixed.Num(first.time >> toNum), true
}

// A castHit is where a cast meets one fixture.
type castHit struct {
	impact
	ref    Ref // without its Body
	point  vec
	oneWay bool
	// top is the normal of the fixture's uppermost face, if the point is on that face. Otherwise
	// it is zero. At a corner it differs from the normal of the impact.
	top vec
}

// cast visits all that a probe would run into, if it moved from the given position.
func (e *engine) cast(probe *Body, from, move vec, groups [][]Body, visit func(castHit)) {
	if !probe.Present() || move == (vec{}) {
		return
	}
	var outline shape
	outline.setBody(probe)
	outline.pos = from
	box := around(from, outline.extent())
	box.include(around(from.add(move), outline.extent()))
	e.world.search(&box, filter{probe.Layer, probe.Ignore}, groups, func(r Ref, target shape, sensor bool) {
		if sensor || r.in(groups).Body == probe {
			return
		}
		var spareA, spareB hull
		for i := range e.fixtureCount(&outline) {
			f := e.fixture(&outline, i, &spareA)
			for k := range e.fixtureCount(&target) {
				g := e.fixture(&target, k, &spareB)
				if hit, ok := e.castFixture(&f, &g, move); ok {
					hit.ref = r
					visit(hit)
				}
			}
		}
	})
}

func (e *engine) castFixture(f, g *fixture, move vec) (castHit, bool) {
	hit, ok := f.sweep(g, move, graze)
	if piece := e.pieceOf(g.shape); ok && piece != nil {
		hit.normal, ok = f.fixGhostNormal(hit.normal, piece.collider)
	}
	closing := -move.dot(hit.normal)
	if !ok || closing <= 0 || !f.blocks(g, hit.normal) || f.passesThrough(g) {
		return castHit{}, false
	}
	var m manifold
	f.computeManifold(&m, g, hit.normal, move.scale(hit.time))
	// The sweep went in as far as a corner may graze, so back off to where the two touch.
	hit.time = max(hit.time-ratio(graze, closing), 0)
	point := f.shape.pos.add(move.scale(hit.time)).add(m.middle())
	return castHit{impact: hit, point: point, oneWay: g.oneWay != vec{}, top: g.topAt(point, e.up)}, true
}

// topAt returns the normal of f's uppermost face if a point is level with that face, or else zero.
func (f *fixture) topAt(point, up vec) vec {
	var spare hull
	h := f.asHull(&spare)
	i := h.faceAlong(up)
	if h.count == 1 || abs(point.sub(f.shape.pos).sub(h.vertices[i]).dot(h.normals[i])-h.radius) > 4*graze {
		return vec{}
	}
	return h.normals[i]
}
