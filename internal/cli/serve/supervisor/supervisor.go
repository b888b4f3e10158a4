//go:build linux || darwin

// Package supervisor replaces a running program without closing its listening sockets.
//
// The supervisor is the process that was started. It holds the sockets, and runs the program
// again as a worker, which inherits them and does the serving. So the process that systemd or a
// container watches stays the same through every upgrade.
//
// A supervisor outlives upgrades, and so starts workers of later releases. What passes between
// the two must therefore keep its meaning:
//
//	TICKYARD_WORKER_SOCKETS  the sockets' names, with commas between
//	descriptor 3             a pipe, to which the worker writes a byte when it is ready
//	descriptor 4             the lock of the data folder
//	descriptors 5 and up     the sockets
//	SIGUSR1                  retire: accept no more connections, finish the work, and exit
//	SIGTERM                  stop now
package supervisor

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"syscall"
	"time"
)

const (
	socketsVariable = "TICKYARD_WORKER_SOCKETS"
	readyFD         = 3
	lockFD          = 4
	firstSocketFD   = 5
	retireSignal    = syscall.SIGUSR1

	// maxRetiring bounds the old workers that are still finishing their matches.
	maxRetiring = 2
	// restartDelay keeps a worker that crashes at once from taking a whole core.
	restartDelay = 250 * time.Millisecond
)

// Config says how to run workers.
type Config struct {
	// Program is a path, whose symbolic links are followed afresh for each upgrade.
	Program   string
	Args, Env []string
	Sockets   map[string]net.Listener
	Lock      *os.File
	// StartTimeout is how long a worker may take to become ready.
	StartTimeout time.Duration
	// Upgrades has a value for each upgrade that is asked for.
	Upgrades <-chan os.Signal
	Log      *slog.Logger
}

type supervisor struct {
	Config
	current  *worker
	retiring []*worker
}

// Run keeps a worker serving until ctx ends, and then stops all workers. It calls ready once the
// first one serves.
func Run(ctx context.Context, c Config, ready func()) error {
	first, err := startWorker(ctx, c, c.Program)
	if err != nil {
		return fmt.Errorf("the services did not start: %w", err)
	}
	s := &supervisor{Config: c, current: first}
	defer func() { stopAll(append(s.retiring, s.current)) }()
	ready()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-c.Upgrades:
			s.upgrade(ctx)
		case <-s.current.exited:
			if err := s.restart(ctx); err != nil {
				return err
			}
		}
	}
}

func (s *supervisor) upgrade(ctx context.Context) {
	s.retiring = slices.DeleteFunc(s.retiring, (*worker).hasExited)
	if len(s.retiring) >= maxRetiring {
		s.Log.Error("the upgrade was refused, since earlier programs are still finishing their matches; send SIGHUP again when one has exited", "programs", len(s.retiring))
		return
	}
	s.Log.Info("upgrading", "program", s.Program)
	next, err := startWorker(ctx, s.Config, s.Program)
	if err != nil {
		s.Log.Error("the upgrade failed, and the old program carries on", "error", err)
		return
	}
	old := s.current
	old.signal(retireSignal)
	s.retiring = append(s.retiring, old)
	s.current = next
	s.Log.Info("the upgrade is done, and the new program is serving", "pid", next.pid())
	go func() {
		<-old.exited
		s.Log.Info("the old program has exited", "pid", old.pid(), "status", old.cmd.ProcessState.String())
	}()
}

// restart replaces a worker that exited without being told to. New connections wait in the
// sockets' queues meanwhile. It runs the same file again, since a link may by now name a program
// that has failed to start, or that is still being copied.
func (s *supervisor) restart(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s.Log.Error("the services have exited, and are being restarted", "status", s.current.cmd.ProcessState.String())
	time.Sleep(restartDelay)
	next, err := startWorker(ctx, s.Config, s.current.program())
	if err != nil {
		return fmt.Errorf("the services did not start again: %w", err)
	}
	s.current = next
	s.Log.Info("the services have been restarted", "pid", next.pid())
	return nil
}
