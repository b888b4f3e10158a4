//go:build e2e && linux

package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/wan"
	"github.com/tickyard/tickyard/internal/transport/gatewayclient"
)

const benchRegionQueues = "queues: [{name: duel, game: bumper, teams: 2, rated: true, options: {seconds: 180}}]"

// BenchmarkRegions needs the right to make network namespaces, as root has.
func BenchmarkRegions(b *testing.B) {
	w := startWorld(b, benchRegionQueues)
	b.Run("ticket", w.benchTicket)
	b.Run("choose", w.benchChoice)
}

// benchTicket compares asia, which is the farthest from the records store, with a single cluster beside it.
func (w *world) benchTicket(b *testing.B) {
	const rounds = 20
	single := newServer(b, w.AddHost(asia))
	single.start("--config", writeConfig(b, benchRegionQueues))
	single.awaitServing()

	var inSingle, inRegion time.Duration
	for range rounds {
		inSingle += timeToPlay(b, w.homes[asia], single.url) / rounds
		inRegion += timeToPlay(b, w.homes[asia], w.regions[asia].url) / rounds
	}
	b.ReportMetric(inSingle.Seconds()*1000, "single-ms")
	b.ReportMetric(inRegion.Seconds()*1000, "region-ms")
	target(b, "extra records round trips", float64(inRegion-inSingle)/float64(w.RoundTrip(asia, recordsPlace)), 1)
}

// timeToPlay returns the time from the tickets of two new guests until both have a snapshot. They
// queue as soon as they are connected, and no region has seen their ratings before.
func timeToPlay(b *testing.B, home *wan.Host, url string) time.Duration {
	players := []*traveller{dialFrom(b, home, url, gatewayclient.Config{}), dialFrom(b, home, url, gatewayclient.Config{})}
	began := time.Now()
	matches := playTogether(b, "duel", gatewayclient.MatchOptions{}, players...)
	took := time.Since(began)
	for i, m := range matches {
		m.Leave()
		players[i].Close()
	}
	return took
}

// benchChoice times a player in eu who is given the URL of asia, 250 ms away. The time runs until
// they are welcomed in eu, so it also includes signing in and connecting.
func (w *world) benchChoice(b *testing.B) {
	const rounds = 9
	medianSeconds := func() float64 {
		var times []time.Duration
		for range rounds {
			began := time.Now()
			player := dialFrom(b, w.homes[eu], w.regions[asia].url, gatewayclient.Config{})
			times = append(times, time.Since(began))
			expect.Equal(b, "the chosen region", player.Region(), string(eu))
			player.Close()
		}
		slices.Sort(times)
		return times[rounds/2].Seconds()
	}

	withAll := medianSeconds()
	w.regions[us].Cut()
	defer w.regions[us].Restore()
	withoutOne := medianSeconds()
	target(b, "s to choose", withAll, 1)
	target(b, "s with a region unreachable", withoutOne, min(1, withAll+wan.LocalRoundTrip.Seconds()))
}
