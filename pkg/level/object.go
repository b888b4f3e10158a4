package level

import "github.com/tickyard/tickyard/pkg/fixed"

// A Shape is the form of an object.
type Shape uint8

// The shapes. Tile objects and text objects are rectangles.
const (
	Rectangle Shape = iota
	Ellipse
	Capsule
	Point
	Polygon
	Polyline
)

// An Object is one object of an object layer, with all that it inherits from its template and
// its tile.
type Object struct {
	ID          int
	Name, Class string
	Properties  Properties
	Shape       Shape
	// Pos is the centre, as it is for a body. For a polygon or a polyline, it is the position
	// that Tiled shows.
	Pos fixed.Vec
	// Size is the width and height before the object is turned. A point, a polygon and a
	// polyline have none.
	Size fixed.Vec
	// Angle is in radians, from X toward Y.
	Angle fixed.Num
	// Points are the corners of a polygon or a polyline, in the level.
	Points []fixed.Vec
	// Tile is nil unless it is a tile object.
	Tile *Tile
	Flip Flip
	Text string
}

// Contains reports whether a point is inside the object. A point or a polyline contains nothing.
func (o *Object) Contains(p fixed.Vec) bool {
	if o.Shape == Polygon {
		return polygonContains(o.Points, p)
	}
	local := p.Sub(o.Pos).Rotate(-o.Angle)
	local = fixed.V(local.X.Abs(), local.Y.Abs())
	half := fixed.V(o.Size.X/2, o.Size.Y/2)
	if half.X == 0 || half.Y == 0 || local.X > half.X || local.Y > half.Y {
		return false
	}
	switch o.Shape {
	case Ellipse:
		return fixed.V(local.X.Div(half.X), local.Y.Div(half.Y)).Len() <= fixed.One
	case Capsule:
		radius := min(half.X, half.Y)
		return fixed.V(max(0, local.X-half.X+radius), max(0, local.Y-half.Y+radius)).Len() <= radius
	default:
		return true
	}
}

// polygonContains counts the edges that cross the line from p toward greater X.
func polygonContains(corners []fixed.Vec, p fixed.Vec) bool {
	inside := false
	for i, from := range corners {
		to := corners[(i+1)%len(corners)]
		if from.Y > to.Y {
			from, to = to, from
		}
		if p.Y < from.Y || p.Y >= to.Y {
			continue
		}
		run, rise := int64(to.X)-int64(from.X), int64(to.Y)-int64(from.Y)
		if (int64(p.X)-int64(from.X))*rise < (int64(p.Y)-int64(from.Y))*run {
			inside = !inside
		}
	}
	return inside
}
