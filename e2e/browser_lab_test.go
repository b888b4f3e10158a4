//go:build e2e

package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/testenv"
)

// figure returns JavaScript for one of the numbers that the lab's page shows.
func figure(name string) string {
	return `parseFloat(document.getElementById("figure-` + name + `").innerText)`
}

// awaitFrozen waits until the lab's page stands still at a tick.
func (b *tab) awaitFrozen(tick int) {
	b.t.Helper()
	b.await(`document.body.dataset.state === "frozen" && %s === %d`, figure("ticks"), tick)
}

// keyDown presses a key with its Windows code, without which the browser's own controls ignore it.
func (b *tab) keyDown(key string, code int64) {
	b.t.Helper()
	devtools(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "rawKeyDown", Key: key, Code: key, WindowsVirtualKeyCode: code})
}

// inked is whether anything is drawn on a canvas.
const inked = `{
	const canvas = document.querySelector(%q);
	canvas?.width > 0 && canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)
}`

func (b *tab) awaitInk(selectors ...string) {
	b.t.Helper()
	for _, selector := range selectors {
		testenv.Await(b.t, "a picture on "+selector, func() bool { return eval[bool](b, inked, selector) })
	}
}

// script answers with a module.
func script(source string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, source)
	}
}

// bundleOf returns the path of a game's bundle.
func (s site) bundleOf(t *testing.T, game string) string {
	t.Helper()
	var queues struct {
		Items []struct{ Game, Bundle string }
	}
	if err := json.Unmarshal([]byte(must(get(s.url+"/v1/queues"))), &queues); err != nil {
		t.Fatal(err)
	}
	for _, queue := range queues.Items {
		if queue.Game == game && queue.Bundle != "" {
			return queue.Bundle
		}
	}
	t.Fatalf("no queue has a bundle of %s: %+v", game, queues.Items)
	return ""
}

func TestBrowserLabFitsALaptopAndSaysWhenItWaitsForSnapshots(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		b := openTab(t, startSite(t, "fast").url+"/lab/?game=brawl&players=8&rtt=250&bandwidth=10&ticks=120")
		b.do(chromedp.EmulateViewport(1280, 800))
		b.awaitFrozen(120)
		b.awaitText("Waiting for the first snapshots")
		b.await(`document.getElementById("ribbon").getBoundingClientRect().bottom <= innerHeight`)
	})
}

func TestBrowserLabPlaysTheRunOfTheCommandThatItShows(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		const query = "players=4&seed=7&rtt=250&jitter=30&loss=10%25&reorder=0.05&duplicate=0.05&bandwidth=200&redundancy=4&ticks=600"
		url := startSite(t, "fast").strictly(t, nil)
		b := openTab(t, url)
		for _, game := range []string{"bumper", "brawl"} {
			b.do(chromedp.Navigate(url + "/lab?game=" + game + "&" + query))
			b.awaitFrozen(600)
			b.awaitInk("#game canvas", "#pawns", "#wire", "#ribbon", "#chart")
			if eval[bool](b, `performance.getEntriesByType("resource").some(({ name }) => name.endsWith(".wasm"))`) {
				t.Error("the page loaded the WebAssembly itself, and not in a worker")
			}

			command := strings.Fields(eval[string](b, `document.getElementById("command").innerText`))
			var want struct{ Hash string }
			if err := json.Unmarshal(must(tickyard(append(command[1:], "--json")...).Output()), &want); err != nil {
				t.Fatal(err)
			}
			if got := eval[string](b, `document.getElementById("figure-hash").innerText`); got != want.Hash {
				t.Errorf("the page has the hash %s, and %v has %s", got, command, want.Hash)
			}
			if faults := eval[[]string](b, "probe.faults"); len(faults) > 0 {
				t.Errorf("%s had faults: %q", game, faults)
			}
		}
	})
}

func TestBrowserLabIsDrivenByTheKeyboard(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		b := openTab(t, startSite(t, "fast").url)
		b.click(`a[href="lab/"]`)
		b.await(`globalThis.lab?.moment?.ready`)

		t.Log("choose brawl, alone, and take over from the bot")
		eval[bool](b, `Object.entries({ players: 1, game: "brawl" }).every(([name, value]) =>
			Object.assign(document.forms.settings[name], { value }).dispatchEvent(new Event("input", { bubbles: true })))`)
		b.await(`lab?.game.game === "brawl" && lab.moment?.ready`)
		b.click("#drive")
		b.await(`document.activeElement.id === "stage"`)
		b.click("#restart")
		b.await(`location.search.includes("driver=keyboard") && lab.moment?.ready && lab.moment.summary.ticks > 60`)

		t.Log("keys on a control that was reached with Tab are the control's")
		b.await(`document.activeElement.id === "stage"`)
		testenv.Await(t, "Tab to leave the stage", func() bool {
			b.keyDown("Tab", 9)
			return eval[bool](b, `document.activeElement.id === "freeze"`)
		})
		release := b.hold("ArrowRight")
		from := eval[int](b, "lab.history.last")
		b.await("lab.history.last > %d + 30", from)
		if x := eval[int](b, "lab.moment.confirmed().inputs[0].x"); x != 0 {
			t.Errorf("with the focus on a button, an arrow made the input's x %d", x)
		}
		release()

		t.Log("a control that is clicked gives the keys back")
		for _, control := range []string{`[name=rtt]`, `label:has([value="per-key"])`, `#presets [value="Same city"]`} {
			b.click(control)
			b.await(`document.activeElement.id === "stage"`)
		}
		b.await("lab.moment?.ready && lab.moment.summary.ticks > 60")

		t.Log("keys on the stage move the pawn, in all three of its places")
		x := eval[float64](b, "lab.moment.summary.server.pos.x")
		release = b.hold("ArrowRight")
		b.await(`["shown", "server", "ghost"].every((role) => lab.moment.summary[role].pos.x > %f + 2)`, x)
		release()
		b.await("lab.moment.confirmed()?.inputs[0].x === 0")
	})
}

func TestBrowserLabShowsHighWaterMisconfirming(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		b := openTab(t, startSite(t, "fast").url+"/lab/?speed=4")
		b.click(`#presets [value="Mis-confirm"]`)
		b.await(`%s >= 10`, figure("misconfirmed"))
		b.awaitText("--loss 10% --redundancy 1 --acks high-water")

		b.click(`label:has([value="per-key"])`)
		b.awaitText("Settings changed in mid-run")
		b.click("#restart")
		b.awaitText("give this same run")
		b.await(`lab.moment && %s >= 30`, figure("missed")) // The page changes only in its next frame.
		if n := eval[int](b, "%s", figure("misconfirmed")); n != 0 {
			t.Errorf("per-key mis-confirmed %d inputs", n)
		}

		t.Log("the input delay is that of the present mode")
		b.click(`label:has([value="no-predict"])`)
		b.await("%s > 12 && %s > 4", figure("delay"), figure("delay-avg"))
		b.click(`label:has([value="real"])`)
		b.await("%s < 0.5 && %s > 2", figure("delay"), figure("delay-avg"))
	})
}

func TestBrowserLabFreezesAndScrubs(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		const picture = `new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(() =>
			resolve(["pawns", "wire", "ribbon"].map((id) => document.getElementById(id).toDataURL()).join()))))`
		b := openTab(t, startSite(t, "fast").url+"/lab/?game=brawl", chromedp.EmulateMobile)
		b.await("%s > 100", figure("ticks"))
		if eval[bool](b, "document.documentElement.scrollWidth > 360") {
			t.Error("the page is wider than a phone")
		}
		b.click("#freeze")
		b.await(`location.search.includes("ticks=" + %s)`, figure("ticks"))
		tick, before := eval[int](b, "%s", figure("ticks")), eval[string](b, picture)

		b.do(chromedp.Focus(chromedp.CSS("#timeline")))
		b.keyDown("ArrowLeft", 37)
		b.awaitFrozen(tick - 1)
		if eval[string](b, picture) == before {
			t.Error("the tick before looks the same")
		}
		b.click("#step")
		b.awaitFrozen(tick)
		if eval[string](b, picture) != before {
			t.Error("the same tick looks different the second time")
		}

		b.do(chromedp.Focus(chromedp.CSS("#timeline")))
		b.keyDown("Home", 36)
		b.awaitFrozen(1)
		b.click("#freeze")
		b.await(`%s > %d + 10 && !location.search.includes("ticks=")`, figure("ticks"), tick)
	})
}

func TestBrowserLabSaysWhatIsWrongWithItsURL(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		b := openTab(t, startSite(t, "fast").url+"/lab/?game=<b>chess</b>&loss=lots&players=99&rtt=40&options=nonesuch=1")
		b.awaitText(`game is "<b>chess</b>"; it must be one of`)
		b.awaitText(`loss is "lots"; it must be a share`)
		b.awaitText("seats at most 8")
		b.awaitText("--players 8 --rtt 40ms")
		b.awaitText("The command would refuse these options")
	})
}

func TestBrowserLabReportsAPanic(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		// Go panics at the first step of a lab that was never started.
		b := openTab(t, startSite(t, "fast").strictly(t, map[string]http.HandlerFunc{
			"/lab/worker.js": script(`import "./worker.js?real"; import { Lab } from "./lab.js"; Lab.prototype.start = () => {};`),
		})+"/lab/")
		b.awaitText("The game crashed: panic: runtime error")
		b.awaitText("goroutine")
	})
}

func TestBrowserLabDrawsThePawnsOfAGameWithNoProjection(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		s := startSite(t, "fast")
		b := openTab(t, s.strictly(t, map[string]http.HandlerFunc{
			s.bundleOf(t, "bumper") + "game.js": script("export function start() {}"),
		})+"/lab/?game=bumper&ticks=400")
		b.awaitFrozen(400)
		b.awaitInk("#pawns")
	})
}
