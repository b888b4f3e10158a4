// Package rtctest plays a small game over an endpoint, and holds the tests that
// every endpoint must pass.
//
// The server sends a snapshot every second tick, and the client an input every
// tick. An input names the newest snapshot that the client has, so the server
// alone can tell how both directions are doing. A client echoes any message
// that is not a snapshot.
//
//	+--------+---------+
//	| tick 4 | 0 ...   |   a snapshot, 100 bytes
//	+--------+---------+
//	| tick 4 | 0 ...   |   an input, 15 bytes
//	+--------+---------+
package rtctest

import (
	"bytes"
	"encoding/binary"
	"maps"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/transport/rtc"
)

const (
	tickLength   = time.Second / 60
	snapshotSize = 100
	inputSize    = 15
)

// Listen is how a package makes its endpoint.
type Listen func(rtc.Config) (rtc.Endpoint, error)

// A Server is a loop that runs on the test's goroutine, and only while the test
// waits. Its clock counts ticks, so a busy machine cannot time a link out.
type Server struct {
	rtc.Endpoint
	// Proxy is set by [NewProxiedServer].
	Proxy *testenv.Proxy

	t       *testing.T
	ticker  *time.Ticker
	tick    uint32
	now     time.Time
	players []*Player
	clients []*Client

	mu    sync.Mutex
	drops map[string]int
}

// NewServer listens on a free port of ip until the test ends.
func NewServer(t *testing.T, listen Listen, ip netip.Addr, advertise ...netip.Addr) *Server {
	t.Helper()
	s := &Server{t: t, ticker: time.NewTicker(tickLength), now: time.Now(), drops: map[string]int{}}
	var err error
	s.Endpoint, err = listen(rtc.Config{Listen: netip.AddrPortFrom(ip, 0), Advertise: advertise, Dropped: func(reason string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.drops[reason]++
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// NewProxiedServer returns a server on ip that is reached through a proxy.
func NewProxiedServer(t *testing.T, listen Listen, ip, proxyIP netip.Addr, c testenv.Conditions) *Server {
	t.Helper()
	s := NewServer(t, listen, ip, proxyIP)
	s.Proxy = testenv.NewProxy(t, proxyIP, s.Addr(), 1)
	s.Proxy.Set(c)
	return s
}

// Drops returns the counts so far, by reason.
func (s *Server) Drops() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.drops)
}

// Run runs the loop for a number of ticks.
func (s *Server) Run(ticks int) {
	for range ticks {
		<-s.ticker.C
		s.tick++
		s.now = s.now.Add(tickLength)
		s.Poll(s.now)
		for _, p := range s.players {
			p.step()
		}
		s.Flush(s.now)
		for _, c := range s.clients {
			c.step()
		}
	}
}

// Until runs the loop until ready reports true, and returns the ticks it took.
func (s *Server) Until(what string, ready func() bool) (ticks int) {
	s.t.Helper()
	for deadline := time.Now().Add(testenv.Patience); !ready(); ticks++ {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting for %s; drops: %v", what, s.Drops())
		}
		s.Run(1)
	}
	return ticks
}

// Skip moves the loop's clock on, and runs one tick.
func (s *Server) Skip(d time.Duration) {
	s.now = s.now.Add(d)
	s.Run(1)
}

// Admit answers an offer.
func (s *Server) Admit(offer string) (p *Player, answer string) {
	s.t.Helper()
	p = &Player{server: s}
	answer, link, err := s.Answer(s.t.Context(), offer, p)
	if err != nil {
		s.t.Fatal(err)
	}
	p.link = link
	s.players = append(s.players, p)
	return p, answer
}

// A Player is the server's end of a link. It fails the test if the endpoint
// calls it out of order.
type Player struct {
	// Open reports whether the link ever opened.
	Open bool
	// Cause is why the link closed.
	Cause error

	server            *Server
	link              rtc.Link
	ended             bool
	inputs, snapshots int
	newest            uint32 // the latest snapshot that an input named
	echoes            [][]byte
	onInput           func()
}

// Opened implements [rtc.Handler].
func (p *Player) Opened() {
	if p.Open || p.ended {
		p.server.t.Error("Opened came twice, or after the end")
	}
	p.Open = true
}

// Received implements [rtc.Handler].
func (p *Player) Received(message []byte) {
	if !p.Open || p.ended {
		p.server.t.Error("Received came before Opened, or after the end")
	}
	if len(message) != inputSize {
		p.echoes = append(p.echoes, bytes.Clone(message))
		return
	}
	p.inputs++
	p.newest = max(p.newest, binary.BigEndian.Uint32(message))
	if p.onInput != nil {
		p.onInput()
	}
}

// Closed implements [rtc.Handler].
func (p *Player) Closed(cause error) {
	if p.ended || cause == nil {
		p.server.t.Errorf("Closed(%v) came after the end, or without a cause", cause)
	}
	p.ended, p.Cause = true, cause
}

// Send sends a message beside the snapshots.
func (p *Player) Send(message []byte) { p.link.Send(message) }

// Close closes the link.
func (p *Player) Close() {
	p.ended = true
	p.link.Close()
}

func (p *Player) step() {
	if p.Open && !p.ended && p.server.tick%2 == 0 {
		p.snapshots++
		p.link.Send(stamped(p.server.tick, snapshotSize))
	}
}

func stamped(tick uint32, size int) []byte {
	message := make([]byte, size)
	binary.BigEndian.PutUint32(message, tick)
	return message
}
