//go:build e2e

package e2e

import (
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
)

// reading returns JavaScript for the number that a row of the overlay begins with.
func reading(name string) string {
	return `parseFloat(document.getElementById("overlay-` + name + `").innerText)`
}

func TestBrowserOverlayShowsTheLinkAsItIs(t *testing.T) {
	testenv.Isolate(t, func() {
		const shown = `document.getElementById("overlay").checkVisibility()`
		s := startSite(t, "fast")
		b := openTab(t, s.strictly(t, nil)+"/?queue=solo")
		b.awaitPlay("WebRTC")
		if eval[bool](b, shown+` || document.getElementById("impaired").checkVisibility()`) {
			t.Error("the overlay or the notice of added lag shows unasked")
		}

		b.click("#link")
		b.await(shown)
		for _, name := range []string{"ticks", "snapshots", "margin", "up", "down"} {
			b.await("%s > 0", reading(name))
		}
		b.awaitText("of 60 Hz")
		b.awaitText("of 30 Hz")
		tick := eval[int](b, "probe.match.confirmed().tick")
		for _, name := range []string{"snapshot-tick", "acknowledged"} {
			b.await("%[1]s > %[2]d && %[1]s <= probe.match.confirmed().tick", reading(name), tick)
		}
		b.await("%s === 0", reading("loss"))

		t.Log("the network gets worse")
		s.udp.Set(testenv.Conditions{Delay: 60 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.2})
		b.await("%s >= 100 && %s > 0 && %s > 10", reading("rtt"), reading("jitter"), reading("loss"))

		b.hold("Backquote")()
		b.await("!" + shown)
	})
}

func TestBrowserAddsLagAndLossOnEitherLink(t *testing.T) {
	for link, query := range map[string]string{"WebRTC": "", "WebSocket": "&webrtc=0"} {
		t.Run(link, func(t *testing.T) {
			testenv.Isolate(t, func() {
				b := openTab(t, startSite(t, "fast").url+"/?queue=solo&overlay=1&lag=200&jitter=10&loss=10%"+query)
				b.awaitPlay(link)
				b.awaitText("This page adds 200 ms lag, ±10 ms jitter, 10% loss.")
				b.await(`document.getElementById("overlay-link").innerText === %q && %s >= 180 && %s > 3`, link, reading("rtt"), reading("loss"))
				expectMove(b, b)
			})
		})
	}
}
