//go:build e2e

package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tickyard/tickyard/internal/testenv"
)

// watchDoll keeps the events that the room confirmed in probe.events, and the
// highest that it had the doll in probe.peak. probe.room is the doll as the room
// has it, with its body and the body of what it last held.
const watchDoll = `{
	const { match } = probe;
	let item = 0;
	Object.assign(probe, { events: [], peak: 0 });
	Object.defineProperty(probe, "room", { get() {
		const { bodies, dolls, itemBodies } = match.confirmed().state;
		item = dolls[match.seat].holds || item;
		return { ...bodies[match.seat], ...dolls[match.seat], item: itemBodies[item - 1] };
	} });
	match.on("event", ({ type, status }) => status === "confirmed" && probe.events.push(type));
	match.on("input", () => (probe.peak = Math.max(probe.peak, probe.room.pos.y)));
	true
}`

// runTo holds a key until the doll is drawn at some x or beyond. The page lets go
// of it, since the doll would run far in the time that the test takes to.
const runTo = `new Promise((resolve) => {
	const [code, x] = [%q, %f];
	dispatchEvent(new KeyboardEvent("keydown", { code }));
	const poll = setInterval(() => {
		if (probe.match.frame().state.bodies[probe.match.seat].pos.x < x) return;
		dispatchEvent(new KeyboardEvent("keyup", { code }));
		clearInterval(poll);
		resolve(true);
	});
})`

// awaitDoll waits for a match of brawl, in which the player's doll stands on the bench.
func (b *tab) awaitDoll() {
	b.t.Helper()
	b.await(`probe.match && document.querySelector("canvas") !== null`)
	b.awaitText("WebRTC")
	eval[bool](b, watchDoll)
	b.await("probe.room.health > 0 && probe.room.pos.y < 1")
}

func TestBrowserRunsJumpsGrabsAndThrowsInBrawl(t *testing.T) {
	testenv.Isolate(t, func() {
		b := openTab(t, startSite(t, "fast").strictly(t, nil)+"/?queue=bench")
		b.awaitDoll()

		t.Log("run to the nearest block, and grab it")
		eval[bool](b, runTo, "ArrowRight", -3.0)
		b.await("probe.room.pos.x > -3.5 && probe.room.vel.x === 0")
		b.hold("KeyX")()
		b.await(`probe.room.holds > 0 && probe.events.includes("grabbed")`)

		t.Log("jump with it")
		release := b.hold("Space")
		b.await("probe.peak > 3.5 && probe.room.vel.y === 0")
		release()

		t.Log("throw it")
		b.hold("KeyJ")()
		b.await(`probe.room.holds === 0 && probe.events.includes("thrown")`)
		b.await("probe.room.item.pos.x > probe.room.pos.x + 3 && probe.room.item.angle !== 0")

		if desyncs := eval[int](b, "probe.match.stats().desyncs"); desyncs != 0 {
			t.Errorf("%d snapshots had the wrong hash", desyncs)
		}
		expectSpectatorsWords(b)
	})
}

// replay starts a second copy of the view on a stand-in for the match, as the lab
// does, and shows it a frame, a later one, and the first again. It resolves to
// whether the first was drawn alike each time, and to the colour at the point that
// project gives for the doll's hood.
const replay = `(async () => {
	const { match } = probe;
	const [{ start }, { Controls }] = await Promise.all([import(match.bundle + "game.js"), import("/sdk/tickyard.js")]);
	const element = document.body.appendChild(document.createElement("div"));
	Object.assign(element.style, { position: "fixed", inset: "0" });
	const [first, later] = [match.frame(), match.frame()];
	later.tick += 100;
	later.state.bodies[match.seat].pos.x += 6;

	let shown = first;
	const standIn = { seat: match.seat, roster: [], tickRate: 60, on() {}, frame: () => shown, confirmed: () => shown };
	const { project } = start({ match: standIn, element, Controls, signal: new AbortController().signal });
	const canvas = element.querySelector("canvas");
	const pictures = [];
	for (shown of [first, first, later, first]) {
		await new Promise(requestAnimationFrame);
		pictures.push(canvas.toDataURL());
	}
	const { pos } = first.state.bodies[match.seat];
	const { x, y } = project({ x: pos.x, y: pos.y + 0.65 });
	const density = canvas.width / canvas.clientWidth;
	const [r, g] = canvas.getContext("2d").getImageData(x * density, y * density, 1, 1).data;
	return { alike: pictures.map((picture) => picture === pictures[0]), r, g };
})()`

func TestBrowserDrawsAnyFrameOfBrawlOnAPhone(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		b := openTab(t, startSite(t, "fast").url+"/?queue=bench", chromedp.EmulateMobile, chromedp.EmulateTouch)
		b.awaitDoll()
		expectHintClearOfTheDoll(b)
		b.touch("touchStart", eval[point](b, `{
			const { x, y, width, height } = document.querySelector("#stage [role=button]").getBoundingClientRect();
			({ x: x + width / 2, y: y + height / 2 })
		}`))
		b.await("probe.peak > 3.5 && probe.room.vel.y === 0 && probe.room.shield === 0")
		b.touch("touchEnd")

		got := eval[struct {
			Alike [4]bool
			R, G  int
		}](b, replay)
		if got.Alike != [4]bool{true, true, false, true} {
			t.Errorf("a frame, the same, a later one and the first again looked like the first: %v", got.Alike)
		}
		if got.R < 200 || got.G > 140 {
			t.Errorf("where project puts the red doll, the canvas has red %d and green %d", got.R, got.G)
		}
	})
}
