package rtctest

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/transport/rtc/pion"
)

// A Client is a [pion.Peer] that plays the game on the server's ticks.
type Client struct {
	*pion.Peer
	offer  string
	open   atomic.Bool
	newest atomic.Uint32
	cause  atomic.Pointer[error]
}

// NewClient returns a client that has made its offer. Outside a namespace it
// keeps to loopback.
func (s *Server) NewClient() *Client {
	s.t.Helper()
	c := &Client{}
	var err error
	c.Peer, err = pion.NewPeer(pion.PeerConfig{
		LoopbackOnly: !testenv.Isolated(),
		OnOpen:       func() { c.open.Store(true) },
		OnMessage:    c.received,
		OnClose:      func(cause error) { c.cause.Store(&cause) },
	})
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { c.Close() })
	if c.offer, err = c.Offer(); err != nil {
		s.t.Fatal(err)
	}
	s.clients = append(s.clients, c)
	return c
}

// Join starts to connect a new client.
func (s *Server) Join() (*Player, *Client) {
	s.t.Helper()
	c := s.NewClient()
	return s.connect(c), c
}

func (s *Server) connect(c *Client) *Player {
	s.t.Helper()
	p, answer := s.Admit(c.offer)
	if err := c.Accept(answer); err != nil {
		s.t.Fatal(err)
	}
	return p
}

func (c *Client) received(message []byte) {
	if len(message) == snapshotSize {
		c.newest.Store(max(c.newest.Load(), binary.BigEndian.Uint32(message)))
	} else {
		c.Send(message)
	}
}

func (c *Client) step() {
	if c.open.Load() {
		c.Send(stamped(c.newest.Load(), inputSize))
	}
}

func (c *Client) closed() bool { return c.cause.Load() != nil }
