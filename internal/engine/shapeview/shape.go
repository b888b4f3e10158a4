package shapeview

import (
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// A Kind says how a shape is drawn. web/sdk/shapes.js lists the kinds in the same order.
type Kind int32

// The kinds.
const (
	Level     Kind = iota
	Static         // an immovable body
	Awake          // any other body that is not at rest
	Sleeping       // a body at rest
	Sensor         // of a body or of the level
	OneWay         // of a body or of the level
	Unstepped      // a body of the state that the rules pass to no step
	Joint
	BrokenJoint
)

// A Shape is one convex piece of a body or of the level, or a joint.
type Shape struct {
	Kind Kind
	// A piece is all that is within Radius of Points. A joint has two points for each of its
	// bodies that is present: the body's position, and then the anchor.
	Points []fixed.Vec
	Radius fixed.Num
	// Direction is the side that a one-way piece blocks from, the way that a round body has turned,
	// or the axis that a joint slides along. It is of length One, or zero.
	Direction fixed.Vec
}

// pieceShape returns the shape of a piece. It has the given kind, unless it is a sensor or one-way.
func pieceShape(g physics.Geometry, kind Kind) Shape {
	s := Shape{Kind: kind, Points: append([]fixed.Vec(nil), g.Points...), Radius: g.Radius}
	switch {
	case kind == Unstepped:
	case g.Sensor:
		s.Kind = Sensor
	case !g.OneWay.IsZero():
		s.Kind = OneWay
		s.Direction = g.OneWay
	case g.Body != nil && !g.Body.Upright && len(g.Points) == 1:
		s.Direction = fixed.Polar(g.Body.Angle, fixed.One)
	}
	return s
}

func bodyKind(b *physics.Body) Kind {
	switch {
	case b.Immovable:
		return Static
	case b.Resting():
		return Sleeping
	}
	return Awake
}

// jointShape returns the shape of a joint, which has no points if both of its bodies are absent.
func jointShape(scene physics.Scene, j *physics.Joint) Shape {
	s := Shape{Kind: Joint}
	anchorA, anchorB := scene.Anchors(j)
	s.Points = appendEnd(s.Points, scene, j.A, anchorA)
	s.Points = appendEnd(s.Points, scene, j.B, anchorB)
	switch {
	case j.Broken:
		s.Kind = BrokenJoint
	case j.Kind == physics.PrismaticJoint || j.Kind == physics.WheelJoint:
		s.Direction = j.Axis.Unit()
		if a := scene.Body(j.A); a != nil {
			s.Direction = s.Direction.Rotate(a.Angle)
		}
	}
	return s
}

func appendEnd(points []fixed.Vec, scene physics.Scene, id physics.BodyID, anchor fixed.Vec) []fixed.Vec {
	if id.Group == physics.Level {
		return append(points, anchor, anchor)
	}
	if b := scene.Body(id); b != nil && b.Present() {
		return append(points, b.Pos, anchor)
	}
	return points
}

// Encode returns shapes as the page reads them, with lengths in q16.16:
//
//	list:  count, shape...
//	shape: kind, radius, direction x, direction y, count, (x, y)...
func Encode(shapes []Shape) []int32 {
	words := []int32{int32(len(shapes))}
	for _, s := range shapes {
		words = append(words, int32(s.Kind), int32(s.Radius), int32(s.Direction.X), int32(s.Direction.Y), int32(len(s.Points)))
		for _, p := range s.Points {
			words = append(words, int32(p.X), int32(p.Y))
		}
	}
	return words
}
