//go:build e2e

package e2e

import (
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestBrowsersDuelForARatingAndHaveARematch(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		url := startSite(t, "fast").strictly(t, nil)
		ada, bo := openTab(t, url), openTab(t, url)
		ada.fill("#name", "Ada")
		bo.fill("#name", hostileName)
		ada.click("button[value=duel]")
		ada.await(`document.getElementById("waiting-size").innerText === "1"`)
		bo.click("button[value=duel]")
		ada.awaitText("Rated match")
		ada.awaitText("Your rating:")

		ada.click("#rematch")
		ada.awaitText("Waiting for a rematch")
		bo.awaitText("Ada wants a rematch")
		bo.picture("rematch")
		bo.click("#rematch")
		ada.await(`probe.match && document.getElementById("rated").hidden`)
		ada.awaitText("rivals you chose is not rated")

		ada.click("#again")
		bo.click("#again")
		bo.await("probe.match")
		bo.click("#leave")
		bo.awaitText("leaving counts as a loss")
		bo.click("#forfeit-leave")

		ada.awaitText("You win!")
		ada.await(`document.querySelector("#rating .rise") !== null`)
		if tags := ada.texts("#standings tr:not(.own) small"); !slices.Contains(tags, "left") {
			t.Errorf("the rival is marked %q, want left", tags)
		}

		t.Log("a reload keeps the result")
		ada.do(chromedp.Reload())
		ada.awaitText("You win!")
		ada.await(`document.querySelector("#rating .rise") !== null`)
		ada.click("#result-board")
		ada.awaitText("2 rated players")
		if got, want := ada.texts("#board-rows bdi"), []string{"Ada", hostileName}; !slices.Equal(got, want) {
			t.Errorf("the leaderboard has %q, want %q", got, want)
		}

		t.Log("the browser's Back and Forward move between the leaderboard and the result")
		eval[bool](ada, "history.back(), true")
		ada.awaitText("You win!")
		eval[bool](ada, "history.forward(), true")
		ada.awaitText("2 rated players")
		ada.click("#board-back")
		ada.click("#back")

		t.Log("the rating outlasts the tab, and the lobby says what another name would do")
		eval[bool](ada, "sessionStorage.clear(), true")
		ada.do(chromedp.Reload())
		ada.click(".ranks[data-queue=duel]")
		ada.await(`document.querySelector("#board-rows .own.first") !== null`)
		ada.click("#board-back")
		ada.fill("#name", " Lovelace")
		ada.awaitText("Another name is another player")

		t.Log("a second tab is told before Play that it would be another player")
		eval[bool](ada, `sessionStorage.clear(), probe.second = open(location.href), true`) // It would inherit the storage.
		ada.await(`probe.second.document.getElementById("name-note")?.textContent.includes("already in another tab")`)
	})
}

func TestBrowserTakesABotsSeatInAnArenaAndLeavesWithAResult(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		url := startSite(t, "fast").strictly(t, nil)
		first := openTab(t, url+"/?queue=pit")
		first.await(`probe.match && document.querySelector("canvas") !== null`)
		eval[bool](first, `{
			const { fillText } = CanvasRenderingContext2D.prototype;
			probe.written = new Set();
			CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
				probe.written.add(text);
				fillText.call(this, text, ...rest);
			};
			true
		}`)

		late := openTab(t, url)
		late.fill("#name", "Latecomer")
		late.click("button[value=pit]")
		first.await(`[...probe.written].some((text) => text.includes("Latecomer"))`)
		late.click("#leave")
		if names := late.awaitResult(); !slices.Contains(names, "Latecomer") {
			t.Errorf("the result is of %q, want the player who left", names)
		}
		late.click("#again")
		late.await("probe.match?.room === %q", eval[string](first, "probe.match.room"))
	})
}
