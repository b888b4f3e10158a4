// Package embedding has games whose rules embed a folder.
package embedding

import (
	"embed"

	"github.com/tickyard/tickyard/pkg/game"
)

//go:embed maps/arena.txt
var arena string

//go:embed *.go
var code embed.FS

//go:embed *.go maps
var everything embed.FS

type state struct{ Width uint8 }

func step(_ *game.Tick[struct{}], s *state) { s.Width = uint8(len(arena)) }

// Partial leaves the folder out of its Source, and Whole has it there.
var (
	Partial = game.Define(game.Spec[state, struct{}]{Name: "partial", TickRate: 10, Seats: 1, Step: step, Source: code})
	Whole   = game.Define(game.Spec[state, struct{}]{Name: "whole", TickRate: 10, Seats: 1, Step: step, Source: everything})
)
