// Package impair puts a bad network in the way of real packets, for load tests.
package impair

import (
	"math/rand/v2"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/netsim"
)

// Conditions are what a detour adds. Jitter and Loss apply each way.
type Conditions struct {
	RTT, Jitter time.Duration
	Loss        float64
}

// A Detour delays and loses one client's packets. It is safe for concurrent use.
type Detour struct {
	origin time.Time
	waited time.Duration

	mu       sync.Mutex
	up, down *netsim.Path
}

// New returns a detour, or nil if it would add nothing. On an ordered one no packet
// overtakes another. waited is how long an arrival has usually lain unread.
func New(c Conditions, ordered bool, waited time.Duration) *Detour {
	if c == (Conditions{}) {
		return nil
	}
	way := netsim.Conditions{Delay: netcode.Time(c.RTT.Microseconds() / 2), Jitter: netcode.Time(c.Jitter.Microseconds()), Loss: c.Loss, Ordered: ordered}
	return &Detour{origin: time.Now(), waited: waited, up: netsim.NewPath(rand.Uint64(), way), down: netsim.NewPath(rand.Uint64(), way)}
}

func (d *Detour) clock(t time.Time) netcode.Time { return netcode.Time(t.Sub(d.origin).Microseconds()) }

// Leave takes a copy of a packet from the client.
func (d *Detour) Leave(now time.Time, packet []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.up.Send(d.clock(now), packet)
}

// Arrive takes a copy of a packet for the client.
func (d *Detour) Arrive(now time.Time, packet []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.down.Send(d.clock(now.Add(-d.waited)), packet)
}

// Move passes on the packets that are due, each way.
func (d *Detour) Move(now time.Time, send, deliver func(packet []byte)) {
	for _, packet := range d.due(d.up, now) {
		send(packet)
	}
	for _, packet := range d.due(d.down, now) {
		deliver(packet)
	}
}

func (d *Detour) due(way *netsim.Path, now time.Time) (packets [][]byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, packet := range way.Arrivals(d.clock(now)) {
		packets = append(packets, packet)
	}
	return packets
}
