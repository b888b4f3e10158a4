package authority

import (
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
)

// maxSamples is how many round trips a room keeps between two readings.
const maxSamples = 32

// A Reading is what a room has seen of one client.
type Reading struct {
	netcode.Traffic               // since the client attached
	Link            netcode.Links // the link that play relies on
	Baseline        sim.Tick
	// RTTs were measured on Link since the last reading, from a snapshot to its
	// acknowledgement. A room reads once a tick, so each may be half a tick off.
	RTTs []netcode.Time
}

// Link returns the link that a seat's play relies on, or 0 if the seat has no client.
func (r *Room) Link(seat int) netcode.Links {
	if p := r.seats[seat].peer; p != nil {
		return p.rttLink
	}
	return 0
}

// Read returns a reading of a seat's client, if it has one. Its RTTs are valid
// until the next packet.
func (r *Room) Read(seat int) (Reading, bool) {
	p := r.seats[seat].peer
	if p == nil {
		return Reading{}, false
	}
	reading := Reading{p.meter.Traffic, p.rttLink, p.baseline, p.rtts}
	p.rtts = p.rtts[:0]
	return reading, true
}
