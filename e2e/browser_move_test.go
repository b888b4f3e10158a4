//go:build e2e

package e2e

import (
	"net/netip"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestBrowserPlaysThroughAMoveACrashAndAReload(t *testing.T) {
	testenv.Isolate(t, func() {
		back, port := startBacking(t), uint16(7000)
		at := func(port uint16) string { return netip.AddrPortFrom(testenv.ServerIP, port).String() }
		pod := func() *process {
			port++
			p, _ := back.service(t, "roomd", "--listen", at(port))
			return p
		}
		back.service(t, "matchmaker", "--config", "testdata/browser/queues.yaml")
		back.service(t, "gateway", "--listen", at(8080))
		first, b := pod(), openTab(t, "http://"+at(8080)+"/?queue=solo")
		b.awaitPlay("WebRTC")
		const place = "[tickyard.player.id, probe.match.room, probe.match.seat].join()"
		before := eval[string](b, place)
		eval[any](b, `globalThis.heard = []; tickyard.on("status", (s) => heard.push(s)); probe.match.on("restored", () => heard.push("restored")); 0`)
		playsOn := func(after, want string) {
			t.Helper()
			b.awaitPlay("WebRTC")
			expectPlayOnChannel(t, b.traffic)
			expectMove(b, b)
			heard := eval[string](b, "globalThis.heard?.splice(0).join() ?? ''")
			if heard != want {
				t.Errorf("after %s the page heard %q, want %q", after, heard, want)
			}
			if now := eval[string](b, place); now != before {
				t.Errorf("after %s the player, room and seat are %s, want %s", after, now, before)
			}
		}

		second := pod()
		interrupt(t, first)
		first.wait(t)
		playsOn("a move", "")

		second.kill()
		b.await(`heard.includes("cut-off")`)
		pod() // With an heir at hand, the match would be back before the page was cut off.
		b.awaitText("gone back a moment")
		playsOn("a crash", "cut-off,restored,playing")

		b.do(chromedp.Reload())
		playsOn("a reload", "")
	})
}
