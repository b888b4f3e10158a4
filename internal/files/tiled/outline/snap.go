package outline

import (
	"cmp"
	"iter"
	"math/big"
	"slices"
)

// snapRound returns edges that meet only at their ends.
//
// The unit square around each end and each crossing is a hot pixel. Every edge is bent to pass
// through the centre of each hot pixel that it touches.
func snapRound(edges edgeSet) (edgeSet, error) {
	segments := edges.sorted()
	grid := newBucketGrid(segments)
	hot, err := hotPixels(segments, grid)
	if err != nil {
		return nil, err
	}

	snapped := edgeSet{}
	comparisons := 0
	var stops []Point
	for _, s := range segments {
		stops = stops[:0]
		for bucket := range grid.along(s) {
			comparisons += len(hot[bucket])
			for _, pixel := range hot[bucket] {
				if s.touches(pixel) {
					stops = append(stops, pixel)
				}
			}
		}
		direction := s.direction()
		slices.SortFunc(stops, func(a, b Point) int { return cmp.Compare(a.Sub(b).Dot(direction), 0) })
		for i := 1; i < len(stops); i++ {
			snapped.add(stops[i-1], stops[i], edges[s])
		}
		if comparisons > maxComparisons || len(snapped) > maxEdges {
			return nil, ErrTooComplex
		}
	}
	return snapped, nil
}

// hotPixels returns the centres of the hot pixels in each bucket.
func hotPixels(segments []segment, grid bucketGrid) (map[Point][]Point, error) {
	hot := map[Point][]Point{}
	seen := map[Point]bool{}
	heat := func(pixel Point) {
		if !seen[pixel] {
			seen[pixel] = true
			hot[grid.bucket(pixel)] = append(hot[grid.bucket(pixel)], pixel)
		}
	}

	earlier := map[Point][]segment{}
	comparisons, crossings := 0, 0
	for _, s := range segments {
		heat(s.from)
		heat(s.to)
		for bucket := range grid.along(s) {
			comparisons += len(earlier[bucket])
			for _, other := range earlier[bucket] {
				if s.straddles(other) && other.straddles(s) {
					crossings++
					heat(s.crossing(other))
				}
			}
			earlier[bucket] = append(earlier[bucket], s)
			if comparisons > maxComparisons || crossings > maxEdges {
				return nil, ErrTooComplex
			}
		}
	}
	return hot, nil
}

// straddles reports whether the ends of s are on opposite sides of the other's line.
func (s segment) straddles(other segment) bool {
	return cmp.Compare(other.side(s.from), 0)*cmp.Compare(other.side(s.to), 0) < 0
}

// crossing returns the pixel in which two segments cross.
func (s segment) crossing(other segment) Point {
	// They cross at the fraction before / (before - after) of s.
	before, after := other.side(s.from), other.side(s.to)
	round := func(length int64) int64 {
		numerator := new(big.Int).Mul(big.NewInt(2*length), big.NewInt(abs(before)))
		numerator.Add(numerator, big.NewInt(abs(before-after)))
		return numerator.Div(numerator, big.NewInt(2*abs(before-after))).Int64()
	}
	direction := s.direction()
	return s.from.Add(Point{round(direction.X), round(direction.Y)})
}

// touches reports whether the segment meets the pixel around a point. Of its four corners, a
// pixel holds only the least, since halves round up.
func (s segment) touches(centre Point) bool {
	if centre.X < s.from.X || centre.X > s.to.X || centre.Y < min(s.from.Y, s.to.Y) || centre.Y > max(s.from.Y, s.to.Y) {
		return false
	}
	direction := s.direction()
	distance := 2 * s.side(centre)
	passesInside := abs(distance) < abs(direction.X)+abs(direction.Y)
	passesLeastCorner := distance == direction.X-direction.Y
	return passesInside || passesLeastCorner
}

func abs(n int64) int64 { return max(n, -n) }

// A bucketGrid divides the plane into squares, so that only neighbours are compared.
type bucketGrid struct{ size int64 }

// newBucketGrid returns a grid in which the average segment crosses a few buckets.
func newBucketGrid(segments []segment) bucketGrid {
	var total int64
	for _, s := range segments {
		total += max(s.direction().X, abs(s.direction().Y))
	}
	return bucketGrid{1 + total/int64(max(1, len(segments)))}
}

func (g bucketGrid) bucket(p Point) Point { return Point{FloorDiv(p.X, g.size), FloorDiv(p.Y, g.size)} }

// along yields, once each, the buckets that may hold a pixel that the segment touches.
func (g bucketGrid) along(s segment) iter.Seq[Point] {
	direction := s.direction()
	return func(yield func(Point) bool) {
		for column := FloorDiv(s.from.X, g.size); column <= FloorDiv(s.to.X, g.size); column++ {
			enters, leaves := s.from.Y, s.to.Y
			if direction.X != 0 {
				left := max(s.from.X, column*g.size-1)
				right := min(s.to.X, (column+1)*g.size)
				enters = s.from.Y + FloorDiv((left-s.from.X)*direction.Y, direction.X)
				leaves = s.from.Y + FloorDiv((right-s.from.X)*direction.Y, direction.X)
			}
			for row := FloorDiv(min(enters, leaves), g.size); row <= FloorDiv(max(enters, leaves)+1, g.size); row++ {
				if !yield(Point{column, row}) {
					return
				}
			}
		}
	}
}
