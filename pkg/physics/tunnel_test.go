package physics_test

import (
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
	"pgregory.net/rapid"
)

// check runs a property on scenes drawn from a seed. rapid's own draws favour
// small numbers, which here would mean slow bodies that never meet.
func check(t *testing.T, scenes int, property func(t *rapid.T, d dice)) {
	t.Helper()
	testenv.Property(t, func(t *rapid.T) {
		d := newDice(rapid.Uint64().Draw(t, "seed"))
		for range scenes {
			property(t, d)
		}
	})
}

// wild returns a body of any shape and material, from the smallest size up.
func (d dice) wild() physics.Body {
	b := d.body(0.0625, []float64{0.1, 1.5}[d.Uint64()%2])
	b.Mass = fixed.One / 16 << (d.Uint64() % 14)
	b.Spin, b.Restitution, b.Friction = d.num(-0.5, 0.5), d.num(0, 1), d.num(0, 1)
	return b
}

func TestNothingLeavesAClosedRoom(t *testing.T) {
	corners := []fixed.Vec{at(-6, -5), at(1, -7), at(30, 0), at(0, 6), at(-5, 4)}
	w := newWorld(gravity, rough.Loop(corners...), rough.Circle(at(9, 0), fixed.Half))
	check(t, 1, func(t *rapid.T, d dice) {
		bodies := make([]physics.Body, 1+d.Uint64()%12)
		for i := range bodies {
			bodies[i] = d.wild()
			bodies[i].Pos = d.vec(3)
		}
		for tick := range 60 {
			bodies[tick%len(bodies)].Vel = fixed.Polar(d.num(-4, 4), physics.MaxSpeed)
			w.Step(nil, bodies)
			for i, b := range bodies {
				for j, from := range corners {
					if corners[(j+1)%len(corners)].Sub(from).Cross(b.Pos.Sub(from)) <= 0 {
						t.Fatalf("tick %d: body %d is through wall %d: %+v", tick, i, j, b)
					}
				}
			}
		}
	})
}

func TestBodiesAtTopSpeedCollide(t *testing.T) {
	check(t, 20, func(t *rapid.T, d dice) {
		// Both would reach the origin at the same moment of the first tick.
		bodies, when, angle := []physics.Body{d.wild(), d.wild()}, d.num(0.2, 0.99), d.num(-4, 4)
		for i, way := range []fixed.Num{angle, angle + d.num(1, 5)} {
			bodies[i].Vel = fixed.Polar(way, physics.MaxSpeed)
			bodies[i].Pos = bodies[i].Vel.Scale(-when)
		}
		contacts := run(space, 1, bodies)
		if len(contacts) != 1 || contacts[0].Impulse <= 0 {
			t.Fatalf("got %+v, want one impact; bodies %+v", contacts, bodies)
		}
	})
}

func TestBodiesInACorridorKeepTheirOrder(t *testing.T) {
	// The corridor is too narrow to pass in, so only tunnelling can reorder them.
	w := newWorld(fixed.Vec{}, physics.Surface{}.Loop(vec(-20, -0.13), vec(20, -0.13), vec(20, 0.13), vec(-20, 0.13)))
	check(t, 1, func(t *rapid.T, d dice) {
		bodies := make([]physics.Body, 2+d.Uint64()%29)
		for i := range bodies {
			b := d.wild()
			b.Pos, b.Angle, b.Spin, b.Size = at(i-15, 0), 0, 0, vec(0.25, 0.25)
			b.Radius = min(b.Radius*8, num(0.125))
			bodies[i] = b
		}
		for tick := range 30 {
			bodies[d.Uint64()%uint64(len(bodies))].Vel.X = physics.MaxSpeed * fixed.Num(tick%2*2-1)
			w.Step(nil, bodies)
			for i := 1; i < len(bodies); i++ {
				if bodies[i].Pos.X <= bodies[i-1].Pos.X {
					t.Fatalf("tick %d: body %d passed its neighbour:\n%+v\n%+v", tick, i, bodies[i-1], bodies[i])
				}
			}
		}
	})
}

func TestStruckBodyDoesNotPassTheNext(t *testing.T) {
	bodies := []physics.Body{ball(0, 0, 0.1), ball(2, 0, 0.1), ball(5, 0, 0.1)}
	bodies[0].Mass, bodies[0].Vel.X = 1000*fixed.One, physics.MaxSpeed
	run(space, 1, bodies)
	near(t, "the last ball's X", bodies[2].Pos.X, 16.4, 0.1)
	near(t, "its distance from the middle one", bodies[2].Pos.X-bodies[1].Pos.X, 0.2, touching)
}

func TestFastBallMissesWhatItPasses(t *testing.T) {
	w := newWorld(fixed.Vec{}, rough.Circle(at(5, 1), num(0.49)), rough.Box(at(7, -1), num(0.98), num(0.98)))
	bodies := []physics.Body{ball(0, 0, 0.5), ball(9, 1, 0.49)}
	bodies[0].Vel.X = physics.MaxSpeed
	if contacts := run(w, 1, bodies); len(contacts) != 0 || bodies[0].Pos != at(16, 0) {
		t.Errorf("the ball is at %v after the contacts %+v, want (16, 0) after none", bodies[0].Pos, contacts)
	}
}

func TestWallShieldsWhatIsBehindIt(t *testing.T) {
	w := newWorld(fixed.Vec{}, rough.Chain(at(3, -50), at(3, 50)))
	bodies := []physics.Body{ball(0, 0, 0.5), ball(4, 4.5, 0.5), ball(3.2, 3.2, 0.1)}
	bodies[0].Vel, bodies[2].Sensor = at(8, 8), true
	if contacts := run(w, 1, bodies); len(contacts) != 1 || contacts[0].B.Group != physics.Level {
		t.Errorf("got %+v, want only the wall", contacts)
	}
}
