package pion

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/stun/v4"
	"github.com/pion/webrtc/v4"

	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/rtc/internal/session"
)

// events are what happened on a link between two polls.
type events struct {
	opened   bool
	messages [][]byte
	cause    error
}

type link struct {
	endpoint *endpoint
	channel  *channel
	handler  rtc.Handler
	finished atomic.Bool // The handler must not be called again.

	// Guarded by endpoint.mu.
	answered bool // Answer has succeeded, so the handler may be called
	listed   bool // in endpoint.ready
	openBy   time.Time
	pending  events

	// Owned by the loop.
	delivering events

	// Owned by pion's ICE agent.
	nominated ice.PriorityAttr
}

func newLink(e *endpoint, local session.Description, h rtc.Handler) (*link, error) {
	l := &link{endpoint: e, handler: h}
	settings := baseSettings()
	settings.SetLite(true)
	settings.SetICEUDPMux(e.mux)
	settings.SetICECredentials(local.Ufrag, local.Password)
	settings.SetICEBindingRequestHandler(l.shouldSwitchTo)
	// The peer's address has passed an ICE check, so a cookie proves nothing new.
	settings.SetDTLSInsecureSkipHelloVerify(true)
	if err := settings.SetAnsweringDTLSRole(webrtc.DTLSRoleServer); err != nil {
		return nil, err
	}
	var err error
	l.channel, err = newChannel(settings, webrtc.Configuration{Certificates: e.certificates()}, l.opened, l.received)
	return l, err
}

// negotiate takes pion through the offer and answer. Its answer goes unused,
// because ours says the same with the advertised addresses.
func (l *link) negotiate(ctx context.Context, remote session.Description) error {
	conn := l.channel.conn
	if err := conn.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: remote.Offer()}); err != nil {
		return err
	}
	answer, err := conn.CreateAnswer(nil)
	if err != nil {
		return err
	}
	return l.channel.setLocalDescription(ctx, answer)
}

// shouldSwitchTo reports whether to send to the source of an authenticated check from
// now on. A check's priority tells which of the peer's sockets sent it, so the
// nominated priority from a new address means that a NAT has rebound.
func (l *link) shouldSwitchTo(check *stun.Message, _, _ ice.Candidate, _ *ice.CandidatePair) bool {
	var priority ice.PriorityAttr
	if priority.GetFrom(check) != nil {
		return false
	}
	if check.Contains(stun.AttrUseCandidate) {
		l.nominated = priority
	}
	return priority == l.nominated
}

func (l *link) opened() {
	l.endpoint.report(l, func() {
		delete(l.endpoint.opening, l)
		l.pending.opened = true
	})
}

func (l *link) received(message []byte) {
	var full bool
	l.endpoint.report(l, func() {
		// The oldest message is dropped, because after an outage the stale ones come first.
		full = len(l.pending.messages) == rtc.MaxPerPoll
		if full {
			l.pending.messages = l.pending.messages[1:]
		}
		l.pending.messages = append(l.pending.messages, message)
	})
	if full {
		l.endpoint.config.Dropped(rtc.DropFlood)
	}
}

// deliver passes the events that Poll took to the handler. Any of its methods may close the
// link.
func (l *link) deliver() {
	if l.delivering.opened && !l.finished.Load() {
		l.handler.Opened()
	}
	for _, message := range l.delivering.messages {
		if !l.finished.Load() {
			l.handler.Received(message)
		}
	}
	clear(l.delivering.messages)
	if l.delivering.cause != nil && !l.finished.Swap(true) {
		l.handler.Closed(l.delivering.cause)
	}
}

func (l *link) Send(message []byte) {
	reason := rtc.DropUnsent
	if !l.finished.Load() {
		reason = l.channel.send(message)
	}
	if reason != "" {
		l.endpoint.config.Dropped(reason)
	}
}

func (l *link) Close() {
	l.finished.Store(true)
	l.channel.end(errClosedHere)
}
