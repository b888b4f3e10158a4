package pion

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/tickyard/tickyard/internal/transport/rtc"
)

// PeerConfig says how a [Peer] connects and whom it tells. The callbacks may
// be nil. They run on the peer's goroutines, and may call its methods.
type PeerConfig struct {
	// LoopbackOnly keeps the peer to IPv4 loopback addresses, its own and the server's,
	// and so away from TURN servers.
	LoopbackOnly bool
	// OnOpen is called once, before any OnMessage.
	OnOpen func()
	// OnMessage is called with one message at a time, and may keep it.
	OnMessage func(message []byte)
	// OnClose is called once if the channel fails to open or ends, unless the
	// cause is Close.
	OnClose func(cause error)
}

// A Peer is a client's end of the channel. It is safe for concurrent use, as long as
// Offer returns before Accept is called.
type Peer struct {
	channel      *channel
	loopbackOnly bool
	offer        webrtc.SessionDescription
	open         atomic.Bool
	closed       chan struct{} // closed once the sockets are released
}

var errClosedHere = errors.New("the peer was closed")

// NewPeer returns a peer that is ready to make an offer. Close it after use.
func NewPeer(config PeerConfig) (*Peer, error) {
	settings := baseSettings()
	// By default ICE gives up on an address after 1.4 s without an answer.
	settings.SetICEMaxBindingRequests(uint16(rtc.OpenTimeout / (200 * time.Millisecond)))
	// By default it also waits 2 s for a better path than TURN, which is most of the time that a
	// room's move allows.
	settings.SetRelayAcceptanceMinWait(500 * time.Millisecond)
	if config.LoopbackOnly {
		settings.SetIPFilter(net.IP.IsLoopback)
		settings.SetRemoteIPFilter(net.IP.IsLoopback)
	}
	p := &Peer{loopbackOnly: config.LoopbackOnly, closed: make(chan struct{})}
	opened := func() {
		p.open.Store(true)
		if config.OnOpen != nil && p.channel.ended.Err() == nil {
			config.OnOpen()
		}
	}
	received := func(message []byte) {
		if config.OnMessage != nil && p.channel.ended.Err() == nil {
			config.OnMessage(message)
		}
	}
	var err error
	if p.channel, err = newChannel(settings, webrtc.Configuration{}, opened, received); err != nil {
		return nil, err
	}
	context.AfterFunc(p.channel.ended, func() {
		p.channel.conn.Close()
		close(p.closed)
		if cause := context.Cause(p.channel.ended); config.OnClose != nil && !errors.Is(cause, errClosedHere) {
			config.OnClose(cause)
		}
	})
	return p, nil
}

// Offer returns the SDP offer. It has no candidates: the server does without, and they
// cannot be gathered before the TURN servers are known.
func (p *Peer) Offer() (string, error) {
	var err error
	if p.offer, err = p.channel.conn.CreateOffer(nil); err != nil {
		return "", fmt.Errorf("making a WebRTC offer: %w", err)
	}
	return p.offer.SDP, nil
}

// Accept takes the server's answer to Offer and starts to connect, directly and through
// any TURN servers. Either OnOpen or OnClose follows within [rtc.OpenTimeout].
func (p *Peer) Accept(answer string, turn ...webrtc.ICEServer) error {
	conn := p.channel.conn
	if len(turn) > 0 && !p.loopbackOnly {
		if err := conn.SetConfiguration(webrtc.Configuration{ICEServers: turn}); err != nil {
			return fmt.Errorf("setting the TURN servers: %w", err)
		}
	}
	err := conn.SetLocalDescription(p.offer)
	if err == nil {
		err = conn.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: answer})
	}
	if err != nil {
		return fmt.Errorf("accepting a WebRTC answer: %w", err)
	}
	timeout := time.AfterFunc(rtc.OpenTimeout, func() {
		if !p.open.Load() {
			p.channel.end(rtc.ErrNotOpened)
		}
	})
	context.AfterFunc(p.channel.ended, func() { timeout.Stop() })
	return nil
}

// Send copies a message and sends it. It never blocks, and drops the message
// if the channel is not open or is backed up.
func (p *Peer) Send(message []byte) {
	p.channel.send(message)
}

// Close tells the server, ends the channel and releases its sockets. A
// callback that has already begun may still be running when it returns.
func (p *Peer) Close() error {
	p.channel.end(errClosedHere)
	<-p.closed
	return nil
}
