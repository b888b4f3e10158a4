package rules

import (
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
)

const sight = 5 * fixed.One

// play flees what could swallow it, chases what it could swallow, and otherwise grazes.
func play(b *game.Bot, s *State) Input {
	if b.Rand().IntN(8) > 0 {
		return game.Held[Input](b) // it thinks a few times a second
	}
	me, body := &s.Blobs[b.Seat()], &s.Bodies[b.Seat()]
	if me.Picks > 0 {
		game.Send(b, upgrade{uint8(b.Rand().IntN(upgrades))})
	}
	way, nearest := fixed.V(side/2, side/2).Sub(body.Pos), fixed.MaxNum
	for c := range near(b.Now(), s, body.Pos, body.Radius+sight) {
		if to := c.Pos.Sub(body.Pos); to.Len() < nearest {
			way, nearest = to, to.Len()
		}
	}
	nearest = sight / 2
	for seat := range b.Seats() {
		other, to := &s.Blobs[seat], s.Bodies[seat].Pos.Sub(body.Pos)
		switch gap := to.Len() - body.Radius - s.Bodies[seat].Radius; {
		case gap >= nearest:
		case other.outweighs(me):
			way, nearest = to.Neg(), gap
		case me.outweighs(other):
			way, nearest = to, gap
		}
	}
	stick := way.Unit().Scale(6 * fixed.One)
	return Input{int8(stick.X.Round()), int8(stick.Y.Round()), nearest < fixed.One && b.Rand().IntN(3) == 0}
}
