package physics

import "github.com/tickyard/tickyard/pkg/fixed"

// World is gravity and a level. It never changes once built, so keep it in a
// package variable, outside the game's state; any number of goroutines may use
// it at once. The zero World is empty and has no gravity.
type World struct {
	gravity    vec
	gravityLen int64 // the length of gravity
	pieces     []collider
	tree       tree
	extension  extension // nil unless the world is from New
}

// An extension is what [New] adds to a world. It is an interface so that the linker leaves all
// of it out of a game that never calls New.
type extension interface {
	// advance moves the loaded bodies, and queues the contacts to report if that is wanted.
	advance(s *stepper, wantReports bool)
	// ray and overlap take the place of the functions of those names.
	ray(tip, target shape, move vec) (impact, bool)
	overlap(a, b shape) bool
}

// NewWorld returns a world with the first release's solver, whose results never
// change. It has only circles, boxes and chains, and no joints. New games use [New].
func NewWorld(gravity fixed.Vec, level ...Part) *World {
	for _, part := range level {
		if part.solid != nil || !part.oneWay.IsZero() {
			panic("physics: a polygon, an outline, a capsule or a one-way part needs a world from physics.New")
		}
	}
	return newWorld(gravity, level)
}

func newWorld(gravity fixed.Vec, level []Part) *World {
	gravity = gravity.Limit(MaxSpeed)
	w := &World{gravity: widen(gravity), gravityLen: int64(gravity.Len())}
	var boxes []bounds
	for i, part := range level {
		for _, piece := range part.pieces {
			piece.group, piece.index = Level, i
			piece.order = levelOrder + uint32(len(w.pieces))
			w.pieces = append(w.pieces, piece)
			boxes = append(boxes, around(piece.pos, piece.extent()))
		}
	}
	w.tree = newTree(boxes)
	return w
}

// Part is one part of a level. The methods of [Surface] make them.
type Part struct {
	pieces []collider
	oneWay fixed.Vec
	solid  *solid // nil for a circle, a box or a chain
}

// Surface says what parts of a level are made of. Its fields mean what those of
// a [Body] do.
type Surface struct {
	Restitution   fixed.Num
	Friction      fixed.Num
	Layer, Ignore uint16
	Sensor        bool

	// Tag is the game's own name for the part, and comes back in [Ref.Tag].
	// Start tags at 1, since that of every body is 0.
	Tag int

	// OneWay, unless it is zero, makes a platform that blocks only from the side
	// that it points to. For one to jump up through, point it against gravity.
	// It needs a world from [New].
	OneWay fixed.Vec
}

// Circle returns a solid disc.
func (s Surface) Circle(centre fixed.Vec, radius fixed.Num) Part {
	return Part{pieces: []collider{s.piece(shape{pos: worldPos(centre), radius: levelSize(radius), isCircle: true})}, oneWay: s.OneWay}
}

// Box returns a solid box whose sides follow the axes.
func (s Surface) Box(centre fixed.Vec, width, height fixed.Num) Part {
	half := vec{levelSize(width / 2), levelSize(height / 2)}
	return Part{pieces: []collider{s.piece(shape{pos: worldPos(centre), axis: heading(0), half: half})}, oneWay: s.OneWay}
}

// Chain returns a line through the points, which has no thickness and blocks
// from both sides. Two points make one segment, and fewer make nothing.
func (s Surface) Chain(points ...fixed.Vec) Part {
	part := Part{oneWay: s.OneWay}
	for i := 1; i < len(points); i++ {
		from, to := worldPos(points[i-1]), worldPos(points[i])
		if from == to {
			continue
		}
		span := to.sub(from)
		axis := span.direction()
		// A little extra length keeps rounding from opening the seams.
		half := span.dot(axis) / 2
		half += 8 + half>>(ratioBits-3)
		part.pieces = append(part.pieces, s.piece(shape{pos: from.add(to).shiftRound(1), axis: axis, half: vec{x: half}}))
	}
	n := len(part.pieces)
	for i := 1; i < n; i++ {
		join(&part.pieces[i-1], &part.pieces[i])
	}
	if n > 1 && points[0] == points[len(points)-1] {
		join(&part.pieces[n-1], &part.pieces[0])
	}
	return part
}

// Loop returns a chain that comes back to its first point. It is hollow.
func (s Surface) Loop(points ...fixed.Vec) Part {
	if len(points) > 2 {
		points = append(points[:len(points):len(points)], points[0])
	}
	return s.Chain(points...)
}

func (s Surface) piece(outline shape) collider {
	return collider{
		shape:       outline,
		filter:      filter{s.Layer, s.Ignore},
		restitution: s.Restitution,
		friction:    s.Friction,
		sensor:      s.Sensor,
		tag:         s.Tag,
	}
}

func levelSize(half fixed.Num) int64 { return int64(half.Clamp(0, MaxCoord)) }

// neighbours are the directions in which a chain goes on from the start and from
// the end of a segment. They are zero where it stops.
type neighbours [2]vec

func join(before, after *collider) {
	for _, piece := range []*collider{before, after} {
		if piece.neighbours == nil {
			piece.neighbours = new(neighbours)
		}
	}
	before.neighbours[1], after.neighbours[0] = after.axis, before.axis.neg()
}

// fixGhostNormal corrects a normal from the level piece a toward a body. A normal from the end
// of a segment, where the next segment continues, would catch the body on the seam. The method
// reports false if the contact should be left to the next segment.
func (a *collider) fixGhostNormal(normal vec, body *shape) (vec, bool) {
	const (
		tolerance = ratioOne >> 10
		gentle    = ratioOne * 7 / 8 // the cosine of about 30°
	)
	if a.neighbours == nil {
		return normal, true
	}
	along, next := normal.dot(a.axis), a.neighbours[0]
	if along > 0 {
		next = a.neighbours[1]
	}
	if abs(along) <= tolerance || normal.dot(next) <= tolerance {
		return normal, true
	}
	// A box that lies across a gentle seam, or swings a corner over it, needs
	// the support of both segments.
	up := a.axis.perp()
	ok := !body.isCircle && max(abs(normal.dot(up)), abs(next.dot(a.axis))) >= gentle
	return up.facing(body.pos.sub(a.pos).dot(up)), ok
}
