package prediction

import (
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// A desyncReport is a client's record of its first desync. It keeps the frame that the client
// got wrong until the room sends the right one to compare it with.
type desyncReport struct {
	wire.Desync
	wrong      sim.Frame
	difference string // It names the first field that differed, with both values.
}

func (s *desyncReport) open(g *sim.Game, tick sim.Tick, wrong sim.Frame) {
	if !s.Happened {
		s.Desync, s.wrong = wire.Desync{Happened: true, Tick: tick}, g.NewFrame()
		s.wrong.Set(wrong)
	}
}

// findField is given each frame whose hash was right. If that is the frame of the desync's
// tick, it finds the first field that differed.
func (s *desyncReport) findField(g *sim.Game, right sim.Frame) {
	if s.Happened && s.Scalar == 0 && s.Tick == right.Tick() {
		s.Scalar = 1 + g.Frame.FirstDifference(right.Bytes, s.wrong.Bytes)
		s.difference = g.Frame.Difference(right.Bytes, s.wrong.Bytes)
	}
}
