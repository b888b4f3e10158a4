//go:build e2e

package e2e

import (
	"slices"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/testenv"
)

// say opens the chat with Enter, types and sends.
func (b *tab) say(text string) {
	b.t.Helper()
	b.enter()
	devtools(b, input.InsertText, input.InsertTextParams{Text: text})
	b.enter()
}

func TestBrowsersChatAndWhatTheySayStaysText(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		const message = "\u2069\u202e<img src=x onerror=alert(1)> مرحبا"
		url := startSite(t, "fast").strictly(t, nil)
		talker, phone := openTab(t, url), openTab(t, url+"/?queue=pair", chromedp.EmulateMobile, chromedp.EmulateTouch)
		talker.fill("#name", hostileName)
		talker.click("button[value=pair]")
		seat := talker.awaitPlay("WebRTC")
		phone.awaitPlay("WebRTC")

		t.Log("a key that is held while typing moves nobody")
		talker.enter()
		release := talker.hold("KeyS")
		tick := eval[int](talker, "probe.match.frame().tick")
		talker.await("probe.match.confirmed().tick > %d", tick+10)
		if y := eval[int](talker, "probe.match.confirmed().inputs[%d].y", seat); y != 0 {
			t.Errorf("typing S pushed the stick to %d", y)
		}
		release()
		talker.enter()

		talker.say(message)
		phone.awaitText("onerror")
		if got, want := phone.texts("#chat-log bdi"), []string{hostileName, message}; !slices.Equal(got, want) {
			t.Errorf("the log has %q, want %q", got, want)
		}
		if eval[bool](phone, `document.querySelector("#chat-log :is(img, script)") !== null`) {
			t.Error("a name or a message became markup")
		}
		expectMove(talker, talker)

		t.Log("a player who has muted the chat sees only their own words")
		phone.click("#chat-open")
		phone.click("#chat-mute")
		talker.say("unheard")
		talker.awaitText("unheard")
		phone.click("#chat-open")
		phone.fill("#chat-text", "bye")
		phone.enter()
		phone.awaitText("bye")
		if got := phone.texts("#chat-log p"); len(got) != 1 {
			t.Errorf("the muted log has %q, want only the player's own message", got)
		}

		t.Log("a player reports another, whose name stays text")
		phone.click("#chat-open")
		phone.click("#chat-report")
		phone.await(`document.querySelector("#report-player").textContent === %q`, hostileName)
		phone.fill("#report [name=reason]", "rude")
		phone.enter()
		phone.awaitText("Your report was sent")
		phone.picture("report")
	})
}
