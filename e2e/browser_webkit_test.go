//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/browser"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// A webKit is a window of WebKitGTK, which has Safari's engine.
type webKit struct {
	*browser.Session
	t *testing.T
}

func openWebKit(t *testing.T) webKit {
	t.Helper()
	w := webKit{browser.WebKit(t), t}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the page shows %q", evalInWebKit[[]any](w, "[document.body.innerText, globalThis.probe?.faults]"))
		}
	})
	return w
}

// evalInWebKit returns the value of an expression, waiting if it is a promise.
func evalInWebKit[T any](w webKit, expression string, args ...any) (value T) {
	w.t.Helper()
	w.Evaluate(fmt.Sprintf(expression, args...), &value)
	return value
}

// await waits until an expression is true.
func (w webKit) await(expression string, args ...any) {
	w.t.Helper()
	expression = fmt.Sprintf(expression, args...)
	testenv.Await(w.t, expression, func() bool { return evalInWebKit[bool](w, "Boolean(%s)", expression) })
}

// check fails the test if the page has had an error. It saves a picture for go test -artifacts.
func (w webKit) check(page string) {
	w.t.Helper()
	if faults := evalInWebKit[[]string](w, "probe.faults"); len(faults) > 0 {
		w.t.Errorf("%s had faults: %q", page, faults)
	}
	if err := os.WriteFile(filepath.Join(w.t.ArtifactDir(), page+".png"), w.Screenshot(), 0o644); err != nil {
		w.t.Fatal(err)
	}
}

// Nothing but their own input moves the player. Royale needs rivals to go on, and its bots begin with a truce.
const webKitQueues = `queues:
  - {name: bumper, game: bumper, teams: 2, team_size: 1, min_players: 1, wait: 10ms, bots: false}
  - {name: brawl, game: brawl, teams: 8, team_size: 1, min_players: 1, wait: 10ms, bots: false}
  - {name: royale, game: royale, teams: 4, team_size: 1, min_players: 1, wait: 10ms, bots: true}`

const (
	// gameColours counts the colours on the game's canvas.
	gameColours = `((canvas) => canvas?.width ? new Set(new Uint32Array(
		canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size : 0)(document.querySelector("#stage canvas"))`
	// logErrorsAsFaults notes the errors that a page catches and logs.
	logErrorsAsFaults = `console.error = (...parts) => probe.faults.push(parts.join(" "));`
)

func TestBrowserWebKitPlaysEachStockGame(t *testing.T) {
	testenv.Isolate(t, func() {
		url := startSite(t, "fast", "--config", writeConfig(t, webKitQueues)).strictly(t, map[string]http.HandlerFunc{
			// WebDriver cannot run a script before a page's own, so each page's script imports the probe.
			"/lobby/lobby.js": script(`import "/probe.js"; import "/lobby/lobby.js?itself";`),
			"/lab/main.js":    script(`import "/probe.js"; import "/lab/main.js?itself";`),
			"/probe.js":       script(probeScript + logErrorsAsFaults),
		})
		w := openWebKit(t)
		w.Open(url)
		w.await(`document.querySelector(".play")`)
		w.check("lobby")

		for _, game := range []struct{ name, bodies string }{{"bumper", "players"}, {"brawl", "bodies"}, {"royale", "bodies"}} {
			t.Log(game.name)
			w.Open(url + "/?lag=100&queue=" + game.name) // The lag makes it predict and roll back.
			w.await("globalThis.probe?.match?.confirmed().tick > 60 && %s > 20", gameColours)
			w.runSideways(game.bodies)
			expect.Equal(t, "the desyncs in "+game.name, evalInWebKit[int](w, "probe.match.stats().desyncs"), 0)
			w.check(game.name)
			evalInWebKit[any](w, "probe.match.leave()")
			w.await("!probe.match")
		}

		t.Log("the lab, which runs in a worker")
		w.Open(url + "/lab/?game=brawl&ticks=200")
		w.await(`document.body.dataset.state === "frozen" && %s === 200`, figure("ticks"))
		w.check("lab")
	})
}

// runSideways goes right and left in turn, until each key has moved the player its way in the room's
// state and in the drawn frame. A try can fail because of a countdown or a wall.
func (w webKit) runSideways(bodies string) {
	w.t.Helper()
	x := func(view string) string {
		return fmt.Sprintf("probe.match.%s().state.%s[probe.match.seat].pos.x", view, bodies)
	}
	try := func(key string, sign int) bool {
		moved := fmt.Sprintf("[%s, %s].every((x) => %d * (x - %f) > 0.5)", x("confirmed"), x("frame"), sign, evalInWebKit[float64](w, "%s", x("confirmed")))
		release := w.Hold(key)
		w.await("%d * probe.match.confirmed().inputs[probe.match.seat].x > 0", sign)
		w.await("%s || probe.match.confirmed().tick > %d + 20", moved, evalInWebKit[int](w, "probe.match.confirmed().tick"))
		release()
		w.await("probe.match.confirmed().inputs[probe.match.seat].x === 0")
		return evalInWebKit[bool](w, "%s", moved)
	}
	var right, left bool
	testenv.Await(w.t, "the keys to move the player both ways", func() bool {
		right = try("d", 1) || right
		left = try("a", -1) || left
		return right && left
	})
}
