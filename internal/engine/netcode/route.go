package netcode

import (
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// A route chooses a client's links. The data channel is trusted only while it
// is seen to work both ways, since an open channel can go silent in either.
type route struct {
	heard    bool
	newest   sim.Tick // of any packet
	proven   bool
	provenAt Time // when a fresh packet on the channel last said that the room hears it
}

func (r *route) hear(h *wire.Header, via Links, now Time, tickRate int) {
	if !r.heard || h.Tick.Sub(r.newest) > 0 {
		r.heard, r.newest = true, h.Tick
	}
	if via == Direct && h.Direct && r.newest.Sub(h.Tick) <= silence.ticks(tickRate) {
		r.proven, r.provenAt = true, now
	}
}

// links returns where to send. In doubt it keeps trying the channel too, which
// is how play finds its way back there.
func (r *route) links(now Time) Links {
	if r.proven && now-r.provenAt <= silence {
		return Direct
	}
	return Direct | Relay
}

// inUse is slower to doubt than links, so that what players see is steady.
func (r *route) inUse(now Time) Links {
	if r.proven && now-r.provenAt <= Second {
		return Direct
	}
	return Relay
}
