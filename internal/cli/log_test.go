package cli

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cli/embedded"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/testenv/fixtures"
)

// A stubService is a command that runs a test's function the way that every service is run.
type stubService struct {
	ServiceFlags
	run func(context.Context, process.Env) error
}

func (s *stubService) Run(in Invocation) error { return in.Serve(s.ServiceFlags, s.run) }

// runService runs a function as a service with its own Redis and NATS, and returns the exit status.
func runService(t *testing.T, stderr io.Writer, run func(context.Context, process.Env) error, flags ...string) int {
	for flag, start := range map[string]func() (string, func(), error){"--redis": embedded.Redis, "--nats": embedded.NATS} {
		url, stop, err := start()
		if err != nil {
			t.Fatal(err)
		}
		defer stop()
		flags = append(flags, flag, url)
	}
	status := make(chan int, 1)
	service := Companion{Name: "stub", Commands: &stubService{run: run}, Stdout: io.Discard, Stderr: stderr}
	go func() { status <- service.Run(t.Context(), flags) }()
	select {
	case s := <-status:
		return s
	case <-time.After(time.Minute):
		t.Fatal("the service had not exited after a minute")
		return 0
	}
}

func TestAServiceRunsAndExitsThoughNobodyReadsItsStandardError(t *testing.T) {
	reader, stalled := io.Pipe()
	defer reader.Close()
	ops := "unix:" + filepath.Join(t.TempDir(), "ops")
	var metrics strings.Builder
	status := runService(t, stalled, func(ctx context.Context, env process.Env) error {
		for range 10 {
			env.Log.Info(strings.Repeat("x", 1<<20)) // Three of these fit the queue.
		}
		probe := Program{Games: []bundle.Source{{Game: fixtures.Game}}, Stdout: &metrics, Stderr: &metrics}
		probe.Run(ctx, []string{"probe", "/metrics", "--ops-listen", ops})
		return errors.New("this last line must not block either")
	}, "--ops-listen", ops)

	if status != exitFailure {
		t.Errorf("the exit status is %d, want %d", status, exitFailure)
	}
	if want := "\ntickyard_log_dropped_lines_total 7\n"; !strings.Contains(metrics.String(), want) {
		t.Errorf("want %q among the metrics, got:\n%s", want, &metrics)
	}
}

func TestAServicesLastLinesAreWrittenInOrderBeforeItExits(t *testing.T) {
	var stderr strings.Builder
	runService(t, &stderr, func(_ context.Context, env process.Env) error {
		env.Log.Info(strings.Repeat("x", 5<<20)) // This is more than the queue holds.
		env.Log.Info("stopping")
		return errors.New("broken")
	}, "--log-format", "json")

	got := stderr.String()
	if want := `did not accept them","lines":1}`; !strings.Contains(got, want) {
		t.Errorf("want a report that ends in %s, got:\n%s", want, got)
	}
	if !strings.Contains(got, `"msg":"stopping"`) || !strings.HasSuffix(got, "stub: broken\n") {
		t.Errorf("want the line \"stopping\" and then the error, got:\n%s", got)
	}
}
