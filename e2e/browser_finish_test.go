//go:build e2e

package e2e

import (
	"context"
	"testing"

	"github.com/chromedp/chromedp"

	lastone "github.com/tickyard/tickyard/e2e/testdata/lastone/rules"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/game"
)

const lastoneBuild build = "lastone"

func TestBrowserLoadsFinishesWatchesAndPlaysAgain(t *testing.T) {
	program := compiled(t, lastoneBuild, "testdata/lastone")
	t.Parallel()
	testenv.Isolate(t, func() {
		start(t, program.command("dev", "--no-reload")).awaitReady(t, tutorialAddress)
		b := openTab(t, tutorialURL+"/?queue=lastone&lag=200", chromedp.EmulateMobile)
		ctx, cancel := context.WithTimeout(t.Context(), 2*testenv.Patience)
		defer cancel()
		// rival starts a Go client. Its match comes once both players have loaded.
		rival := func(load func(context.Context)) <-chan *client.Match {
			player := must(client.Dial(ctx, tutorialURL, client.Options{Games: []*game.Game{lastone.Game}, Name: "Bo", NoWebRTC: true}))
			t.Cleanup(player.Close)
			started := make(chan *client.Match, 1)
			go func() {
				match, _ := player.Play(ctx, "lastone", client.PlayOptions{Load: load}) // A failure leaves nil.
				started <- match
			}()
			return started
		}

		t.Log("the start waits for the page's own assets")
		first := rival(nil)
		b.await("Boolean(globalThis.finishLoading)")
		expect.Equal(t, "the matches that have started", len(first), 0)
		eval[bool](b, "finishLoading(), true")
		b.awaitText("sees 1 cards")
		toolbarFiles := eval[int](b, `performance.getEntriesByType("resource").filter(({ name }) => /sdk.(toolbar|audio).js/.test(name)).length`)
		expect.Equal(t, "the toolbar's files that a game without one downloads", toolbarFiles, 0)

		t.Log("a finisher sees their place, and watches on")
		expect.Equal(t, "the error of the command", (<-first).Command(lastone.Out{Seat: eval[uint8](b, "probe.match.seat")}), nil)
		b.awaitText("You placed #3 of 3")
		b.awaitText("sees 3 cards")
		b.picture("finished")
		b.click("#finished-watch")
		b.await(`document.getElementById("finished").hidden`)
		b.click("#finished-chip")

		t.Log("they play again, and are told whom the start waits for")
		b.click("#finished-again")
		loaded := make(chan struct{})
		second := rival(func(context.Context) { <-loaded })
		b.awaitText("Waiting for 1 player to load")
		close(loaded)
		b.awaitText("sees 1 cards")

		t.Log("the last tick's event and frame come before the end, and the result lists a finisher")
		match := <-second
		expect.Equal(t, "the error of the command", match.Command(lastone.Out{Seat: uint8(match.Seat())}), nil)
		expect.Equal(t, "the error of the command", match.Command(lastone.Stop{}), nil)
		expect.Equal(t, "the players in the result", len(b.awaitResult()), 3)
		expect.Equal(t, "what the page heard", eval[string](b, "heard.join()"), "bell confirmed,end true true")
	})
}
