package netcode_test

import (
	"testing"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/netsim"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
)

var tcp = netsim.Conditions{Delay: 60 * ms, Jitter: 5 * ms, Ordered: true}

func TestPlayStartsOnTheRelayAndLeavesItForTheChannel(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c := w.join(dead)
	c.relay.set(tcp)
	w.until("inputs land over the relay", second, c.inputsLand())
	if c.Link(w.now) != netcode.Relay {
		t.Error("a channel that never opened is in use")
	}
	c.direct.set(rtt(100 * ms))
	w.run(second)
	relayed := c.relay.up.Sent + c.relay.down.Sent
	w.run(5 * second)
	expect.Equal(t, "further packets on the relay", c.relay.up.Sent+c.relay.down.Sent-relayed, 0)
	expect.Equal(t, "the link in use", c.Link(w.now), netcode.Direct)
	expect.Equal(t, "missed inputs", c.Stats().Missed, 0)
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
			expect.Below(t, "the longest gap in ms", c.longestGap/ms, 1000)
			expect.Equal(t, "inputs missed after the first second", c.Stats().Missed-missed, 0)
			expect.Equal(t, "the link in use", c.Link(w.now), netcode.Relay)

			c.direct.set(rtt(100 * ms))
			w.until("play returns to the channel", second, func() bool { return c.Link(w.now) == netcode.Direct })
			w.run(second)
			relayed := c.relay.up.Sent + c.relay.down.Sent
			w.run(second)
			expect.Equal(t, "packets on the relay after the return", c.relay.up.Sent+c.relay.down.Sent-relayed, 0)
			expect.Equal(t, "inputs missed in the return", c.Stats().Missed-missed, 0)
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
	expect.Equal(t, "the link in use", c.Link(w.now), netcode.Relay)
	expect.Equal(t, "inputs missed after the first second", c.Stats().Missed-missed, 0)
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
	w.onTick = func() { oldest = max(oldest, w.snapshotAge(c)) }
	w.run(10 * second)
	t.Logf("the oldest snapshot shown was %d ticks old", oldest)
	if oldest > 90 { // sending them all would leave the last 300 ticks behind
		t.Errorf("a snapshot was %d ticks old, want at most 90", oldest)
	}
	c.direct.down.Bandwidth = 0
	w.run(second)
	oldest = 0
	before := c.Stats().Snapshots
	w.run(second)
	if got := c.Stats().Snapshots - before; oldest > 4 || got != 30 {
		t.Errorf("a second later: %d snapshots a second, up to %d ticks old; want 30, and at most 4", got, oldest)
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
		t.Errorf("snapshots a second under light, heavy and no loss: %d, %d and %d; want 30, at most 18, and 30", light, heavy, after)
	}
}
