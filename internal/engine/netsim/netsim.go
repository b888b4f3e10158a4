// Package netsim is a network in virtual time, whose faults all follow from a
// seed.
package netsim

import (
	"bytes"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/tickyard/tickyard/internal/engine/netcode"
)

// Conditions describe one direction of a path. They may change at any time.
type Conditions struct {
	Delay     netcode.Time
	Jitter    netcode.Time // uniform, either side of Delay
	Loss      float64      // share of packets
	Duplicate float64      // share of packets
	Reorder   float64      // share of packets held back by up to maxReorderDelay
	// Bandwidth is in bytes a second; 0 is unlimited. Packets queue for it, as
	// they would in a router, for up to maxQueue.
	Bandwidth int
	// Ordered makes each packet wait for those before it, as TCP does.
	Ordered bool
}

const (
	maxReorderDelay = 100 * netcode.Millisecond
	maxQueue        = 5 * netcode.Second
)

// A Path carries packets one way.
type Path struct {
	Conditions
	Sent int // packets, lost ones included

	rand     *rand.Rand
	idleFrom netcode.Time // when the queue will have emptied
	inFlight []Packet     // by arrival
}

// A Packet is on a path.
type Packet struct {
	Sent, Arrival netcode.Time
	Data          []byte
	Lost          bool // it will not arrive
}

// NewPath returns a path with nothing on it.
func NewPath(seed uint64, c Conditions) *Path {
	return &Path{Conditions: c, rand: rand.New(rand.NewPCG(seed, 0))}
}

// Send puts a copy of a packet on the path.
func (p *Path) Send(now netcode.Time, data []byte) {
	p.Sent++
	leaves := now
	if p.Bandwidth > 0 {
		if p.idleFrom-now > maxQueue {
			return
		}
		p.idleFrom = max(p.idleFrom, now) + netcode.Time(len(data))*netcode.Second/netcode.Time(p.Bandwidth)
		leaves = p.idleFrom
	}
	packet := Packet{Sent: now, Arrival: leaves + p.Delay, Data: bytes.Clone(data), Lost: p.rand.Float64() < p.Loss}
	if packet.Lost {
		p.insert(packet)
		return
	}
	p.insert(p.addJitter(packet))
	if p.rand.Float64() < p.Duplicate {
		p.insert(p.addJitter(packet))
	}
}

func (p *Path) addJitter(packet Packet) Packet {
	extra := p.upTo(2*p.Jitter) - p.Jitter
	if p.rand.Float64() < p.Reorder {
		extra += p.upTo(maxReorderDelay)
	}
	packet.Arrival += max(extra, -p.Delay)
	return packet
}

func (p *Path) insert(packet Packet) {
	i := len(p.inFlight)
	for !p.Ordered && i > 0 && p.inFlight[i-1].Arrival > packet.Arrival {
		i--
	}
	p.inFlight = slices.Insert(p.inFlight, i, packet)
}

func (p *Path) upTo(limit netcode.Time) netcode.Time {
	return netcode.Time(p.rand.Int64N(int64(limit) + 1))
}

// Flying returns what is on the path, until the next call of another method.
func (p *Path) Flying() []Packet { return p.inFlight }

// Arrivals takes the packets that have arrived by now off the path, and yields
// each with the time at which it did.
func (p *Path) Arrivals(now netcode.Time) iter.Seq2[netcode.Time, []byte] {
	return func(yield func(netcode.Time, []byte) bool) {
		for len(p.inFlight) > 0 && p.inFlight[0].Arrival <= now {
			packet := p.inFlight[0]
			p.inFlight = p.inFlight[1:]
			if !packet.Lost && !yield(packet.Arrival, packet.Data) {
				return
			}
		}
	}
}
