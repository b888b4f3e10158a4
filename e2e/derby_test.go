//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	derby "github.com/tickyard/tickyard/examples/derby/rules"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

const (
	derbySource = "../examples/derby/"
	ownRacer    = "probe.match.confirmed().state.racers[probe.match.seat]"
)

// startDerby runs the example at the tutorial's address, and returns its program and its bundle's path.
func startDerby(t *testing.T) (program, bundle string) {
	program = filepath.Join(t.TempDir(), "derby.exe")
	succeed(t, offline(derbySource, "go", "build", "-ldflags=-s -w", "-o", program, "."))
	start(t, offline(derbySource, program, "dev", "--no-reload")).awaitReady(t, tutorialAddress)
	var queues control.QueueList
	decodeJSON(t, must(get(tutorialURL+"/v1/queues")), &queues)
	return program, queues.Items[0].Bundle
}

func TestDerbyIsUnderAMegabyteAndPlaysByKeyboardAndTouch(t *testing.T) {
	testenv.Isolate(t, func() {
		program, bundle := startDerby(t)
		if succeed(t, offline(derbySource, program, "types")) != string(must(os.ReadFile(derbySource+"game.d.ts"))) {
			t.Error("its types are stale; in examples/derby, run: go run . types game.d.ts")
		}
		_, compressed := download(t, tutorialURL+bundle+"game.wasm")
		t.Logf("game.wasm takes %d bytes", len(compressed))
		expect.Below(t, "the size of game.wasm in gzip", len(compressed), 1_000_000)

		b := openTab(t, tutorialURL+"/?queue=derby")
		b.awaitInk("#stage canvas")
		b.await(`document.querySelectorAll(".derby li:not([hidden])").length === 6`)
		b.picture("start")
		release := b.hold("ArrowRight")
		b.await(ownRacer + ".checkpoint >= 1")
		b.picture("race")
		b.hold("ArrowUp") // Leaning back for ever ends on the driver's head.
		b.await(ownRacer + ".crashes > 0")
		b.picture("crash")
		release()
		expect.Equal(t, "the desyncs", eval[int](b, "probe.match.stats().desyncs"), 0)
		eval[bool](b, "tickyard.match.leave(), true")

		phone := openTab(t, tutorialURL+"/?queue=derby", chromedp.EmulateMobile, chromedp.EmulateTouch)
		phone.awaitText("Drag right")
		thumb := point{180, 400}
		phone.touch("touchStart", point{100, 400})
		phone.touch("touchMove", thumb)
		phone.await(ownRacer + ".furthest > 25")
		phone.touch("touchStart", thumb, phone.touchButton())
		phone.await(ownInput + ".drive === 1 && " + ownInput + ".boost")
		phone.picture("phone")
	})
}

// The run goes from the start over the see-saw, the bridge and the first jump.
func TestDerbyReplaysInABrowserAsTheServerWould(t *testing.T) {
	testenv.Isolate(t, func() {
		_, bundle := startDerby(t)
		compareReplays(t, tutorialURL, bundle, replayRun{game: derby.Game, players: 6, moments: 60, every: 20})
	})
}
