package physics_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// touching is the overlap or gap that the package allows between touching shapes.
const touching = 1.0 / 256

var (
	gravity = vec(0, -0.01)
	rough   = physics.Surface{Friction: fixed.One}
	space   = share(new(physics.World), physics.Config{})
	ground  = sharedWorld(gravity, rough.Box(at(0, -1), 400*fixed.One, 2*fixed.One))
)

func num(x float64) fixed.Num    { return fixed.Num(math.Round(x * 65536)) }
func vec(x, y float64) fixed.Vec { return fixed.V(num(x), num(y)) }

func ball(x, y, radius float64) physics.Body {
	return physics.Body{Pos: vec(x, y), Radius: num(radius)}
}

func crate(x, y, width, height float64) physics.Body {
	return physics.Body{Pos: vec(x, y), Size: vec(width, height), Friction: num(0.6)}
}

func run(w *physics.World, ticks int, bodies []physics.Body) (contacts []physics.Contact) {
	for range ticks {
		w.Step(func(c physics.Contact) { contacts = append(contacts, c) }, bodies)
	}
	return contacts
}

// runToRest steps until every movable body rests, and returns the ticks it took.
func runToRest(t testing.TB, w *physics.World, limit int, bodies []physics.Body) int {
	t.Helper()
	for tick := 0; ; tick++ {
		moving := -1
		for i := range bodies {
			if b := &bodies[i]; b.Present() && !b.Immovable && !b.Resting() {
				moving = i
			}
		}
		if moving < 0 {
			return tick
		}
		if tick == limit {
			t.Fatalf("after %d ticks body %d still moves: %+v", limit, moving, bodies[moving])
		}
		w.Step(nil, bodies)
	}
}

func near(t testing.TB, what string, got fixed.Num, want, tolerance float64) {
	t.Helper()
	if math.Abs(got.Float()-want) > tolerance {
		t.Errorf("%s is %v, want %.5f ± %.5f", what, got, want, tolerance)
	}
}

// dice draws whole steps, so that a scene is the same on every platform.
type dice struct{ *rand.PCG }

func newDice(seed uint64) dice { return dice{rand.NewPCG(seed, 0)} }

func (d dice) num(lo, hi float64) fixed.Num {
	return num(lo) + fixed.Num(d.Uint64()%uint64(num(hi)-num(lo)+1))
}

func (d dice) vec(limit float64) fixed.Vec {
	return fixed.V(d.num(-limit, limit), d.num(-limit, limit))
}

// body returns a circle or a turned box, between lo and hi across.
func (d dice) body(lo, hi float64) physics.Body {
	if d.Uint64()%2 == 0 {
		return physics.Circle(d.num(lo, hi) / 2)
	}
	b := physics.Box(d.num(lo, hi), d.num(lo, hi))
	b.Angle = d.num(-3, 3)
	return b
}

func square(s physics.Surface, half float64) physics.Part {
	return s.Loop(vec(-half, -half), vec(half, -half), vec(half, half), vec(-half, half))
}

// crowd returns bouncy circles and boxes in a square room, whose size keeps the
// density the same for any count.
func crowd(count int, gravity fixed.Vec, restitution float64) (*physics.World, []physics.Body) {
	d, side := newDice(1), int(math.Ceil(math.Sqrt(float64(count))))
	bodies := make([]physics.Body, count)
	for i := range bodies {
		b := d.body(0.5, 1)
		b.Pos = at(3*(i%side), 3*(i/side)).Sub(vec(1.5*float64(side-1), 1.5*float64(side-1)))
		b.Vel, b.Restitution = d.vec(0.15), num(restitution)
		bodies[i] = b
	}
	return newWorld(gravity, square(rough, 1.5*float64(side))), bodies
}

// A match is eight players chasing a ball around a walled pitch.
type match struct {
	players [8]physics.Body
	ball    physics.Body
	tick    int
}

var pitch = func() *physics.World {
	wall, net := physics.Surface{Restitution: fixed.Half}, physics.Surface{Sensor: true, Tag: 1}
	return sharedWorld(fixed.Vec{},
		wall.Loop(at(-12, -7), at(12, -7), at(12, -2), at(14, -2), at(14, 2), at(12, 2),
			at(12, 7), at(-12, 7), at(-12, 2), at(-14, 2), at(-14, -2), at(-12, -2)),
		wall.Circle(at(12, 2), num(0.2)), wall.Circle(at(12, -2), num(0.2)),
		wall.Circle(at(-12, 2), num(0.2)), wall.Circle(at(-12, -2), num(0.2)),
		net.Box(vec(13.5, 0), fixed.One, 4*fixed.One), net.Box(vec(-13.5, 0), fixed.One, 4*fixed.One),
	)
}()

func newMatch() *match {
	m, d := new(match), newDice(2)
	for i := range m.players {
		m.players[i] = physics.Body{
			Pos: at(2*i-7, i%2*6-3).Add(d.vec(0.4)), Radius: fixed.Half,
			Mass: 2 * fixed.One, Restitution: fixed.Half, Drag: num(0.04),
		}
	}
	m.ball = physics.Body{Radius: num(0.3), Restitution: num(0.8), Drag: num(0.01)}
	return m
}

// step has two players run at the ball while the others keep to their places.
func (m *match) step(report func(physics.Contact)) {
	for i := range m.players {
		p, target := &m.players[i], m.ball.Pos
		if (m.tick/120+i)%4 != 0 {
			target = fixed.V(target.X/4+fixed.Int(2*i-7), target.Y/4+fixed.Int(i%2*6-3))
		}
		const pace = fixed.One / 300
		way := target.Sub(p.Pos)
		p.Vel = p.Vel.Add(fixed.V(way.X.Clamp(-pace, pace), way.Y.Clamp(-pace, pace)))
	}
	m.tick++
	if m.tick%90 == 0 {
		m.ball.Vel = fixed.Polar(fixed.Num(m.tick%997)*400, fixed.One*6/10)
	}
	pitch.Step(report, m.players[:], physics.One(&m.ball))
}
