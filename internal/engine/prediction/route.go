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
	newest   sim.Tick // the latest tick in any packet's header
	proven   bool
	provenAt netcode.Time // when a recent packet on the channel last said that the room receives on it too
}

func (r *route) observe(h *wire.Header, via netcode.Links, now netcode.Time, tickRate int) {
	if !r.heard || h.Tick.Sub(r.newest) > 0 {
		r.heard, r.newest = true, h.Tick
	}
	if via == netcode.Direct && h.Direct && r.newest.Sub(h.Tick) <= netcode.Silence.Ticks(tickRate) {
		r.proven, r.provenAt = true, now
	}
}

// sendLinks returns where to send. While the data channel is not trusted, packets go on both
// links, so that the client notices when the channel works again.
func (r *route) sendLinks(now netcode.Time) netcode.Links {
	if r.proven && now-r.provenAt <= netcode.Silence {
		return netcode.Direct
	}
	return netcode.Direct | netcode.Relay
}

// primaryLink returns the link to show to the player. It waits longer than sendLinks before it
// gives up on the data channel, so that the display does not flicker.
func (r *route) primaryLink(now netcode.Time) netcode.Links {
	if r.proven && now-r.provenAt <= netcode.Second {
		return netcode.Direct
	}
	return netcode.Relay
}
