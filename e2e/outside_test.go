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

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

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
	if p := start(t, offline(elsewhere, server, "bundle", t.TempDir())); p.wait(t) != 1 ||
		!strings.Contains(p.stderr.String(), "building the bundle of tag") || !strings.Contains(p.stderr.String(), "set Spec.Source") {
		t.Error("the failure was not explained")
	}
}

func TestRulesThatImportWhatTheirSourceLacksAreRefused(t *testing.T) {
	module := outsideModule(t)
	if err := os.WriteFile(filepath.Join(module, "race", "more.go"), []byte("package race\nimport _ \"example.com/outside/tag\"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	if p := start(t, offline(module, "go", "run", ".", "bundle", t.TempDir())); p.wait(t) == 0 || !strings.Contains(p.stderr.String(), "import example.com/outside/tag, which Spec.Source does not hold") {
		t.Error("the import was not named")
	}
}

func TestAStepThatHogsOrHangsEndsItsOwnRoomAlone(t *testing.T) {
	module, dir, b, address := outsideModule(t), t.TempDir(), startBacking(t), testenv.FreeAddress(t)
	server, config := filepath.Join(dir, "outside.exe"), filepath.Join(dir, "queues.yaml")
	run := func(args ...string) *process {
		cmd := offline(module, args...)
		cmd.Env = append(cmd.Env, "TICKYARD_SECRET="+secret, "TICKYARD_REDIS="+b.redis, "TICKYARD_NATS="+b.nats)
		return start(t, cmd)
	}
	const queues = `queues:
  - {name: tag, wait: 0s}
  - {name: hog, game: race, wait: 0s, bots: false, options: {hog: true}}
  - {name: hang, game: race, wait: 0s, bots: false, options: {hang: true}}`
	if run("go", "build", "-o", server, ".").wait(t) != 0 || run(server, "bundle", dir).wait(t) != 0 || os.WriteFile(config, []byte(queues), 0o644) != nil {
		t.Fatal("it does not build")
	}
	run(server, "matchmaker", "--config", config)
	first := run(server, "roomd", "--bundle", dir, "--listen", testenv.FreeAddress(t))
	run(server, "gateway", "--listen", address).awaitReady(t, address)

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
				if m, _ = control.Decode(frame); err != nil {
					t.Fatalf("waiting for %s: %v", want, err)
				} else if m.Type == control.Ping {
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
	if hog, _ := play("hog"); !strings.Contains(hog(control.Left).Message, "too slow") {
		t.Error("the hog was not closed for that")
	}
	hung, askAgain := play("hang")
	if first.wait(t) != 1 || !strings.Contains(first.stderr.String(), "the code of race has not returned") {
		t.Fatal("the pod did not exit for that")
	}
	run(server, "roomd", "--bundle", dir, "--listen", testenv.FreeAddress(t))
	testenv.Await(t, "the reason", func() bool { askAgain(true); return strings.Contains(hung(control.Left).Message, "hung") })
	testenv.Await(t, "the neighbour to be restored", func() bool {
		rejoin(true)
		time.Sleep(100 * time.Millisecond) // within the gateway's limit on messages
		return neighbour(control.Joined).Epoch == 2
	})
}
