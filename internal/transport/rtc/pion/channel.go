// Package pion carries the game's data channel on a full pion PeerConnection:
// an [rtc.Endpoint] for the server, and a [Peer] for Go clients.
package pion

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/webrtc/v4"

	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/rtc/internal/session"
)

const (
	// window is the floor of the congestion window, and the most that may be
	// unacknowledged. With less, messages queue for seconds after an outage.
	window = 128 << 10
	// lifetimeMillis stands in for "no retransmits". With MaxRetransmits 0 pion
	// abandons each message as it sends it, so every SACK draws a FORWARD-TSN
	// and every FORWARD-TSN a SACK (pion/sctp#505).
	lifetimeMillis = 50
	// checkInterval is the time between a peer's consent checks, which are also
	// how the server learns that the peer's address has changed.
	checkInterval = 2 * time.Second
)

// baseSettings returns the settings that both ends share.
func baseSettings() webrtc.SettingEngine {
	s := webrtc.SettingEngine{LoggerFactory: session.NoLog}
	s.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6})
	s.SetIncludeLoopbackCandidate(true)
	s.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	s.SetICETimeouts(rtc.ConsentTimeout/2, rtc.ConsentTimeout/2, checkInterval)
	s.SetDTLSRetransmissionInterval(session.FlightInterval)
	s.SetSCTPMinCwnd(window)
	s.SetSCTPMaxReceiveBufferSize(2 * window)
	s.SetSCTPMaxMessageSize(rtc.MaxMessage)
	return s
}

// A channel is a PeerConnection with the game's one data channel.
type channel struct {
	conn *webrtc.PeerConnection
	data *webrtc.DataChannel

	// ended is done, with the cause, once the channel is of no more use.
	ended context.Context
	end   context.CancelCauseFunc
}

// newChannel calls opened once and before any received, on pion's goroutines.
func newChannel(s webrtc.SettingEngine, c webrtc.Configuration, opened func(), received func([]byte)) (*channel, error) {
	// Left alone, pion would set up codecs and interceptors for media.
	conn, err := webrtc.NewAPI(
		webrtc.WithSettingEngine(s),
		webrtc.WithMediaEngine(&webrtc.MediaEngine{}),
		webrtc.WithInterceptorRegistry(&interceptor.Registry{}),
	).NewPeerConnection(c)
	if err != nil {
		return nil, fmt.Errorf("making a PeerConnection: %w", err)
	}
	data, err := conn.CreateDataChannel(rtc.ChannelLabel, &webrtc.DataChannelInit{
		ID:                new(uint16(rtc.ChannelID)),
		Negotiated:        new(true),
		Ordered:           new(false),
		MaxPacketLifeTime: new(uint16(lifetimeMillis)),
	})
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("making a data channel: %w", err)
	}
	ch := &channel{conn: conn, data: data}
	ch.ended, ch.end = context.WithCancelCause(context.Background())

	// pion announces the opening on a goroutine that a message can overtake.
	opened = sync.OnceFunc(opened)
	data.OnOpen(opened)
	data.OnMessage(func(m webrtc.DataChannelMessage) {
		opened()
		received(m.Data)
	})
	data.OnClose(func() { ch.end(rtc.ErrPeerClosed) })
	conn.OnDataChannel(func(*webrtc.DataChannel) {
		ch.end(fmt.Errorf("%w: the peer opened a second channel", rtc.ErrHandshake))
	})
	conn.OnConnectionStateChange(ch.stateChanged)
	return ch, nil
}

func (ch *channel) stateChanged(state webrtc.PeerConnectionState) {
	switch {
	case state == webrtc.PeerConnectionStateClosed:
		ch.end(rtc.ErrPeerClosed)
	case state != webrtc.PeerConnectionStateFailed:
	case ch.conn.ICEConnectionState() == webrtc.ICEConnectionStateFailed:
		ch.end(rtc.ErrSilent)
	default:
		ch.end(rtc.ErrHandshake)
	}
}

// send never blocks. It returns why it dropped the message, or "".
func (ch *channel) send(message []byte) (dropped string) {
	if len(message) > rtc.MaxMessage {
		return rtc.DropOversized
	}
	if ch.data.BufferedAmount()+uint64(len(message)) > window || ch.data.Send(message) != nil {
		return rtc.DropUnsent
	}
	return ""
}

// setLocalDescription makes d the local description and waits for its candidates.
func (ch *channel) setLocalDescription(ctx context.Context, d webrtc.SessionDescription) error {
	gathered := webrtc.GatheringCompletePromise(ch.conn)
	if err := ch.conn.SetLocalDescription(d); err != nil {
		return err
	}
	select {
	case <-gathered:
		return nil
	case <-ch.ended.Done():
		return context.Cause(ch.ended)
	case <-ctx.Done():
		return ctx.Err()
	}
}
