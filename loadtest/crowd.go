package loadtest

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/rig"
	"github.com/tickyard/tickyard/pkg/client"
)

// A crowd adds up what its bots see.
type crowd struct {
	settings Settings
	beat     *rig.Beat
	bots     []*bot
	abort    context.CancelCauseFunc
	ends     time.Time

	mu      sync.Mutex
	tally   *tally
	current *span // the timeline's last
}

// among spreads a share evenly over numbers from 0 up, and reports whether i is in it.
func among(share float64, i int) bool {
	const slack = 1e-9 // for rounding
	return math.Ceil(share*float64(i+1)-slack) > math.Ceil(share*float64(i)-slack)
}

func newCrowd(s Settings, beat *rig.Beat) *crowd {
	c := &crowd{settings: s, beat: beat, ends: time.Now().Add(s.Ramp + s.Duration), tally: newTally(), current: &span{}}
	t := c.tally
	t.Generators, t.Queue, t.Players, t.Stack = []string{token.NewID()}, s.Queue, s.Players, "light"
	if s.Pion {
		t.Stack = "pion"
	}
	t.Network = fmt.Sprintf("%s RTT, ±%s jitter, %g%% loss", s.Network.RTT, s.Network.Jitter, math.Round(1e4*s.Network.Loss)/100)
	for i := range s.Players {
		b := &bot{
			crowd: c, rig: rig.Rig{Beat: beat, Light: !s.Pion, Skim: !among(s.Checking, i), Network: s.Network},
			// From the other end, so that the two shares are not the same bots.
			options: client.Options{Games: s.Games, Name: fmt.Sprintf("Bot %d", i+1), NoWebRTC: among(s.WebSocket, s.Players-1-i)},
		}
		if c.bots = append(c.bots, b); !b.rig.Skim {
			t.Checking++
		}
	}
	return c
}

// snapshot notes a newer snapshot for a ticket that was asked for at some time,
// given when the one before came. After the run, it only shows that the match is alive.
func (c *crowd) snapshot(asked time.Time, last *time.Time, running bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if running && last.IsZero() {
		c.join(now.Sub(asked))
	} else if running {
		c.gap(now.Sub(*last))
	}
	*last = now
}

func (c *crowd) join(took time.Duration) {
	c.tally.Joins.add(took)
	c.current.JoinMS = max(c.current.JoinMS, int(took.Milliseconds()))
}

func (c *crowd) gap(length time.Duration) {
	c.tally.Gaps.add(length)
	c.current.GapMS = max(c.current.GapMS, int(length.Milliseconds()))
}

// silence counts and returns the gap that is open as a bot leaves.
func (c *crowd) silence(last *time.Time) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if last.IsZero() {
		return 0
	}
	open := time.Since(*last)
	c.gap(open)
	return open
}

// stillWaiting counts a wait that got no match, unless it was too short to say anything.
func (c *crowd) stillWaiting(asked time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if waited := time.Since(asked); len(c.tally.Joins) > 0 && int(waited.Milliseconds()) > c.tally.Joins.quantile(0.5) {
		c.join(waited)
	}
}

// excuse takes out a bot whose turn had not come when the run was stopped.
func (c *crowd) excuse(b *bot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tally.Players--; !b.rig.Skim {
		c.tally.Checking--
	}
}

func (c *crowd) began(b *bot, m *client.Match) {
	stats := m.Stats()
	c.mu.Lock()
	defer c.mu.Unlock()
	b.match, b.playing, b.counted, b.since = m, true, stats, time.Now()
}

// count takes in what has happened in a bot's match since it last did.
func (c *crowd) count(b *bot) (playing, onWebRTC bool) {
	c.mu.Lock()
	m := b.match
	c.mu.Unlock()
	if m == nil {
		return false, false
	}
	stats := m.Stats() // not under the mutex, which the match takes to report a snapshot
	c.mu.Lock()
	defer c.mu.Unlock()
	if !b.playing || b.match != m || stats.Issued < b.counted.Issued {
		return false, false
	}
	was, now := b.counted, time.Now()
	more := traffic{
		Seconds: now.Sub(b.since).Seconds(), Inputs: stats.Issued - was.Issued, Missed: stats.Missed - was.Missed,
		Snapshots: stats.Snapshots - was.Snapshots, Bytes: stats.SnapshotBytes - was.SnapshotBytes,
	}
	c.tally.add(more)
	c.current.add(more)
	c.tally.Desyncs += stats.Desyncs - was.Desyncs
	b.counted, b.since = stats, now
	return true, stats.WebRTC
}

func (c *crowd) ended(b *bot, finished bool) {
	c.count(b)
	c.mu.Lock()
	defer c.mu.Unlock()
	if b.playing = false; finished {
		c.tally.finish(b.match.Room())
	}
}

// retire notes how a bot ended, and what stopped it.
func (c *crowd) retire(b *bot, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.tally
	if err != nil {
		t.Trouble = cmp.Or(t.Trouble, err.Error())
	}
	switch {
	case b.match == nil:
		t.Failed++
	case err != nil:
		t.Dropped++
	case b.counted.WebRTC:
		t.WebRTC++
	default:
		t.WebSocket++
	}
}
