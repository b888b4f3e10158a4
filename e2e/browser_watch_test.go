//go:build e2e

package e2e

import (
	"net/netip"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/game"
)

func TestBrowserWatchesByALinkAndThroughAMove(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		back := startBacking(t)
		at := func(port uint16) string { return netip.AddrPortFrom(testenv.ServerIP, port).String() }
		config := writeConfig(t, "queues: [{name: solo, game: bumper, teams: 2, wait: 10ms, bots: false, backfill: true}]")
		back.service(t, "matchmaker", "--config", config)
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

		guest := must(client.Dial(t.Context(), "http://"+at(8080), client.Options{Games: []*game.Game{bumper.Game}}))
		defer guest.Close()
		second := must(guest.Play(t.Context(), "solo", client.PlayOptions{}))
		watcher.await(`document.getElementById("follow").length === 2`)
		eval[bool](watcher, `Object.assign(document.getElementById("follow"), { value: %d }).dispatchEvent(new Event("change"))`, second.Seat())
		watcher.await(`tickyard.match.seat === %d && document.querySelectorAll("#stage > div").length === 1`, second.Seat())
		if issued := eval[int](watcher, "tickyard.match.stats().issued"); issued > 0 {
			t.Errorf("the spectator issued %d inputs", issued)
		}
		second.Leave() // which forfeits
		watcher.awaitText("Match over")
		watcher.do(chromedp.Reload()) // The address still asks to watch.
		watcher.awaitText("Match over")
		openTab(t, link).awaitText("That match is over")
	})
}
