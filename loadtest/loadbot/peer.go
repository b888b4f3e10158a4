package loadbot

import (
	"errors"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/gatewayclient"
	"github.com/tickyard/tickyard/internal/transport/impair"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast"
)

// A pacedPeer is a peer that does some of its work when the pacer calls it.
type pacedPeer interface {
	// Poll is called before each tick.
	Poll(now time.Time)
	// Pump is called between ticks on a bad network.
	Pump(now time.Time)
}

// A lightPeer has no goroutine. Its bad network lies below SCTP, where a real one would be.
type lightPeer struct {
	*fast.Peer
	driver *driver
}

func newLightPeer(d *driver, c gatewayclient.PeerConfig) (gatewayclient.Peer, error) {
	// The peer reads once a tick, so a datagram has waited half a tick on average.
	impairment := impair.New(d.config.Network, false, d.Match.TickInterval()/2)
	peer, err := fast.NewPeer(fast.PeerConfig{
		LoopbackOnly: c.LoopbackOnly, Impairment: impairment, OnOpen: c.OnOpen, OnMessage: c.OnMessage, OnClose: c.OnClose,
	})
	if err != nil {
		return nil, err
	}
	p := &lightPeer{Peer: peer, driver: d}
	d.addPeer(p)
	return p, nil
}

func (p *lightPeer) Accept(sdp string, turn []control.ICEServer) error {
	if len(turn) > 0 {
		p.driver.needsPion.Store(true) // The client's next attempt uses pion.
		return errors.New("only pion can use TURN")
	}
	return p.Peer.Accept(sdp)
}

func (p *lightPeer) Close() error {
	p.driver.removePeer(p)
	return p.Peer.Close()
}

// An impairedPeer is a pion peer whose game packets are delayed and lost.
type impairedPeer struct {
	gatewayclient.Peer
	driver     *driver
	impairment *impair.Network
	deliver    func(packet []byte)
}

func newImpairedPeer(d *driver, c gatewayclient.PeerConfig) (gatewayclient.Peer, error) {
	p := &impairedPeer{driver: d, impairment: impair.New(d.config.Network, false, 0), deliver: c.OnMessage}
	c.OnMessage = func(packet []byte) { p.impairment.Incoming(time.Now(), packet) }
	peer, err := d.StandardDriver.NewPeer(c)
	if err != nil {
		return nil, err
	}
	p.Peer = peer
	d.addPeer(p)
	return p, nil
}

func (p *impairedPeer) Send(packet []byte) { p.impairment.Outgoing(time.Now(), packet) }

func (p *impairedPeer) Poll(now time.Time) { p.Pump(now) }

func (p *impairedPeer) Pump(now time.Time) { p.impairment.Flush(now, p.Peer.Send, p.deliver) }

func (p *impairedPeer) Close() error {
	p.driver.removePeer(p)
	return p.Peer.Close()
}
