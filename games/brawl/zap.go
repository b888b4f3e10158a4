package brawl

import (
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

const (
	zapRange  = 9 * fixed.One
	zapDamage = 1
	zapCharge = 2 * second
)

// zap lets off a doll's static, as a ray that hits at once. The other dolls are drawn
// in the past, so it is cast at them as they were on the shooter's screen.
func zap(t *game.Tick[Input], s *State, seat int, in Input) {
	d := &s.Dolls[seat]
	if !in.Zap || d.Charging > 0 || d.Ghost > 0 {
		return
	}
	d.Charging = zapCharge

	var seen [seats]physics.Body
	for other, doll := range s.Dolls {
		if other != seat && doll.Ghost == 0 && doll.Shield == 0 {
			seen[other] = s.Trails[other].Seen(t, &s.Bodies[other], in.Lag)
		}
	}
	from, aim := s.Bodies[seat].Pos, fixed.V(fixed.Int(int(d.Facing)), fixed.Int(int(in.Y)))
	ray := zapped{Seat: uint8(seat), From: from, To: from.Add(aim.Scale(zapRange).Limit(zapRange))}
	if hit, ok := world.Ray(ray.From, ray.To, 0, seen[:]); ok {
		if ray.To = hit.Point; hit.Group != physics.Level {
			ray.Victim = uint8(hit.Index + 1)
		}
	}
	if game.Emit(t, ray); ray.Victim != 0 {
		hurt(t, s, int(ray.Victim-1), ray.Seat, zapDamage)
	}
}
