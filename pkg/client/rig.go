package client

import (
	"math/rand/v2"
	"time"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/prefetch"
	"github.com/tickyard/tickyard/internal/rig"
	"github.com/tickyard/tickyard/internal/transport/impair"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast"
)

// This file has what only a load test's bots do.

// joinBeat has the rig's beat step the match.
func (m *Match) joinBeat() {
	r := m.client.rig
	m.detours[netcode.Relay], m.detours[netcode.Direct] = impair.New(r.Network, true, 0), impair.New(r.Network, false, 0)
	steps := rig.Steps{Period: m.period(), Tick: m.tick, Survey: m.survey}
	if r.Network != (impair.Conditions{}) {
		steps.Between = m.pump
	}
	r.Beat.Join(steps)
}

func (m *Match) tick(now, due time.Time) (more bool) {
	for _, p := range m.lightPeers() {
		if p != nil {
			p.Poll(now)
		}
	}
	m.update(due)
	return m.life.Err() == nil
}

func (m *Match) survey(f *prefetch.Footprint) {
	if p := m.lightPeers()[0]; p != nil {
		p.Survey(f)
	}
	m.client.mu.Lock()
	defer m.client.mu.Unlock()
	f.Add(prefetch.Of(m), prefetch.Of(m.client), prefetch.Behind(m.life), prefetch.Slice(m.hosts))
	if len(m.hosts) > 0 {
		f.Add(prefetch.Of(m.hosts[0]), prefetch.Of(m.hosts[0].channel))
	}
	if m.predictor != nil {
		m.predictor.Survey(f)
	}
}

// lightPeers returns those to the match's pod and to the one that it may be moving to.
func (m *Match) lightPeers() (peers [2]*fast.Peer) {
	m.client.mu.Lock()
	defer m.client.mu.Unlock()
	for i, h := range m.hosts[:min(len(m.hosts), len(peers))] {
		if h.channel != nil {
			peers[i], _ = h.channel.peer.(*fast.Peer)
		}
	}
	return peers
}

// pump moves on the packets that are on detours. A light peer has its own, below SCTP,
// where a real network would be. For the other links they are game packets.
func (m *Match) pump(now time.Time) {
	for _, p := range m.lightPeers() {
		if p != nil {
			p.Pump(now)
		}
	}
	for _, via := range []netcode.Links{netcode.Relay, netcode.Direct} {
		m.detours[via].Move(now, func(packet []byte) {
			m.client.mu.Lock()
			defer m.client.mu.Unlock()
			m.transmit(via, packet)
		}, func(packet []byte) { m.take(via, packet) })
	}
}

func (m *Match) newLightPeer(opened func(), closed func(error)) (*fast.Peer, error) {
	return fast.NewPeer(fast.PeerConfig{
		LoopbackOnly: m.client.gateway.onLoopback(), Detour: impair.New(m.client.rig.Network, false, m.period()/2),
		OnOpen: opened, OnClose: closed, OnMessage: func(packet []byte) { m.take(netcode.Direct, packet) },
	})
}

// fidget gives a bot that cannot see the game a new input about six times a second,
// which is about as often as one that can.
func (m *Match) fidget() {
	if rand.IntN(m.game.TickRate) >= 6 {
		return
	}
	input := m.game.Input.New()
	for i := range input {
		if rand.IntN(2) == 0 {
			input[i] = byte(rand.Uint32())
		}
	}
	m.game.Input.Clamp(input)
	m.predictor.SetInput(input)
}
