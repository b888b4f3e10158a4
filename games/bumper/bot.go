package bumper

import (
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
)

// play is the bot. The team's nearest player goes for the ball, the one
// furthest back keeps goal, and the rest spread out. It thinks in its team's
// axes, where the goal to attack is always at positive X.
func play(b *game.Bot, s *State) Input {
	seat, team := b.Seat(), side(&b.Match, b.Seat())
	if s.Phase != playing {
		if s.Phase == celebrating && s.Pause == celebration && b.Rand().IntN(4) == 0 {
			game.Send(b, cheer{Mood: uint8(b.Rand().IntN(4))})
		}
		return Input{}
	}
	me := facing(team, s.Players[seat].Pos)
	ball := facing(team, s.Ball.Pos.Add(s.Ball.Vel.Scale(fixed.Int(8)))) // where it is going
	shot := farCorner(ball).Sub(ball).Unit()

	var target fixed.Vec
	reaction := 4 // ticks for which it leaves its stick alone
	switch attacker, keeper := roles(&b.Match, s, team); seat {
	case attacker:
		target = approach(me, ball, shot)
	case keeper:
		reaction = 24 // or it would never be beaten
		target = fixed.V(fixed.One-thePitch.Half.X, (ball.Y/3).Clamp(-thePitch.GoalHalfWidth, thePitch.GoalHalfWidth))
	default:
		lane := facing(team, kickOffSpot(&b.Match, seat)).Y
		target = fixed.V(ball.X/2+fixed.Int(2), lane*2/3+ball.Y/3)
	}

	in := game.Held[Input](b)
	if (int(b.Now())+seat)%reaction == 0 {
		in = steer(facing(team, target.Sub(me)))
	}
	// It shoots when lined up, clears from its own half, and is a little slow to.
	aim := facing(team, s.Ball.Pos).Sub(me).Unit().Dot(shot)
	worthIt := aim > fixed.Ratio(9, 10) || (ball.X < 0 && aim > fixed.Ratio(1, 4))
	in.Kick = game.Press(worthIt && inReach(&s.Players[seat], &s.Ball) && b.Rand().IntN(6) == 0)
	return in
}

// farCorner is where to aim, since a keeper covers the near one.
func farCorner(ball fixed.Vec) fixed.Vec {
	corner := fixed.V(thePitch.Half.X, thePitch.GoalHalfWidth/2)
	if ball.Y > 0 {
		corner.Y = -corner.Y
	}
	return corner
}

// roles picks a team's attacker and its keeper, who is -1 in a team of one.
func roles(m *game.Match, s *State, team int) (attacker, keeper int) {
	attacker, keeper = -1, -1
	nearest, deepest := fixed.MaxNum, fixed.MaxNum
	for seat := range m.Seats() {
		if d := s.Players[seat].Pos.Dist(s.Ball.Pos); side(m, seat) == team && d < nearest && !m.Away(seat) {
			attacker, nearest = seat, d
		}
	}
	for seat := range m.Seats() {
		if x := facing(team, s.Players[seat].Pos).X; side(m, seat) == team && seat != attacker && x < deepest {
			keeper, deepest = seat, x
		}
	}
	return attacker, keeper
}

// approach returns where to run so as to hit the ball along shot: through it if
// already behind it, and otherwise around it.
func approach(me, ball, shot fixed.Vec) fixed.Vec {
	toBall := ball.Sub(me)
	behind := ball.Sub(shot)
	switch lined := toBall.Unit().Dot(shot); {
	case lined > fixed.Ratio(4, 5):
		return ball
	case lined > 0 || behind.Y.Abs() > thePitch.Half.Y-fixed.Half:
		return ball.Sub(shot.Scale(fixed.Ratio(4, 5)))
	case toBall.Cross(shot) > 0:
		return behind.Add(shot.Perp())
	default:
		return behind.Sub(shot.Perp())
	}
}

// steer holds the arrow keys that lead along a vector, as a person would.
func steer(way fixed.Vec) Input {
	key := func(along, across fixed.Num) int8 {
		switch {
		case along.Abs() < fixed.One/8 || along.Abs() < across.Abs()*2/5:
			return 0
		case along < 0:
			return -7
		}
		return 7
	}
	return Input{X: key(way.X, way.Y), Y: key(way.Y, way.X)}
}
