package testenv

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"syscall"
	"testing"
)

// SecondLoopback is for a [Proxy] that stands in front of the same port on
// 127.0.0.1. It needs no namespace.
var SecondLoopback = netip.MustParseAddr("127.0.0.2")

// maxClients bounds a proxy's sockets.
const maxClients = 1024

// A Proxy is a bad network between UDP clients and one server. Like a NAT, it
// gives each client a socket of its own toward the server.
type Proxy struct {
	// Up leads to the server, and Down back. All clients share them.
	Up, Down *Path

	tb      testing.TB
	front   *net.UDPConn
	server  netip.AddrPort
	readers sync.WaitGroup

	mu     sync.Mutex
	closed bool
	backs  map[netip.AddrPort]*net.UDPConn // by client
}

// NewProxy listens on ip at the server's port until the test ends. A server
// that binds one address and advertises ip is thus reached through the proxy.
// The seed decides the loss and the jitter.
func NewProxy(tb testing.TB, ip netip.Addr, server netip.AddrPort, seed uint64) *Proxy {
	tb.Helper()
	if !Isolated() && (!ip.IsLoopback() || !server.Addr().IsLoopback()) {
		tb.Fatalf("a proxy from %v to %v must run inside testenv.Isolate", ip, server)
	}
	front, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip, server.Port())))
	if errors.Is(err, syscall.EADDRNOTAVAIL) {
		Skip(tb, "needs the local address %v: %v", ip, err)
	}
	if err != nil {
		tb.Fatal(err)
	}
	_ = front.SetReadBuffer(4 << 20) // the kernel may grant less
	p := &Proxy{
		Up:     newPath(seed, 0),
		Down:   newPath(seed, 1),
		tb:     tb,
		front:  front,
		server: server,
		backs:  map[netip.AddrPort]*net.UDPConn{},
	}
	p.read(front, func(packet []byte, client netip.AddrPort) {
		p.Up.carry(packet, func(packet []byte) {
			if back := p.back(client); back != nil {
				_, _ = back.WriteToUDPAddrPort(packet, server)
			}
		})
	})
	tb.Cleanup(p.close)
	return p
}

// Addr returns the address that clients send to.
func (p *Proxy) Addr() netip.AddrPort {
	return p.front.LocalAddr().(*net.UDPAddr).AddrPort()
}

// Set puts the same conditions on both directions.
func (p *Proxy) Set(c Conditions) {
	p.Up.Set(c)
	p.Down.Set(c)
}

// Rebind gives every client a new address as the server sees it. What the
// server sends to the old one is lost.
func (p *Proxy) Rebind() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for client, old := range p.backs {
		p.backs[client] = p.open(client) // first, so that the port differs
		if old != nil {
			old.Close()
		}
	}
}

// back returns the client's socket toward the server, or nil.
func (p *Proxy) back(client netip.AddrPort) *net.UDPConn {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.backs[client] == nil && !p.closed && len(p.backs) < maxClients {
		p.backs[client] = p.open(client)
	}
	return p.backs[client]
}

func (p *Proxy) open(client netip.AddrPort) *net.UDPConn {
	back, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(p.server.Addr(), 0)))
	if err != nil {
		p.tb.Errorf("proxy: %v", err)
		return nil
	}
	p.read(back, func(packet []byte, _ netip.AddrPort) {
		p.Down.carry(packet, func(packet []byte) { _, _ = p.front.WriteToUDPAddrPort(packet, client) })
	})
	return back
}

// read passes on what arrives until conn is closed.
func (p *Proxy) read(conn *net.UDPConn, arrived func(packet []byte, from netip.AddrPort)) {
	p.readers.Go(func() {
		buffer := make([]byte, 4096)
		for {
			n, from, err := conn.ReadFromUDPAddrPort(buffer)
			if errors.Is(err, net.ErrClosed) {
				return
			}
			if err == nil {
				arrived(buffer[:n], from)
			}
		}
	})
}

func (p *Proxy) close() {
	p.mu.Lock()
	p.closed = true
	p.front.Close()
	for _, back := range p.backs {
		if back != nil {
			back.Close()
		}
	}
	p.mu.Unlock()
	p.readers.Wait()
	p.Up.close()
	p.Down.close()
}
