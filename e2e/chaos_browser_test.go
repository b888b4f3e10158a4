//go:build e2e && unix

package e2e

import (
	"net/netip"
	"syscall"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

// brawlWithBots seats one player among seven of the room's own bots. A first
// snapshot of that many dolls does not fit in one packet.
const brawlWithBots = "queues: [{name: brawl, teams: 8, wait: 10ms, bots: true, options: {seconds: 180, score: 99}}]"

// watchSnapshots keeps in probe.watched how often the confirmed tick has changed, the
// longest time between two changes, and how often the match was restored.
const watchSnapshots = `{
	const { match } = probe;
	let [tick, changedAt] = [match.confirmed().tick, performance.now()];
	probe.watched = { snapshots: 0, longestGapMS: 0, restores: 0 };
	match.on("restored", () => probe.watched.restores++);
	setInterval(() => {
		if (match.confirmed().tick === tick) return;
		probe.watched.snapshots++;
		probe.watched.longestGapMS = Math.max(probe.watched.longestGapMS, performance.now() - changedAt);
		[tick, changedAt] = [match.confirmed().tick, performance.now()];
	}, 20);
	true
}`

func TestChaosChromiumPlaysBrawlThroughEachFailure(t *testing.T) {
	testenv.Isolate(t, func() {
		playBrawlThroughFailures(t, func(gateway site) string { return gateway.url })
	})
}

// playBrawlThroughFailures starts a cluster of today's services, and has Chromium play while
// its pod is drained, killed and frozen. pageOf returns the URL of the lobby to play in.
func playBrawlThroughFailures(t *testing.T, pageOf func(gateway site) string) {
	back := startBacking(t)
	port := uint16(7000)
	nextAddress := func() string {
		port++
		return netip.AddrPortFrom(testenv.ServerIP, port).String()
	}
	gateway := nextAddress()
	back.service(t, "gateway", "--listen", gateway)
	back.service(t, "matchmaker", "--config", writeConfig(t, brawlWithBots))
	pod, _ := back.service(t, "roomd", "--listen", nextAddress())

	b := openTab(t, pageOf(site{url: "http://" + gateway})+"/?queue=brawl")
	b.await(`probe.match && document.querySelector("canvas") !== null`)
	eval[bool](b, watchSnapshots)
	const place = "[tickyard.player.id, probe.match.room, probe.match.seat].join()"
	firstPlace := eval[string](b, place)
	b.expectBrawlToRespond()

	for _, failure := range []struct {
		name     string
		cause    func(*process)
		restores int
	}{
		{"a drain", func(p *process) { p.terminate(t) }, 0},
		{"kill -9", (*process).kill, 1},
		{"a freeze", func(p *process) { p.signal(syscall.SIGSTOP) }, 1},
	} {
		next, ops := back.service(t, "roomd", "--listen", nextAddress())
		eval[bool](b, "probe.watched = { snapshots: 0, longestGapMS: 0, restores: 0 }, true")
		failure.cause(pod)
		awaitPlayers(t, ops, 1)
		pod = next
		b.expectBrawlToRespond()

		t.Logf("%s: the page's longest gap between snapshots was %.0f ms", failure.name, eval[float64](b, "probe.watched.longestGapMS"))
		if restores := eval[int](b, "probe.watched.restores"); restores != failure.restores {
			t.Errorf("after %s the page heard of %d restores, want %d", failure.name, restores, failure.restores)
		}
		if got := eval[string](b, place); got != firstPlace {
			t.Errorf("after %s the player, room and seat are %s, want %s", failure.name, got, firstPlace)
		}
	}
}

// expectBrawlToRespond checks that snapshots come on WebRTC with the right hashes,
// and that the room sees a key go down and up.
func (b *tab) expectBrawlToRespond() {
	b.t.Helper()
	b.await("probe.watched.snapshots > %d + 10", eval[int](b, "probe.watched.snapshots"))
	b.awaitText("WebRTC")
	expectPlayOnChannel(b.t, b.traffic)
	release := b.hold("ArrowRight")
	b.await(ownInput + ".x === 1")
	release()
	b.await(ownInput + ".x === 0")
	if desyncs := eval[int](b, "probe.match.stats().desyncs"); desyncs != 0 {
		b.t.Errorf("%d snapshots had the wrong hash, want none", desyncs)
	}
}
