//go:build e2e

package e2e

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
)

// outsideModule returns a new game's module, with the odd games of testdata in place of its own.
func outsideModule(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "outside")
	succeed(t, tickyard("new", dir))
	if err := errors.Join(
		os.Remove(filepath.Join(dir, "main.go")), os.RemoveAll(filepath.Join(dir, "web")), os.CopyFS(dir, os.DirFS("testdata/outside")),
	); err != nil {
		t.Fatal(err)
	}
	return dir
}

// outside returns the program of outsideModule. The first call compiles it.
func outside(t *testing.T) build { return compiled(t, "outside", outsideModule(t)) }

func TestAGameThatDoesNotEmbedItsSourceIsBuiltOnlyWithinItsModule(t *testing.T) {
	module, elsewhere := outsideModule(t), t.TempDir()
	server := filepath.Join(elsewhere, "outside.exe")
	succeed(t, offline(module, "go", "build", "-ldflags=-s -w", "-o", server, "."))
	succeed(t, offline(module, server, "bundle", elsewhere))
	for _, name := range []string{"race", "tag"} {
		lib := loadLibrary(t, filepath.Join(elsewhere, name, "game.wasm"))
		if manifest := must(os.ReadFile(filepath.Join(elsewhere, name, "bundle.json"))); lib.game != name || !strings.Contains(string(manifest), lib.build) {
			t.Errorf("the WebAssembly is build %s of %s, and the server wrote %s", lib.build, lib.game, manifest)
		}
	}
	start(t, offline(elsewhere, server, "bundle", t.TempDir())).expectFailure(t, 1, "building the bundle of tag", "set Spec.Source")
}

func TestRulesThatImportWhatTheirSourceLacksAreRefused(t *testing.T) {
	module := outsideModule(t)
	if err := os.WriteFile(filepath.Join(module, "race", "more.go"), []byte("package race\nimport _ \"example.com/outside/tag\"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	bundling := start(t, offline(module, "go", "run", ".", "bundle", t.TempDir()))
	bundling.expectFailure(t, 1, "import example.com/outside/tag, which Spec.Source does not hold")
}

func TestAStepThatHogsOrHangsEndsItsOwnRoomAlone(t *testing.T) {
	program := outside(t)
	t.Parallel()
	b := startBacking(t)
	address := testenv.FreeAddress(t)
	const queues = `queues:
  - {name: tag, wait: 0s}
  - {name: hog, game: race, wait: 0s, bots: false, options: {hog: true}}
  - {name: hang, game: race, wait: 0s, bots: false, options: {hang: true}}`
	b.serviceOf(t, program, "matchmaker", "--config", writeConfig(t, queues))
	first, _ := b.serviceOf(t, program, "roomd", "--listen", testenv.FreeAddress(t))
	b.serviceOf(t, program, "gateway", "--listen", address)

	// play joins by hand, since this process does not have the games.
	play := func(queue string) (next func(control.Type) control.Message, join func(silent bool)) {
		ws, _, err := websocket.Dial(t.Context(), "ws://"+address+"/v1/connect", nil) //nolint:bodyclose // the library owns the body
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = ws.CloseNow() })
		send := func(m control.Message) { _ = ws.Write(t.Context(), websocket.MessageText, m.Encode()) }
		next = func(want control.Type) (m control.Message) {
			ctx, cancel := context.WithTimeout(t.Context(), testenv.Patience)
			defer cancel()
			for m.Type != want && m.Type != control.Detached {
				_, frame, err := ws.Read(ctx)
				if err != nil {
					t.Fatalf("waiting for %s: %v", want, err)
				}
				m, _ = control.Decode(frame) // a game packet gives no message
				if m.Type == control.Ping {
					send(control.Message{Type: control.Pong})
				}
			}
			return m
		}
		send(control.Message{Type: control.Hello, Protocol: control.Protocol, Token: must(token.NewKeys(secret)).SignPlayer(control.Player{ID: queue})})
		send(control.Message{Type: control.Queue, Queue: queue})
		a := next(control.Assigned).Assignment
		join = func(silent bool) {
			send(control.Message{Type: control.Join, Token: a.Token, Build: a.Build, Session: "s", Resume: silent, Silent: silent})
		}
		join(false)
		return next, join
	}
	neighbour, rejoin := play("tag")
	hog, _ := play("hog")
	expectText(t, "the reason for closing the slow room", hog(control.Left).Message, "too slow")
	hung, askAgain := play("hang")
	first.expectFailure(t, 1, "the code of race has not returned")
	b.serviceOf(t, program, "roomd", "--listen", testenv.FreeAddress(t))
	testenv.Await(t, "the reason", func() bool { askAgain(true); return strings.Contains(hung(control.Left).Message, "hung") })
	testenv.Await(t, "the neighbour to be restored", func() bool {
		rejoin(true)
		time.Sleep(100 * time.Millisecond) // within the gateway's limit on messages
		return neighbour(control.Joined).Epoch == 2
	})
}
