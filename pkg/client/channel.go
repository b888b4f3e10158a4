package client

import (
	"context"
	"time"

	"github.com/tickyard/tickyard/internal/control"
	"github.com/tickyard/tickyard/internal/netcode"
	"github.com/tickyard/tickyard/internal/rtc/pion"
)

// channelPatience is how long play may stay on the relay before the channel is
// given up for a new one, which finds the way again after a change of network.
const channelPatience = 15 * time.Second

// A channel is one attempt at a data channel.
type channel struct {
	id      int
	peer    *pion.Peer
	answers chan control.Message
}

// answer passes on the reply to an offer. A nil channel does nothing.
func (c *channel) answer(m control.Message) {
	if c != nil && m.ID == c.id {
		select {
		case c.answers <- m:
		default:
		}
	}
}

// keepChannel makes attempt after attempt for as long as the match lasts. Play
// does not depend on any of them.
func (m *Match) keepChannel() {
	for id, wait := 1, (backoff{time.Second}); ; id++ {
		if m.tryChannel(id) {
			wait = backoff{}
		}
		if !wait.sleep(m.life) {
			return
		}
	}
}

// tryChannel returns when an attempt is over, and reports whether play used it.
func (m *Match) tryChannel(id int) (used bool) {
	ctx, cancel := context.WithCancel(m.life)
	defer cancel()
	peer, err := pion.NewPeer(pion.PeerConfig{
		LoopbackOnly: m.client.gateway.onLoopback(),
		OnMessage:    func(packet []byte) { m.receive(netcode.Direct, packet) },
		OnClose:      func(error) { cancel() },
	})
	if err != nil {
		return false
	}
	defer peer.Close()
	offer, err := peer.Offer(ctx)
	c := &channel{id, peer, make(chan control.Message, 1)}
	if err != nil || !m.offer(c, offer) {
		return false
	}

	check := time.NewTicker(time.Second)
	defer check.Stop()
	for working := time.Now(); time.Since(working) < channelPatience; {
		select {
		case answer := <-c.answers:
			if answer.Type != control.Answer || peer.Accept(answer.SDP) != nil {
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

func (m *Match) offer(c *channel, sdp string) bool {
	m.client.mu.Lock()
	defer m.client.mu.Unlock()
	if !m.attached || m.life.Err() != nil {
		return false
	}
	m.channel = c
	m.client.conn.tell(control.Message{Type: control.Offer, ID: c.id, SDP: sdp})
	return true
}
