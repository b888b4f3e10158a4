//go:build e2e

// Package e2e tests the product as its users meet it: as processes, through
// its ports and in real browsers.
package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
)

// builtVariable names the folder with the program and its bundles. Tests that
// run again in a namespace inherit it, and so build nothing.
const builtVariable = "TICKYARD_TEST_BUILT"

const (
	secret     = "a secret of at least thirty-two bytes"
	adminToken = "the-token-of-an-operator"
)

func TestMain(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	if os.Getenv(builtVariable) != "" {
		return m.Run()
	}
	dir, err := os.MkdirTemp("", "tickyard-e2e-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if err := os.Setenv(builtVariable, dir); err != nil {
		panic(err)
	}
	for _, args := range [][]string{{"go", "build", "-o", program(), "../cmd/tickyard"}, {program(), "bundle", bundles()}} {
		if output, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			fmt.Fprintf(os.Stderr, "%v: %v\n%s", args, err, output)
			return 1
		}
	}
	return m.Run()
}

func program() string { return filepath.Join(os.Getenv(builtVariable), "tickyard.exe") }

// bundles is not where the program would find them by itself.
func bundles() string { return filepath.Join(os.Getenv(builtVariable), "built") }

// A process is a running program, which is killed when its test ends.
type process struct {
	cmd            *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// tickyard prepares a run of the stock program, with a secret and ready-made bundles.
func tickyard(args ...string) *exec.Cmd {
	cmd := exec.Command(program(), args...)
	cmd.Env = append(os.Environ(), "TICKYARD_SECRET="+secret, "TICKYARD_ADMIN_TOKEN="+adminToken, "TICKYARD_BUNDLE="+bundles())
	return cmd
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
		tb.Fatalf("%v: exit status %d", cmd.Args, status)
	}
	return p.stdout.String()
}

func start(tb testing.TB, cmd *exec.Cmd) *process {
	tb.Helper()
	p := &process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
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

// metric sums the samples at an ops address whose lines contain every part.
func metric(tb testing.TB, address string, parts ...string) (sum float64) {
	tb.Helper()
	text, err := get("http://" + address + "/metrics")
	if err != nil {
		tb.Fatal(err)
	}
lines:
	for line := range strings.Lines(text) {
		for _, part := range parts {
			if line[0] == '#' || !strings.Contains(line, part) {
				continue lines
			}
		}
		value, _ := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
		sum += value
	}
	return sum
}
