//go:build linux || darwin

package supervisor

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
)

// A Parent is the supervisor, as its worker sees it.
type Parent struct {
	// Sockets stop accepting when Retired ends. They then block until they are closed, so that
	// their servers go on with the connections that they have.
	Sockets map[string]net.Listener
	// Retired ends when a newer worker has taken over.
	Retired context.Context
}

// IsWorker reports whether a supervisor started this process.
func IsWorker() bool { return os.Getenv(socketsVariable) != "" }

// Attach takes what a worker has inherited. The caller must call release before it exits.
func Attach() (p *Parent, release func(), err error) {
	// A SIGHUP that is sent by the program's name reaches the workers too, and must not end them.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	retired, release := signal.NotifyContext(context.Background(), retireSignal)
	syscall.CloseOnExec(readyFD)
	syscall.CloseOnExec(lockFD)
	p = &Parent{Sockets: map[string]net.Listener{}, Retired: retired}
	for i, name := range strings.Split(os.Getenv(socketsVariable), ",") {
		file := os.NewFile(uintptr(firstSocketFD+i), name)
		l, err := net.FileListener(file)
		file.Close()
		if err != nil {
			release()
			return nil, nil, fmt.Errorf("cannot inherit the socket %s: %w; only serve itself may set %s", name, err, socketsVariable)
		}
		context.AfterFunc(retired, func() { l.Close() })
		p.Sockets[name] = &retiringListener{Listener: l, retired: retired, closed: make(chan struct{})}
	}
	return p, release, nil
}

// Ready tells the supervisor that this worker is serving.
func (p *Parent) Ready() error {
	pipe := os.NewFile(readyFD, "the supervisor's pipe")
	defer pipe.Close()
	_, err := pipe.Write([]byte{1})
	return err
}

// A retiringListener hides from its server that the socket was closed at retirement.
type retiringListener struct {
	net.Listener
	retired context.Context
	closed  chan struct{}
	once    sync.Once
}

func (l *retiringListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil && l.retired.Err() != nil {
		<-l.closed
	}
	return conn, err
}

func (l *retiringListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	_ = l.Listener.Close() // It fails if retirement has closed it already.
	return nil
}
