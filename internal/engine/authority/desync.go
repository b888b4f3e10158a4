package authority

import (
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// If a client computes a frame whose hash differs from the room's, the game's Step is not
// deterministic. The client reports that, and from then on it is sent state in place of
// records, since decoding state needs no Step. It is first sent the frame that it got wrong,
// as evidence, so that it can tell the room which field differed.

// A Desync is the first frame that a client computed differently from its room.
type Desync struct {
	Tick  sim.Tick
	Field string // the first that differed, or empty if that is not known
}

// A desyncInquiry is a room's side of one client's desync.
type desyncInquiry struct {
	reported    bool // The client has reported a desync.
	evidenceDue bool // The frame that it got wrong has yet to be sent.
	closed      bool // It has a good baseline again.
	tick        sim.Tick
}

// receive takes a client's packet, and returns the desync once the client is playing again.
// The client sends only the field's number, and the room looks up its name.
func (q *desyncInquiry) receive(g *sim.Game, p *wire.Input) (Desync, bool) {
	if !p.Desync.Happened || q.closed {
		return Desync{}, false
	}
	if !q.reported {
		q.reported = true
		q.evidenceDue = true
		q.tick = p.Desync.Tick
	}
	q.closed = p.HasBaseline
	if !q.closed {
		return Desync{}, false
	}
	return Desync{q.tick, g.Frame.ScalarName(p.Desync.Scalar - 1)}, true
}
