//go:build e2e

package e2e

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestBrowserGoesFromTheLobbyToAResult(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		const name = "<b>x</b> שלום 민준 🎈"
		b := openTab(t, startSite(t, "fast").strictly(t, nil)+"/?queue=nonesuch")
		b.await(`document.getElementById("problem").innerText.includes("nonesuch")`)

		b.fill("#name", name)
		b.click("button[value=pair]")
		b.awaitText("Looking for players")
		b.click("#cancel")

		b.click("button[value=brief]")
		b.awaitText("Play again")
		if own := eval[string](b, `document.querySelector("#standings .own bdi").innerText`); own != name {
			t.Errorf("the result names the player %q, want %q", own, name)
		}
		if rows := eval[int](b, `document.querySelectorAll("#standings .name").length`); rows != 8 {
			t.Errorf("the result has %d rows, want one for each of 8 seats", rows)
		}
		teams := eval[string](b, `[...document.querySelectorAll("#standings .team")].map((row) => row.textContent).sort().join()`)
		if !regexp.MustCompile(`^(Blue\d,Red \(your team\)|Blue \(your team\)\d,Red)\d$`).MatchString(teams) {
			t.Errorf("the result's teams are %q, want both, each with its score", teams)
		}

		b.click("#again")
		b.await(`tickyard.match?.queue === "brief"`)
	})
}

func TestBrowserKeepsItsSeatThroughAReloadUntilItLeaves(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		const place = "[tickyard.player.id, probe.match.room, probe.match.seat].join()"
		b := openTab(t, startSite(t, "fast").url)
		b.click("button[value=solo]")
		b.awaitPlay("WebRTC")
		before := eval[string](b, place)

		b.do(chromedp.Reload())
		b.awaitPlay("WebRTC")
		if after := eval[string](b, place); after != before {
			t.Errorf("the player, room and seat were %s, and after a reload are %s", before, after)
		}
		expectMove(b, b)

		b.click("#leave")
		b.click("button[value=solo]")
		b.await("probe.match")
		if eval[string](b, place) == before {
			t.Errorf("after leaving, Play led back to %s", before)
		}
	})
}

func TestBrowserSaysWhenItIsCutOff(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		s := startSite(t, "fast")
		b := openTab(t, s.url+"/?queue=solo")
		b.awaitPlay("WebRTC")
		s.server.kill()
		b.awaitText("Cut off")
	})
}

func TestBrowserUsesTheSDKFromAnotherOrigin(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write([]byte("<!doctype html><title>A studio's own page</title>"))
		})
		own, strangers := serveBeside(t, page), serveBeside(t, page)
		s := startSite(t, "fast", "--origin", own)
		play := func(url string) *tab {
			b := openTab(t, url)
			eval[bool](b, `import(%q + "/sdk/tickyard.js").then(({ Client }) => {
				globalThis.tickyard = new Client({ url: %[1]q });
				tickyard.on("match", (match) => match.setInput({ y: 7 }));
				tickyard.on("error", (error) => (globalThis.refusal = error.message));
				tickyard.queue("solo", { name: "Ada" });
				return true;
			})`, s.url)
			return b
		}
		play(own).await(`probe.match?.stats().link === "webrtc" && probe.confirmed(probe.match.seat).y > 2`)
		play(strangers).await(`globalThis.refusal?.includes("--origin")`)
	})
}
