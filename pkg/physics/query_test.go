package physics_test

import (
	"slices"
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
	"pgregory.net/rapid"
)

func TestRay(t *testing.T) {
	w := newWorld(fixed.Vec{},
		physics.Surface{Tag: 1}.Circle(at(0, 10), 5*fixed.One),
		physics.Surface{Tag: 2, Layer: 4}.Box(at(10, 0), 2*fixed.One, 2*fixed.One),
		physics.Surface{Tag: 3}.Chain(at(20, -3), at(20, 3)),
		physics.Surface{Tag: 4, Sensor: true}.Circle(at(5, 0), fixed.One),
	)
	bodies := []physics.Body{{}, ball(0, 0, 0.5), crate(-5, 0, 2, 2), ball(-2, 0, 0.5)}
	bodies[2].Angle, bodies[3].Sensor = fixed.Pi/4, true

	level := func(index int) physics.Ref { return physics.Ref{Group: physics.Level, Index: index, Tag: index + 1} }
	body := func(index int) physics.Ref { return physics.Ref{Body: &bodies[index], Index: index} }
	hit := func(r physics.Ref, point, normal fixed.Vec) physics.Hit {
		return physics.Hit{Ref: r, Point: point, Normal: normal}
	}
	for name, tc := range map[string]struct {
		from, to fixed.Vec
		ignore   uint16
		want     physics.Hit
	}{
		"a disc, off centre":     {at(3, 0), at(3, 20), 0, hit(level(0), at(3, 6), vec(0.6, -0.8))},
		"a box, past a sensor":   {at(0, 0), at(30, 0), 0, hit(level(1), at(9, 0), at(-1, 0))},
		"past an ignored layer":  {at(0, 0), at(30, 0), 4, hit(level(2), at(20, 0), at(-1, 0))},
		"out of a box":           {at(10, 0), at(30, 0), 0, hit(level(2), at(20, 0), at(-1, 0))},
		"the back of a chain":    {at(30, 0), at(0, 0), 0, hit(level(2), at(20, 0), at(1, 0))},
		"a body before the wall": {at(-3, 0), at(30, 0), 0, hit(body(1), vec(-0.5, 0), at(-1, 0))},
		"a turned box":           {vec(0, 1), vec(-9, 1), 0, hit(body(2), vec(-4.5858, 1), vec(0.7071, 0.7071))},
		"the longest ray":        {fixed.V(3*fixed.One, fixed.MinNum), fixed.V(3*fixed.One, fixed.MaxNum), 0, hit(level(0), at(3, 6), vec(0.6, -0.8))},
		"too short":              {at(0, 0), vec(8.99, 0), 0, physics.Hit{}},
		"no length":              {at(3, 3), at(3, 3), 0, physics.Hit{}},
		"past a chain's end":     {vec(15, -3.01), vec(25, -3.01), 0, physics.Hit{}},
	} {
		got, ok := w.Ray(tc.from, tc.to, tc.ignore, bodies)
		if ok != (tc.want != physics.Hit{}) || got.Ref != tc.want.Ref ||
			got.Point.Dist(tc.want.Point) > num(0.001) || got.Normal.Dist(tc.want.Normal) > num(0.001) {
			t.Errorf("%s: got %+v, %v, want %+v", name, got, ok, tc.want)
		}
	}
}

func TestRayNeverSlipsThroughAJoint(t *testing.T) {
	check(t, 10, func(t *rapid.T, d dice) {
		corners, size := make([]fixed.Vec, 7), fixed.One<<(d.Uint64()%14)
		for i := range corners {
			corners[i] = fixed.Polar(num(0.9)*fixed.Num(i), size.Mul(d.num(0.7, 1)))
		}
		w := newWorld(fixed.Vec{}, rough.Loop(corners...))
		for _, corner := range corners {
			if hit, ok := w.Ray(fixed.Vec{}, corner.Add(corner), 0); !ok || hit.Point.Dist(corner) > num(touching) {
				t.Fatalf("aiming at %v gave %+v, %v", corner, hit, ok)
			}
		}
	})
}

func TestOverlaps(t *testing.T) {
	w := newWorld(fixed.Vec{},
		physics.Surface{Tag: 1, Sensor: true}.Box(at(0, -1), fixed.One, fixed.One),
		physics.Surface{Tag: 2}.Chain(vec(0, 1.5), vec(1.5, 0)), // only the bounds overlap
	)
	bodies := []physics.Body{ball(0, 0, 1), crate(1.3, 1.3, 1, 1), crate(1.6, 0, 1, 1), {}, ball(-1.4, 0, 0.5), ball(0, 0, 1)}
	bodies[2].Angle = fixed.Pi / 4 // which brings a corner into reach
	bodies[0].Ignore, bodies[5].Layer = 2, 2

	var got []physics.Ref
	w.Overlaps(&bodies[0], func(r physics.Ref) { got = append(got, r) }, bodies[:4], bodies[4:])
	want := []physics.Ref{{Body: &bodies[2], Index: 2}, {Body: &bodies[4], Group: 1}, {Group: physics.Level, Tag: 1}}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	w.Overlaps(new(physics.Body), func(r physics.Ref) { t.Errorf("an absent probe found %+v", r) }, bodies)
}

func TestARayLeavesACallersBodiesOnTheStack(t *testing.T) {
	w := newWorld(fixed.Vec{})
	if n := testing.AllocsPerRun(10, func() {
		seen := [2]physics.Body{1: physics.Circle(fixed.One)}
		if hit, _ := w.Ray(at(-5, 0), at(5, 0), 0, seen[:]); hit.Body != &seen[1] {
			t.Error("it missed")
		}
	}); n != 0 {
		t.Errorf("%v allocations, want none", n)
	}
}
