package fakegateway

import (
	"bytes"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
)

// A Room runs a real match in its first epoch, with one client in seat 0. It is safe for
// concurrent use.
type Room struct {
	stop    chan struct{}
	stopped chan struct{}

	mu      sync.Mutex
	config  authority.Config
	match   *authority.Room
	pending [][]byte // the packets of the current tick
}

// StartRoom ticks a match until [Room.Stop], and gives each of its packets to send.
func StartRoom(g *sim.Game, send func(packet []byte)) *Room {
	r := &Room{stop: make(chan struct{}), stopped: make(chan struct{})}
	r.config = authority.Config{
		Game: g, Options: g.Options.New(), Epoch: 1, SnapshotEvery: 1,
		Send: func(_ int, _ netcode.Links, packet []byte) { r.pending = append(r.pending, bytes.Clone(packet)) },
	}
	r.match = authority.NewRoom(r.config)
	r.match.Join(0, authority.Player{Data: g.PlayerData.New()})
	r.match.Attach(0)
	go r.run(time.Second/time.Duration(g.TickRate), send)
	return r
}

func (r *Room) run(period time.Duration, send func([]byte)) {
	defer close(r.stopped)
	// In virtual time a client starts in the same instant as its room, and timers that are due
	// together fire in any order. Half a tick later, the room's ticks fall between the client's.
	select {
	case <-time.After(period / 2):
	case <-r.stop:
		return
	}
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			for _, packet := range r.tick() {
				send(packet)
			}
		case <-r.stop:
			return
		}
	}
}

func (r *Room) tick() [][]byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pending = nil
	r.match.Tick()
	return r.pending
}

// Receive takes a packet from the client.
func (r *Room) Receive(via netcode.Links, packet []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.match.Receive(0, via, packet) // a real pod only counts what it drops
}

// Restore goes on with the match in the next epoch, as another pod would after a crash.
func (r *Room) Restore() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.config.Epoch++
	r.match = authority.Restore(r.config, r.match.Frame())
	r.match.Attach(0)
}

// Stop returns once the room has sent its last packet.
func (r *Room) Stop() {
	close(r.stop)
	<-r.stopped
}
