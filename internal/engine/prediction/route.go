package prediction

import (
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// A route chooses a client's links. The data channel is trusted only while it
// is seen to work both ways, since an open channel can go silent in either.
type route struct {
	heard    bool
	newest   sim.Tick // of any packet
	proven   bool
	provenAt netcode.Time // when a fresh packet on the channel last said that the room hears it
}

func (r *route) hear(h *wire.Header, via netcode.Links, now netcode.Time, tickRate int) {
	if !r.heard || h.Tick.Sub(r.newest) > 0 {
		r.heard, r.newest = true, h.Tick
	}
	if via == netcode.Direct && h.Direct && r.newest.Sub(h.Tick) <= netcode.Silence.Ticks(tickRate) {
		r.proven, r.provenAt = true, now
	}
}

// links returns where to send. In doubt it keeps trying the channel too, which
// is how play finds its way back there.
func (r *route) links(now netcode.Time) netcode.Links {
	if r.proven && now-r.provenAt <= netcode.Silence {
		return netcode.Direct
	}
	return netcode.Direct | netcode.Relay
}

// inUse is slower to doubt than links, so that what players see is steady.
func (r *route) inUse(now netcode.Time) netcode.Links {
	if r.proven && now-r.provenAt <= netcode.Second {
		return netcode.Direct
	}
	return netcode.Relay
}
