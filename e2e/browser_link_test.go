//go:build e2e

package e2e

import (
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
)

// ticksASecond is bumper's.
const ticksASecond = 60

// traffic is what the probe counts.
type traffic struct {
	Ordered                 bool
	MaxRetransmits          *int
	Sent, Received, Relayed int
}

// expectPlayOnChannel waits for a second's worth of packets to go each way on
// an unordered, unreliable channel while the WebSocket carries none.
func expectPlayOnChannel(t *testing.T, count func() traffic) {
	t.Helper()
	since := count()
	if since.Ordered || since.MaxRetransmits == nil || *since.MaxRetransmits != 0 {
		t.Errorf("the channel is not unordered with no retransmits: %+v", since)
	}
	testenv.Await(t, "play on the channel alone", func() bool {
		now := count()
		if now.Relayed != since.Relayed || now.Sent < since.Sent {
			since = now
		}
		return now.Sent-since.Sent >= ticksASecond && now.Received-since.Received >= ticksASecond/2
	})
}

func (b *tab) traffic() traffic { return eval[traffic](b, "probe.traffic()") }

// onEachStack runs a test against a fresh server for each kind of WebRTC.
func onEachStack(t *testing.T, test func(*testing.T, site)) {
	for _, stack := range []string{"fast", "pion"} {
		t.Run(stack, func(t *testing.T) {
			testenv.Isolate(t, func() { test(t, startSite(t, stack)) })
		})
	}
}

// playPair has two browsers meet in a match, and each see the other move.
func playPair(t *testing.T, url, link string) []*tab {
	t.Helper()
	a, b := openTab(t, url), openTab(t, url)
	if a.awaitPlay(link) == b.awaitPlay(link) {
		t.Fatal("both browsers have the same seat")
	}
	expectMove(a, b)
	expectMove(b, a)
	return []*tab{a, b}
}

func TestBrowsersPlayOnWebRTC(t *testing.T) {
	onEachStack(t, func(t *testing.T, s site) {
		s.udp.Set(testenv.Conditions{Delay: 20 * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: 0.02})
		for _, b := range playPair(t, s.url+"/?queue=pair", "WebRTC") {
			expectPlayOnChannel(t, b.traffic)
			// The round trip is the channel's, since the WebSocket has no delay.
			b.await(`parseInt(document.getElementById("rtt").innerText) >= 30`)
		}
	})
}

func TestBrowsersPlayWithWebRTCTurnedOff(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		s := startSite(t, "fast")
		for _, b := range playPair(t, s.url+"/?queue=pair&webrtc=0", "WebSocket") {
			if peers := eval[int](b, "probe.peers.length"); peers != 0 {
				t.Errorf("the page made %d peer connections", peers)
			}
		}
	})
}

func TestBrowsersPlayWithUDPBlocked(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		s := startSite(t, "fast")
		s.udp.Set(testenv.Conditions{Silent: true})
		playPair(t, s.url+"/?queue=pair", "WebSocket")
		testenv.Await(t, "a browser to try UDP", func() bool { return s.udp.Up.Counts().Lost > 0 })
	})
}

func TestBrowserPlaysThroughUDPSilence(t *testing.T) {
	onEachStack(t, func(t *testing.T, s site) {
		b := openTab(t, s.url+"/?queue=solo")
		b.awaitPlay("WebRTC")
		expectPlayOnChannel(t, b.traffic)

		eval[int](b, "probe.longestGap = 0")
		s.udp.Set(testenv.Conditions{Silent: true})
		b.awaitText("WebSocket")
		expectMove(b, b)
		gap := eval[int](b, "probe.longestGap")
		t.Logf("the longest gap between snapshots was %d ticks", gap)
		if gap == 0 || gap > ticksASecond {
			t.Errorf("want a gap of 1 to %d ticks", ticksASecond)
		}

		s.udp.Set(testenv.Conditions{})
		b.awaitText("WebRTC")
		expectPlayOnChannel(t, b.traffic)
	})
}

func TestBrowserReturnsToWebRTCFromANewAddress(t *testing.T) {
	onEachStack(t, func(t *testing.T, s site) {
		b := openTab(t, s.url+"/?queue=solo")
		b.awaitPlay("WebRTC")
		expectPlayOnChannel(t, b.traffic)
		s.udp.Rebind()
		expectPlayOnChannel(t, b.traffic)
		expectMove(b, b)
	})
}

func TestBrowserShowsOwnMovementBeforeTheRoomConfirmsIt(t *testing.T) {
	testenv.Isolate(t, func() {
		s := startSite(t, "fast")
		s.udp.Set(testenv.Conditions{Delay: 125 * time.Millisecond})
		b := openTab(t, s.url+"/?queue=solo")
		seat := b.awaitPlay("WebRTC")
		b.await("probe.match.stats().rtt > 200")

		// The microtask runs right after the update that takes the input, before any
		// packet can come. Drawing takes the input again, which must not queue another.
		eval[bool](b, `{
			const [seat, start] = [%d, probe.confirmed(%[1]d).y];
			let drawing = false;
			probe.match.on("input", () => drawing || queueMicrotask(() => {
				drawing = true;
				if (probe.drawn(seat).y > start) probe.confirmedWhenShown ??= probe.confirmed(seat).y - start;
				drawing = false;
			}));
			true
		}`, seat)
		expectMove(b, b)
		if moved := eval[float64](b, "probe.confirmedWhenShown"); moved != 0 {
			t.Errorf("the room had already moved the player by %v when it was first shown moving", moved)
		}
	})
}
