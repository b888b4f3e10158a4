// Package outline merges polygons into the outlines of the area that they cover together.
//
// It uses integers alone, so every machine gets the same outlines. Where edges cross, it
// moves them to the nearest point of the grid by snap rounding, which never makes new crossings.
package outline

import (
	"cmp"
	"errors"
	"maps"
	"slices"
)

// MaxCoordinate bounds each coordinate, so that no product overflows.
const MaxCoordinate = 1 << 28

// These bound the time and the memory of one union.
const (
	maxEdgesAdded  = 32 << 20
	maxEdges       = 200_000 // that have not cancelled out
	maxComparisons = 100_000_000
)

// ErrTooComplex says that a union would take too long.
var ErrTooComplex = errors.New("the shapes have too many edges, or too many that cross")

// A Point is a position or a direction.
type Point struct{ X, Y int64 }

// Add returns p + q.
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Sub returns p - q.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Cross is positive if q points to the side of p that Y does to X.
func (p Point) Cross(q Point) int64 { return p.X*q.Y - p.Y*q.X }

// Dot is positive if p and q point the same way.
func (p Point) Dot(q Point) int64 { return p.X*q.X + p.Y*q.Y }

func (p Point) compare(q Point) int { return cmp.Or(cmp.Compare(p.X, q.X), cmp.Compare(p.Y, q.Y)) }

// A segment runs from its lesser point to its greater.
type segment struct{ from, to Point }

func (s segment) direction() Point { return s.to.Sub(s.from) }

// side is positive for a point on the side of the segment that Y is to X, and 0 on its line.
func (s segment) side(p Point) int64 { return s.direction().Cross(p.Sub(s.from)) }

// An edgeSet counts the edges that run along each segment, less those that run against it.
// The edge that two tiles share cancels out.
type edgeSet map[segment]int

func (set edgeSet) add(from, to Point, count int) {
	s := segment{from, to}
	switch from.compare(to) {
	case 0:
		return
	case 1:
		s, count = segment{to, from}, -count
	}
	if total := set[s] + count; total != 0 {
		set[s] = total
	} else {
		delete(set, s)
	}
}

// sorted returns the segments by their starts, and those with one start by their slopes.
func (set edgeSet) sorted() []segment {
	return slices.SortedFunc(maps.Keys(set), func(a, b segment) int {
		return cmp.Or(a.from.compare(b.from), cmp.Compare(0, a.direction().Cross(b.direction())), a.to.compare(b.to))
	})
}

// A Union collects polygons. The zero Union is empty.
type Union struct {
	edges edgeSet
	added int
}

// Add adds a polygon, moved by an offset. Its points may run in either direction.
func (u *Union) Add(polygon []Point, offset Point) error {
	if u.edges == nil {
		u.edges = edgeSet{}
	}
	count := 1
	if DoubleArea(polygon) < 0 {
		count = -1
	}
	for i, p := range polygon {
		next := polygon[(i+1)%len(polygon)]
		u.edges.add(p.Add(offset), next.Add(offset), count)
	}
	u.added += len(polygon)
	if u.added > maxEdgesAdded || len(u.edges) > maxEdges {
		return ErrTooComplex
	}
	return nil
}

// Rings returns the outlines, with no point that lies along an edge. A ring runs from X toward
// Y around an island, and the other way around a hole. Rings may touch, but never cross.
func (u *Union) Rings() ([][]Point, error) {
	edges, err := snapRound(u.edges)
	if err != nil {
		return nil, err
	}
	return link(boundary(edges)), nil
}

// DoubleArea returns twice a polygon's area, which is positive if it runs from X toward Y.
func DoubleArea(polygon []Point) int64 {
	var area int64
	for i, p := range polygon {
		area += p.Cross(polygon[(i+1)%len(polygon)])
	}
	return area
}

// FloorDiv returns a / b rounded down. b must be positive.
func FloorDiv(a, b int64) int64 {
	if a < 0 {
		a -= b - 1
	}
	return a / b
}
