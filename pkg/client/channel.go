package client

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast"
	"github.com/tickyard/tickyard/internal/transport/rtc/pion"
)

// channelPatience is how long play may stay on the relay before the channel is
// given up for a new one, which finds the way again after a change of network.
const channelPatience = 15 * time.Second

// A host is a pod that the match is on, or moving to, with the attempts at a data
// channel to it.
type host struct {
	id      string
	life    context.Context
	forget  context.CancelFunc
	channel *channel // the latest attempt, or nil
}

// A channel is one attempt at a data channel.
type channel struct {
	id      int
	peer    peer
	open    atomic.Bool
	answers chan control.Message
}

// A peer is pion's, or a load test's light one.
type peer interface {
	Offer() (string, error)
	Send(message []byte)
	Close() error
}

// reach starts on a channel to a host. Unless the match is only moving there, it
// gives up those to any other.
func (m *Match) reach(id string, moving bool) {
	m.hosts = slices.DeleteFunc(m.hosts, func(h *host) bool {
		if h.id != id && !moving {
			h.forget()
		}
		return h.life.Err() != nil
	})
	if !m.client.options.NoWebRTC && !slices.ContainsFunc(m.hosts, func(h *host) bool { return h.id == id }) {
		h := &host{id: id}
		h.life, h.forget = context.WithCancel(m.life)
		m.hosts = append(m.hosts, h)
		m.client.running.Go(func() { m.keepChannel(h) })
	}
}

func (h *host) open() bool { return h.channel != nil && h.channel.open.Load() }

func (m *Match) hasChannel() bool { return slices.ContainsFunc(m.hosts, (*host).open) }

// answer passes on the reply to an offer.
func (m *Match) answer(message control.Message) {
	for _, h := range m.hosts {
		if h.channel != nil && h.channel.id == message.ID && len(h.channel.answers) == 0 {
			h.channel.answers <- message
		}
	}
}

// keepChannel makes attempt after attempt. Play does not depend on any of them.
func (m *Match) keepChannel(h *host) {
	for wait := (backoff{time.Second}); ; {
		if m.tryChannel(h) {
			wait = backoff{}
		}
		if !wait.sleep(h.life) {
			return
		}
	}
}

// tryChannel returns when an attempt is over, and reports whether play used it.
func (m *Match) tryChannel(h *host) (used bool) {
	ctx, cancel := context.WithCancel(h.life)
	defer cancel()
	c := &channel{answers: make(chan control.Message, 1)}
	defer c.open.Store(false)
	peer, err := m.newPeer(func() { c.open.Store(ctx.Err() == nil) }, func(error) { cancel() })
	if err != nil {
		return false
	}
	defer peer.Close()
	offer, err := peer.Offer()
	if c.peer = peer; err != nil || !m.offer(h, c, offer) {
		return false
	}

	check := time.NewTicker(time.Second)
	defer check.Stop()
	for working := time.Now(); time.Since(working) < channelPatience; {
		select {
		case answer := <-c.answers:
			if answer.Type != control.Answer || m.accept(peer, answer) != nil {
				return false
			}
		case <-check.C:
			if m.Stats().WebRTC {
				used, working = true, time.Now()
			}
		case <-ctx.Done():
			return used
		}
	}
	return used
}

func (m *Match) newPeer(opened func(), closed func(error)) (peer, error) {
	m.client.mu.Lock()
	light := m.client.rig.Light
	m.client.mu.Unlock()
	if light {
		return m.newLightPeer(opened, closed)
	}
	return pion.NewPeer(pion.PeerConfig{
		LoopbackOnly: m.client.gateway.onLoopback(), OnOpen: opened, OnClose: closed,
		OnMessage: func(packet []byte) { m.receive(netcode.Direct, packet) },
	})
}

func (m *Match) accept(p peer, answer control.Message) error {
	light, ok := p.(*fast.Peer)
	switch {
	case !ok:
		return p.(*pion.Peer).Accept(answer.SDP, turnServers(answer)...)
	case len(answer.ICEServers) == 0:
		return light.Accept(answer.SDP)
	}
	m.client.mu.Lock()
	defer m.client.mu.Unlock()
	m.client.rig.Light = false
	return errors.New("only pion can use TURN")
}

func turnServers(answer control.Message) (servers []webrtc.ICEServer) {
	for _, s := range answer.ICEServers {
		servers = append(servers, webrtc.ICEServer{URLs: s.URLs, Username: s.Username, Credential: s.Credential})
	}
	return servers
}

func (m *Match) offer(h *host, c *channel, sdp string) bool {
	m.client.mu.Lock()
	defer m.client.mu.Unlock()
	if !m.attached || h.life.Err() != nil {
		return false
	}
	m.offers++
	h.channel, c.id = c, m.offers
	m.client.conn.tell(control.Message{Type: control.Offer, ID: c.id, Host: h.id, SDP: sdp})
	return true
}
