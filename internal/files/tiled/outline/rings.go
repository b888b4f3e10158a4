package outline

import (
	"cmp"
	"slices"
	"sort"
)

// A directedEdge has the covered area on the side of it that Y is to X.
type directedEdge struct{ from, to Point }

// An activeEdge is one that the sweep line crosses.
type activeEdge struct {
	segment
	// winding is the number of polygons that cover its side of greater Y.
	winding int
}

// boundary returns the edges that have the covered area on one side only. It sweeps a line
// across the edges, which must meet only at their ends.
func boundary(edges edgeSet) []directedEdge {
	waiting := edges.sorted()
	var vertices []Point
	for _, s := range waiting {
		vertices = append(vertices, s.from, s.to)
	}
	slices.SortFunc(vertices, Point.compare)

	var found []directedEdge
	var active, starting []activeEdge
	for _, vertex := range slices.Compact(vertices) {
		// The edges that end at the vertex are together, and those that start there take their place.
		first := sort.Search(len(active), func(i int) bool { return active[i].side(vertex) <= 0 })
		end := first
		for end < len(active) && active[end].to == vertex {
			end++
		}
		winding := 0
		if first > 0 {
			winding = active[first-1].winding
		}

		starting = starting[:0]
		for ; len(waiting) > 0 && waiting[0].from == vertex; waiting = waiting[1:] {
			s := waiting[0]
			before := winding
			winding += edges[s]
			starting = append(starting, activeEdge{s, winding})
			if before == 0 {
				found = append(found, directedEdge(s))
			} else if winding == 0 {
				found = append(found, directedEdge{s.to, s.from})
			}
		}
		active = slices.Replace(active, first, end, starting...)
	}
	return found
}

// link joins edges end to end. Where areas touch at a corner, each keeps a ring of its own.
func link(edges []directedEdge) [][]Point {
	leaving := map[Point][]directedEdge{}
	for _, e := range edges {
		leaving[e.from] = append(leaving[e.from], e)
	}

	var rings [][]Point
	used := map[directedEdge]bool{}
	for _, e := range edges {
		var ring []Point
		for !used[e] {
			used[e] = true
			in := e.direction()
			e = slices.MaxFunc(leaving[e.to], func(a, b directedEdge) int { return compareTurns(in, a.direction(), b.direction()) })
			if in.Cross(e.direction()) != 0 {
				ring = append(ring, e.from)
			}
		}
		if ring != nil {
			rings = append(rings, ring)
		}
	}
	return rings
}

func (e directedEdge) direction() Point { return e.to.Sub(e.from) }

// compareTurns orders two ways on from a direction, by how far they turn from X toward Y.
func compareTurns(in, a, b Point) int {
	sideA, sideB := cmp.Compare(in.Cross(a), 0), cmp.Compare(in.Cross(b), 0)
	return cmp.Or(cmp.Compare(sideA, sideB), cmp.Compare(b.Cross(a), 0))
}
