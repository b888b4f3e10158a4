package netcode

import "github.com/tickyard/tickyard/internal/engine/sim"

// Traffic counts one end's packets. A packet sent on both links counts once.
type Traffic struct {
	Sent, SentBytes         int
	Received, ReceivedBytes int
	// Gaps is how many of the other end's packets have not come, judged by
	// their numbers. It falls when one of them comes late.
	Gaps int
}

// A meter keeps the Traffic of one end.
type meter struct {
	Traffic
	window uint64 // bit n: the packet n before the newest has come
}

func (m *meter) sent(size int) {
	m.Sent++
	m.SentBytes += size
}

// received notes a packet whose number is so far ahead of the newest before it.
func (m *meter) received(ahead, size int) {
	switch {
	case m.window == 0:
		m.window = ^uint64(0) // those before the first are not missed
	case ahead > 0:
		m.window, m.Gaps = m.window<<ahead|1, m.Gaps+ahead-1
	case ahead <= -64 || m.window>>-ahead&1 == 1:
		return
	default:
		m.window, m.Gaps = m.window|1<<-ahead, m.Gaps-1
	}
	m.Received++
	m.ReceivedBytes += size
}

// maxSamples is how many round trips a room keeps between two readings.
const maxSamples = 32

// A Reading is what a room has seen of one client.
type Reading struct {
	Traffic        // since the client attached
	Link     Links // the one that play relies on
	Baseline sim.Tick
	// RTTs were measured on Link since the last reading, from a snapshot to its
	// acknowledgement. A room reads once a tick, so each may be half a tick off.
	RTTs []Time
}

// Link returns the one that a seat's play relies on, or 0 if it has no client.
func (r *Room) Link(seat int) Links {
	if p := r.seats[seat].peer; p != nil {
		return p.sampled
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
	reading := Reading{p.meter.Traffic, p.sampled, p.baseline, p.rtts}
	p.rtts = p.rtts[:0]
	return reading, true
}
