package physics

import (
	"errors"
	"slices"
	"strconv"

	"github.com/tickyard/tickyard/pkg/fixed"
)

// maxPolygonPoints bounds the search for crossing edges, which compares every pair.
const maxPolygonPoints = 1024

// A solid is what a [Part] knows beyond its pieces, if only a world from [New] can hold it.
type solid struct {
	err error

	// A convex part has one piece, which is only its bounds. These are its true shape.
	points []vec
	radius int64

	// The pieces of any other part are the edges of a ring.
	isHole bool // The solid is outside the ring.
}

// Err says why a part cannot be used, or returns nil. [New] panics on such a part, so
// check those that are made from a file.
func (p Part) Err() error {
	if p.solid == nil {
		return nil
	}
	return p.solid.err
}

func faultyPart(err error) Part { return Part{solid: &solid{err: err}} }

// Polygon returns a solid polygon, convex or concave, with up to 1,024 corners in either
// order. Its edges must not cross. It needs a world from [New].
func (s Surface) Polygon(points ...fixed.Vec) Part {
	ring, err := simplePolygon(points)
	switch {
	case err != nil:
		return faultyPart(err)
	case len(ring) <= maxVertices && isConvex(ring):
		return s.convex(ring, 0)
	}
	return s.ring(ring)
}

// Outline returns the closed boundary of a solid area, such as a group of merged tiles. Bodies
// slide along it with no seams, and one that is sunk into it is pushed out.
//
// The solid is on the side of each edge that [fixed.Vec.Perp] points to. So the points run from
// X toward Y around an island, and the other way around a cave. There may be any number of
// them, and the outline may touch itself. It needs a world from [New].
func (s Surface) Outline(points ...fixed.Vec) Part {
	ring, err := corners(points)
	if err != nil {
		return faultyPart(err)
	}
	return s.ring(ring)
}

// Capsule returns all that is within radius of the line between two points. It needs a world
// from [New].
func (s Surface) Capsule(from, to fixed.Vec, radius fixed.Num) Part {
	if radius <= 0 {
		return faultyPart(errors.New("a capsule's radius is " + radius.String() + ", and must be above 0"))
	}
	return s.convex(slices.Compact([]vec{worldPos(from), worldPos(to)}), levelSize(radius))
}

func (s Surface) convex(points []vec, radius int64) Part {
	box := around(points[0], vec{})
	for _, p := range points {
		box.include(around(p, vec{radius, radius}))
	}
	half := box.hi.sub(box.lo).shiftRound(1).add(vec{1, 1})
	piece := s.piece(shape{pos: box.lo.add(box.hi).shiftRound(1), axis: heading(0), half: half})
	return Part{pieces: []collider{piece}, oneWay: s.OneWay, solid: &solid{points: points, radius: radius}}
}

func (s Surface) ring(ring []vec) Part {
	points := make([]fixed.Vec, len(ring))
	for i, p := range ring {
		points[i] = p.narrow()
	}
	part := s.Loop(points...)
	part.solid = &solid{isHole: doubleArea(ring) < 0}
	return part
}

// corners returns a ring's points without those that repeat or lie along an edge.
func corners(points []fixed.Vec) ([]vec, error) {
	var distinct, ring []vec
	for _, p := range points {
		if widen(p) != worldPos(p) {
			return nil, errors.New("the point " + p.String() + " is beyond MaxCoord, which is " + MaxCoord.String())
		}
		distinct = append(distinct, widen(p))
	}
	distinct = slices.Compact(distinct)
	if last := len(distinct) - 1; last > 0 && distinct[0] == distinct[last] {
		distinct = distinct[:last]
	}
	for i, p := range distinct {
		in, out := edgesAt(distinct, i)
		if in.cross(out) != 0 || in.x*out.x+in.y*out.y < 0 {
			ring = append(ring, p)
		}
	}
	if doubleArea(ring) == 0 {
		return nil, errors.New("a polygon of " + strconv.Itoa(len(points)) + " points encloses no area; it needs 3 that are not in a line, and edges that do not cross")
	}
	return ring, nil
}

// simplePolygon returns the corners of a polygon whose edges do not cross, running from X toward Y.
func simplePolygon(points []fixed.Vec) ([]vec, error) {
	if len(points) > maxPolygonPoints {
		return nil, errors.New("a polygon has " + strconv.Itoa(len(points)) + " points, and the most is " + strconv.Itoa(maxPolygonPoints))
	}
	ring, err := corners(points)
	if err != nil {
		return nil, err
	}
	for i, p := range ring {
		for j, q := range ring[:i] {
			pEnd, qEnd := ring[(i+1)%len(ring)], ring[j+1]
			if straddles(p, pEnd, q, qEnd) && straddles(q, qEnd, p, pEnd) {
				return nil, errors.New("a polygon's edges from " + q.narrow().String() + " and from " + p.narrow().String() + " cross")
			}
		}
	}
	if doubleArea(ring) < 0 {
		slices.Reverse(ring)
	}
	return ring, nil
}

// straddles reports whether p and q are on opposite sides of the line through from and to.
func straddles(from, to, p, q vec) bool {
	sideP, sideQ := to.sub(from).cross(p.sub(from)), to.sub(from).cross(q.sub(from))
	return sideP < 0 && sideQ > 0 || sideP > 0 && sideQ < 0
}

// edgesAt returns the edges that lead into and out of a ring's point.
func edgesAt(ring []vec, i int) (in, out vec) {
	n := len(ring)
	return ring[i].sub(ring[(i+n-1)%n]), ring[(i+1)%n].sub(ring[i])
}

func isConvex(ring []vec) bool {
	for i := range ring {
		if in, out := edgesAt(ring, i); in.cross(out) <= 0 {
			return false
		}
	}
	return true
}

// doubleArea returns twice a ring's area, which is positive if it runs from X toward Y.
func doubleArea(ring []vec) (area int64) {
	for i, p := range ring {
		area += p.cross(ring[(i+1)%len(ring)])
	}
	return area
}
