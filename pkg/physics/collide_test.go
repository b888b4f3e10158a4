package physics_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
	"pgregory.net/rapid"
)

// totals returns the momentum and the kinetic energy of some bodies.
func totals(bodies []physics.Body) (px, py, energy float64) {
	for _, b := range bodies {
		m, x, y, spin := b.Mass.Float(), b.Vel.X.Float(), b.Vel.Y.Float(), b.Spin.Float()
		inertia := math.Pow(b.Radius.Float(), 2)/2 + math.Pow(b.Size.Len().Float(), 2)/12
		px, py, energy = px+m*x, py+m*y, energy+m*(x*x+y*y+inertia*spin*spin)/2
	}
	return px, py, energy
}

func TestCollisionsKeepMomentumAndAddNoEnergy(t *testing.T) {
	check(t, 5, func(t *rapid.T, d dice) {
		bodies, restitution := make([]physics.Body, 2+d.Uint64()%4), d.num(0, 1)
		var mass float64
		for i := range bodies {
			b := d.body(0.5, 1.5)
			b.Pos = fixed.Polar(num(1.25)*fixed.Num(i), 3*fixed.One)
			b.Vel = b.Pos.Scale(-d.num(0.05, 0.1)).Add(d.vec(0.02))
			b.Mass, b.Restitution, b.Spin = d.num(0.5, 10), restitution, d.num(-0.1, 0.1)
			bodies[i], mass = b, mass+b.Mass.Float()
		}
		px, py, energy := totals(bodies)
		rounding := float64(len(run(space, 30, bodies))) * mass / 65536
		qx, qy, after := totals(bodies)
		if math.Hypot(qx-px, qy-py) > rounding || after > energy*1.01 {
			t.Fatalf("momentum (%g, %g) and energy %g became (%g, %g) and %g", px, py, energy, qx, qy, after)
		}
	})
}

func TestHeadOnImpactFollowsTheTextbook(t *testing.T) {
	for _, e := range []float64{0, 0.5, 1} {
		for _, a := range []physics.Body{ball(-1.3, 0, 0.5), crate(-1.3, 0, 1, 1)} {
			for _, b := range []physics.Body{ball(0, 0, 0.5), crate(0, 0, 1, 1)} {
				a.Mass, a.Vel.X, a.Restitution = 3*fixed.One, fixed.Half, num(e)
				bodies := []physics.Body{a, b}
				contacts := run(space, 1, bodies)
				impulse := (1 + e) * 0.5 * 3 / 4
				near(t, "a's speed", bodies[0].Vel.X, 0.5-impulse/3, 1e-4)
				near(t, "b's speed", bodies[1].Vel.X, impulse, 1e-4)
				near(t, "the distance", bodies[0].Pos.Dist(bodies[1].Pos), 1, 1e-4)
				near(t, "the spin", bodies[0].Spin.Abs()+bodies[1].Spin.Abs(), 0, 0)

				c := contacts[0]
				near(t, "the impulse", c.Impulse, impulse, 1e-4)
				near(t, "the point's offset", c.Point.Dist(bodies[0].Pos.Add(vec(0.5, 0))), 0, 1e-4)
				if len(contacts) != 1 || c.Normal != at(-1, 0) || c.A.Body != &bodies[0] || c.B.Body != &bodies[1] {
					t.Errorf("got %+v, want one contact between the two, with the normal (-1, 0)", contacts)
				}
			}
		}
	}
}

func TestOffCentreImpactSpinsABox(t *testing.T) {
	bodies := []physics.Body{ball(-0.8, 0.4, 0.25), crate(0, 0, 1, 1)}
	bodies[0].Vel.X = num(0.1)
	run(space, 1, bodies)
	const arm, inertia = 0.4, 1.0 / 6
	impulse := 0.1 / (2 + arm*arm/inertia)
	near(t, "speed", bodies[1].Vel.X, impulse, 1e-4)
	near(t, "spin", bodies[1].Spin, -impulse*arm/inertia, 1e-4)
}

func TestUprightBodyNeverTurns(t *testing.T) {
	bodies := []physics.Body{ball(-0.8, 0.4, 0.25), crate(0, 0, 1, 1)}
	bodies[0].Vel.X, bodies[1].Upright, bodies[1].Spin = num(0.1), true, fixed.Half
	run(space, 5, bodies)
	near(t, "speed", bodies[1].Vel.X, 0.05, 1e-4)
	near(t, "angle", bodies[1].Angle, 0, 0)
}

func TestBounceIsWhereTheEdgesTouch(t *testing.T) {
	check(t, 10, func(t *rapid.T, d dice) {
		bodies := []physics.Body{ball(-3, 0, 0.5), ball(3, 0, 0.5)}
		bodies[0].Vel.X, bodies[1].Vel.X = d.num(0.02, 0.1), -d.num(0.02, 0.1)
		bodies[0].Pos.Y, bodies[0].Restitution = d.num(-0.9, 0.9), fixed.One
		for range 200 {
			run(space, 1, bodies)
			if bodies[1].Vel.X > 0 || bodies[1].Vel.Y != 0 {
				if apart := bodies[0].Pos.Dist(bodies[1].Pos).Float(); apart < 1-touching || apart > 1.03 {
					t.Fatalf("they bounced %g diameters apart, want 1 to 1.03", apart)
				}
				return
			}
		}
		t.Fatal("they never bounced")
	})
}

func TestBallReflectsOffAWall(t *testing.T) {
	w := newWorld(fixed.Vec{}, physics.Surface{Restitution: num(0.75)}.Chain(at(-99, 0), at(99, 0)))
	for _, side := range []float64{1, -1} {
		bodies := []physics.Body{ball(0, 2*side, 0.5)}
		bodies[0].Vel = vec(3, -8*side)
		run(w, 1, bodies)
		if b := bodies[0]; b.Pos != vec(3, 0.5*side) || b.Vel != vec(3, 6*side) {
			t.Errorf("the ball is at %v, moving at %v; want %v and %v", b.Pos, b.Vel, vec(3, 0.5*side), vec(3, 6*side))
		}
	}
}

func TestPerfectBounceNeverClimbs(t *testing.T) {
	bodies := []physics.Body{ball(0, 5, 0.5)}
	bodies[0].Restitution = fixed.One
	var highest fixed.Num
	for tick := range 2000 {
		ground.Step(nil, bodies)
		if tick > 40 {
			highest = max(highest, bodies[0].Pos.Y)
		}
	}
	near(t, "the highest bounce", highest, 4.8, 0.2)
}

func TestFrictionStopsABoxInTheTextbookDistance(t *testing.T) {
	for _, friction := range []float64{0.1, 0.5} {
		bodies := []physics.Body{crate(0, 0.25, 1, 0.5)}
		bodies[0].Friction, bodies[0].Vel.X = num(friction), num(0.3)
		runToRest(t, ground, 400, bodies)
		// Each tick rounds the speed by up to half a step.
		ticks := 0.3 / (friction * -gravity.Y.Float())
		near(t, "distance", bodies[0].Pos.X, 0.3*(ticks-1)/2, touching+ticks*ticks/4/65536)
	}
}

func TestFrictionHoldsOnlyOnGentleSlopes(t *testing.T) {
	slope := newWorld(gravity, rough.Chain(at(-40, -20), at(40, 20)))
	slide := func(friction float64) fixed.Num {
		b := crate(0, 0, 1, 0.5)
		b.Angle, b.Friction = at(2, 1).Angle(), num(friction)
		b.Pos = vec(0, 0.25).Rotate(b.Angle)
		start := b.Pos
		run(slope, 100, physics.One(&b))
		return b.Pos.Dist(start)
	}
	near(t, "the slide above the critical friction", slide(0.55), 0, 0.002)
	near(t, "the slide below it", slide(0.4), 0.01*(1-2*0.4)/math.Sqrt(5)*100*101/2, 0.05)
}

func TestSlidingBallStartsToRoll(t *testing.T) {
	bodies := []physics.Body{ball(0, 0.5, 0.5)}
	bodies[0].Friction, bodies[0].Vel.X = fixed.Half, num(0.3)
	run(ground, 60, bodies)
	near(t, "speed", bodies[0].Vel.X, 0.2, 0.001)
	near(t, "spin", bodies[0].Spin, -0.4, 0.002)
}

func TestSeamsDoNotSnag(t *testing.T) {
	doll := crate(0, 0, 0.8, 1)
	doll.Upright = true
	for floor, w := range floors(physics.Surface{}) {
		for shape, b := range map[string]physics.Body{"ball": ball(0, 0, 0.5), "crate": crate(0, 0, 1, 1), "doll": doll} {
			t.Run(floor+"/"+shape, func(t *testing.T) {
				// Sunk, flush, hovering and dropped.
				for _, y := range []float64{0.497, 0.5, 0.501, 2} {
					for _, speed := range []float64{0.003, -0.11, 0.37, -1.3} {
						b.Pos, b.Vel = vec(0.05, y), vec(speed, 0)
						bodies, what := []physics.Body{b}, fmt.Sprintf("from height %g at %g, ", y, speed)
						for _, c := range run(w, 100, bodies) {
							if c.Impulse > 0 && c.Normal != at(0, 1) {
								t.Fatalf("%spushed along %v at %v", what, c.Normal, c.Point)
							}
						}
						near(t, what+"speed", bodies[0].Vel.X, speed, 1e-4)
						near(t, what+"height", bodies[0].Pos.Y, 0.5, touching)
					}
				}
			})
		}
	}
}

func TestDollWalksOverHills(t *testing.T) {
	var points []fixed.Vec
	for x := -2; x < 70; x++ {
		points = append(points, fixed.V(fixed.Int(x), fixed.Sin(fixed.Int(x)/3)))
	}
	hills := newWorld(gravity, rough.Chain(points...))
	for _, doll := range []physics.Body{ball(0, 1.2, 0.5), {Pos: vec(0, 1.2), Size: vec(0.8, 1.6)}} {
		doll.Upright = true
		for tick := range 600 {
			x := doll.Pos.X
			doll.Vel.X = num(0.1)
			hills.Step(nil, physics.One(&doll))
			if doll.Pos.X-x < num(0.05) {
				t.Fatalf("tick %d: stumbled at %v", tick, doll.Pos)
			}
		}
	}
}

func TestBodiesSpawnedTogetherPartWithoutSpeed(t *testing.T) {
	bodies := []physics.Body{ball(0, 0, 0.5), ball(0, 0, 0.5)}
	runToRest(t, space, 100, bodies)
	near(t, "distance", bodies[0].Pos.Dist(bodies[1].Pos), 1, touching)
}

func TestKnotOfBodiesLoosens(t *testing.T) {
	check(t, 1, func(t *rapid.T, d dice) {
		bodies := make([]physics.Body, 8)
		for i := range bodies {
			bodies[i] = d.body(0.8, 1.2)
			bodies[i].Pos, bodies[i].Drag = d.vec(0.3), num(0.05)
		}
		run(space, 120, bodies)
		for i, core := range bodies {
			core.Radius, core.Size = core.Radius*9/10, core.Size.Scale(num(0.9))
			space.Overlaps(&core, func(r physics.Ref) {
				t.Fatalf("%+v is still in %+v", bodies[i], *r.Body)
			}, bodies[:i])
		}
	})
}

func TestDragEndsInAFullStop(t *testing.T) {
	b := physics.Body{Radius: fixed.One, Vel: vec(0.5, -0.5), Spin: num(0.1), Drag: num(0.02)}
	runToRest(t, space, 600, physics.One(&b))
	near(t, "X", b.Pos.X, 0.5*0.98/0.02, 0.25)
	near(t, "X + Y", b.Pos.X+b.Pos.Y, 0, 0)
}
