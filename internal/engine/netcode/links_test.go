package netcode_test

import (
	"testing"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/netsim"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
)

var tcp = netsim.Conditions{Delay: 60 * ms, Jitter: 5 * ms, Ordered: true}

func TestPlayStartsOnTheRelayAndLeavesItForTheChannel(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c := w.join(dead)
	c.relay.set(tcp)
	w.until("inputs land over the relay", second, c.landing())
	if c.Link(w.now) != netcode.Relay {
		t.Error("a channel that never opened is in use")
	}
	c.direct.set(rtt(100 * ms))
	w.run(second)
	relayed := c.relay.up.Sent + c.relay.down.Sent
	w.run(5 * second)
	if more := c.relay.up.Sent + c.relay.down.Sent - relayed; more > 0 || c.Link(w.now) != netcode.Direct || c.Stats().Missed > 0 {
		t.Errorf("%d more packets on the relay, and %d inputs missed", more, c.Stats().Missed)
	}
}

func TestASilentChannelGivesWayToTheRelayAndComesBack(t *testing.T) {
	for name, silence := range map[string]func(link){
		"both ways": func(l link) { l.set(dead) },
		"up":        func(l link) { l.up.Conditions = dead },
		"down":      func(l link) { l.down.Conditions = dead },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, testgame.Game)
			c := w.join(rtt(100 * ms))
			c.relay.set(tcp)
			w.run(3 * second)

			silence(c.direct)
			w.run(second)
			missed := c.Stats().Missed
			w.run(10 * second)
			if s := c.Stats(); c.longestGap >= second || s.Missed != missed || c.Link(w.now) != netcode.Relay {
				t.Errorf("a gap of %d ms, %d inputs missed after the first second, link %v", c.longestGap/ms, s.Missed-missed, c.Link(w.now))
			}

			c.direct.set(rtt(100 * ms))
			w.until("play returns to the channel", second, func() bool { return c.Link(w.now) == netcode.Direct })
			w.run(second)
			relayed := c.relay.up.Sent + c.relay.down.Sent
			w.run(second)
			if c.relay.up.Sent+c.relay.down.Sent != relayed || c.Stats().Missed != missed {
				t.Error("the relay is still in use, or the return cost inputs")
			}
		})
	}
}

func TestAChannelThatDeliversSecondsLateIsNotTrusted(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c := w.join(rtt(100 * ms))
	c.relay.set(tcp)
	w.run(2 * second)
	c.direct.up.Delay = 3 * second
	w.run(second)
	missed := c.Stats().Missed
	w.run(10 * second)
	if c.Link(w.now) != netcode.Relay || c.Stats().Missed != missed {
		t.Errorf("link %v, and %d more inputs missed", c.Link(w.now), c.Stats().Missed-missed)
	}
}

func TestAThrottledLinkHasSnapshotsSkippedNotQueued(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c := w.join(rtt(50 * ms))
	for range 7 {
		w.autoplay(w.join(rtt(20 * ms)))
	}
	w.run(5 * second)
	c.direct.down.Bandwidth = c.Stats().SnapshotBytes / 5 / 3 // a third of what it uses

	oldest := 0
	w.onTick = func() { oldest = max(oldest, w.age(c)) }
	w.run(10 * second)
	t.Logf("the oldest snapshot shown was %d ticks old", oldest)
	if oldest > 90 { // sending them all would leave the last 300 ticks behind
		t.Errorf("a snapshot was %d ticks old", oldest)
	}
	c.direct.down.Bandwidth = 0
	w.run(second)
	oldest = 0
	before := c.Stats().Snapshots
	w.run(second)
	if got := c.Stats().Snapshots - before; oldest > 4 || got != 30 {
		t.Errorf("a second later: %d snapshots a second, up to %d ticks old", got, oldest)
	}
}

func TestHeavyLossHalvesTheSnapshotRateUntilItEnds(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c := w.join(rtt(50 * ms))
	rate := func(loss float64) int {
		c.direct.down.Loss = loss
		w.run(8 * second)
		before := c.direct.down.Sent
		w.run(10 * second)
		return (c.direct.down.Sent - before) / 10
	}
	if light, heavy, after := rate(0.1), rate(0.65), rate(0); light != 30 || heavy > 18 || after != 30 {
		t.Errorf("snapshots a second: %d, %d and %d", light, heavy, after)
	}
}
