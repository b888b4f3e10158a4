package physics_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// staysPut fails unless a hundred more ticks leave every bit as it is.
func staysPut(t *testing.T, w *physics.World, bodies []physics.Body) {
	t.Helper()
	before := slices.Clone(bodies)
	for tick := range 100 {
		w.Step(nil, bodies)
		if !slices.Equal(bodies, before) {
			t.Fatalf("%d ticks after resting:\n%+v\nbecame\n%+v", tick, before, bodies)
		}
	}
}

// floors are three ways to build the same flat floor at height zero.
func floors(s physics.Surface) map[string]*physics.World {
	var points []fixed.Vec
	var tiles []physics.Part
	for x := -150; x <= 150; x++ {
		points = append(points, at(x, 0))
		tiles = append(tiles, s.Box(vec(float64(x), -0.5), fixed.One, fixed.One))
	}
	return map[string]*physics.World{
		"slab":  newWorld(gravity, s.Box(at(0, -1), 300*fixed.One, 2*fixed.One)),
		"chain": newWorld(gravity, s.Chain(points...)),
		"tiles": newWorld(gravity, tiles...),
	}
}

func TestThrownBoxesTumbleAndRestFlat(t *testing.T) {
	for name, w := range floors(rough) {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(200) {
				d := newDice(seed)
				b := physics.Box(d.num(0.3, 1.5), d.num(0.3, 1.5))
				b.Pos, b.Vel, b.Spin = at(0, 4), d.vec(0.4), d.num(-0.4, 0.4)
				b.Friction, b.Restitution = d.num(0.3, 1), d.num(0, 0.5)
				bodies := []physics.Body{b}
				runToRest(t, w, 600, bodies)
				staysPut(t, w, bodies)

				b = bodies[0]
				height, tilt := b.Size.Y/2, fixed.Sin(b.Angle)
				if tilt.Abs() > fixed.Half {
					height, tilt = b.Size.X/2, fixed.Cos(b.Angle)
				}
				near(t, fmt.Sprint("seed ", seed, ": height"), b.Pos.Y, height.Float(), touching)
				near(t, fmt.Sprint("seed ", seed, ": tilt"), tilt, 0, 0.02)
			}
		})
	}
}

func TestTumblingBoxesKeepTheirCornersOutOfTheFloor(t *testing.T) {
	for name, w := range floors(rough) {
		for seed := range uint64(100) {
			d := newDice(seed)
			b := physics.Box(d.num(0.1, 1.5), d.num(0.1, 1.5))
			b.Pos, b.Vel, b.Spin = at(0, 4), d.vec(0.5), d.num(-0.4, 0.4)
			b.Friction, b.Restitution = d.num(0.3, 1), d.num(0, 0.3)
			for range 150 {
				w.Step(nil, physics.One(&b))
				reach := (b.Size.X.Mul(fixed.Sin(b.Angle)).Abs() + b.Size.Y.Mul(fixed.Cos(b.Angle)).Abs()) / 2
				if depth := reach - b.Pos.Y; depth > num(0.1) {
					t.Fatalf("%s, seed %d: a corner is %v deep: %+v", name, seed, depth, b)
				}
			}
		}
	}
}

func TestBouncingBallComesToRest(t *testing.T) {
	bodies := []physics.Body{ball(0, 5, 0.5)}
	bodies[0].Restitution = num(0.8)
	runToRest(t, ground, 600, bodies)
	staysPut(t, ground, bodies)
	near(t, "height", bodies[0].Pos.Y, 0.5, touching)
}

func TestBallRestsBetweenTwoCorners(t *testing.T) {
	w := newWorld(gravity, rough.Box(vec(-1.3, 0), num(2), num(2)), rough.Box(vec(1.3, 0), num(2), num(2)))
	bodies := []physics.Body{ball(0.1, 2, 0.5)}
	runToRest(t, w, 300, bodies)
	staysPut(t, w, bodies)
	near(t, "height", bodies[0].Pos.Y, 1.4, 2*touching)
}

func tower(height int) (bodies []physics.Body) {
	for i := range height {
		bodies = append(bodies, crate(0.05*float64(i%3), 0.55+1.05*float64(i), 1, 1))
	}
	return bodies
}

func TestTowersStand(t *testing.T) {
	for height := 1; height <= 10; height++ {
		t.Run(fmt.Sprint(height), func(t *testing.T) {
			bodies := tower(height)
			t.Log("rests after", runToRest(t, ground, 600, bodies))
			staysPut(t, ground, bodies)
			top, want := bodies[height-1], tower(height)[height-1]
			near(t, "top X", top.Pos.X, want.Pos.X.Float(), 0.05)
			near(t, "top Y", top.Pos.Y, float64(height)-0.5, float64(height)*touching)
		})
	}
}

func TestPyramidStands(t *testing.T) {
	var bodies []physics.Body
	for row := range 6 {
		for i := range 6 - row {
			bodies = append(bodies, crate(1.1*float64(i)+0.55*float64(row), 0.5+float64(row), 1, 1))
		}
	}
	runToRest(t, ground, 600, bodies)
	staysPut(t, ground, bodies)
	near(t, "top Y", bodies[len(bodies)-1].Pos.Y, 5.5, 6*touching)
}

func TestHeavyBoxRestsOnALightOne(t *testing.T) {
	bodies := tower(2)
	bodies[1].Mass = 20 * fixed.One
	runToRest(t, ground, 600, bodies)
	staysPut(t, ground, bodies)
	near(t, "top Y", bodies[1].Pos.Y, 1.5, 4*touching)
}

func TestHeapComesToRest(t *testing.T) {
	for _, count := range []int{9, 25, 49} {
		t.Run(fmt.Sprint(count), func(t *testing.T) {
			w, bodies := crowd(count, gravity, 0.2)
			for i := range bodies {
				bodies[i].Friction, bodies[i].Drag = fixed.Half, num(0.01)
			}
			t.Log("rests after", runToRest(t, w, 1800, bodies))
			staysPut(t, w, bodies)
		})
	}
}

func TestRestingBodiesWake(t *testing.T) {
	const bottom, top, spare = 0, 1, 2
	for name, disturb := range map[string]func(b []physics.Body){
		"given a velocity":   func(b []physics.Body) { b[top].Vel.X = num(0.2) },
		"given a spin":       func(b []physics.Body) { b[top].Spin = num(0.4) },
		"support removed":    func(b []physics.Body) { b[bottom] = physics.Body{} },
		"support teleported": func(b []physics.Body) { b[bottom].Teleport(vec(9, 0.5)) },
		"support shrunk":     func(b []physics.Body) { b[bottom].Size.Y /= 2 },
		"support ignored":    func(b []physics.Body) { b[bottom].Layer, b[top].Ignore = 1, 1 },
		"moved into the air": func(b []physics.Body) { b[top].Pos = at(5, 5) },
		"hit": func(b []physics.Body) {
			b[spare] = ball(-3, 1.7, 0.25)
			b[spare].Vel.X = fixed.Half
		},
	} {
		t.Run(name, func(t *testing.T) {
			bodies := append(tower(2), physics.Body{})
			runToRest(t, ground, 200, bodies)
			disturb(bodies)
			before := bodies[top].Pos
			run(ground, 8, bodies)
			if bodies[top].Pos.Dist(before) < num(0.1) {
				t.Errorf("the top box only went from %v to %v", before, bodies[top].Pos)
			}
		})
	}
}

func TestWeightlessBodyFallsOnceItHasWeight(t *testing.T) {
	bodies := []physics.Body{ball(0, 5, 0.5)}
	bodies[0].Weightless = true
	runToRest(t, ground, 1, bodies)
	bodies[0].Weightless = false
	run(ground, 60, bodies)
	near(t, "height", bodies[0].Pos.Y, 0.5, touching)
}

func TestRestingBodyStillReportsItsFloor(t *testing.T) {
	bodies := tower(1)
	runToRest(t, ground, 100, bodies)
	if got := run(ground, 1, bodies); len(got) != 1 || got[0].Normal != at(0, 1) {
		t.Errorf("got %+v, want one contact with the floor", got)
	}
}

func TestSlowDriftNeverRests(t *testing.T) {
	bodies := []physics.Body{{Radius: fixed.One, Vel: fixed.V(1, 0)}}
	run(space, 500, bodies)
	if bodies[0].Pos.X != 500 {
		t.Errorf("drifted %d steps, want 500", bodies[0].Pos.X)
	}
}

func TestPlatformCarriesARestingBox(t *testing.T) {
	for _, vel := range []fixed.Vec{vec(0.02, 0), vec(0, 0.02), vec(0, -0.02), vec(0.0005, 0)} {
		bodies := []physics.Body{crate(0, 10, 4, 1), crate(0, 11, 1, 1)}
		bodies[0].Immovable = true
		runToRest(t, ground, 100, bodies)
		bodies[0].Vel = vel
		run(ground, 200, bodies)
		if want := at(0, 10).Add(vel.Scale(fixed.Int(200))); bodies[0].Pos != want {
			t.Errorf("the platform is at %v, want %v", bodies[0].Pos, want)
		}
		near(t, "slip", bodies[1].Pos.Sub(bodies[0].Pos).Dist(at(0, 1)), 0, 0.03)
	}
}
