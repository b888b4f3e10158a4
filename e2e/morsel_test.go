//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestMorselSeatsSixtyFourWithTheirSkinsAndUpgrades(t *testing.T) {
	testenv.Isolate(t, func() {
		const source = "../examples/morsel/"
		morsel := filepath.Join(t.TempDir(), "morsel.exe")
		succeed(t, offline(source, "go", "build", "-ldflags=-s -w", "-o", morsel, "."))
		if succeed(t, offline(source, morsel, "types")) != string(must(os.ReadFile(source+"game.d.ts"))) {
			t.Error("its types are stale; in examples/morsel, run: go run . types game.d.ts")
		}
		start(t, offline(source, morsel, "dev", "--no-reload")).awaitReady(t, tutorialAddress)

		b := openTab(t, tutorialURL)
		b.click(".choices label:nth-of-type(3)")
		b.picture("lobby")
		b.click("button[value=morsel]")
		b.awaitInk("#stage canvas")
		const own = "probe.match.confirmed().state.blobs[probe.match.seat]"
		b.await("probe.match.roster.length === 64 && probe.match.confirmed().playerData[probe.match.seat].skin === 2")

		bots := start(t, offline(source, morsel, "loadtest", "--players", "63", "--duration", "10s", "--json"))
		b.await("probe.match.roster.every(({ bot }) => !bot)")
		if r := finishLoadtest(t, bots); r.Transports["webrtc"] != 63 {
			t.Errorf("the bots ended on %v, want all 63 on WebRTC", r.Transports)
		}
		b.awaitText("Magnet")
		b.picture("arena")
		// It may be swallowed between a pick and the key, so the key is pressed whenever there is one.
		testenv.Await(t, "the upgrade", func() bool {
			if eval[bool](b, own+".picks > 0") {
				b.hold("Digit2")()
			}
			return eval[bool](b, own+".ranks[1] > 0")
		})
		release := b.hold("ArrowRight")
		b.await(ownInput + ".x === 7 && probe.match.stats().desyncs === 0")
		release()

		t.Log("the skin is remembered, and goes with a private room's guest")
		eval[bool](b, "tickyard.match.leave(), true")
		host := openTab(t, tutorialURL)
		host.click("#create-room:enabled")
		host.await("tickyard.party")
		b.do(chromedp.Navigate(tutorialURL + "/?party=" + eval[string](host, "tickyard.party.code")))
		b.await(`globalThis.tickyard?.party && document.querySelector(".choices :checked")?.value === "2"`)
		b.click(".choices label:nth-of-type(5)")
		b.await(`document.getElementById("friends").ariaBusy === "false"`)
		host.click("#start")
		const wearsPlum = "probe.match?.confirmed().playerData[probe.match.seat].skin === 4"
		b.await(wearsPlum)

		t.Log("and with a link to the queue")
		eval[bool](b, "tickyard.match.leave(), tickyard.leaveParty().then(() => true)")
		b.do(chromedp.Navigate(tutorialURL + "/?queue=morsel"))
		b.await(wearsPlum)
	})
}
