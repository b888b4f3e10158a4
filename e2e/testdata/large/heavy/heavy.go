// Package heavy is a game whose state is as large as the engine allows.
package heavy

import (
	"embed"

	"github.com/tickyard/tickyard/pkg/game"
)

//go:embed *.go
var source embed.FS

const seats = 4

// State leaves the engine 256 bytes of the 128 KiB that a match may take.
// It is random, so no encoding makes it smaller.
type State struct {
	Noise [(128<<10 - 256) / 4]uint32
}

// Input is added to the state.
type Input struct {
	Amount uint8
}

// Game changes one value for each player on each tick.
var Game = game.Define(game.Spec[State, Input]{
	Name: "heavy", TickRate: 60, Seats: seats, Source: source,
	Init: func(m *game.Match, s *State) {
		for i := range s.Noise {
			s.Noise[i] = uint32(m.Rand().Uint64())
		}
	},
	Step: func(t *game.Tick[Input], s *State) {
		for _, in := range t.Inputs() {
			s.Noise[t.Rand().IntN(len(s.Noise))] += uint32(in.Amount)
		}
	},
	Bot: func(b *game.Bot, _ *State) Input { return Input{Amount: uint8(b.Seat() + 1)} },
})
