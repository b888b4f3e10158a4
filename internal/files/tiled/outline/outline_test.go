package outline

import (
	"errors"
	"math"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/tickyard/tickyard/internal/testenv"
)

func rectangle(left, top, right, bottom int64) []Point {
	return []Point{{left, top}, {right, top}, {right, bottom}, {left, bottom}}
}

func merge(t rapid.TB, polygons ...[]Point) [][]Point {
	t.Helper()
	var union Union
	for _, polygon := range polygons {
		if err := union.Add(polygon, Point{}); err != nil {
			t.Fatal(err)
		}
	}
	rings, err := union.Rings()
	if err != nil {
		t.Fatal(err)
	}
	return rings
}

func TestPolygonsMergeWithNoSeams(t *testing.T) {
	for name, c := range map[string]struct{ polygons, want [][]Point }{
		"nothing": {},
		"a row of tiles": {
			[][]Point{rectangle(0, 0, 10, 10), rectangle(10, 0, 20, 10), rectangle(20, 0, 30, 10)},
			[][]Point{{{30, 0}, {30, 10}, {0, 10}, {0, 0}}},
		},
		"half a tile beside a whole one": {
			[][]Point{rectangle(0, 0, 10, 10), rectangle(10, 5, 20, 10)},
			[][]Point{{{10, 0}, {10, 5}, {20, 5}, {20, 10}, {0, 10}, {0, 0}}},
		},
		"two slopes and the tile under the second, in either direction": {
			[][]Point{{{0, 20}, {10, 10}, {10, 20}}, {{20, 10}, {20, 0}, {10, 10}}, rectangle(10, 10, 20, 20)},
			[][]Point{{{20, 0}, {20, 20}, {0, 20}}},
		},
		"one shape within another": {
			[][]Point{rectangle(0, 0, 30, 30), rectangle(10, 10, 20, 20)},
			[][]Point{{{30, 0}, {30, 30}, {0, 30}, {0, 0}}},
		},
		"tiles that touch at a corner": {
			[][]Point{rectangle(0, 0, 10, 10), rectangle(10, 10, 20, 20)},
			[][]Point{{{10, 0}, {10, 10}, {0, 10}, {0, 0}}, {{20, 10}, {20, 20}, {10, 20}, {10, 10}}},
		},
		"four walls that overlap": {
			[][]Point{rectangle(0, 0, 30, 10), rectangle(0, 20, 30, 30), rectangle(0, 0, 10, 30), rectangle(20, 0, 30, 30)},
			[][]Point{{{30, 0}, {30, 30}, {0, 30}, {0, 0}}, {{10, 10}, {10, 20}, {20, 20}, {20, 10}}},
		},
		"the largest square": {
			[][]Point{rectangle(-MaxCoordinate, -MaxCoordinate, MaxCoordinate, MaxCoordinate), rectangle(0, 0, 5, 5)},
			[][]Point{{{MaxCoordinate, -MaxCoordinate}, {MaxCoordinate, MaxCoordinate}, {-MaxCoordinate, MaxCoordinate}, {-MaxCoordinate, -MaxCoordinate}}},
		},
	} {
		if got := merge(t, c.polygons...); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// windingAt counts the turns of polygons around a point, and gives the distance to their nearest edge.
func windingAt(polygons [][]Point, x, y float64) (winding int, distance float64) {
	distance = math.Inf(1)
	for _, polygon := range polygons {
		for i, p := range polygon {
			q := polygon[(i+1)%len(polygon)]
			px, py, dx, dy := float64(p.X)-x, float64(p.Y)-y, float64(q.X-p.X), float64(q.Y-p.Y)
			along := min(1, max(0, -(px*dx+py*dy)/max(1, dx*dx+dy*dy)))
			distance = min(distance, math.Hypot(px+along*dx, py+along*dy))
			if (py > 0) != (py+dy > 0) && px-py*dx/dy > 0 {
				winding += int(math.Copysign(1, dy))
			}
		}
	}
	return winding, distance
}

func TestRingsCoverWhatThePolygonsDoAndNeverCross(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		// In a small space, nearly every crossing is rounded, and many points coincide.
		size := rapid.SampledFrom([]int64{4, 12, 100, MaxCoordinate}).Draw(t, "size")
		coordinate := rapid.Int64Range(-size, size)
		point := rapid.Custom(func(t *rapid.T) Point { return Point{coordinate.Draw(t, "x"), coordinate.Draw(t, "y")} })
		triangles := rapid.SliceOfN(rapid.SliceOfN(point, 3, 3), 1, 12).Draw(t, "triangles")
		rings := merge(t, triangles...)

		var edges []segment
		for _, ring := range rings {
			for i, p := range ring {
				edges = append(edges, segment{p, ring[(i+1)%len(ring)]})
			}
			if DoubleArea(ring) == 0 {
				t.Fatalf("the ring %v has no area", ring)
			}
		}
		for i, a := range edges {
			for _, b := range edges[:i] {
				// Straight edges pass through the corners at which other rings touch them, but never cross.
				if a.straddles(b) && b.straddles(a) {
					t.Fatalf("the edges %v and %v cross", a, b)
				}
			}
		}

		for i := range 400 {
			x := (float64(i%20)/10 - 0.9531) * float64(size)
			y := (float64(i/20)/10 - 0.9477) * float64(size)
			got, _ := windingAt(rings, x, y)
			want, nearest := 0, math.Inf(1)
			for _, triangle := range triangles {
				winding, distance := windingAt([][]Point{triangle}, x, y)
				want = max(want, winding, -winding)
				nearest = min(nearest, distance)
			}
			// Rounding moves an edge by at most half of a pixel's diagonal.
			if got < 0 || got > 1 || (got != want && nearest > math.Sqrt2/2) {
				t.Fatalf("(%g, %g) is within %d rings, want %d; the rings are %v", x, y, got, want, rings)
			}
		}
	})
}

func TestAUnionWithTooManyCrossingsIsRefused(t *testing.T) {
	var union Union
	for i := range int64(500) {
		for _, bar := range [][]Point{rectangle(0, 10*i, 5000, 10*i+5), rectangle(10*i, 0, 10*i+5, 5000)} {
			if err := union.Add(bar, Point{}); err != nil {
				t.Fatal(err)
			}
		}
	}
	if _, err := union.Rings(); !errors.Is(err, ErrTooComplex) {
		t.Errorf("got the error %v, want %v", err, ErrTooComplex)
	}
}
