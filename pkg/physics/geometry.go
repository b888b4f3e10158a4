package physics

import "github.com/tickyard/tickyard/pkg/fixed"

// Geometry is one convex piece of a body or of the level, where it is in the world. It is all
// that is within Radius of its points: one for a circle, two for a capsule or a segment, and
// more for a polygon.
type Geometry struct {
	Ref
	Points []fixed.Vec // They are overwritten after the call that they were passed to.
	Radius fixed.Num
	Sensor bool
	OneWay fixed.Vec // of length One for a one-way platform, and otherwise zero
}

// LevelGeometry calls visit for each piece of the level, in the order of the parts. A chain,
// an outline or a concave polygon gives one segment for each edge.
func (w *World) LevelGeometry(visit func(Geometry)) {
	e, points := w.anyEngine(), make([]fixed.Vec, 0, maxVertices)
	for i := range w.pieces {
		piece := &w.pieces[i]
		e.describe(piece.shape, Geometry{Ref: piece.ref(), Points: points, Sensor: piece.sensor}, visit)
	}
}

// BodyGeometry calls visit for each piece of each body that is present, in order.
func (w *World) BodyGeometry(visit func(Geometry), groups ...[]Body) {
	e, points := w.anyEngine(), make([]fixed.Vec, 0, maxVertices)
	for g, group := range groups {
		for i := range group {
			if b := &group[i]; b.Present() {
				var outline shape
				outline.setBody(b)
				e.describe(outline, Geometry{Ref: Ref{Body: b, Group: g, Index: i}, Points: points, Sensor: b.Sensor}, visit)
			}
		}
	}
}

// anyEngine returns w's engine, or for a world from NewWorld one that knows no shapes.
func (w *World) anyEngine() *engine {
	if e, ok := w.extension.(*engine); ok {
		return e
	}
	return &engine{world: w}
}

// describe completes a Geometry for each fixture of a shape, and visits it.
func (e *engine) describe(s shape, g Geometry, visit func(Geometry)) {
	var spare hull
	for i := range e.fixtureCount(&s) {
		f := e.fixture(&s, i, &spare)
		h := f.asHull(&spare)
		g.Points = g.Points[:0]
		for _, v := range h.vertices[:h.count] {
			g.Points = append(g.Points, s.pos.add(v).narrow())
		}
		g.Radius = fixed.Num(h.radius)
		g.OneWay = f.oneWay.shiftRound(ratioBits - lengthBits).narrow()
		visit(g)
	}
}
