package physics

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
)

func TestBroadPhaseEqualsBruteForce(t *testing.T) {
	var widened int
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		below := func(n fixed.Num) fixed.Num { return fixed.Num(r.Int32N(int32(n))) }
		point := func(limit fixed.Num) fixed.Vec { return fixed.V(below(2*limit)-limit, below(2*limit)-limit) }
		var level []Part
		for range r.IntN(40) {
			from := point(30 * fixed.One)
			level = append(level, Surface{}.Chain(from, from.Add(point(8*fixed.One))))
		}
		bodies := make([]Body, r.IntN(300))
		for i := range bodies {
			bodies[i] = Body{Pos: point(30 * fixed.One), Vel: point(fixed.Half), Radius: below(fixed.One)}
			switch r.IntN(60) {
			case 0:
				bodies[i].Vel = point(MaxSpeed)
			case 1:
				bodies[i].Radius, bodies[i].Size = 0, fixed.V(40*fixed.One, 40*fixed.One)
			}
		}
		// In every other scene the first bodies pass through each other, as players often do.
		for i := range r.IntN(len(bodies)+1) * int(seed%2) {
			bodies[i].Layer, bodies[i].Ignore = 1|uint16(r.IntN(4)), 1|uint16(r.IntN(4))
		}

		s := stepper{world: NewWorld(fixed.Vec{}, level...)}
		s.load([][]Body{bodies})
		s.findPairs()
		first := len(s.pairs)
		for range len(s.solids) / 4 {
			a := &s.solids[r.IntN(len(s.solids))]
			a.move = widen(point(MaxSpeed))
			s.growBounds(a)
		}
		widened += len(s.pairs) - first

		got := map[uint64]int{}
		for _, p := range s.pairs {
			got[p.key()]++
		}
		if want := everyPair(t, &s); !maps.Equal(got, want) {
			t.Fatalf("seed %d: found %d pairs, %d distinct, want %d", seed, len(s.pairs), len(got), len(want))
		}
	}
	if widened == 0 {
		t.Error("no scene widened a path into a new pair")
	}
}

func everyPair(t *testing.T, s *stepper) map[uint64]int {
	pairs := map[uint64]int{}
	for i := range s.solids {
		a, box := &s.solids[i], s.grid.items[i].bounds
		if path := a.sweptBounds(0); path.lo.x < box.lo.x || path.lo.y < box.lo.y || path.hi.x > box.hi.x || path.hi.y > box.hi.y {
			t.Fatalf("the path %v leaves its bounds %v", path, box)
		}
		try := func(b *collider, other bounds) {
			if a.collidesWith(b.filter) && box.lo.x <= other.hi.x && other.lo.x <= box.hi.x && box.lo.y <= other.hi.y && other.lo.y <= box.hi.y {
				pairs[(&pair{a: a, b: b}).key()] = 1
			}
		}
		for j := i + 1; j < len(s.solids); j++ {
			try(&s.solids[j], s.grid.items[j].bounds)
		}
		for j := range s.world.pieces {
			piece := &s.world.pieces[j]
			try(piece, around(piece.pos, piece.extent()))
		}
	}
	return pairs
}
