package reload

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

// standIn returns a program that runs some code when asked to serve.
func standIn(serve string) string {
	return "package main\nimport (\"io\"; \"os\")\nvar _ io.Reader\nfunc main() { if os.Args[1] == \"serve\" { " + serve + " } }\n"
}

func TestABuildThatStopsGivesWayToTheLastAndTheEndLeavesNothing(t *testing.T) {
	root, scratch := t.TempDir(), t.TempDir()
	write(t, root, "go.mod", "module example.com/game\n")
	write(t, root, "main.go", "package main\n")
	t.Chdir(root)
	t.Setenv("TMPDIR", scratch)

	var serving atomic.Pointer[Pages]
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	over := make(chan error, 1)
	go func() {
		over <- Supervisor{
			Source: Source{root: root, module: "example.com/game", program: "example.com/game"}, Stdout: io.Discard, Stderr: io.Discard,
			Prepare: func(string) []string { return []string{"prepare"} }, Resume: func(string) []string { return []string{"serve"} },
			Serve: func(ctx context.Context, pages *Pages, ready func()) error {
				serving.Store(pages)
				ready()
				<-ctx.Done()
				return nil
			},
		}.Run(ctx)
	}()
	ask := func(pages *Pages) (code int, s status) {
		answer := httptest.NewRecorder()
		pages.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/status", nil))
		_ = json.Unmarshal(answer.Body.Bytes(), &s) // a refusal is not JSON
		return answer.Code, s
	}
	awaitProblem := func(want string) (s status) {
		testenv.Await(t, want, func() bool {
			_, s = ask(serving.Load())
			return strings.Contains(s.Problem, want)
		})
		return s
	}
	testenv.Await(t, "the first build", func() bool { return serving.Load() != nil })
	first := serving.Load()

	write(t, root, "main.go", "package main\nfunc main() { panic(string(make([]byte, 1<<20))) }\n")
	if s := awaitProblem("panic: "); len(s.Problem) > maxProblem || serving.Load() != first {
		t.Errorf("a panic at the start gave %d bytes, or stopped the first build", len(s.Problem))
	}

	write(t, root, "main.go", standIn("os.Exit(3)"))
	awaitProblem("exit status 3")
	if code, _ := ask(first); code != http.StatusServiceUnavailable {
		t.Errorf("a run that has stopped answers %d, want 503", code)
	}

	write(t, root, "main.go", standIn(`os.Mkdir("began", 0o755); io.ReadAll(os.Stdin); os.Mkdir("ended", 0o755)`))
	testenv.Await(t, "the child", func() bool {
		_, err := os.Stat("began")
		return err == nil
	})
	cancel()
	testenv.Await(t, "the end", func() bool { return len(over) > 0 })
	left, _ := os.ReadDir(scratch)
	_, killed := os.Stat("ended")
	if err := <-over; !errors.Is(err, context.Canceled) || killed != nil || len(left) > 0 {
		t.Errorf("it ended with %v, its child with %v, and it left %v; want a cancellation, a clean end, and no files", err, killed, left)
	}
}
