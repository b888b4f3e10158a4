package e2e

import (
	"net/netip"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestBrowserWatchesByALinkAndThroughAMove(t *testing.T) {
	testenv.Isolate(t, func() {
		back := startBacking(t)
		at := func(port uint16) string { return netip.AddrPortFrom(testenv.ServerIP, port).String() }
		back.service(t, "matchmaker", "--config", "testdata/browser/queues.yaml")
		back.service(t, "gateway", "--listen", at(8080))
		first, _ := back.service(t, "roomd", "--listen", at(7001))
		player := openTab(t, "http://"+at(8080)+"/?queue=solo")
		seat := player.awaitPlay("WebRTC")
		player.click("#chat-open")
		player.click("#chat-share")
		player.awaitText("Anybody can watch at")
		link := player.texts("#chat-log code")[0]
		player.click("#chat-open")

		watcher := openTab(t, link)
		if followed := watcher.awaitPlay("Watching"); followed != seat {
			t.Errorf("it follows seat %d, and the player has %d", followed, seat)
		}
		release := watcher.hold("ArrowLeft")
		expectMove(player, watcher)
		release()

		back.service(t, "roomd", "--listen", at(7002))
		interrupt(t, first)
		first.wait(t)
		expectMove(player, watcher)

		eval[bool](watcher, `Object.assign(document.getElementById("follow"), { value: %d }).dispatchEvent(new Event("change"))`, seat+1)
		watcher.await(`tickyard.match.seat === %d && document.querySelectorAll("#stage > div").length === 1`, seat+1)
		if issued := eval[int](watcher, "tickyard.match.stats().issued"); issued > 0 {
			t.Errorf("the spectator issued %d inputs", issued)
		}
		player.click("#leave")
		watcher.await(`tickyard.status === "idle"`)
		openTab(t, link).awaitText("That match is over")
	})
}
