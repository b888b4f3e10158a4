package loadtest

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/gatewayclient"
	"github.com/tickyard/tickyard/loadtest/loadbot"
)

// A crowd is the bots of one run, and the sum of what they see.
type crowd struct {
	settings Settings
	atlas    *atlas
	pacer    *loadbot.Pacer
	bots     []*bot
	abort    context.CancelCauseFunc
	endsAt   time.Time

	mu     sync.Mutex
	tally  *tally
	second *span // This is the second that is being counted.
}

// inShare spreads a share evenly over the numbers from 0 up, and reports whether i is in it.
func inShare(share float64, i int) bool {
	const roundingError = 1e-9
	return math.Ceil(share*float64(i+1)-roundingError) > math.Ceil(share*float64(i)-roundingError)
}

func newCrowd(s Settings, regions *atlas) *crowd {
	t := newTally()
	t.Generators = []string{token.NewID()}
	t.Queue, t.Players = s.Queue, s.Players
	t.Network = fmt.Sprintf("%s RTT, ±%s jitter, %g%% loss", s.Network.RTT, s.Network.Jitter, math.Round(1e4*s.Network.Loss)/100)
	t.Step = 1 + int((s.Ramp+s.Duration)/time.Second)/maxSpans
	t.Stack = "light"
	if s.Pion {
		t.Stack = "pion"
	}
	for _, r := range regions.measured {
		t.ByRegion.addBots(r.Name, 0)
	}
	c := &crowd{
		settings: s, atlas: regions, pacer: loadbot.NewPacer(s.Players),
		endsAt: time.Now().Add(s.Ramp + s.Duration), tally: t, second: &span{},
	}
	for i := range s.Players {
		checking := inShare(s.Checking, i)
		if checking {
			t.Checking++
		}
		// This share is counted from the other end, so that the two are not the same bots.
		onWebSocket := inShare(s.WebSocket, s.Players-1-i)
		c.bots = append(c.bots, &bot{
			crowd:        c,
			config:       loadbot.Config{Pacer: c.pacer, Light: !s.Pion, Skim: !checking, Network: s.Network},
			clientConfig: gatewayclient.Config{Games: s.Games, Name: fmt.Sprintf("Bot %d", i+1), NoWebRTC: onWebSocket, Region: s.Region},
		})
	}
	return c
}

// snapshotTimes follows one ticket and its match. The crowd's mutex guards it.
type snapshotTimes struct {
	asked time.Time
	last  time.Time // It is zero until the first snapshot.
	over  bool      // The bot has stopped counting, so later snapshots are ignored.
}

// openGap returns how long the match has now been silent.
func (t *snapshotTimes) openGap() time.Duration {
	if t.last.IsZero() {
		return 0
	}
	return time.Since(t.last)
}

// recordSnapshot counts the wait that a newer snapshot has ended.
func (c *crowd) recordSnapshot(times *snapshotTimes) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	switch {
	case times.over:
	case times.last.IsZero():
		c.addJoin(now.Sub(times.asked))
	default:
		c.addGap(now.Sub(times.last))
	}
	times.last = now
}

func (c *crowd) addJoin(took time.Duration) {
	c.tally.Joins.add(took)
	c.second.JoinMS = max(c.second.JoinMS, int(took.Milliseconds()))
}

func (c *crowd) addGap(length time.Duration) {
	c.tally.Gaps.add(length)
	c.second.GapMS = max(c.second.GapMS, int(length.Milliseconds()))
}

// recordUnfinishedJoin counts a wait that ended with no snapshot. One that is shorter than the
// median join is left out, because it would make joining look faster than it is.
func (c *crowd) recordUnfinishedJoin(times *snapshotTimes) {
	c.mu.Lock()
	defer c.mu.Unlock()
	times.over = true
	waited := time.Since(times.asked)
	if len(c.tally.Joins) > 0 && int(waited.Milliseconds()) > c.tally.Joins.quantile(0.5) {
		c.addJoin(waited)
	}
}

// omit takes a bot out of the figures, because the run was stopped before the ramp reached it.
func (c *crowd) omit(b *bot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tally.Players--
	if !b.config.Skim {
		c.tally.Checking--
	}
}

func (c *crowd) startCounting(b *bot, m *gatewayclient.Match, times *snapshotTimes) {
	stats := m.Stats()
	c.mu.Lock()
	defer c.mu.Unlock()
	b.match, b.times, b.playing = m, times, true
	b.counted, b.countedAt = stats, time.Now()

	counts := &c.tally.ByRegion
	if region := control.RegionOfRoom(m.Room()); region != "" && !slices.Contains(b.playedIn, region) {
		b.playedIn = append(b.playedIn, region)
		counts.addBots(region, 1)
	}
	if !b.strandedAt.IsZero() {
		counts.LongestFailoverMS = max(counts.LongestFailoverMS, int(time.Since(b.strandedAt).Milliseconds()))
		b.strandedAt = time.Time{}
	}
}

// recordArrival notes that a bot has come to a region.
func (c *crowd) recordArrival(b *bot, region string, reason gatewayclient.Reason) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tally.ByRegion.addArrival(reason)
	if reason == gatewayclient.Lost {
		c.atlas.markLost(b.region)
	}
	b.region = region
}

// count adds what has happened in a bot's match since the last call.
func (c *crowd) count(b *bot) (playing, onWebRTC bool) {
	c.mu.Lock()
	m := b.match
	c.mu.Unlock()
	if m == nil {
		return false, false
	}
	stats := m.Stats() // This waits for the bot's tick, so the crowd's mutex is not held.
	c.mu.Lock()
	defer c.mu.Unlock()
	if !b.playing || b.match != m || stats.Issued < b.counted.Issued {
		return false, false
	}
	before, now := b.counted, time.Now()
	added := traffic{
		Seconds:   now.Sub(b.countedAt).Seconds(),
		Inputs:    stats.Issued - before.Issued,
		Missed:    stats.Missed - before.Missed,
		Snapshots: stats.Snapshots - before.Snapshots,
		Bytes:     stats.SnapshotBytes - before.SnapshotBytes,
	}
	c.tally.add(added)
	c.tally.Desyncs += stats.Desyncs - before.Desyncs
	c.second.add(added)
	c.second.GapMS = max(c.second.GapMS, int(b.times.openGap().Milliseconds())) // A silence shows while it lasts.
	b.counted, b.countedAt = stats, now
	return true, stats.WebRTC
}

// stopCounting ends a bot's match. It counts the gap that is still open, and returns it.
func (c *crowd) stopCounting(b *bot, finished bool) (silence time.Duration) {
	c.count(b)
	c.mu.Lock()
	defer c.mu.Unlock()
	b.playing = false
	b.times.over = true
	silence = b.times.openGap()
	c.addGap(silence)
	if finished {
		c.tally.addFinishedMatch(b.match.Room())
	}
	return silence
}

// recordOutcome notes how a bot ended. err is what stopped it early, if anything did.
func (c *crowd) recordOutcome(b *bot, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.tally
	if err != nil {
		t.FirstError = cmp.Or(t.FirstError, err.Error())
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
