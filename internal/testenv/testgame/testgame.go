// Package testgame has games for the engine's own tests. They use every part of
// package game, and keep in their state a tally of what reached them.
package testgame

import (
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

// Seats is the size of all but [Arena].
const Seats = 8

// Speed is how far a held key moves a pawn in a tick.
const Speed = fixed.One / 10

// State is a match of [Game].
type State struct {
	Pawns   [Seats]physics.Body
	Taps    [Seats]uint32
	Said    [Seats]uint32 // each command's digit, appended in decimal
	Skins   [Seats]uint8
	Away    [Seats]bool
	Leavers uint8
}

// Input moves a pawn sideways, and taps.
type Input struct {
	X   int8 `net:"-1..1"`
	Tap game.Press
}

// Options make a match end or break at a tick, unless that is 0, and choose how
// other players' pawns are shown.
type Options struct {
	EndAt, PanicAt uint32
	Interpolate    bool
}

// Look is the player data.
type Look struct {
	Skin uint8 `net:"0..9"`
}

// Say is a command.
type Say struct {
	Digit uint8 `net:"0..9"`
}

// Shove is a command that moves another's pawn, as its client cannot foresee.
type Shove struct {
	Seat uint8 `net:"0..7"`
	By   fixed.Num
}

// Tapped is the event.
type Tapped struct {
	Seat uint8
	At   fixed.Vec
}

// Game is the small game. The most taps win.
var Game = game.Define(game.Spec[State, Input]{
	Name: "tally", TickRate: 60, Seats: Seats, Step: step, Show: show,
	Bot: func(b *game.Bot, _ *State) Input {
		return Input{X: int8((int(b.Now())/20+b.Seat())%3 - 1), Tap: b.Rand().IntN(60) == 0}
	},
	Standing: func(_ *game.Match, s *State, seat int) game.Standing {
		return game.Standing{Points: int(s.Taps[seat]), Figures: map[string]int{"skin": int(s.Skins[seat])}}
	},
	Options: Options{}, PlayerData: Look{Skin: 1}, Events: []any{Tapped{}}, Commands: []any{Say{}, Shove{}},
})

func step(t *game.Tick[Input], s *State) {
	for seat := range t.Leaves() {
		s.Pawns[seat] = physics.Body{}
		s.Leavers++
	}
	for seat := range t.Joins() {
		s.Pawns[seat], s.Skins[seat] = physics.Circle(fixed.Half), game.PlayerData[Look](t, seat).Skin
	}
	for seat, say := range game.Commands[Say](t) {
		s.Said[seat] = 10*s.Said[seat] + uint32(say.Digit)
	}
	for _, shove := range game.Commands[Shove](t) {
		s.Pawns[shove.Seat].Pos.X += shove.By
	}
	for seat, in := range t.Inputs() {
		s.Pawns[seat].Pos.X += Speed * fixed.Num(in.X)
		s.Away[seat] = t.Away(seat)
		if in.Tap {
			s.Taps[seat]++
			game.Emit(t, Tapped{uint8(seat), s.Pawns[seat].Pos})
		}
	}
	switch o := game.Options[Options](t); {
	case o.EndAt != 0 && t.Now() == o.EndAt:
		t.End()
	case o.PanicAt != 0 && t.Now() == o.PanicAt:
		panic("as the options asked")
	}
}

func show(v *game.View, s *State) {
	for seat := range s.Pawns {
		if seat == v.Seat() {
			v.Pawn(&s.Pawns[seat])
		} else if game.Options[Options](v).Interpolate {
			v.Interpolated(&s.Pawns[seat])
		}
	}
}

// BigState is a match of [Big].
type BigState struct {
	State
	Noise [10_000]uint32
}

// Big is the same game with a state that takes dozens of packets.
var Big = game.Define(game.Spec[BigState, Input]{
	Name: "big", TickRate: 60, Seats: Seats,
	Init: func(m *game.Match, s *BigState) {
		for i := range s.Noise {
			s.Noise[i] = uint32(m.Rand().Uint64())
		}
	},
	Step: func(t *game.Tick[Input], s *BigState) {
		step(t, &s.State)
		s.Noise[t.Rand().IntN(len(s.Noise))]++
	},
	Options: Options{}, PlayerData: Look{}, Events: []any{Tapped{}}, Commands: []any{Say{}, Shove{}},
})

// Sim returns the engine's side of a game.
func Sim(g *game.Game) *sim.Game { return (*sim.Handle)(g).Game() }
