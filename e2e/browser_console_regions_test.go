//go:build e2e && linux

package e2e

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/game"
)

// Each admin listens on its own host's loopback, so none can reach another. The console is asia's.
func TestOneConsoleSteersEveryRegion(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		w := startWorld(t, "queues: [{name: solo, game: bumper, wait: 10ms, spectators: 2, options: {seconds: 180}}]")
		w.AddSelf(us)
		player := must(client.Dial(t.Context(), w.regions[us].url, client.Options{Games: []*game.Game{bumper.Game}, Region: string(us)}))
		t.Cleanup(player.Close)
		match := must(player.Play(t.Context(), "solo", client.PlayOptions{Bot: true}))

		tunnel := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: hostAdmin})
		tunnel.Transport = w.regions[asia].HTTPClient().Transport
		admin := httptest.NewServer(tunnel)
		t.Cleanup(admin.Close)
		c := console{tab: openTab(t, admin.URL+"/#token="+adminToken)}
		c.do(chromedp.EmulateViewport(1280, 800))
		c.awaitText("Overview of asia")

		t.Log("a player's page finds their seat in us, and leads to their room there")
		c.await("(location.hash = %q, true)", "#player?id="+player.ID())
		c.awaitText(match.Room())
		c.click("a[href*='#room?']")
		c.awaitText("Watch")
		c.await(`document.querySelector("#region").value === "us" && document.querySelector("a.button").href === %q`, w.regions[us].url+"/?watch="+match.Room())
		c.picture("region-room")

		t.Log("us is closed from here, and its match plays on")
		c.visit("regions", "this console's")
		c.press("Close us")
		c.confirm("Region us is closed")
		c.await(`document.querySelector("tr[data-key=us] .badge").textContent === "closed"`)
		if rooms := w.regions[eu].ctl(t, "--region", "us", "rooms", "list"); !strings.Contains(rooms, "running") {
			t.Errorf("eu's ctl lists these rooms in us, want one that is running:\n%s", rooms)
		}

		t.Log("a region that is killed says so, and the console still works")
		w.regions[eu].kill()
		c.awaitText("not answering for")
		c.press("Close asia")
		c.awaitText("the last open region")
		c.picture("regions")
		c.click("dialog .actions button:first-child")
		c.choose("#region", "eu")
		c.await(`location.search === "?region=eu" && document.querySelector("tr[data-key=us]") !== null`)
		c.visit("pods", "Region eu does not answer")
		c.picture("region-silent")

		t.Log("without the records store, asia's own pod is drained, and audited when the store is back")
		c.choose("#region", "asia")
		c.awaitText("ready")
		w.records.Cut()
		c.visit("overview", "The records store does not answer")
		c.picture("records-away")
		c.click("td.actions button[data-key=Drain]")
		c.confirm("is draining")
		w.records.Restore()
		c.visit("audit", "drain-pod")
		c.await(`[...document.querySelectorAll("td[data-label=Region]")].map((cell) => cell.textContent).join() === "asia,us"`)
		c.await(`[...document.querySelectorAll("td .badge")].every((outcome) => outcome.textContent === "done")`)
		c.picture("regions-audit")
	})
}
