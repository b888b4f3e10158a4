package fast

import (
	"net/netip"
	"time"

	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast/internal/stun"
	"github.com/tickyard/tickyard/internal/transport/udp"
)

const (
	// maxBindings is how many of its peer's addresses a link remembers.
	maxBindings = 8
	// bindingHoldTime is how long an address stays bound to a link after its last packet. Until
	// then no other link can claim the address, so a peer that forges its source cannot cut off
	// another. It is longer than the time between checks.
	bindingHoldTime = 10 * time.Second
	// quietPath is how long a link's path must have been silent before a check
	// alone moves the link. Peers also check addresses that they are not using.
	quietPath = time.Second
)

// A binding ties an address to the link whose password it has shown.
type binding struct {
	link         *link // nil while unused
	remote       netip.AddrPort
	lastReceived time.Time // when something authentic last came from it
}

// receiveCheck answers an authentic check and nothing else, not even with an error.
func (e *endpoint) receiveCheck(d udp.Datagram) (dropped string) {
	check, dropped := stun.Parse(d.Data)
	if dropped != "" {
		return dropped
	}
	l := e.byUfrag[string(check.To)]
	if l == nil || string(check.From) != l.remote.Ufrag {
		return rtc.DropStranger
	}
	if !l.responder.Authentic(check) {
		return rtc.DropUnauthenticated
	}
	b := l.bind(d.Remote)
	if b == nil {
		return rtc.DropStranger
	}
	l.noteTraffic(b, d.Path, e.now.Sub(l.pathLastReceived) > quietPath)
	e.outbox.add(d.Path, l.responder.Respond(e.outbox.buffer(), check, d.Remote))
	return ""
}

// bind returns l's binding for remote, or nil if another link holds it.
func (l *link) bind(remote netip.AddrPort) *binding {
	e := l.endpoint
	if held := e.byAddress[remote]; held != nil {
		if held.link == l {
			return held
		}
		if e.now.Sub(held.lastReceived) < bindingHoldTime {
			return nil
		}
		e.unbind(held)
	}
	var oldest *binding
	for i := range l.bindings {
		b := &l.bindings[i]
		inUse := b.link != nil && b.remote == l.path.Remote
		if !inUse && (oldest == nil || b.lastReceived.Before(oldest.lastReceived)) {
			oldest = b
		}
	}
	e.unbind(oldest)
	*oldest = binding{link: l, remote: remote}
	e.byAddress[remote] = oldest
	return oldest
}

func (e *endpoint) unbind(b *binding) {
	if b.link != nil {
		delete(e.byAddress, b.remote)
		*b = binding{}
	}
}

// noteTraffic records that an authentic packet came by path. If move is set, the link sends by
// that path from now on.
func (l *link) noteTraffic(b *binding, path udp.Path, move bool) {
	now := l.endpoint.now
	b.lastReceived, l.lastReceived = now, now
	if move || path == l.path {
		l.path, l.pathLastReceived = path, now
	}
}
