// Package netsim is a network in virtual time, whose faults all follow from a
// seed.
package netsim

import (
	"bytes"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/tickyard/tickyard/internal/netcode"
)

// Conditions describe one direction of a path. They may change at any time.
type Conditions struct {
	Delay     netcode.Time
	Jitter    netcode.Time // uniform, either side of Delay
	Loss      float64      // share of packets
	Duplicate float64      // share of packets
	Reorder   float64      // share of packets held back by up to maxHeld
	// Bandwidth is in bytes a second; 0 is unlimited. Packets queue for it, as
	// they would in a router, for up to maxQueue.
	Bandwidth int
	// Ordered makes each packet wait for those before it, as TCP does.
	Ordered bool
}

const (
	maxHeld  = 100 * netcode.Millisecond
	maxQueue = 5 * netcode.Second
)

// A Path carries packets one way.
type Path struct {
	Conditions
	Sent int // packets, lost ones included

	rand     *rand.Rand
	idleFrom netcode.Time // when the queue will have emptied
	flying   []packet     // by arrival
}

type packet struct {
	arrival netcode.Time
	data    []byte
}

// NewPath returns a path with nothing on it.
func NewPath(seed uint64, c Conditions) *Path {
	return &Path{Conditions: c, rand: rand.New(rand.NewPCG(seed, 0))}
}

// Send puts a copy of a packet on the path.
func (p *Path) Send(now netcode.Time, data []byte) {
	p.Sent++
	if p.Bandwidth > 0 {
		if p.idleFrom-now > maxQueue {
			return
		}
		p.idleFrom = max(p.idleFrom, now) + netcode.Time(len(data))*netcode.Second/netcode.Time(p.Bandwidth)
		now = p.idleFrom
	}
	if p.rand.Float64() < p.Loss {
		return
	}
	data = bytes.Clone(data)
	p.launch(now, data)
	if p.rand.Float64() < p.Duplicate {
		p.launch(now, data)
	}
}

func (p *Path) launch(now netcode.Time, data []byte) {
	delay := p.Delay - p.Jitter + p.upTo(2*p.Jitter)
	if p.rand.Float64() < p.Reorder {
		delay += p.upTo(maxHeld)
	}
	arrival, i := now+max(0, delay), len(p.flying)
	for !p.Ordered && i > 0 && p.flying[i-1].arrival > arrival {
		i--
	}
	p.flying = slices.Insert(p.flying, i, packet{arrival, data})
}

func (p *Path) upTo(limit netcode.Time) netcode.Time {
	return netcode.Time(p.rand.Int64N(int64(limit) + 1))
}

// Arrivals takes the packets that have arrived by now off the path.
func (p *Path) Arrivals(now netcode.Time) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(p.flying) > 0 && p.flying[0].arrival <= now {
			data := p.flying[0].data
			p.flying = p.flying[1:]
			if !yield(data) {
				return
			}
		}
	}
}
