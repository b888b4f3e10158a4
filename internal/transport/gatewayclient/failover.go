package gatewayclient

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// A region is suspected when it has sent nothing for suspectAfter, where it should have. An idle
	// socket carries only heartbeats, so there one must be overdue by heartbeatGrace.
	suspectAfter   = 3 * time.Second
	heartbeatGrace = time.Second
	// A suspect is probed every probeEvery. It is lost if it has not answered answerWithin after
	// another region has, which shows that the player's own network works.
	probeEvery   = 500 * time.Millisecond
	answerWithin = 2 * time.Second
	// The watchdog sleeps no longer than this, since a match or a break brings its deadline forward.
	longestWatchdogSleep = time.Second
)

// A watchdog moves the client to its next best region when its own has stopped answering.
type watchdog struct{ client *Client }

// run returns when the client stops.
func (w watchdog) run() {
	c := w.client
	for {
		c.mu.Lock()
		wait := time.Until(w.deadline())
		c.mu.Unlock()
		if wait > 0 {
			wait = min(wait, longestWatchdogSleep)
		} else {
			w.investigate()
			wait = suspectAfter
		}
		if !sched.Sleep(c.ctx, wait) {
			return
		}
	}
}

// deadline returns when the region becomes a suspect, if nothing more is heard from it. The caller
// holds the mutex.
func (w watchdog) deadline() time.Time {
	c := w.client
	if m := c.route.move; m != nil && m.tentative {
		return time.Now().Add(suspectAfter) // The move has timeouts of its own.
	}
	if c.match != nil && !c.match.seat.loading {
		return slices.MaxFunc([]time.Time{c.heardAt, c.match.seat.silentSince}, time.Time.Compare).Add(suspectAfter)
	}
	deadlines := []time.Time{c.heardAt.Add(c.heartbeat + heartbeatGrace)}
	if c.socket == nil {
		deadlines = append(deadlines, c.brokenAt.Add(suspectAfter))
	}
	if waiter := c.lobby.waiter; waiter != nil && !waiter.unavailableSince.IsZero() {
		deadlines = append(deadlines, waiter.unavailableSince.Add(suspectAfter))
	}
	return slices.MinFunc(deadlines, time.Time.Compare)
}

// investigate probes the suspect and the other regions, and gives up the suspect if it is lost.
func (w watchdog) investigate() {
	c := w.client
	c.mu.Lock()
	suspect := c.route.target()
	others := slices.DeleteFunc(c.meter.gateways(), func(g gateway) bool { return g.region == suspect.region })
	// A closed region still runs the matches that it has, but is of no use to a player with none.
	mustBeOpen := c.match == nil && c.lobby.assigned == nil
	c.mu.Unlock()
	if len(others) == 0 {
		return
	}
	refuges := w.findRefuges(suspect, others, mustBeOpen)

	c.mu.Lock()
	defer c.unlock()
	stillSuspect := c.route.target().region == suspect.region && !w.deadline().After(time.Now())
	if len(refuges) > 0 && stillSuspect {
		w.failOver(suspect, refuges)
	}
}

// findRefuges returns what the other regions that are open have answered, by their names. It
// returns none if the suspect answers.
func (w watchdog) findRefuges(suspect gateway, others []gateway, mustBeOpen bool) map[string]probe {
	ctx, acquit := context.WithCancel(w.client.ctx)
	var probes sync.WaitGroup
	defer probes.Wait()
	defer acquit()

	// Each probe has a connection of its own, since an earlier one may be waiting to retransmit.
	probes.Go(func() {
		for ctx.Err() == nil {
			probes.Go(func() {
				if p, err := suspect.probe(ctx, false); err == nil && (p.open || !mustBeOpen) {
					acquit()
				}
			})
			sched.Sleep(ctx, probeEvery)
		}
	})
	type answer struct {
		region string
		probe  probe
	}
	opened := make(chan answer, len(others))
	for _, g := range others {
		probes.Go(func() {
			if p, err := g.probe(ctx, false); err == nil && p.open {
				opened <- answer{g.region, p}
			}
		})
	}

	refuges := map[string]probe{}
	verdict := time.NewTimer(answerWithin)
	defer verdict.Stop()
	for {
		select {
		case a := <-opened:
			if len(refuges) == 0 {
				verdict.Reset(answerWithin)
			}
			refuges[a.region] = a.probe
		case <-verdict.C:
			return refuges
		case <-ctx.Done():
			return nil
		}
	}
}

// failOver ends the client's match, and moves it to the nearest refuge. The caller holds the mutex.
func (w watchdog) failOver(lost gateway, refuges map[string]probe) {
	c := w.client
	for _, g := range c.meter.gateways() {
		c.meter.record(g.region, refuges[g.region]) // This forgets the regions that are no refuge.
	}
	to, _, ok := c.preferredRegion()
	if _, isRefuge := refuges[to.region]; !isRefuge {
		to, ok = c.meter.gateway(c.meter.nearest())
	}
	if !ok {
		return
	}
	c.lobby.regionLost(control.Problemf(control.RegionLost, "the region %s has stopped answering", lost.region))
	c.route.begin(&move{to: to, reason: Lost})
}
