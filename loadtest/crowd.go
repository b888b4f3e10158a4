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

// snapshotTimes follows one ticket and its match. The crowd's mutex guards it.
type snapshotTimes struct {
	asked time.Time
	last  time.Time // zero until the first snapshot
	over  bool      // the bot has stopped counting, so later snapshots are ignored
}

// openGap returns how long the match has now been silent.
func (t *snapshotTimes) openGap() time.Duration {
	if t.last.IsZero() {
		return 0
	}
	return time.Since(t.last)
}

// noteSnapshot counts the wait that a newer snapshot has ended.
func (c *crowd) noteSnapshot(times *snapshotTimes) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	switch {
	case times.over:
	case times.last.IsZero():
		c.join(now.Sub(times.asked))
	default:
		c.gap(now.Sub(times.last))
	}
	times.last = now
}

func (c *crowd) join(took time.Duration) {
	c.tally.Joins.add(took)
	c.current.JoinMS = max(c.current.JoinMS, int(took.Milliseconds()))
}

func (c *crowd) gap(length time.Duration) {
	c.tally.Gaps.add(length)
	c.current.GapMS = max(c.current.GapMS, int(length.Milliseconds()))
}

// stillWaiting counts a wait that got no snapshot, unless it was too short to say anything.
func (c *crowd) stillWaiting(times *snapshotTimes) {
	c.mu.Lock()
	defer c.mu.Unlock()
	times.over = true
	waited := time.Since(times.asked)
	if len(c.tally.Joins) > 0 && int(waited.Milliseconds()) > c.tally.Joins.quantile(0.5) {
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

func (c *crowd) began(b *bot, m *client.Match, times *snapshotTimes) {
	stats := m.Stats()
	c.mu.Lock()
	defer c.mu.Unlock()
	b.match, b.times, b.playing = m, times, true
	b.counted, b.since = stats, time.Now()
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
	c.current.GapMS = max(c.current.GapMS, int(b.times.openGap().Milliseconds())) // a silence shows while it lasts
	c.tally.Desyncs += stats.Desyncs - was.Desyncs
	b.counted, b.since = stats, now
	return true, stats.WebRTC
}

// ended stops counting a bot's match. It counts the gap that is still open, and returns it.
func (c *crowd) ended(b *bot, finished bool) (silence time.Duration) {
	c.count(b)
	c.mu.Lock()
	defer c.mu.Unlock()
	b.playing = false
	b.times.over = true
	silence = b.times.openGap()
	c.gap(silence)
	if finished {
		c.tally.finish(b.match.Room())
	}
	return silence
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
