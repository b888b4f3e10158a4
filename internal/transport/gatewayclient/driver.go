package gatewayclient

import (
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/rtc/pion"
)

// A Driver gives one match its ticks, its predictor and its links. To change one of those,
// embed a [StandardDriver]. Start and NewPredictor must not call back into the match.
type Driver interface {
	// Start arranges for [Match.Update] to be called once a tick.
	Start()
	NewPredictor(prediction.Config) *prediction.Predictor
	NewPeer(PeerConfig) (Peer, error)
	// ToRelay carries a packet to [Match.SendOnRelay].
	ToRelay(packet []byte)
	// FromRelay carries a packet from the WebSocket to [Match.Receive].
	FromRelay(packet []byte)
}

// PeerConfig says how a [Peer] connects, and whom it tells.
type PeerConfig = pion.PeerConfig

// A Peer is the client's end of a data channel.
type Peer interface {
	Offer() (sdp string, err error)
	Accept(sdp string, turn []control.ICEServer) error
	// Send never waits, and drops the packet if the channel is not open.
	Send(packet []byte)
	Close() error
}

// A StandardDriver ticks its match on a goroutine of its own, and uses pion for WebRTC.
type StandardDriver struct{ Match *Match }

// Start implements [Driver].
func (d StandardDriver) Start() { d.Match.client.goroutines.Go(d.run) }

func (d StandardDriver) run() {
	ticker := time.NewTicker(d.Match.TickInterval())
	defer ticker.Stop()
	for more := true; more; {
		select {
		case <-ticker.C:
		case <-d.Match.client.ctx.Done():
		}
		more = d.Match.Update(time.Now())
	}
}

// NewPredictor implements [Driver].
func (StandardDriver) NewPredictor(c prediction.Config) *prediction.Predictor {
	return prediction.New(c)
}

// NewPeer implements [Driver].
func (StandardDriver) NewPeer(c PeerConfig) (Peer, error) {
	peer, err := pion.NewPeer(c)
	if err != nil {
		return nil, err
	}
	return pionPeer{peer}, nil
}

// ToRelay implements [Driver].
func (d StandardDriver) ToRelay(packet []byte) { d.Match.SendOnRelay(packet) }

// FromRelay implements [Driver].
func (d StandardDriver) FromRelay(packet []byte) { d.Match.Receive(netcode.Relay, packet) }

type pionPeer struct{ *pion.Peer }

func (p pionPeer) Accept(sdp string, turn []control.ICEServer) error {
	var servers []webrtc.ICEServer
	for _, s := range turn {
		servers = append(servers, webrtc.ICEServer{URLs: s.URLs, Username: s.Username, Credential: s.Credential})
	}
	return p.Peer.Accept(sdp, servers...)
}
