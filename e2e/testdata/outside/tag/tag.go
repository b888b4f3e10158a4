// Package tag does not embed its source, so its bundle is built in its module.
package tag

import "github.com/tickyard/tickyard/pkg/game"

type State struct{ It uint8 }

var Game = game.Define(game.Spec[State, struct{}]{
	Name: "tag", TickRate: 20, Seats: 3,
	Step: func(t *game.Tick[struct{}], s *State) { s.It = uint8(t.Rand().IntN(3)) },
})
