package fast

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/tickyard/tickyard/internal/engine/prefetch"
	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast/internal/record"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast/internal/sctp"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast/internal/stun"
	"github.com/tickyard/tickyard/internal/transport/rtc/internal/session"
	"github.com/tickyard/tickyard/internal/transport/udp"
)

type state uint8

const (
	opening state = iota
	open
	ended
)

// A link belongs to the loop once Answer has returned it.
type link struct {
	// What each packet needs comes first, to share cache lines.
	endpoint         *endpoint
	handler          rtc.Handler
	cipher           *record.Cipher // nil until the DTLS handshake is over
	lastFlight       []byte         // the handshake's last flight, kept until the peer shows that it arrived
	association      *sctp.Association
	state            state
	ready            bool      // It is scheduled for the next Flush.
	alarm            time.Time // when the schedule will next visit it, or zero
	poll             uint64    // the number of the Poll in which delivered was counted
	delivered        int
	path             udp.Path // where datagrams go
	pathLastReceived time.Time
	lastReceived     time.Time // by any path
	bindings         [maxBindings]binding
	footprint        prefetch.Footprint

	openBy    time.Time
	ufrag     string
	remote    session.Description
	responder *stun.Responder
	handshake *handshake // from the peer's first datagram until there is a cipher
}

func newLink(e *endpoint, local, remote session.Description, h rtc.Handler) *link {
	l := &link{endpoint: e, handler: h, ufrag: local.Ufrag, remote: remote, responder: stun.NewResponder(local.Password)}
	l.association = sctp.New(sctp.Config{
		LocalPort:  local.SCTPPort,
		RemotePort: remote.SCTPPort,
		Tag:        1 + rand.Uint32N(math.MaxUint32),
		TSN:        rand.Uint32(),
	}, (*listener)(l))
	return l
}

// receive takes a DTLS datagram from one of the link's addresses.
func (l *link) receive(b *binding, d udp.Datagram) (dropped string) {
	if l.cipher == nil {
		return l.feedHandshake(d)
	}
	for rest := d.Data; len(rest) > 0 && l.state != ended; {
		r, after, ok := record.Split(rest)
		if !ok {
			return rtc.DropMalformed
		}
		rest = after
		if r.Clear() && (r.Type() == record.Handshake || r.Type() == record.ChangeCipherSpec) && l.lastFlight != nil {
			continue // This starts a repeated flight, which ends in an encrypted record.
		}
		plain, newest, dropped := l.cipher.Open(r)
		if dropped != "" {
			return dropped
		}
		// Only the newest record moves the link, or a delayed one could move it back.
		l.noteTraffic(b, d.Path, newest)
		l.receiveRecord(r.Type(), plain)
	}
	return ""
}

func (l *link) receiveRecord(t record.Type, plain []byte) {
	switch {
	case t == record.Data:
		l.lastFlight = nil
		l.association.Receive(l.endpoint.now, plain)
		if cause := l.association.Err(); cause != nil {
			l.fail(cause)
		}
		l.schedule()
	case t == record.Alert && record.Ends(plain):
		l.fail(rtc.ErrPeerClosed)
	case t == record.Handshake && l.lastFlight != nil:
		// The peer is repeating its Finished, so ours was lost. Sending the same bytes again reuses
		// no nonce.
		l.endpoint.outbox.add(l.path, l.lastFlight)
	default:
		l.endpoint.config.Dropped(rtc.DropUnsupported)
	}
}

// A listener is a link as its association sees it.
type listener link

func (l *listener) Opened() {
	l.state = open
	l.endpoint.pending.Add(-1)
	l.handler.Opened()
}

func (l *listener) Received(message []byte) {
	if l.poll != l.endpoint.polls {
		l.poll, l.delivered = l.endpoint.polls, 0
	}
	l.delivered++
	if l.delivered > rtc.MaxPerPoll {
		l.Dropped(rtc.DropFlood)
		return
	}
	l.handler.Received(message)
}

func (l *listener) Dropped(reason string) { l.endpoint.config.Dropped(reason) }

func (l *link) Send(message []byte) {
	switch {
	case l.state != open:
		l.endpoint.config.Dropped(rtc.DropUnsent)
	case len(message) > rtc.MaxMessage:
		l.endpoint.config.Dropped(rtc.DropOversized)
	default:
		if !l.association.Send(message) {
			l.transmit() // This empties the association's queue.
			l.association.Send(message)
		}
		l.schedule()
	}
}

// transmit writes the association's packets into the outbox, and encrypts them in place.
func (l *link) transmit() {
	e := l.endpoint
	for {
		buffer := e.outbox.buffer()
		packet := l.association.Next(e.now, buffer[record.Headroom:])
		if packet == nil {
			return
		}
		e.outbox.add(l.path, l.cipher.Seal(record.Data, buffer, len(packet)))
	}
}

func (l *link) expire() {
	switch now := l.endpoint.now; {
	case l.state == opening && now.After(l.openBy):
		l.fail(rtc.ErrNotOpened)
	case l.state == open && now.Sub(l.lastReceived) > rtc.ConsentTimeout:
		l.release() // Once consent has expired, not even a close may be sent.
		l.handler.Closed(rtc.ErrSilent)
	}
}

func (l *link) fail(cause error) {
	if l.state != ended {
		l.Close()
		l.handler.Closed(cause)
	}
}

// Close sends what is queued, then an SCTP ABORT and a DTLS close_notify. A peer that misses
// both finds that its checks go unanswered.
func (l *link) Close() {
	if l.state == ended {
		return
	}
	if l.cipher != nil {
		l.transmit()
		l.association.Abort()
		l.transmit()
		outbox := &l.endpoint.outbox
		outbox.add(l.path, l.cipher.SealClose(outbox.buffer()))
	}
	l.release()
}

// release ends the link without telling the peer.
func (l *link) release() {
	e := l.endpoint
	if l.state == opening {
		e.pending.Add(-1)
	}
	l.state = ended
	l.stopHandshake()
	delete(e.byUfrag, l.ufrag)
	for i := range l.bindings {
		e.unbind(&l.bindings[i])
	}
}
