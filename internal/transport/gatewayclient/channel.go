package gatewayclient

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// A match has a channel to the pod that runs its room, and one to the pod that it is moving to.
	maxChannels = 2
	// A channel that carries no play for its idle timeout is negotiated again. The timeout
	// doubles each time, for the networks on which UDP never works.
	firstIdleTimeout   = 5 * time.Second
	longestIdleTimeout = 30 * time.Second
	firstOfferWait     = time.Second
	longestOfferWait   = 30 * time.Second
	// A channel that has carried play for channelStableAfter resets both of those waits.
	channelStableAfter = 10 * time.Second
)

// channels keeps a data channel to each pod of a match. Play does not depend on any of them.
// The client's mutex guards it.
type channels struct {
	match       *Match
	closed      bool
	list        []*channel // The first leads to the pod that has the room.
	lastOfferID int
}

// A channel is the series of attempts at a data channel to one pod.
type channel struct {
	host        string
	attempt     *attempt  // It is nil between attempts.
	retryAt     time.Time // No attempt begins before this.
	failures    backoff
	idleTimeout time.Duration
	// These are the last ticks in which play did and did not rely on WebRTC.
	usedAt, unusedAt time.Time
}

// An attempt is one offer, and the connection that may come of it.
type attempt struct {
	id     int
	peer   Peer // It is nil until the offer is sent.
	open   atomic.Bool
	failed atomic.Bool
	answer chan control.Message
	cancel context.CancelFunc
}

// add begins a channel to a pod that the room is moving to, in place of any earlier target's.
func (cs *channels) add(host string) {
	if cs.closed || slices.ContainsFunc(cs.list, func(c *channel) bool { return c.host == host }) {
		return
	}
	if len(cs.list) == maxChannels {
		cs.list[maxChannels-1].stop()
		cs.list = cs.list[:maxChannels-1]
	}
	cs.list = append(cs.list, &channel{
		host: host, idleTimeout: firstIdleTimeout,
		failures: backoff{first: firstOfferWait, longest: longestOfferWait, random: cs.match.client.config.Random},
	})
}

// keepOnly closes the channels to every pod but the one that has the room.
func (cs *channels) keepOnly(host string) {
	var kept []*channel
	for _, c := range cs.list {
		if c.host == host {
			kept = append(kept, c)
		} else {
			c.stop()
		}
	}
	cs.list = kept
	cs.add(host)
}

func (cs *channels) close() {
	for _, c := range cs.list {
		c.stop()
	}
	cs.list, cs.closed = nil, true
}

// answered passes on the answer to an offer, or its refusal.
func (cs *channels) answered(m control.Message) {
	for _, c := range cs.list {
		if c.attempt != nil && c.attempt.id == m.ID && len(c.attempt.answer) == 0 {
			c.attempt.answer <- m
		}
	}
}

// openPeers returns the peers whose channels are open, followed by nils.
func (cs *channels) openPeers() (peers [maxChannels]Peer) {
	n := 0
	for _, c := range cs.list {
		if c.attempt != nil && c.attempt.open.Load() {
			peers[n] = c.attempt.peer
			n++
		}
	}
	return peers
}

// tick begins the attempts that are due. A channel can stay open and carry nothing, as after a
// change of address, so inUse says whether the predictor relies on WebRTC.
func (cs *channels) tick(now time.Time, inUse bool) {
	for _, c := range cs.list {
		c.observe(now, inUse)
		idle := c.attempt != nil && now.Sub(c.usedAt) >= c.idleTimeout
		due := c.attempt == nil && !now.Before(c.retryAt)
		if !idle && !due {
			continue
		}
		if !cs.match.seat.attached || !cs.match.client.socket.offersWebRTC() {
			continue
		}
		if idle {
			c.idleTimeout = min(2*c.idleTimeout, longestIdleTimeout)
		}
		c.stop()
		c.usedAt = now
		c.attempt = cs.startAttempt(c.host)
	}
}

func (c *channel) observe(now time.Time, inUse bool) {
	if c.attempt != nil && c.attempt.failed.Load() {
		c.stop()
		c.retryAt = now.Add(c.failures.next())
	}
	if !inUse {
		c.unusedAt = now
		return
	}
	c.usedAt = now
	if c.attempt != nil && now.Sub(c.unusedAt) >= channelStableAfter {
		c.idleTimeout = firstIdleTimeout
		c.failures.reset()
	}
}

func (c *channel) stop() {
	if c.attempt != nil {
		c.attempt.cancel()
		c.attempt = nil
	}
}

func (cs *channels) startAttempt(host string) *attempt {
	client := cs.match.client
	ctx, cancel := context.WithCancel(client.ctx)
	cs.lastOfferID++
	a := &attempt{id: cs.lastOfferID, answer: make(chan control.Message, 1), cancel: cancel}
	client.goroutines.Go(func() { a.run(ctx, cs.match, host) })
	return a
}

// run negotiates the channel and holds it open, until it fails or ctx ends. It has a goroutine
// of its own because making and closing a peer take too long to hold the client's mutex for.
func (a *attempt) run(ctx context.Context, m *Match, host string) {
	defer a.failed.Store(true)
	peer, err := m.driver.NewPeer(PeerConfig{
		LoopbackOnly: m.client.gateway().onLoopback(),
		OnOpen:       func() { a.open.Store(true) },
		OnMessage:    func(packet []byte) { m.Receive(netcode.Direct, packet) },
		OnClose: func(error) {
			a.open.Store(false)
			a.cancel()
		},
	})
	if err != nil {
		return
	}
	defer peer.Close()
	sdp, err := peer.Offer()
	if err != nil {
		return
	}

	m.client.mu.Lock()
	a.peer = peer
	if ctx.Err() == nil {
		m.client.socket.send(control.Message{Type: control.Offer, ID: a.id, Host: host, SDP: sdp})
	}
	m.client.mu.Unlock()

	select {
	case answer := <-a.answer:
		if answer.Type != control.Answer {
			return
		}
		if err := peer.Accept(answer.SDP, answer.ICEServers); err != nil {
			return
		}
		<-ctx.Done()
	case <-ctx.Done():
	}
}
