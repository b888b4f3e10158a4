package loadtest

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/service"
	"github.com/tickyard/tickyard/pkg/client"
)

// A crowd adds up what its bots see.
type crowd struct {
	settings service.Loadtest
	abort    context.CancelCauseFunc
	ends     time.Time

	mu           sync.Mutex
	counts       report // all but the rates and times
	finished     map[string]bool
	totals       client.Stats
	inMatch      time.Duration
	joins, gaps  histogram
	firstTrouble string
}

// snapshot notes a newer snapshot for a ticket that was asked for at some time,
// given when the one before came.
func (c *crowd) snapshot(asked time.Time, last *time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if last.IsZero() {
		if c.joins.add(now.Sub(asked)); c.joins.total == 1 {
			fmt.Fprintf(c.settings.Stderr, "Bots are playing %s. The report comes in %s, or at Ctrl-C.\n",
				c.settings.Queue, time.Until(c.ends).Round(time.Second))
		}
	} else {
		c.gaps.add(now.Sub(*last))
	}
	*last = now
}

// played notes one bot's time in one match.
func (c *crowd) played(m *client.Match, length time.Duration, finished bool) {
	stats := m.Stats()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inMatch += length
	c.totals.Issued += stats.Issued
	c.totals.Snapshots += stats.Snapshots
	c.totals.SnapshotBytes += stats.SnapshotBytes
	c.counts.Desyncs += stats.Desyncs
	if finished {
		c.finished[m.Room()] = true
	}
}

// retire notes how a bot ended: its last match, if any, and what stopped it.
func (c *crowd) retire(last *client.Match, err error) {
	onWebRTC := last != nil && last.Stats().WebRTC
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil && c.firstTrouble == "" {
		c.firstTrouble = "; the first error was: " + err.Error()
	}
	if last == nil {
		return
	}
	c.counts.Joined++
	switch {
	case err != nil:
		c.counts.Dropped++
	case onWebRTC:
		c.counts.Transports.WebRTC++
	default:
		c.counts.Transports.WebSocket++
	}
}

func (c *crowd) report() report {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.counts
	r.Players, r.Failed, r.MatchesFinished = c.settings.Players, c.settings.Players-r.Joined, len(c.finished)
	r.InputsPerSecond = ratio(c.totals.Issued, c.inMatch.Seconds())
	r.SnapshotsPerSecond = ratio(c.totals.Snapshots, c.inMatch.Seconds())
	r.SnapshotBytes = ratio(c.totals.SnapshotBytes, float64(c.totals.Snapshots))
	r.JoinMS = c.joins.percentiles()
	r.SnapshotGapMS.percentiles, r.SnapshotGapMS.Max = c.gaps.percentiles(), c.gaps.quantile(1)
	return r
}
