//go:build linux || darwin

package supervisor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tickyard/tickyard/internal/cli/serve/child"
)

// stopTimeout covers the 20 s that a pod waits for its last replays to be stored.
const stopTimeout = 30 * time.Second

// A worker is a child process, as its supervisor sees it.
type worker struct {
	cmd    *exec.Cmd
	exited chan struct{}
	err    error // It may be read once exited is closed.
}

// startWorker returns a worker that is ready. If it fails, it leaves no process behind.
func startWorker(ctx context.Context, c Config, program string) (*worker, error) {
	program, err := filepath.EvalSymlinks(program)
	if err != nil {
		return nil, fmt.Errorf("cannot find the program: %w", err)
	}
	readyPipe, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer readyPipe.Close()
	w, err := spawn(c, program, childEnd)
	childEnd.Close()
	if err != nil {
		return nil, err
	}
	ready := make(chan struct{})
	go func() {
		if n, _ := readyPipe.Read(make([]byte, 1)); n == 1 {
			close(ready)
		}
	}()
	select {
	case <-ready:
		return w, nil
	case <-w.exited:
		if w.err == nil {
			return nil, fmt.Errorf("%s exited before it was ready", program)
		}
		return nil, fmt.Errorf("%s ended with %w; its own message is above", program, w.err)
	case <-time.After(c.StartTimeout):
		err = fmt.Errorf("%s was not ready within %s; if it needs longer, raise --start-timeout", program, c.StartTimeout)
	case <-ctx.Done():
		err = ctx.Err()
	}
	w.kill()
	return nil, err
}

func spawn(c Config, program string, readyPipe *os.File) (*worker, error) {
	names := slices.Sorted(maps.Keys(c.Sockets))
	cmd := exec.Command(program, c.Args...)
	cmd.Env = append(slices.Clone(c.Env), socketsVariable+"="+strings.Join(names, ","))
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = child.Attributes(syscall.SIGKILL)
	cmd.ExtraFiles = []*os.File{readyPipe, c.Lock}
	for _, name := range names {
		file, err := duplicate(c.Sockets[name])
		if err != nil {
			return nil, fmt.Errorf("cannot pass on the socket %s: %w", name, err)
		}
		defer file.Close()
		cmd.ExtraFiles = append(cmd.ExtraFiles, file)
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	w := &worker{cmd: cmd, exited: make(chan struct{})}
	go func() {
		w.err = cmd.Wait()
		close(w.exited)
	}()
	return w, nil
}

// duplicate returns a socket as a file. The listener's own File method will not do: passing its
// result to a child makes the socket blocking, for the worker that is serving on it too.
func duplicate(l net.Listener) (*os.File, error) {
	raw, err := l.(syscall.Conn).SyscallConn()
	if err != nil {
		return nil, err
	}
	var copied int
	var copyErr error
	err = raw.Control(func(fd uintptr) { copied, copyErr = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	if err = errors.Join(err, copyErr); err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), l.Addr().String()), nil
}

// program returns the worker's file, with no symbolic link in its path.
func (w *worker) program() string { return w.cmd.Path }

func (w *worker) pid() int { return w.cmd.Process.Pid }

// signal does nothing to a worker that has exited.
func (w *worker) signal(s os.Signal) { _ = w.cmd.Process.Signal(s) }

// kill ends the worker with any children that it has, such as a compiler.
func (w *worker) kill() {
	if !w.hasExited() {
		_ = syscall.Kill(-w.pid(), syscall.SIGKILL) // It fails only if they have all just exited.
	}
	<-w.exited
}

func (w *worker) hasExited() bool {
	select {
	case <-w.exited:
		return true
	default:
		return false
	}
}

func stopAll(workers []*worker) {
	for _, w := range workers {
		w.signal(syscall.SIGTERM)
	}
	deadline := time.Now().Add(stopTimeout)
	for _, w := range workers {
		select {
		case <-w.exited:
		case <-time.After(time.Until(deadline)):
			w.kill()
		}
	}
}
