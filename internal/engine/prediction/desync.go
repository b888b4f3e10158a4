package prediction

import (
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// A suspicion is a client's side of a desync.
type suspicion struct {
	wire.Desync
	wrong      sim.Frame
	difference string // names the field, with both values
}

func (s *suspicion) raise(g *sim.Game, tick sim.Tick, wrong sim.Frame) {
	if !s.Happened {
		s.Desync, s.wrong = wire.Desync{Happened: true, Tick: tick}, g.NewFrame()
		s.wrong.Set(wrong)
	}
}

// examine looks at each frame whose hash was right.
func (s *suspicion) examine(g *sim.Game, right sim.Frame) {
	if s.Happened && s.Scalar == 0 && s.Tick == right.Tick() {
		s.Scalar = 1 + g.Frame.FirstDifference(right.Bytes, s.wrong.Bytes)
		s.difference = g.Frame.Difference(right.Bytes, s.wrong.Bytes)
	}
}
