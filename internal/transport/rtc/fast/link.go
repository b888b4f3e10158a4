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
	endpoint    *endpoint
	handler     rtc.Handler
	cipher      *record.Cipher // nil until the DTLS handshake is over
	lastFlight  []byte         // of that, kept until the peer shows that it arrived
	association *sctp.Association
	state       state
	ready       bool      // it is in the agenda for the next Flush
	alarm       time.Time // when the agenda will next wake it, or zero
	poll        uint64    // the Poll that delivered counts for
	delivered   int
	path        udp.Path // where datagrams go
	pathHeard   time.Time
	heard       time.Time // by any path
	bindings    [maxBindings]binding
	footprint   prefetch.Footprint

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
			continue // the start of a repeated flight, which ends in a sealed record
		}
		plain, newest, dropped := l.cipher.Open(r)
		if dropped != "" {
			return dropped
		}
		// Only the newest record moves the link, or a delayed one could move it back.
		l.hear(b, d.Path, newest)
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
		// The peer repeats its Finished, so ours was lost. The same bytes again
		// reuse no nonce.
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
	if l.delivered++; l.delivered > rtc.MaxPerPoll {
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
			l.transmit() // which makes room
			l.association.Send(message)
		}
		l.schedule()
	}
}

// transmit seals the association's packets where they lie in the outbox.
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
	case l.state == open && now.Sub(l.heard) > rtc.ConsentTimeout:
		l.release() // without consent, not even a goodbye may be sent
		l.handler.Closed(rtc.ErrSilent)
	}
}

func (l *link) fail(cause error) {
	if l.state != ended {
		l.Close()
		l.handler.Closed(cause)
	}
}

// Close sends what is queued, and then says goodbye twice, in SCTP and in
// DTLS. A peer that misses both finds its checks unanswered.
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

// release ends the link without a word to the peer.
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
