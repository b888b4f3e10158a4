//go:build linux || darwin

// Package redisserver runs redis-server or valkey-server as a child process, on loopback and
// with an append-only file, and restarts it when it dies.
package redisserver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cli/serve/child"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/transport/hostaddr"
)

const (
	// loadTimeout is how long Redis may take to read its files.
	loadTimeout = 10 * time.Minute
	// stopTimeout is how long Redis may take to flush them.
	stopTimeout = 20 * time.Second

	firstRetry = 250 * time.Millisecond
	lastRetry  = 10 * time.Second
)

// configuration goes to standard input, since any user could read the password on a command line.
const configuration = `bind 127.0.0.1
port %d
requirepass %s
appendonly yes
appendfsync everysec
save ""
maxmemory-policy noeviction
loglevel warning
`

// Find returns the path of the server's program.
func Find() (string, error) {
	for _, name := range []string{"redis-server", "valkey-server"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("neither redis-server nor valkey-server is on PATH; install one (apt install redis-server, or brew install valkey), or name a running Redis with --redis")
}

// Config says how to run a server.
type Config struct {
	Program string
	Dir     string
	// Lock stays open for as long as the server lives, so that no second one opens its files.
	Lock *os.File
	Log  *slog.Logger
}

// A Server keeps its address and its password when it is restarted.
type Server struct {
	config   Config
	address  netip.AddrPort
	password string
	cancel   context.CancelFunc
	stopped  chan struct{}
}

// Start returns once the server answers. It then runs until Stop, even if ctx ends.
func Start(ctx context.Context, c Config) (*Server, error) {
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make a folder for Redis: %w", err)
	}
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot find a port for Redis: %w", err)
	}
	probe.Close()
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	s := &Server{config: c, address: hostaddr.Bound(probe), password: rand.Text(), cancel: cancel, stopped: make(chan struct{})}
	defer context.AfterFunc(ctx, cancel)()
	exited, err := s.launch(life)
	if err != nil {
		cancel()
		return nil, errors.Join(err, ctx.Err())
	}
	go s.supervise(life, exited)
	opened, err := store.Open(ctx, s.URL()) // It refuses a server that is too old.
	if err != nil {
		s.Stop()
		return nil, fmt.Errorf("cannot use %s: %w", c.Program, err)
	}
	opened.Close()
	return s, nil
}

// URL returns the server's address, with its password.
func (s *Server) URL() string { return fmt.Sprintf("redis://:%s@%s", s.password, s.address) }

// Stop has the server flush its files, and waits for it to exit.
func (s *Server) Stop() {
	s.cancel()
	<-s.stopped
}

// launch starts a process, and waits until it answers. The channel says how the process ended.
func (s *Server) launch(life context.Context) (<-chan string, error) {
	ctx, terminate := context.WithCancel(life)
	output := &outputLog{log: s.config.Log}
	cmd := exec.CommandContext(ctx, s.config.Program, "-")
	cmd.Dir = s.config.Dir
	cmd.Stdin = strings.NewReader(fmt.Sprintf(configuration, s.address.Port(), s.password))
	cmd.Stdout, cmd.Stderr = output, output
	cmd.ExtraFiles = []*os.File{s.config.Lock}
	cmd.SysProcAttr = child.Attributes(syscall.SIGTERM)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = stopTimeout
	if err := cmd.Start(); err != nil {
		terminate()
		return nil, fmt.Errorf("cannot start Redis: %w", err)
	}
	exited := make(chan string, 1)
	go func() {
		_ = cmd.Wait() // The process's state says more than the error.
		terminate()
		exited <- cmd.ProcessState.String()
	}()
	if !s.awaitAnswer(ctx) {
		terminate()
		status := <-exited
		return nil, fmt.Errorf("%s did not start on the files in %s (%s); it said: %s", s.config.Program, s.config.Dir, status, output.last)
	}
	return exited, nil
}

// awaitAnswer reports whether the server has loaded its files in time.
func (s *Server) awaitAnswer(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	for sched.Sleep(ctx, 25*time.Millisecond) {
		// A client that is kept would wait a second after a few refused connections.
		client := redis.NewClient(&redis.Options{Addr: s.address.String(), Password: s.password, MaxRetries: -1, DialerRetries: 1})
		err := client.Ping(ctx).Err()
		client.Close()
		if err == nil {
			return true
		}
	}
	return false
}

func (s *Server) supervise(life context.Context, exited <-chan string) {
	defer close(s.stopped)
	for exited != nil {
		status := <-exited
		if life.Err() != nil {
			return
		}
		s.config.Log.Error("Redis has died, and is being restarted from its files; running matches play on", "status", status)
		exited = s.relaunch(life)
	}
}

// relaunch returns nil if life ends before a launch succeeds.
func (s *Server) relaunch(life context.Context) <-chan string {
	for delay := firstRetry; sched.Sleep(life, delay); delay = min(2*delay, lastRetry) {
		exited, err := s.launch(life)
		if err == nil {
			s.config.Log.Info("Redis has been restarted")
			return exited
		}
		if life.Err() == nil {
			s.config.Log.Error("cannot restart Redis, and will try again", "error", err)
		}
	}
	return nil
}
