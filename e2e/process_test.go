//go:build e2e

// Package e2e tests the product as its users meet it: as processes, through
// its ports and in real browsers.
//
// A test calls t.Parallel if it only waits on conditions. One that measures time, or keeps
// both cores busy, runs alone.
package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	if os.Getenv(builtVariable) == "" {
		dir := must(os.MkdirTemp("", "tickyard-e2e-"))
		defer os.RemoveAll(dir)
		if err := os.Setenv(builtVariable, dir); err != nil {
			panic(err)
		}
	}
	if err := stock.compile("../cmd/tickyard"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer chaosGaps.print(os.Stdout)
	return m.Run()
}

// A process is a running program, which is killed when its test ends.
type process struct {
	cmd            *exec.Cmd
	stdout, stderr lockedBuffer
	exited         chan struct{}
}

// A lockedBuffer can be read while a process writes to it.
type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// offline prepares a command in a folder, for which Go may fetch nothing.
func offline(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off")
	cmd.WaitDelay = testenv.Patience // a child that it left behind would hold its output open
	return cmd
}

// succeed runs a command that must, and returns its output.
func succeed(tb testing.TB, cmd *exec.Cmd) string {
	tb.Helper()
	p := start(tb, cmd)
	if status := p.wait(tb); status != 0 {
		tb.Fatalf("%v exited with %d, want 0", cmd.Args, status)
	}
	return p.stdout.String()
}

// start runs a command and keeps its output, except for a standard error that is already set.
func start(tb testing.TB, cmd *exec.Cmd) *process {
	tb.Helper()
	p := &process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout = &p.stdout
	if cmd.Stderr == nil {
		cmd.Stderr = &p.stderr
	}
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	go func() { _ = cmd.Wait(); close(p.exited) }()
	tb.Cleanup(func() {
		p.kill()
		if tb.Failed() {
			tb.Logf("%v said:\n%s%s", cmd.Args[1:], &p.stdout, &p.stderr)
		}
	})
	return p
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// compilePatience is for a process that may be compiling.
const compilePatience = 5 * testenv.Patience

// wait returns the exit status.
func (p *process) wait(tb testing.TB) int {
	tb.Helper()
	select {
	case <-p.exited:
	case <-time.After(compilePatience):
		tb.Fatalf("%v did not exit", p.cmd.Args)
	}
	return p.cmd.ProcessState.ExitCode()
}

// expectExit waits for the process, and checks its exit status.
func (p *process) expectExit(tb testing.TB, want int) {
	tb.Helper()
	if status := p.wait(tb); status != want {
		tb.Errorf("%v exited with %d, want %d", p.cmd.Args[1:], status, want)
	}
}

// expectFailure waits for the process, and checks its exit status and that its
// standard error has every phrase.
func (p *process) expectFailure(tb testing.TB, status int, phrases ...string) {
	tb.Helper()
	p.expectExit(tb, status)
	expectText(tb, fmt.Sprint("the standard error of ", p.cmd.Args[1:]), p.stderr.String(), phrases...)
}

// expectText checks that a text has every phrase.
func expectText(tb testing.TB, name, text string, phrases ...string) {
	tb.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			tb.Errorf("%s lacks %q:\n%s", name, phrase, text)
		}
	}
}

// awaitReady waits until the process answers /readyz at an address.
func (p *process) awaitReady(tb testing.TB, address string) *process {
	tb.Helper()
	testenv.Await(tb, address+"/readyz", func() bool {
		select {
		case <-p.exited:
			tb.Fatalf("%v exited", p.cmd.Args)
		default:
		}
		_, err := get("http://" + address + "/readyz")
		return err == nil
	})
	return p
}

// startDev runs dev on an address, and returns once a player can join.
func startDev(tb testing.TB, address string, flags ...string) *process {
	tb.Helper()
	return start(tb, tickyard(append([]string{"dev", "--listen", address}, flags...)...)).awaitReady(tb, address)
}

func get(url string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), testenv.Patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = errors.New(response.Status)
	}
	return string(body), err
}

// metric sums the samples of one metric at an ops address, whose labels contain every given text.
func metric(tb testing.TB, address, name string, labels ...string) (sum float64) {
	tb.Helper()
	text, err := get("http://" + address + "/metrics")
	if err != nil {
		tb.Fatal(err)
	}
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, name+" ") && !strings.HasPrefix(line, name+"{") {
			continue
		}
		lastSpace := strings.LastIndexByte(line, ' ')
		isMissing := func(label string) bool { return !strings.Contains(line[len(name):lastSpace], label) }
		if !slices.ContainsFunc(labels, isMissing) {
			sum += must(strconv.ParseFloat(strings.TrimSpace(line[lastSpace:]), 64))
		}
	}
	return sum
}

// awaitMetric waits until a [metric] has reached a value.
func awaitMetric(tb testing.TB, address string, least float64, name string, labels ...string) {
	tb.Helper()
	what := fmt.Sprintf("%s%v to reach %v", name, labels, least)
	testenv.Await(tb, what, func() bool { return metric(tb, address, name, labels...) >= least })
}

func decodeJSON(tb testing.TB, text string, into any) {
	tb.Helper()
	if err := json.Unmarshal([]byte(text), into); err != nil {
		tb.Fatalf("want JSON for a %T, and got %q: %v", into, text, err)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
