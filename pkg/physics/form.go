package physics

import (
	"errors"
	"slices"
	"strconv"

	"github.com/tickyard/tickyard/pkg/fixed"
)

// maxFixtures is the most convex parts that a shape can have.
const maxFixtures = 16

// Shape is an outline for bodies: a polygon, a capsule, or several shapes as one. Its points are
// relative to the body's Pos, and turn with its Angle.
//
// Make each shape once, list it in [Config.Shapes], and call [World.Body] for a body that has it.
type Shape struct {
	form *form
	err  error
}

// A form is a valid shape. It never changes.
type form struct {
	hulls        []hull // relative to centre
	lumps        []lump // relative to the origin
	oneWay       vec
	centre       vec // of mass
	half         vec // of its bounds around centre
	cornerRadius int64
	gyration     int64
}

// Polygon returns a convex polygon with 3 to 8 corners, in either order. Make a concave shape
// as a [Compound] of convex ones.
func Polygon(points ...fixed.Vec) Shape {
	ring, err := simplePolygon(points)
	switch {
	case err != nil:
		return Shape{err: err}
	case len(ring) > maxVertices:
		return Shape{err: errors.New("a body's polygon has " + strconv.Itoa(len(ring)) + " corners, and the most is 8; make it a Compound of smaller ones")}
	case !isConvex(ring):
		return Shape{err: errors.New("a body's polygon is concave; make it a Compound of convex ones")}
	}
	return convexShape(ring, 0)
}

// Rectangle returns a rectangle around a centre, turned by an angle.
func Rectangle(centre fixed.Vec, width, height, angle fixed.Num) Shape {
	if width <= 0 || height <= 0 {
		return Shape{err: errors.New("a rectangle is " + width.String() + " by " + height.String() + ", and both must be above 0")}
	}
	p, q := fixed.V(width/2, height/2).Rotate(angle), fixed.V(-width/2, height/2).Rotate(angle)
	return Polygon(centre.Add(p), centre.Add(q), centre.Sub(p), centre.Sub(q))
}

// Capsule returns all that is within radius of the line between two points.
func Capsule(from, to fixed.Vec, radius fixed.Num) Shape {
	return convexShape(slices.Compact([]vec{widen(from), widen(to)}), int64(radius))
}

// Disc returns a circle around a centre, for use in a [Compound].
func Disc(centre fixed.Vec, radius fixed.Num) Shape { return Capsule(centre, centre, radius) }

func convexShape(points []vec, radius int64) Shape {
	for _, p := range points {
		if max(abs(p.x), abs(p.y))+max(radius, 0) > maxHalf {
			return Shape{err: errors.New("a shape reaches more than 128 units from its origin, at " + p.narrow().String())}
		}
	}
	h := newHull(points, radius)
	if h.innerRadius < minHalf-2 { // A turned rectangle may lose two steps to rounding.
		return Shape{err: errors.New("a shape is " + (2 * fixed.Num(h.innerRadius)).String() + " thick, and must be at least 1/16")}
	}
	lumps := h.lumps()
	return newShape([]hull{h}, lumps, centreOf(lumps), vec{})
}

// Compound returns one rigid shape made of others, with up to 16 convex parts in all. The parts
// may overlap. Each weighs in proportion to its area.
func Compound(shapes ...Shape) Shape {
	var hulls []hull
	var lumps []lump
	for i, s := range shapes {
		if err := s.Err(); err != nil {
			return Shape{err: errors.New("part " + strconv.Itoa(i) + " of a compound: " + err.Error())}
		}
		if s.form.oneWay != (vec{}) || s.form.centre != centreOf(s.form.lumps) {
			return Shape{err: errors.New("part " + strconv.Itoa(i) + " of a compound is one-way or has its own centre of mass; set those on the whole compound")}
		}
		hulls = append(hulls, s.form.aroundOrigin()...)
		lumps = append(lumps, s.form.lumps...)
	}
	if len(hulls) == 0 || len(hulls) > maxFixtures {
		return Shape{err: errors.New("a compound has " + strconv.Itoa(len(hulls)) + " convex parts, and must have 1 to 16")}
	}
	return newShape(hulls, lumps, centreOf(lumps), vec{})
}

// WithCentreOfMass returns s with its weight moved to a point. A low one keeps a vehicle upright.
func (s Shape) WithCentreOfMass(centre fixed.Vec) Shape {
	switch {
	case s.Err() != nil:
		return s
	case widen(centre) != widen(centre).clamp(maxHalf):
		return Shape{err: errors.New("the centre of mass " + centre.String() + " is more than 128 units from the shape's origin")}
	}
	return newShape(s.form.aroundOrigin(), s.form.lumps, widen(centre), s.form.oneWay)
}

// OneWay returns s as a platform that blocks only from the side that a direction points to.
// The direction turns with the body.
func (s Shape) OneWay(direction fixed.Vec) Shape {
	switch {
	case s.Err() != nil:
		return s
	case direction.IsZero():
		return Shape{err: errors.New("a one-way shape's direction is zero")}
	}
	return newShape(s.form.aroundOrigin(), s.form.lumps, s.form.centre, widen(direction).direction())
}

// Err says why a shape cannot be used, or returns nil.
func (s Shape) Err() error {
	if s.form == nil && s.err == nil {
		return errors.New("the shape is the zero Shape; make it with Polygon, Rectangle, Capsule, Disc or Compound")
	}
	return s.err
}

// newShape takes hulls that are relative to the origin, and keeps them.
func newShape(hulls []hull, lumps []lump, centre, oneWay vec) Shape {
	f := &form{hulls: hulls, lumps: lumps, centre: centre, oneWay: oneWay}
	for i := range hulls {
		h := &hulls[i]
		h.shift(centre.neg())
		for _, v := range h.vertices[:h.count] {
			f.cornerRadius = max(f.cornerRadius, v.length()+h.radius)
		}
	}
	f.half = f.halfSize(vec{})
	// The contact solver's numbers fit only if no point is beyond two radii of gyration.
	f.gyration = max(gyrationOf(lumps), f.cornerRadius/2+1)
	return Shape{form: f}
}

// aroundOrigin returns a copy of f's hulls that is relative to its origin.
func (f *form) aroundOrigin() []hull {
	hulls := slices.Clone(f.hulls)
	for i := range hulls {
		hulls[i].shift(f.centre)
	}
	return hulls
}

// halfSize returns the half size of the smallest box that holds f, around a point that is
// relative to its centre.
func (f *form) halfSize(around vec) (half vec) {
	for i := range f.hulls {
		h := &f.hulls[i]
		for _, v := range h.vertices[:h.count] {
			half = vec{max(half.x, abs(v.x-around.x)+h.radius), max(half.y, abs(v.y-around.y)+h.radius)}
		}
	}
	return half
}

// Body returns a body of mass One at the origin that has a shape. It panics unless the shape
// is in the world's [Config.Shapes].
//
// The body's Radius names the shape and its Size is the shape's bounds, so leave both as they
// are. Its Pos is the shape's origin, and its Vel is that of the centre of mass.
func (w *World) Body(s Shape) Body {
	i := slices.IndexFunc(w.engine("Body").shapes, func(listed Shape) bool { return listed.form == s.form })
	if i < 0 {
		panic("physics: Body was given a shape that is not in the world's Config.Shapes")
	}
	half := s.form.halfSize(s.form.centre.neg())
	return Body{Radius: fixed.Num(-1 - i), Size: half.add(half).narrow(), Mass: fixed.One}
}

// reshape turns a collider that was loaded as the box of its Size into one of form f.
func (a *collider) reshape(f *form) {
	a.pos = a.pos.add(f.centre.outOf(a.axis))
	a.half = f.half
	if a.gyration != 0 {
		a.cornerRadius, a.gyration = f.cornerRadius, f.gyration
		a.rimSpeed = shiftRound(a.turn*a.gyration, lengthBits-speedShift)
		a.before = a.motion
	}
}
