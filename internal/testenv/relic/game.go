package relic

import (
	"github.com/tickyard/tickyard/internal/sim"
	"github.com/tickyard/tickyard/pkg/game"
)

// Game is what the samples are of, so nothing in this file may ever change. It has each
// kind of scalar, and every bit that enters a tick reaches its state. It uses no physics
// and no chance, whose results a release may change along with the build id.
var Game = (*sim.Handle)(game.Define(game.Spec[State, Input]{
	Name: "relic", TickRate: 60, Seats: 4,
	Init: func(m *game.Match, s *State) { s.Digest = uint64(game.Options[Options](m).Salt) },
	Step: step,
	Bot: func(b *game.Bot, _ *State) Input {
		beat := int(b.Now())/7 + b.Seat()
		return Input{X: int8(beat%5 - 2), Hold: beat%3 == 0, Tap: b.Now()%50 == 0}
	},
	Options: Options{Salt: 7}, PlayerData: Look{Skin: 3}, Events: []any{Tapped{}}, Commands: []any{Say{}},
})).Game()

// State is a match of [Game].
type State struct {
	Digest  uint64
	Places  [4]int32
	Taps    [4]uint16
	Holding [4]bool
	Said    uint8
}

// Input moves, holds and taps.
type Input struct {
	X    int8 `net:"-2..2"`
	Hold bool
	Tap  game.Press
}

// Options start the digest.
type Options struct{ Salt uint16 }

// Look is the player data.
type Look struct {
	Skin uint8 `net:"0..9"`
}

// Say is the command.
type Say struct{ Word uint8 }

// Tapped is the event.
type Tapped struct{ Seat uint8 }

func step(t *game.Tick[Input], s *State) {
	mix := func(values ...int) {
		for _, v := range values {
			s.Digest = s.Digest*1_000_003 + uint64(v)
		}
	}
	for seat := range t.Leaves() {
		mix(1, seat)
	}
	for seat := range t.Joins() {
		mix(2, seat, t.Team(seat), int(game.PlayerData[Look](t, seat).Skin))
	}
	for seat, say := range game.Commands[Say](t) {
		s.Said = say.Word
		mix(3, seat, int(say.Word))
	}
	for seat, in := range t.Inputs() {
		s.Places[seat], s.Holding[seat] = s.Places[seat]+int32(in.X), in.Hold
		if in.Tap {
			s.Taps[seat]++
			game.Emit(t, Tapped{uint8(seat)})
		}
		if in.Hold != t.Away(seat) {
			mix(4, seat)
		}
		mix(int(s.Places[seat]), int(s.Taps[seat]))
	}
}
