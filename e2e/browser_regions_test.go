//go:build e2e && linux

package e2e

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/wan"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/game"
)

// timeTheChoice sets probe.choosing to the ms from the request for the regions until the lobby names one,
// and probe.givenUp to the regions that the client had given up by then.
const timeTheChoice = `new MutationObserver(() => {
	const [list] = performance.getEntriesByName(new URL("/v1/regions", location).href);
	if (!list || !document.getElementById("region-name").textContent) return;
	probe.choosing ??= performance.now() - list.startTime;
	probe.givenUp ??= tickyard.regions.filter((region) => region.reachable === false).map((region) => region.name);
}).observe(document, { subtree: true, childList: true })`

// useTheBundle does what docs/sdk.md tells a game to do with a picture and a worker of its bundle.
const useTheBundle = `(async ({ bundle }) => {
	const image = Object.assign(new Image(), { crossOrigin: "anonymous", src: bundle + "ball.svg" });
	await image.decode();
	const pen = document.createElement("canvas").getContext("2d");
	pen.drawImage(image, 0, 0);
	pen.getImageData(0, 0, 1, 1);

	const source = new Blob(['import "' + bundle + 'camera.js"; postMessage(true);'], { type: "text/javascript" });
	const worker = new Worker(URL.createObjectURL(source), { type: "module" });
	return new Promise((resolve) => Object.assign(worker, { onmessage: () => resolve(true), onerror: () => resolve(false) }));
})(probe.match)`

// The player is in eu, and every page comes from asia.
func TestBrowserPlaysAcrossRegions(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		w := startWorld(t, "queues: [{name: doubles, game: bumper, teams: 2, team_size: 2, wait: 10ms, options: {seconds: 180}}]")
		w.AddSelf(eu)
		lobby := w.regions[asia].url
		b := openTab(t, "about:blank", chromedp.EmulateMobile)

		t.Log("the player lands in the nearest region, while us is unreachable")
		w.regions[us].Cut()
		devtools(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: timeTheChoice})
		b.do(chromedp.Navigate(lobby))
		expectTheNearestRegion(b)
		w.regions[us].Restore()

		t.Log("they sign in, and choose asia by keyboard")
		b.click("#create-party")
		b.awaitMembers(1)
		player := eval[string](b, "tickyard.player.id")
		b.click("#leave-party")
		b.await(`tickyard.party === null`)
		eval[bool](b, `document.querySelector("#region :checked").focus(), true`)
		b.pressWithKeyCode("ArrowUp", 38) // from Automatic round to the last
		b.await(`tickyard.region === "asia" && tickyard.player.id === %q`, player)

		t.Log("they follow a link to a match in us")
		friend := dialRegion(t, w, us)
		watched := must(friend.Play(t.Context(), "doubles", client.PlayOptions{Bot: true}))
		b.do(chromedp.Navigate(lobby + "/?watch=" + watched.Room()))
		b.awaitPlayIn(w, us)
		b.awaitText("Watching")
		watched.Leave()

		t.Log("they follow a link to a party in us, and play there")
		party := must(friend.CreateParty(t.Context(), client.PartyOptions{}))
		b.do(chromedp.Navigate(lobby + "/?party=" + strings.ToLower(party.Code)))
		b.awaitMembers(2)
		b.awaitText("You were moved to US, to join your friends.")
		b.picture("party")
		b.await(`document.querySelector("#region :checked").value === "asia"`)
		b.click("#region summary")
		b.click("#region [value='']")
		match := must(friend.Play(t.Context(), "doubles", client.PlayOptions{Bot: true}))
		b.awaitPlayIn(w, us)
		if !eval[bool](b, useTheBundle) {
			t.Error("a worker could not import a module of the bundle")
		}

		t.Log("a reload goes back to that match")
		b.do(chromedp.Reload())
		b.awaitPlayIn(w, us)
		if room := eval[string](b, "probe.match.room"); room != match.Room() {
			t.Errorf("after the reload the player is in room %s, want %s", room, match.Room())
		}

		t.Log("us is killed")
		w.regions[us].Cut()
		w.regions[us].kill()
		killedAt := time.Now()
		b.awaitText("The match was cut short when the US region stopped responding.")
		b.awaitText("changes no rating")
		b.picture("lost")
		b.awaitPlayIn(w, eu)
		took := time.Since(killedAt)
		t.Logf("the player is playing in eu %v after the kill", took)
		if took > 15*time.Second {
			t.Errorf("playing again took %v, want at most 15 s", took)
		}
		if now := eval[string](b, "tickyard.player.id"); now != player {
			t.Errorf("the player was %s, and is now %s", player, now)
		}
	})
}

func expectTheNearestRegion(b *tab) {
	b.t.Helper()
	b.await("probe.choosing")
	took := time.Duration(eval[float64](b, "probe.choosing") * float64(time.Millisecond))
	b.t.Logf("choosing took %v", took)
	expect.Equal(b.t, "the chosen region", eval[string](b, "tickyard.region"), "eu")
	expect.Equal(b.t, "the regions whose timeouts the choice waited for", eval[string](b, "probe.givenUp.join()"), "")
	b.click("#region summary")
	b.await(`document.querySelector("#region [value=us]").disabled`)
	b.awaitText("Unreachable")
	b.picture("menu")
	// The round trips are 10 and 250 ms. With a connection's set-up, they would be twice that.
	menu := eval[string](b, `document.getElementById("region").innerText.replace(/\s+/g, " ")`)
	if !expectedMenu.MatchString(menu) {
		b.t.Errorf("the menu says %q, want %s", menu, expectedMenu)
	}
}

var expectedMenu = regexp.MustCompile(`^Region EU \d\d ms Automatic EU \d\d ms US Unreachable ASIA [23]\d\d ms`)

// pressWithKeyCode sends a key with the code that the browser's own controls act on.
func (b *tab) pressWithKeyCode(key string, keyCode int64) {
	b.t.Helper()
	for _, kind := range []input.DispatchKeyEventType{"rawKeyDown", "keyUp"} {
		devtools(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: key, Key: key, WindowsVirtualKeyCode: keyCode})
	}
}

// awaitPlayIn waits until the game is on screen and styled, with its bundle from a region.
func (b *tab) awaitPlayIn(w *world, place wan.Place) {
	b.t.Helper()
	b.await(`tickyard.status === "playing" && tickyard.region === %q && probe.match.bundle.startsWith(%q)`, place, w.regions[place].url)
	b.await(`document.querySelector("#stage canvas") && document.querySelector("#stage link")?.sheet`)
}

// dialRegion connects a guest who has chosen a region.
func dialRegion(t *testing.T, w *world, place wan.Place) *client.Client {
	t.Helper()
	guest := must(client.Dial(t.Context(), w.regions[place].url, client.Options{Games: []*game.Game{bumper.Game}, Region: string(place)}))
	t.Cleanup(guest.Close)
	return guest
}
