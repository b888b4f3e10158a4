package virtual

import (
	"bytes"
	"context"
	"net/netip"
	"strconv"
	"time"

	"github.com/tickyard/tickyard/internal/transport/rtc"
)

const (
	// handshakeTrips is how many round trips ICE, DTLS and SCTP take to open a channel.
	handshakeTrips = 4
	// maxUnpolled stands for a socket's buffer. It drops the datagrams beyond that many.
	maxUnpolled = 512
)

// WebRTC stands for the data channels between clients and pods. An offer and its answer
// are only a peer's number, but they must take the real way through the cluster.
type WebRTC struct{ peers []*Peer }

// A Peer is a client's end of one data channel.
type Peer struct {
	process *Process
	offer   string
	receive func(packet []byte)

	answered *channel // the pod's end, once a pod has answered
	state    channelState
}

type channelState int

const (
	opening channelState = iota
	opened
	closed
)

// NewPeer returns a peer that has yet to open. receive must not wait.
func (n *WebRTC) NewPeer(p *Process, receive func(packet []byte)) *Peer {
	peer := &Peer{process: p, offer: strconv.Itoa(len(n.peers)), receive: receive}
	n.peers = append(n.peers, peer)
	return peer
}

// Offer returns what the client sends as its SDP.
func (p *Peer) Offer() string { return p.offer }

// Accept starts the handshake with the pod that answered.
func (p *Peer) Accept(answer string) {
	if answer == p.offer && p.answered != nil {
		p.handshake(handshakeTrips)
	}
}

// handshake makes some more round trips, and sends each again until it is answered.
func (p *Peer) handshake(trips int) {
	c := p.answered
	if p.state != opening || c.state == closed {
		return
	}
	if trips == 0 {
		p.state = opened
		return
	}
	w := p.process.world
	retry := w.after(retransmitEvery, p.process, func() { p.handshake(trips) })
	c.toPod(func() {
		if trips == 1 && c.state == opening {
			c.state = opened
			c.handler.Opened()
		}
		c.toPeer(func() {
			if retry.index >= 0 {
				w.cancel(retry)
				p.handshake(trips - 1)
			}
		})
	})
}

// Open reports whether the channel carries packets.
func (p *Peer) Open() bool { return p.state == opened }

// Closed reports whether either end has closed the channel.
func (p *Peer) Closed() bool { return p.state == closed }

// Send sends a packet at most once.
func (p *Peer) Send(packet []byte) {
	if p.state != opened {
		return
	}
	c, packet := p.answered, bytes.Clone(packet)
	c.toPod(func() { c.handler.Received(packet) })
}

// Close ends the channel. The pod hears of that unless the datagram is lost.
func (p *Peer) Close() {
	if c := p.answered; c != nil && p.state != closed {
		c.toPod(func() { c.fail(rtc.ErrPeerClosed) })
	}
	p.state = closed
}

// A channel is a pod's end of a data channel. It implements [rtc.Link].
type channel struct {
	endpoint *endpoint
	peer     *Peer
	handler  rtc.Handler
	up, down *Path

	state   channelState
	heardAt time.Duration
}

// datagram calls arrive at the far end of a path, unless the path loses it.
func (w *World) datagram(path *Path, to *Process, arrive func()) {
	if !path.Cut && !w.Chance(path.Loss) {
		w.after(w.latency(path), to, arrive)
	}
}

// toPod sends a datagram, which takes effect when the pod next polls.
func (c *channel) toPod(effect func()) {
	e := c.endpoint
	e.process.world.datagram(c.up, nil, func() {
		if len(e.unpolled) < maxUnpolled {
			e.unpolled = append(e.unpolled, arrival{c, effect})
		}
	})
}

func (c *channel) toPeer(effect func()) {
	c.peer.process.world.datagram(c.down, c.peer.process, effect)
}

func (c *channel) Send(packet []byte) {
	if c.state != opened {
		return
	}
	c.peer.process.world.mixBytes(packet)
	packet = bytes.Clone(packet)
	c.toPeer(func() {
		if c.peer.state == opened {
			c.peer.receive(packet)
		}
	})
}

func (c *channel) Close() {
	if c.state != closed {
		c.state = closed
		c.toPeer(func() { c.peer.state = closed })
	}
}

func (c *channel) fail(cause error) {
	c.Close()
	c.handler.Closed(cause)
}

// An endpoint is a pod's UDP port. It implements [rtc.Endpoint].
type endpoint struct {
	network  *WebRTC
	process  *Process
	channels []*channel
	unpolled []arrival
}

type arrival struct {
	channel *channel
	effect  func()
}

// NewEndpoint returns the endpoint of a pod's one loop.
func (n *WebRTC) NewEndpoint(p *Process) rtc.Endpoint { return &endpoint{network: n, process: p} }

func (e *endpoint) Answer(_ context.Context, offer string, h rtc.Handler) (string, rtc.Link, error) {
	number, err := strconv.Atoi(offer)
	if err != nil || number < 0 || number >= len(e.network.peers) {
		return "", nil, rtc.ErrBadOffer
	}
	w, peer := e.process.world, e.network.peers[number]
	c := &channel{
		endpoint: e, peer: peer, handler: h, heardAt: w.elapsed,
		up: w.Path(peer.process, e.process), down: w.Path(e.process, peer.process),
	}
	peer.answered = c
	e.channels = append(e.channels, c)
	return offer, c, nil
}

func (e *endpoint) Poll(time.Time) {
	now := e.process.world.elapsed
	for _, a := range e.unpolled {
		if a.channel.state != closed {
			a.channel.heardAt = now
			a.effect()
		}
	}
	e.unpolled = e.unpolled[:0]

	live := e.channels[:0]
	for _, c := range e.channels {
		switch silence := now - c.heardAt; {
		case c.state == closed:
		case c.state == opening && silence > rtc.OpenTimeout:
			c.fail(rtc.ErrNotOpened)
		case silence > rtc.ConsentTimeout:
			c.fail(rtc.ErrSilent)
		default:
			live = append(live, c)
		}
	}
	e.channels = live
}

func (e *endpoint) Flush(time.Time) {}

func (e *endpoint) Addr() netip.AddrPort { return netip.AddrPort{} }

func (e *endpoint) Close() error {
	for _, c := range e.channels {
		c.Close()
	}
	return nil
}
