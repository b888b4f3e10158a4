//go:build e2e && unix

package e2e

import (
	"sync"
	"time"

	"github.com/tickyard/tickyard/pkg/client"
)

// A witness is a bot that notes what a failure does to its match.
type witness struct {
	player      *client.Client
	onWebSocket bool

	mu      sync.Mutex
	match   *client.Match
	state   any // a pointer to the game's state, for Confirmed to fill
	heardAt time.Time
	tick    uint32
	seen    observation
}

// An observation is what a witness has seen since it was reset.
type observation struct {
	snapshots  int
	longestGap time.Duration
	rollback   int // the most ticks
}

func (w *witness) setMatch(m *client.Match) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.match = m
}

func (w *witness) onSnapshot() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.match == nil {
		return
	}
	tick, err := w.match.Confirmed(w.state)
	if err != nil {
		return
	}
	now := time.Now()
	if !w.heardAt.IsZero() {
		w.seen.longestGap = max(w.seen.longestGap, now.Sub(w.heardAt))
		w.seen.rollback = max(w.seen.rollback, int(w.tick)-int(tick))
	}
	w.heardAt = now
	w.tick = tick
	w.seen.snapshots++
}

func (w *witness) observation() observation {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.seen
}

func (w *witness) reset() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen = observation{}
}
