//go:build e2e

package e2e

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/browser"
)

//go:embed testdata/browser/probe.js
var probeScript string

// A tab is a Chromium of its own, whose pages have the probe in them.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// openTab fails the test at its end if the page had an uncaught error.
func openTab(t *testing.T, url string, view ...chromedp.EmulateViewportOption) *tab {
	t.Helper()
	b := &tab{t, browser.Chromium(t, "about:blank")}
	devtools(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: probeScript})
	width, height := int64(640), int64(400) // small, since it is drawn in software
	if len(view) > 0 {
		width, height = 360, 640
	}
	b.do(chromedp.EmulateViewport(width, height, view...), chromedp.Navigate(url))
	t.Cleanup(func() {
		if faults := eval[[]string](b, "probe.faults"); len(faults) > 0 {
			t.Errorf("the page had faults: %q", faults)
		}
		if t.Failed() {
			t.Logf("the page shows %q", eval[string](b, "document.body.innerText"))
		}
	})
	return b
}

func perform[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testenv.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

func devtools[P, R any](b *tab, command cdp.Command[P, R], params P) {
	b.t.Helper()
	perform(b, func(ctx context.Context, _ *chromedp.Target) (R, error) { return chromedp.Call(ctx, command, params) })
}

// eval returns the value of some JavaScript, waiting if it is a promise.
func eval[T any](b *tab, script string, args ...any) T {
	b.t.Helper()
	return perform(b, chromedp.Evaluate[T](fmt.Sprintf(script, args...), chromedp.EvalAwaitPromise))
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	perform(b, chromedp.Steps(steps...))
}

// await waits until some JavaScript is true.
func (b *tab) await(script string, args ...any) {
	b.t.Helper()
	script = fmt.Sprintf(script, args...)
	testenv.Await(b.t, script, func() bool { return eval[bool](b, "Promise.resolve(%s).then(Boolean)", script) })
}

// awaitText waits until the page shows some text.
func (b *tab) awaitText(text string) {
	b.t.Helper()
	b.await("document.body.innerText.includes(%q)", text)
}

// click tries again if the page has moved under the mouse. The probe keeps a miss from the page.
func (b *tab) click(selector string) {
	b.t.Helper()
	testenv.Await(b.t, "a click to land on "+selector, func() bool {
		eval[bool](b, "probe.aim = %q, probe.missed = false", selector)
		b.do(chromedp.Click(chromedp.CSS(selector), chromedp.NodeVisible))
		return eval[bool](b, "probe.aim = null, !probe.missed")
	})
}

// awaitPlay waits until the game is on screen, past its kick-off and on a link,
// as the lobby names it. It returns the player's seat.
func (b *tab) awaitPlay(link string) int {
	b.t.Helper()
	b.await(`probe.match?.confirmed().state.phase === 1 && document.querySelector("canvas") !== null`)
	b.awaitText(link)
	return eval[int](b, "probe.match.seat")
}

// hold presses a key as the keyboard would, and returns its release.
func (b *tab) hold(code string) (release func()) {
	b.t.Helper()
	devtools(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Code: code})
	return func() { devtools(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyUp", Code: code}) }
}

// fill types into a field, after what it holds.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.click(selector)
	devtools(b, input.InsertText, input.InsertTextParams{Text: text})
}

// enter presses Enter, with the text that makes a form submit.
func (b *tab) enter() {
	b.t.Helper()
	devtools(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Code: "Enter", Key: "Enter", Text: "\r"})
	devtools(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyUp", Code: "Enter", Key: "Enter"})
}

// texts returns what the elements that match a selector hold.
func (b *tab) texts(selector string) []string {
	b.t.Helper()
	return eval[[]string](b, "Array.from(document.querySelectorAll(%q), (element) => element.textContent)", selector)
}

// picture saves what the tab shows, for go test -artifacts.
func (b *tab) picture(name string) {
	b.t.Helper()
	if err := os.WriteFile(filepath.Join(b.t.ArtifactDir(), name+".png"), perform(b, chromedp.CaptureScreenshot()), 0o644); err != nil {
		b.t.Fatal(err)
	}
}

// A point is on the pitch, or on the screen.
type point struct{ X, Y float64 }

// expectMove holds a key in one tab, and waits for its player to go two units
// up or down in another: in the room's state, in the drawn frame and on the
// canvas. It heads for the middle, so that there is always room.
func expectMove(mover, watcher *tab) {
	mover.t.Helper()
	seat := eval[int](mover, "probe.match.seat")
	from := eval[point](watcher, "probe.confirmed(%d)", seat)
	key, sign := "ArrowDown", 1
	if from.Y > 0 {
		key, sign = "KeyW", -1
	}
	release := mover.hold(key)
	for _, view := range []string{"confirmed", "drawn"} {
		watcher.await("%d * (probe.%s(%d).y - %f) > 2", sign, view, seat, from.Y)
	}
	release()
	watcher.await("probe.match.confirmed().inputs[%d].y === 0", seat)
	watcher.await("probe.painted(%d)", seat)
	if desyncs := eval[int](watcher, "probe.match.stats().desyncs"); desyncs != 0 {
		mover.t.Errorf("%d snapshots had the wrong hash", desyncs)
	}
}
