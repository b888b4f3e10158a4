package wsserver

import (
	"errors"
	"net"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/tickyard/tickyard/internal/transport/rawtcp"
)

// maxUnsent bounds what a socket holds for a client that does not read. Frames wait in the outbox
// while it holds anything, so only the replies of TLS itself can add to one outbox's worth.
const maxUnsent = 16 << 20

var errUnsent = errors.New("too much is waiting to be sent")

type listener struct{ net.Listener }

func pollableListener(l net.Listener) net.Listener { return listener{l} }

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return &socket{Conn: tcp, tcp: tcp}, nil
	}
	return conn, err
}

// A socket is an ordinary connection until a poller takes it over. From then on neither its Read nor
// its Write waits, and TLS goes on using it just the same.
type socket struct {
	net.Conn
	tcp *net.TCPConn

	// These are set when a poller takes over.
	fd int
	// onBlocked is told whether the socket has bytes that the kernel did not take.
	onBlocked func(blocked bool)

	// arrived is what the poller has just read. Only the poller's goroutine uses it.
	arrived []byte
	// records belongs to whoever reads: first the HTTP server, and then the poller.
	records recordCounter

	mu     sync.Mutex
	unsent []byte
}

// socketUnder returns the socket that a connection wraps, or nil.
func socketUnder(conn net.Conn) *socket {
	for {
		switch c := conn.(type) {
		case *socket:
			return c
		case interface{ NetConn() net.Conn }:
			conn = c.NetConn()
		default:
			return nil
		}
	}
}

func (s *socket) polled() bool { return s.onBlocked != nil }

// duplicate returns a second descriptor for the socket, which Go's own poller does not know.
func (s *socket) duplicate() (fd int, err error) {
	raw, err := s.tcp.SyscallConn()
	if err != nil {
		return 0, err
	}
	controlErr := raw.Control(func(original uintptr) { fd, err = unix.FcntlInt(original, unix.F_DUPFD_CLOEXEC, 0) })
	return fd, errors.Join(controlErr, err)
}

// takeOver closes the original descriptor, or Go's poller would still wake a thread for each packet.
func (s *socket) takeOver(fd int, onBlocked func(bool)) {
	s.fd, s.onBlocked = fd, onBlocked
	_ = s.tcp.Close()
}

// errDrained says that all that arrived has been read. TLS carries on after a temporary error.
var errDrained error = unix.EAGAIN

func (s *socket) Read(p []byte) (int, error) {
	if !s.polled() {
		n, err := s.tcp.Read(p)
		s.records.add(p[:n])
		return n, err
	}
	if len(s.arrived) == 0 {
		s.records.removeAll()
		return 0, errDrained
	}
	n := copy(p, s.arrived)
	s.arrived = s.arrived[n:]
	s.records.add(p[:n])
	return n, nil
}

// drained reports whether it is certain that another read would find nothing, here or in TLS.
func (s *socket) drained() bool { return len(s.arrived) == 0 && s.records.unread == 0 }

func (s *socket) Write(p []byte) (int, error) {
	if !s.polled() {
		return s.tcp.Write(p)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case len(s.unsent) > maxUnsent:
		return 0, errUnsent
	case len(s.unsent) > 0:
		s.unsent = append(s.unsent, p...)
		return len(p), nil
	}
	n, err := s.send(p)
	if err != nil {
		return 0, err
	}
	if n < len(p) {
		s.unsent = append(s.unsent, p[n:]...)
		s.onBlocked(true)
	}
	return len(p), nil
}

func (s *socket) blocked() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.unsent) > 0
}

// sendUnsent gives the kernel as much as it now takes.
func (s *socket) sendUnsent() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	n, err := s.send(s.unsent)
	s.unsent = s.unsent[n:]
	if len(s.unsent) == 0 {
		s.unsent = nil
		s.onBlocked(false)
	}
	return err
}

// send returns how many bytes the kernel took, which may be none.
func (s *socket) send(p []byte) (int, error) {
	n, err := rawtcp.Send(s.fd, p)
	if errors.Is(err, unix.EAGAIN) {
		return 0, nil
	}
	return n, err
}

func (s *socket) Close() error {
	if !s.polled() {
		return s.tcp.Close()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onBlocked(false)
	return unix.Close(s.fd)
}
