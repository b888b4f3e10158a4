package physics

import "github.com/tickyard/tickyard/pkg/fixed"

// The words for geometry:
//
//   - A Shape is an outline that a game gives to bodies. Its form is the checked data behind it.
//   - A Part is what a game builds a level from. It is split into pieces, such as the segments of a
//     chain. Its solid holds what the pieces cannot, such as a polygon's corners.
//   - A shape is a circle or a box at a place in the world. Every body and piece has one, which is
//     only its bounds if its outline is anything else.
//   - A hull is a convex polygon or a capsule. A form has one or more.
//   - A fixture is one convex thing that collides: a shape, with a hull if it needs one.
//   - A lump is a simple part of a hull's area, and serves only to find a form's inertia.
//
// The stepper's solids are something else: the bodies that are not sensors.

const (
	// slop is the distance within which shapes touch, and the overlap that is
	// left alone so that touching shapes do not tremble.
	slop = int64(fixed.One) / 512
	// graze is the overlap that a corner may pass with. It exceeds slop, so a
	// body sliding on a floor clears the seams in it.
	graze = 2 * slop

	minHalf = int64(fixed.One) / 32
	maxHalf = int64(fixed.One) * 128
)

// A shape is a box or a circle. A segment is a box with no height, and a ray's tip is a circle
// with no radius.
type shape struct {
	pos      vec
	axis     vec // a box's own X axis
	half     vec // zero for a circle
	radius   int64
	isCircle bool
	source   shapeSource
}

// A shapeSource tells a world from New where to find the true outline of a shape, which may be
// only its bounds. It is zero for a body that is a plain circle or box. A positive one is an entry
// of Config.Shapes, and a negative one is a piece of the level. Both count from 1, and they share
// one number to keep a shape within 64 bytes.
type shapeSource int32

func (s *shape) setBody(b *Body) {
	s.pos, s.isCircle = worldPos(b.Pos), b.Radius > 0
	if s.isCircle {
		s.radius = min(max(int64(b.Radius), minHalf), maxHalf)
		return
	}
	s.source = max(-shapeSource(b.Radius), 0)
	s.axis = heading(b.Angle)
	s.half.x = min(max(int64(b.Size.X)/2, minHalf), maxHalf)
	s.half.y = min(max(int64(b.Size.Y)/2, minHalf), maxHalf)
}

// reach returns how far s extends from its centre along a direction.
func (s *shape) reach(dir vec) int64 {
	if s.isCircle {
		return s.radius
	}
	d := dir.into(s.axis)
	return s.half.dot(vec{abs(d.x), abs(d.y)})
}

// extent returns the half size of the bounds of s.
func (s *shape) extent() vec {
	if s.isCircle {
		return vec{s.radius, s.radius}
	}
	cos, sin := abs(s.axis.x), abs(s.axis.y)
	return vec{s.half.dot(vec{cos, sin}), s.half.dot(vec{sin, cos})}
}

// innerRadius returns the radius of the largest circle inside s.
func (s *shape) innerRadius() int64 { return s.radius + min(s.half.x, s.half.y) }

// radii returns the distance to the corners of s, if it has any, and its radius of gyration.
func (s *shape) radii() (corner, gyration int64) {
	const invSqrt2, invSqrt3 = 189812531, 154981283
	if s.isCircle {
		return 0, mul(s.radius, invSqrt2)
	}
	corner = int64(s.half.narrow().Len())
	return corner, mul(corner, invSqrt3)
}

// A separation says how far apart two shapes a and b are.
type separation struct {
	gap    int64 // negative when they overlap
	normal vec   // from b toward a
	corner bool  // They meet at a corner that a could slip past.
}

// nearest measures from b to a, unless they are further apart than within.
func nearest(a, b *shape, within int64) (separation, bool) {
	switch {
	case a.isCircle && b.isCircle:
		return nearestPoint(a.pos.sub(b.pos), a.radius+b.radius, within)
	case a.isCircle:
		return nearestCircleBox(a, b, within)
	case b.isCircle:
		near, ok := nearestCircleBox(b, a, within)
		near.normal = near.normal.neg()
		return near, ok
	}
	return nearestBoxes(a, b, within)
}

// nearestPoint measures from a circle at the origin to p.
func nearestPoint(p vec, radius, within int64) (separation, bool) {
	limit := radius + within
	if max(abs(p.x), abs(p.y)) > limit || p.square() > limit*limit {
		return separation{}, false
	}
	normal := p.direction()
	return separation{gap: p.dot(normal) - radius, normal: normal}, true
}

func nearestCircleBox(circle, box *shape, within int64) (separation, bool) {
	p := circle.pos.sub(box.pos).into(box.axis)
	out := vec{abs(p.x), abs(p.y)}.sub(box.half)
	if out.x > 0 && out.y > 0 {
		near, ok := nearestPoint(vec{withSign(out.x, p.x), withSign(out.y, p.y)}, circle.radius, within)
		return separation{near.gap, near.normal.outOf(box.axis), true}, ok
	}
	near := separation{gap: out.y - circle.radius, normal: box.axis.perp().facing(p.y)}
	if out.x > out.y {
		near = separation{gap: out.x - circle.radius, normal: box.axis.facing(p.x)}
	}
	return near, near.gap <= within
}

// nearestBoxes takes the face that separates the boxes most.
func nearestBoxes(a, b *shape, within int64) (separation, bool) {
	offset := a.pos.sub(b.pos)
	var gaps [4]int64
	axes, reaches := faceAxes(a, b)
	best := 0
	for i, axis := range axes {
		gaps[i] = abs(offset.dot(axis)) - reaches[i]
		if gaps[i] > within {
			return separation{}, false
		}
		// Near ties go to b, which is the level when there is one.
		if gaps[i] > gaps[best]+slop/8 {
			best = i
		}
	}
	normal := axes[best].facing(offset.dot(axes[best]))
	return separation{gaps[best], normal, gaps[best^1] > -graze}, true
}

// faceAxes returns the directions of two boxes' faces, in perpendicular pairs,
// and how far apart along each the centres are when the boxes touch.
func faceAxes(a, b *shape) (axes [4]vec, reaches [4]int64) {
	turn := a.axis.into(b.axis)
	along, across := vec{abs(turn.x), abs(turn.y)}, vec{abs(turn.y), abs(turn.x)}
	axes = [4]vec{b.axis.perp(), b.axis, a.axis.perp(), a.axis}
	reaches = [4]int64{
		b.half.y + a.half.dot(across), b.half.x + a.half.dot(along),
		a.half.y + b.half.dot(across), a.half.x + b.half.dot(along),
	}
	return axes, reaches
}
