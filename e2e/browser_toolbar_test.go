//go:build e2e

package e2e

import (
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

const (
	muteButton = ".tickyard-toolbar [aria-label=Mute]"
	hintButton = ".tickyard-toolbar [aria-label=Controls]"
	hintText   = `document.querySelector("#stage .hint").textContent`
)

// watchAudio keeps the newest audio context in probe.audio.
const watchAudio = `globalThis.AudioContext = class extends AudioContext {
	constructor() {
		super();
		probe.audio = this;
	}
}, true`

// interruptAudio does what iOS does for a call. No other browser has that state, so the page pretends.
const interruptAudio = `probe.audio.suspend().then(() => {
	Object.defineProperty(probe.audio, "state", { value: "interrupted", configurable: true });
	probe.audio.addEventListener("statechange", () => setTimeout(() => {
		if (Reflect.get(BaseAudioContext.prototype, "state", probe.audio) === "running") delete probe.audio.state;
	}));
	return true;
})`

func TestBrowserMutesEveryGameShowsHintsAndAsksBeforeLeavingAPrivateMatch(t *testing.T) {
	t.Parallel()
	testenv.Isolate(t, func() {
		b := openTab(t, startSite(t, "fast").strictly(t, nil))
		eval[bool](b, watchAudio)
		b.click("button[value=solo]")
		b.awaitText("Space to kick")
		b.await(`probe.audio?.state === "running"`)
		b.picture("bumper")

		t.Log("the hint can be hidden, and shown again")
		b.click(hintButton)
		b.await(`%s === ""`, hintText)
		b.hold("KeyH")()
		b.awaitText("Space to kick")

		t.Log("sound comes back after an interruption")
		eval[bool](b, interruptAudio)
		b.hold("ArrowUp")()
		b.await(`probe.audio.state === "running"`)

		t.Log("the choice to mute holds in another game")
		b.hold("KeyM")()
		b.await(`probe.audio.state === "suspended"`)
		b.click("#leave")
		b.await(`probe.audio.state === "closed"`)
		b.await(`Object.assign(document.getElementById("room-queue"), { value: "bench" }).value`)
		b.picture("lobby")
		b.click("#create-room")
		b.click("#start")
		b.await(`document.querySelector(%q)?.ariaPressed === "true" && probe.audio.state === "suspended"`, muteButton)
		b.picture("brawl")
		b.click(muteButton)
		b.await(`probe.audio.state === "running"`)

		t.Log("a private match asks before the player leaves")
		b.click("#leave")
		b.awaitText("you cannot come back")
		b.click("#forfeit-stay")
		expect.Equal(t, "the status", eval[string](b, "tickyard.status"), "playing")
		b.click("#leave")
		expect.Equal(t, "the button", b.texts("#forfeit-leave")[0], "Leave")
		b.click("#forfeit-leave")
		b.await("!probe.match")
	})
}

// hintGap is the pixels from the bench, on which brawl's dolls stand, down to the hint.
const hintGap = `import(probe.match.bundle + "camera.js").then(({ Camera }) => {
	const bench = new Camera(innerWidth, innerHeight).project({ x: 0, y: 0 });
	return document.querySelector("#stage .hint").getBoundingClientRect().top - bench.y;
})`

func expectHintClearOfTheDoll(b *tab) {
	b.t.Helper()
	if eval[string](b, hintText) == "" {
		b.click(hintButton) // It has had its time.
	}
	b.awaitText("Drag to run")
	b.picture("hint")
	if gap := eval[float64](b, hintGap); gap < 0 {
		b.t.Errorf("the hint begins %.0f pixels above the doll's feet", -gap)
	}
}

// spectatorsWords returns what brawl and bumper tell a spectator who follows Ann.
const spectatorsWords = `(async () => {
	const { queues } = await tickyard.queues();
	const roster = [{ seat: 0, name: "Ann" }, { seat: 1, name: "Bo" }];
	const frame = { ...probe.match.confirmed(), tick: 1000 };
	const match = { watching: true, seat: 0, roster, tickRate: 60 };
	const said = [];
	const hudOf = async (game, ...rest) => {
		const { Hud } = await import(queues.find((queue) => queue.game === game).bundle + "hud.js");
		const element = document.createElement("div");
		const note = (name) => said.push(element.querySelector(name).textContent.replace(/[\u2068\u2069]/g, ""));
		return [new Hud(element, match, ...rest), note];
	};

	const [brawl, noteBrawl] = await hudOf("brawl");
	for (const knockOut of [{ seat: 1, by: 0 }, { seat: 0, by: 1 }, { seat: 0, by: 0, fell: true }]) {
		brawl.knockedOut(knockOut, frame.tick);
		brawl.draw(frame, { ...frame.state, winner: 1 });
		noteBrawl(".caption");
	}
	noteBrawl(".title");

	const [bumper, noteBumper] = await hudOf("bumper", { beep() {} });
	bumper.draw({ state: { clock: 0, phase: 0, pause: 60 }, seats: [{ team: 0 }] }, { score: [0, 0] }, "keyboard", 0);
	noteBumper(".caption");
	return said.join("; ");
})()`

func expectSpectatorsWords(b *tab) {
	b.t.Helper()
	const want = "Ann knocked out Bo; Bo knocked out Ann; Ann fell off; Ann wins!; Ann is Blue"
	expect.Equal(b.t, "what a spectator is told", eval[string](b, spectatorsWords), want)
}
