// Package broken has small games with one fault each.
package broken

import (
	"math/rand/v2"
	"time"

	"github.com/tickyard/tickyard/pkg/game"
)

type State struct {
	Quiet  uint8
	Scores [3]int64
}

type Input struct {
	Aim  int8 `net:"-3..3"`
	Fire game.Press
}

type (
	Buy struct {
		Item uint8 `net:"0..3"`
	}
	Spark struct{ Size int64 }
)

type (
	spec = game.Spec[State, Input]
	tick = game.Tick[Input]
)

var shots int64

var Variable = game.Define(spec{Name: "variable", TickRate: 30, Seats: 3, Step: func(t *tick, s *State) {
	if t.Now() >= 40 {
		shots++
		s.Scores[1] = shots
	}
}})

var MapOrder = game.Define(spec{Name: "map", TickRate: 30, Seats: 3, Step: func(_ *tick, s *State) {
	for n := range map[int64]bool{1: true, 2: true, 3: true} {
		s.Scores[2] = n
	}
}})

var Clock = game.Define(spec{Name: "clock", TickRate: 30, Seats: 3, Step: func(_ *tick, s *State) {
	s.Scores[0] = time.Now().UnixNano()
}})

var Floats = game.Define(spec{Name: "floats", TickRate: 30, Seats: 3, Step: func(_ *tick, s *State) {
	s.Scores[0] = int64(float64(s.Scores[0])*0.9 + 7)
}})

var RandomInit = game.Define(spec{
	Name: "init", TickRate: 30, Seats: 3, Step: func(*tick, *State) {},
	Init: func(_ *game.Match, s *State) { s.Scores[0] = rand.Int64() },
})

var RandomEvent = game.Define(spec{Name: "event", TickRate: 30, Seats: 3, Events: []any{Spark{}}, Step: func(t *tick, _ *State) {
	if t.Now() == 7 {
		game.Emit(t, Spark{rand.Int64()})
	}
}})

var level uint64

// Level keeps what Init made outside the state, so one match spoils another.
var Level = game.Define(spec{
	Name: "level", TickRate: 30, Seats: 3,
	Init: func(m *game.Match, _ *State) { level = m.Rand().Uint64() },
	Step: func(t *tick, s *State) {
		if t.Now() >= 5 {
			s.Scores[0] = int64(level)
		}
	},
})

var frames int64

// Drawn goes wrong only where somebody is looking.
var Drawn = game.Define(spec{
	Name: "drawn", TickRate: 30, Seats: 3,
	Show: func(*game.View, *State) { frames++ },
	Step: func(_ *tick, s *State) { s.Scores[1] = frames },
})

var PanicOnInput = game.Define(spec{Name: "input", TickRate: 30, Seats: 3, Step: func(t *tick, s *State) {
	if in := t.Input(2); in.Fire && in.Aim >= 0 {
		s.Scores[in.Aim]++
	}
}})

var PanicOnCommand = game.Define(spec{Name: "command", TickRate: 30, Seats: 3, Commands: []any{Buy{}}, Step: func(t *tick, s *State) {
	for _, buy := range game.Commands[Buy](t) {
		s.Scores[buy.Item]++
	}
}})

var PanicOnLeave = game.Define(spec{Name: "leave", TickRate: 30, Seats: 3, Step: func(t *tick, _ *State) {
	for range t.Leaves() {
		panic("somebody left")
	}
}})

var PanicOnTeam = game.Define(spec{Name: "team", TickRate: 30, Seats: 4, Step: func(t *tick, s *State) {
	for seat := range t.Seats() {
		s.Scores[t.Team(seat)]++
	}
}})

var PanicInShow = game.Define(spec{
	Name: "show", TickRate: 30, Seats: 4, Step: func(*tick, *State) {},
	Show: func(v *game.View, s *State) { s.Scores[v.Seat()]++ },
})

var PanicInStanding = game.Define(spec{
	Name: "standing", TickRate: 30, Seats: 4, Step: func(*tick, *State) {},
	Standing: func(_ *game.Match, s *State, seat int) game.Standing {
		return game.Standing{Points: int(s.Scores[seat])}
	},
})
