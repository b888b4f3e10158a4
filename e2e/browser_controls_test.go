//go:build e2e

package e2e

import (
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/testenv"
)

// recordEvents keeps the game's events in probe.events, each as its type and status.
const recordEvents = `probe.events = [], probe.match.on("event", (e) => probe.events.push(e.type + " " + e.status)), true`

// touch sends the fingers that are on the screen.
func (b *tab) touch(kind input.DispatchTouchEventType, fingers ...point) {
	b.t.Helper()
	points := []*input.TouchPoint{}
	for i, finger := range fingers {
		points = append(points, &input.TouchPoint{ID: new(float64(i + 1)), X: finger.X, Y: finger.Y})
	}
	devtools(b, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points})
}

// touchButton returns the middle of the first button that Controls put on the screen.
func (b *tab) touchButton() point {
	b.t.Helper()
	return eval[point](b, `{
		const { x, y, width, height } = document.querySelector("#stage [role=button]").getBoundingClientRect();
		({ x: x + width / 2, y: y + height / 2 })
	}`)
}

// awaitConfirmed waits for the room to confirm an event, and expects to have heard of it just once.
func (b *tab) awaitConfirmed(event string) {
	b.t.Helper()
	b.await("probe.events.includes(%q)", event+" confirmed")
	b.await("probe.match.confirmed().state.recharge.every((ticks) => ticks === 0)")
	if n := eval[int](b, "probe.events.splice(0).filter((e) => e === %q).length", event+" confirmed"); n != 1 {
		b.t.Errorf("one press made %d of %s", n, event)
	}
}

func TestBrowserControls(t *testing.T) {
	testenv.Isolate(t, func() {
		b := openTab(t, startSite(t, "fast").url+"/?queue=solo", chromedp.EmulateMobile, chromedp.EmulateTouch)
		seat := b.awaitPlay("WebRTC")
		eval[bool](b, recordEvents)
		// On an upright phone the pitch is turned, so the screen's right is the pitch's y.
		right := eval[int](b, "probe.match.frame().seats[%d].team === 0 ? 1 : -1", seat)
		awaitRest := func() { b.await("probe.match.confirmed().inputs[%d].y === 0", seat) }

		t.Log("touch")
		b.touch("touchStart", point{100, 400})
		b.touch("touchMove", point{180, 400})
		b.await("%d * probe.confirmed(%d).y > 2", right, seat)
		b.touch("touchEnd")
		awaitRest()
		b.touch("touchStart", b.touchButton())
		b.touch("touchEnd")
		b.awaitConfirmed("kick")

		t.Log("gamepad") // Chromium cannot emulate one, so the test stands in for its API
		eval[bool](b, `probe.pad = { axes: [-1, -1], buttons: [] }, navigator.getGamepads = () => [probe.pad], true`)
		b.await("probe.match.confirmed().tick > %d + 30", eval[int](b, "probe.match.frame().tick"))
		if y := eval[int](b, "probe.match.confirmed().inputs[%d].y", seat); y != 0 {
			t.Errorf("a device that was never centred made the input's y %d, want 0", y)
		}
		eval[bool](b, "probe.pad.axes = [0, 0], true")
		b.await("probe.match.confirmed().tick > %d", eval[int](b, "probe.match.frame().tick"))
		eval[bool](b, `probe.pad = { axes: [-1, 0], buttons: [{ pressed: true }] }, true`)
		b.await("%d * probe.confirmed(%d).y < -2", right, seat)
		b.awaitConfirmed("kick")
		eval[bool](b, "probe.pad = null, true")
		awaitRest()

		t.Log("keyboard")
		b.hold("Space")()
		b.awaitConfirmed("kick")
		b.hold("Digit2")()
		b.awaitConfirmed("cheered")
		b.hold("ArrowRight")
		b.await("probe.match.confirmed().inputs[%d].y === %d", seat, 7*right)
		eval[bool](b, `dispatchEvent(new Event("blur"))`)
		awaitRest()
	})
}
