package rules

import (
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
)

const (
	// Fuel is counted in ticks of boost. A cart earns it in the air, and a flip fills the tank.
	fullTank = 2 * second
	// A cart is flying once its wheels have been off the ground for longer than a bump lifts them.
	bumpTime = 8
	// flipAngle is short of a whole turn, since a ramp points up and a landing points down.
	flipAngle = 3 * fixed.Pi / 2

	tumbleTime = 3 * second / 2
	// A cart that has lain with no wheel on the ground for strandedTime counts as crashed.
	strandedTime = 4 * second
)

// A Racer is a player, apart from their bodies.
type Racer struct {
	Time       uint32    // ticks from the start to the finish, or 0 until then
	Furthest   fixed.Num // the greatest X that the cart has reached
	Turned     fixed.Num // radians since a wheel last touched the ground
	AirTime    uint16    // ticks since then
	Checkpoint uint8
	Tumbling   uint8 // ticks until the driver is back in the cart
	Fuel       uint8
	Boosting   bool
	Flips      uint8
	Crashes    uint8
}

func (r *Racer) flying() bool { return r.AirTime > bumpTime }

// race plays one tick for a seat.
func race(t *game.Tick[Input], s *State, seat int, in Input) {
	r, c := &s.Racers[seat], s.cart(seat)
	r.Boosting = false
	switch {
	case r.Tumbling > 0:
		r.Tumbling--
		if r.Tumbling == 0 {
			r.AirTime, r.Turned = 0, 0
			c.place(s.scene(), checkpoints[r.Checkpoint].Pos)
		}
	case r.Time > 0:
		c.brake()
	case r.AirTime > strandedTime || inWater(c.parts[chassis].Pos):
		crash(t, s, seat)
	default:
		r.steer(c, in)
		r.advance(c.parts[chassis].Pos.X)
		if r.Furthest >= finish.Pos.X {
			r.Time = t.Now() - s.StartsAt
			s.EndsAt = min(s.EndsAt, t.Now()+graceTime)
		}
	}
}

func (r *Racer) steer(c cart, in Input) {
	r.Boosting = in.Boost && r.Fuel > 0
	switch {
	case r.Boosting:
		r.Fuel--
		c.boost()
	case r.flying() && r.AirTime%2 == 0:
		r.Fuel = min(r.Fuel+1, fullTank)
	}
	c.drive(in.Drive)
	c.lean(in.Lean, r.flying())
	r.Turned += c.parts[chassis].Spin
}

func (r *Racer) advance(x fixed.Num) {
	r.Furthest = max(r.Furthest, x)
	if next := int(r.Checkpoint) + 1; next < len(checkpoints) && x >= checkpoints[next].Pos.X {
		r.Checkpoint++
	}
}

// touch handles a part of a cart that has touched the course.
func touch(t *game.Tick[Input], s *State, seat, part int) {
	r := &s.Racers[seat]
	if r.Tumbling > 0 || r.Time > 0 {
		return
	}
	switch part {
	case head:
		crash(t, s, seat)
	case rearWheel, frontWheel:
		if r.Turned.Abs() >= flipAngle {
			r.Flips++
			r.Fuel = fullTank
			game.Emit(t, flipped{uint8(seat)})
		}
		r.AirTime, r.Turned = 0, 0
	}
}

func crash(t *game.Tick[Input], s *State, seat int) {
	r, c := &s.Racers[seat], s.cart(seat)
	r.Tumbling = tumbleTime
	r.Crashes++
	c.eject()
	game.Emit(t, crashed{uint8(seat), c.parts[head].Pos})
}
