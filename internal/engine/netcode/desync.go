package netcode

import (
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// A snapshot whose hash is wrong means that a game's Step is not deterministic.
// The client says so, and from then on gets state in place of records, which
// needs no Step. The first thing it gets is the frame that it had wrong, so it
// can tell the room which field that was.

// A Desync is the first frame that a client computed differently from its room.
type Desync struct {
	Tick  sim.Tick
	Field string // the first that differed, or empty if that is not known
}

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

// An inquiry is a room's side.
type inquiry struct {
	reported, evidenceDue, closed bool
	tick                          sim.Tick
}

// hear takes a client's packet, and returns the desync once the client is
// playing again. The room names the field itself, from its number.
func (q *inquiry) hear(g *sim.Game, p *wire.Input) (Desync, bool) {
	if !p.Desync.Happened || q.closed {
		return Desync{}, false
	}
	if !q.reported {
		q.reported, q.evidenceDue, q.tick = true, true, p.Desync.Tick
	}
	if q.closed = p.HasBaseline; !q.closed {
		return Desync{}, false
	}
	return Desync{q.tick, g.Frame.ScalarName(p.Desync.Scalar - 1)}, true
}
