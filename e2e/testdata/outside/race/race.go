// Package race is won by the first to press ten times. It embeds its source.
package race

import (
	"embed"

	"github.com/tickyard/tickyard/pkg/game"
)

//go:embed *.go
var source embed.FS

type State struct{ Steps [2]uint8 }

type Input struct{ Step game.Press }

var Game = game.Define(game.Spec[State, Input]{
	Name: "race", TickRate: 30, Seats: 2, Source: source, Options: Trouble{},
	Step: func(t *game.Tick[Input], s *State) {
		misbehave(t)
		for seat, in := range t.Inputs() {
			if in.Step {
				s.Steps[seat]++
			}
			if s.Steps[seat] == 10 {
				t.End()
			}
		}
	},
	Bot: func(b *game.Bot, _ *State) Input { return Input{Step: b.Rand().IntN(3) == 0} },
	Standing: func(_ *game.Match, s *State, seat int) game.Standing {
		return game.Standing{Points: int(s.Steps[seat])}
	},
})
