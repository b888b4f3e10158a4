package authority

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
