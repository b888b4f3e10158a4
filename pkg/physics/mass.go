package physics

import "github.com/tickyard/tickyard/pkg/fixed"

// A lump is a simple part of a shape's area.
type lump struct {
	area           int64 // in steps squared
	centre         vec
	gyrationSquare int64 // about its own centre
}

// lumps divides a polygon into triangles, and a capsule into a rectangle and two half discs.
func (h *hull) lumps() (lumps []lump) {
	p := h.vertices[0]
	for i := 2; i < h.count; i++ {
		q, r := h.vertices[i-1], h.vertices[i]
		sum := p.add(q).add(r)
		sides := q.sub(p).square() + r.sub(q).square() + p.sub(r).square()
		lumps = append(lumps, lump{q.sub(p).cross(r.sub(p)) / 2, vec{sum.x / 3, sum.y / 3}, sides / 36})
	}
	if h.count > 2 {
		return lumps
	}
	const halfDiscCentre = 113927547 // 4 / 3π, as a ratio of the radius
	q, radius := h.vertices[h.count-1], h.radius
	length := q.sub(p).length()
	out := q.sub(p).direction().scale(mul(radius, halfDiscCentre))
	capArea, capGyration := mulDiv(radius*radius, int64(fixed.Pi), 2*int64(fixed.One)), radius*radius/2-out.square()
	return []lump{
		{2 * radius * length, p.add(q).shiftRound(1), (length*length + 4*radius*radius) / 12},
		{capArea, p.sub(out), capGyration},
		{capArea, q.add(out), capGyration},
	}
}

// meanOf returns the mean of some value of the lumps, weighted by their areas.
func meanOf(lumps []lump, value func(lump) int64) (mean int64) {
	const spareBits = 8
	var area int64
	for _, l := range lumps {
		area += l.area
	}
	for _, l := range lumps {
		mean += mulDiv(value(l)<<spareBits, l.area, area)
	}
	return shiftRound(mean, spareBits)
}

func centreOf(lumps []lump) vec {
	return vec{meanOf(lumps, func(l lump) int64 { return l.centre.x }), meanOf(lumps, func(l lump) int64 { return l.centre.y })}
}

// gyrationOf returns the radius of gyration about the lumps' common centre.
func gyrationOf(lumps []lump) int64 {
	centre := centreOf(lumps)
	return sqrt(meanOf(lumps, func(l lump) int64 { return l.gyrationSquare + l.centre.sub(centre).square() }))
}

// massOf returns a body's centre of mass and its radius of gyration.
func (w *World) massOf(b *Body) (centre vec, gyration int64) {
	var outline shape
	outline.setBody(b)
	if e, ok := w.extension.(*engine); ok {
		if f := e.formOf(&outline); f != nil {
			return outline.pos.add(f.centre.outOf(outline.axis)), f.gyration
		}
	}
	_, gyration = outline.radii()
	return outline.pos, gyration
}

// CentreOfMass returns the point that a body turns about. It is the body's Pos, unless the body
// has a lopsided [Shape].
func (w *World) CentreOfMass(b *Body) fixed.Vec {
	centre, _ := w.massOf(b)
	return centre.narrow()
}

// VelocityAt returns the velocity of the point of a body that is now at the given place.
func (w *World) VelocityAt(b *Body, point fixed.Vec) fixed.Vec {
	if b.Upright {
		return b.Vel
	}
	return b.Vel.Add(point.Sub(w.CentreOfMass(b)).Perp().Scale(b.Spin))
}

// PushAt applies an impulse to a body at a point in the world, which changes its Vel and its
// Spin. For a steady force, call it in every tick.
func (w *World) PushAt(b *Body, impulse, point fixed.Vec) {
	b.Push(impulse)
	w.twist(b, widen(point.Sub(w.CentreOfMass(b))).clamp(int64(MaxCoord)).cross(widen(impulse)))
}

// Twist applies an angular impulse to a body, from X toward Y. For a steady torque, call it in
// every tick. It does nothing to an immovable or upright body.
func (w *World) Twist(b *Body, impulse fixed.Num) { w.twist(b, int64(impulse)<<lengthBits) }

// twist takes an angular impulse with 32 fractional bits.
func (w *World) twist(b *Body, impulse int64) {
	if b.Immovable || b.Upright || !b.Present() {
		return
	}
	_, gyration := w.massOf(b)
	perMass := mulDiv(impulse, 1<<lengthBits, int64(b.mass()))
	change := shiftRound(mulDiv(perMass, 2<<lengthBits, gyration*gyration), 1)
	b.Spin = saturate(int64(b.Spin) + change)
}
