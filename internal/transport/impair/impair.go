// Package impair puts a bad network in the way of real packets, for load tests.
package impair

import (
	"math/rand/v2"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/netsim"
)

// Conditions are what a network adds. Jitter and Loss apply each way.
type Conditions struct {
	RTT, Jitter time.Duration
	Loss        float64
}

// A Network delays and loses one client's packets. It is safe for concurrent use.
type Network struct {
	origin time.Time
	waited time.Duration

	mu       sync.Mutex
	up, down *netsim.Path
}

// New returns a network, or nil if it would add nothing. On an ordered one no packet overtakes
// another. The argument waited is how long an incoming packet has usually been in its socket
// before it is read, which counts toward its delay.
func New(c Conditions, ordered bool, waited time.Duration) *Network {
	if c == (Conditions{}) {
		return nil
	}
	way := netsim.Conditions{Delay: netcode.Time(c.RTT.Microseconds() / 2), Jitter: netcode.Time(c.Jitter.Microseconds()), Loss: c.Loss, Ordered: ordered}
	return &Network{origin: time.Now(), waited: waited, up: netsim.NewPath(rand.Uint64(), way), down: netsim.NewPath(rand.Uint64(), way)}
}

func (n *Network) clock(t time.Time) netcode.Time {
	return netcode.Time(t.Sub(n.origin).Microseconds())
}

// Outgoing takes a copy of a packet from the client.
func (n *Network) Outgoing(now time.Time, packet []byte) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.up.Send(n.clock(now), packet)
}

// Incoming takes a copy of a packet for the client.
func (n *Network) Incoming(now time.Time, packet []byte) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.down.Send(n.clock(now.Add(-n.waited)), packet)
}

// Flush passes on the packets that are due, each way.
func (n *Network) Flush(now time.Time, send, deliver func(packet []byte)) {
	for _, packet := range n.due(n.up, now) {
		send(packet)
	}
	for _, packet := range n.due(n.down, now) {
		deliver(packet)
	}
}

func (n *Network) due(way *netsim.Path, now time.Time) (packets [][]byte) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, packet := range way.Arrivals(n.clock(now)) {
		packets = append(packets, packet)
	}
	return packets
}
