//go:build e2e

package e2e

import (
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

// A tcpProxy passes connections to whichever of some addresses answers, in turn, as
// a load balancer does. It can be cut, or made to hang.
type tcpProxy struct {
	address  string
	accepted atomic.Int32
	hung     sync.RWMutex // nothing reaches the targets while it is locked

	mu   sync.Mutex
	cut  bool
	open []net.Conn
}

func newTCPProxy(tb testing.TB, host netip.Addr, targets ...string) *tcpProxy {
	port := netip.MustParseAddrPort(testenv.FreeAddress(tb)).Port()
	listener := must(net.Listen("tcp", netip.AddrPortFrom(host, port).String()))
	s := &tcpProxy{address: listener.Addr().String()}
	tb.Cleanup(func() { _ = listener.Close(); s.setCut(true) })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.pass(conn, targets)
		}
	}()
	return s
}

var loopback = netip.MustParseAddr("127.0.0.1")

func (s *tcpProxy) pass(conn net.Conn, targets []string) {
	defer conn.Close()
	s.mu.Lock()
	cut := s.cut
	s.open = append(s.open, conn)
	s.mu.Unlock()
	for i, first := 0, int(s.accepted.Add(1)); i < len(targets) && !cut; i++ {
		if target, err := net.Dial("tcp", targets[(first+i)%len(targets)]); err == nil {
			go func() { _, _ = io.Copy(gated{target, &s.hung}, conn); _ = target.Close() }()
			_, _ = io.Copy(conn, target)
			return
		}
	}
}

type gated struct {
	io.Writer
	gate *sync.RWMutex
}

func (g gated) Write(p []byte) (int, error) {
	g.gate.RLock()
	defer g.gate.RUnlock()
	return g.Writer.Write(p)
}

// setCut closes every open connection, and says whether to refuse new ones.
func (s *tcpProxy) setCut(cut bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cut = cut
	for _, conn := range s.open {
		_ = conn.Close()
	}
	s.open = nil
}
