package rules

import (
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

const (
	// The bot changes its keys about once in reactionTime ticks, and leans for where it will be in lookAhead.
	reactionTime = 4
	lookAhead    = 10

	tolerableTilt = fixed.One / 3

	// A flip starts from a jump that climbs at flipClimb, and the bot lets go after flipRelease radians.
	flipClimb   = fixed.One / 10
	flipRelease = 4 * fixed.One
)

// play drives flat out, leans to match the ground ahead, and boosts in bursts.
func play(b *game.Bot, s *State) Input {
	held := game.Held[Input](b)
	if b.Rand().IntN(reactionTime) > 0 {
		return held
	}
	racer, body := &s.Racers[b.Seat()], &s.cart(b.Seat()).parts[chassis]
	in := Input{Drive: 1}
	switch tilt := body.Angle + lookAhead*body.Spin - slopeAhead(body); {
	case wantsFlip(b, racer, body), tilt > tolerableTilt:
		in.Lean = -1
	case tilt < -tolerableTilt:
		in.Lean = 1
	}
	wantsBoost := held.Boost || b.Rand().IntN(25) == 0
	in.Boost = wantsBoost && racer.Fuel > 0 && !racer.flying()
	return in
}

// wantsFlip reports whether to lean back for a flip, which the bots in odd seats risk on a high jump
// until their first crash.
func wantsFlip(b *game.Bot, racer *Racer, body *physics.Body) bool {
	if b.Seat()%2 == 0 || racer.Crashes > 0 || !racer.flying() || racer.Turned < -flipRelease {
		return false
	}
	return body.Vel.Y < -flipClimb || body.Spin < -topLeanSpin/3
}

// slopeAhead returns the angle of the ground that a body is heading for, or 0 over a gap.
func slopeAhead(body *physics.Body) fixed.Num {
	const steepest = 3 * fixed.One / 5
	ahead := body.Pos.Add(fixed.V(lookAhead*body.Vel.X, -2*fixed.One))
	hit, ok := world.Ray(ahead, ahead.Add(fixed.V(0, 15*fixed.One)), 0)
	if !ok {
		return 0
	}
	return hit.Normal.Perp().Angle().Clamp(-steepest, steepest)
}
