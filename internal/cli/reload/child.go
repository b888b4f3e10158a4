package reload

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	buildWithin = 10 * time.Minute // with nothing cached, on a slow machine
	stopWithin  = 10 * time.Second
	maxProblem  = 8 << 10
)

// build compiles the program and its bundles. Its error is what the tools said.
func (s Supervisor) build(ctx context.Context) (*version, error) {
	dir, err := os.MkdirTemp("", "tickyard-dev-")
	if err != nil {
		return nil, err
	}
	program, bundles := filepath.Join(dir, "dev.exe"), filepath.Join(dir, "built")
	v := &version{discard: func() { _ = os.RemoveAll(dir) }, serve: func(ctx context.Context, news <-chan status) error {
		return s.runChild(ctx, news, program, s.Resume(bundles))
	}}
	for _, args := range [][]string{
		// Without symbols it links in half the time. Stack traces do not need them.
		slices.Concat([]string{"go", "build", "-buildvcs=false", "-ldflags=-s -w"}, s.Source.flags, []string{"-o", program, s.Source.program}),
		append([]string{program}, s.Prepare(bundles)...),
	} {
		if err := s.step(ctx, args); err != nil {
			v.discard()
			return nil, err
		}
	}
	return v, nil
}

func (s Supervisor) step(ctx context.Context, args []string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, buildWithin, fmt.Errorf("it took more than %s; save a file to try again", buildWithin))
	defer cancel()
	var said head
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), s.Env...), &said, stopWithin
	cmd.Cancel = func() error { // an interrupt lets it remove its files, but Windows cannot send one
		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return fmt.Errorf("the build was stopped: %w", context.Cause(ctx))
	case err != nil && len(said) > 0:
		return errors.New(strings.TrimSpace(string(said)))
	case err != nil:
		return fmt.Errorf("the build failed: %w", err)
	}
	return nil
}

// head keeps the start of what is written, where a compiler or a panic gives the cause.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), maxProblem-len(*h))]...)
	return len(p), nil
}

func (s Supervisor) runChild(ctx context.Context, news <-chan status, program string, args []string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), s.Env...), s.Stdout, s.Stderr, stopWithin
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	cmd.Cancel = lifeline.Close
	if err := cmd.Start(); err != nil {
		return err
	}
	go follow(ctx, news, func(s status) { _ = json.NewEncoder(lifeline).Encode(s) }) // Wait says why it is not listening
	return cmd.Wait()
}

// Child is the other end of a [Supervisor]. The context ends when the parent closes
// the lifeline, or dies.
func Child(ctx context.Context, lifeline io.Reader) (context.Context, *Pages) {
	ctx, cancel := context.WithCancel(ctx)
	news := make(chan status)
	go func() {
		defer cancel()
		for decoder := json.NewDecoder(lifeline); ; {
			var s status
			if decoder.Decode(&s) != nil {
				return
			}
			select {
			case news <- s:
			case <-ctx.Done():
			}
		}
	}()
	return ctx, newPages(ctx, news)
}
