//go:build e2e

package e2e

import (
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// awaitShapes waits for the debug view's first picture, and adds the checks of it to the page.
func (b *tab) awaitShapes() {
	b.t.Helper()
	eval[bool](b, "%s true", must(os.ReadFile("testdata/browser/shapes.js")))
	b.await(`shapeChecks.legend.includes("level")`)
}

// expectShapes waits until a check finds nothing missing. The view may be a frame behind a seek.
func (b *tab) expectShapes(check string) {
	b.t.Helper()
	b.await("shapeChecks.%s.then((missing) => missing.length === 0)", check)
}

func TestBrowserDrawsShapesOverAMatchTheLabAndAReplay(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		dir := t.TempDir()
		s := startSite(t, "fast", "--replay-dir", dir)
		url := s.strictly(t, nil)

		t.Log("a player downloads none of the view")
		b := openTab(t, url+"/?queue=solo")
		b.awaitInk("#stage canvas")
		const downloads = `performance.getEntriesByType("resource").map(({ name }) => name).filter((name) => /shape|lab\.wasm/.test(name)).join()`
		expect.Equal(t, "the view's downloads", eval[string](b, downloads), "")

		t.Log("in a match, the shapes follow the player")
		b.do(chromedp.Navigate(url + "/?queue=solo&shapes=1"))
		path := s.recordMatch(t, dir) // while the page loads, and its match kicks off
		b.awaitShapes()
		b.await("probe.match.confirmed().state.phase === 1")
		expectMove(b, b)
		b.expectShapes("missingFromBumper(probe.match)")
		b.await(`shapeChecks.legend.includes("sleeping")`) // Nobody has touched the ball.
		b.picture("match")

		t.Log("the lab keeps the view in its URL")
		b.do(chromedp.Navigate(url + "/lab/?shapes=1&game=brawl&ticks=120"))
		b.awaitFrozen(120)
		b.awaitShapes()
		bundle := url + s.bundleOf(t, "brawl")
		b.expectShapes(`missingFromBrawl({ bundle: "` + bundle + `", seat: 0, frame: () => lab.moment.drawn() })`)
		b.await(`location.search === "?game=brawl&ticks=120&shapes=1"`)
		b.picture("lab")

		t.Log("in a replay, the shapes follow a seek")
		b.do(chromedp.Navigate(url + "/replay?shapes=1"))
		b.do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{path}))
		b.awaitShapes()
		eval[bool](b, "replay.playback.pause(), true")
		for _, tick := range []int{eval[int](b, "replay.playback.length") - 10, 2} {
			b.choose("seek", tick)
			b.await("replay.stage.match.frame().tick === %d", tick)
			b.expectShapes("missingFromBumper(replay.stage.match)")
		}
		b.picture("replay")
	})
}
