// Package fast is the default WebRTC link. It is an ICE-lite agent on one UDP
// port. pion runs each DTLS handshake off the loop; from then on the link's
// checks, records and SCTP run inside Poll and Flush, with no lock, goroutine
// or allocation.
package fast

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/rtc/internal/port"
	"github.com/tickyard/tickyard/internal/transport/rtc/internal/session"
	"github.com/tickyard/tickyard/internal/transport/udp"
)

const (
	// One Poll reads at most readsPerPoll datagrams, and readsPerLink more for
	// each link, so that a flood cannot hold up the tick for long.
	readsPerPoll = 1024
	readsPerLink = 8

	// sweepInterval is how often every link is checked for a timeout.
	sweepInterval = 250 * time.Millisecond
)

type endpoint struct {
	config   rtc.Config
	identity session.Identity

	// Shared with Answer and the handshakes.
	closed          atomic.Bool
	pending         atomic.Int32 // links answered, and neither open nor ended
	answered        chan *link
	handshakeEvents chan handshakeEvent
	handshakes      sync.WaitGroup

	// Owned by the loop.
	socket    udp.Socket
	outbox    outbox
	byUfrag   map[string]*link
	byAddress map[netip.AddrPort]*binding
	schedule  sendSchedule
	now       time.Time
	polls     uint64
	sweepAt   time.Time
}

// Listen binds the UDP port that all the endpoint's links share.
func Listen(config rtc.Config) (rtc.Endpoint, error) {
	return listen(config, udp.Native)
}

func listen(config rtc.Config, newSocket func(*net.UDPConn) (udp.Socket, error)) (rtc.Endpoint, error) {
	identity, err := session.NewIdentity()
	if err != nil {
		return nil, err
	}
	conn, config, err := port.Bind(config)
	if err != nil {
		return nil, err
	}
	socket, err := newSocket(conn)
	if err != nil {
		return nil, fmt.Errorf("setting up UDP %v for WebRTC: %w", config.Listen, err)
	}
	return &endpoint{
		config:          config,
		identity:        identity,
		answered:        make(chan *link, config.MaxPending),
		handshakeEvents: make(chan handshakeEvent, config.MaxPending),
		socket:          socket,
		outbox:          outbox{socket: socket, dropped: config.Dropped},
		byUfrag:         map[string]*link{},
		byAddress:       map[netip.AddrPort]*binding{},
	}, nil
}

func (e *endpoint) Addr() netip.AddrPort { return e.config.Listen }

func (e *endpoint) Answer(ctx context.Context, offer string, h rtc.Handler) (string, rtc.Link, error) {
	if err := ctx.Err(); err != nil {
		return "", nil, err
	}
	if e.closed.Load() {
		return "", nil, rtc.ErrClosed
	}
	remote, err := session.ParseOffer(offer)
	if err != nil {
		return "", nil, err
	}
	local := remote.Reply(e.identity)
	l := newLink(e, local, remote, h)
	if int(e.pending.Add(1)) <= e.config.MaxPending {
		select {
		case e.answered <- l:
			return local.Answer(e.config.Advertise, e.config.Listen.Port()), l, nil
		default: // The channel is full of links that were closed before any Poll.
		}
	}
	e.pending.Add(-1)
	return "", nil, rtc.ErrBusy
}

func (e *endpoint) Poll(now time.Time) {
	if e.closed.Load() {
		return
	}
	e.now = now
	e.polls++
	for range len(e.answered) {
		if l := <-e.answered; l.state != ended {
			l.openBy = now.Add(rtc.OpenTimeout)
			e.byUfrag[l.ufrag] = l
		}
	}
	for range len(e.handshakeEvents) {
		p := <-e.handshakeEvents
		p.link.onHandshakeEvent(p)
	}
	e.read()
	if !now.Before(e.sweepAt) {
		e.sweepAt = now.Add(sweepInterval)
		for _, l := range e.byUfrag {
			l.expire()
			l.updateFootprint()
		}
	}
}

// read checks for a closed endpoint as it goes, because any handler may close it.
func (e *endpoint) read() {
	for budget := readsPerPoll + readsPerLink*len(e.byUfrag); budget > 0 && !e.closed.Load(); budget -= udp.Batch {
		batch := e.socket.Read()
		footprints := e.footprints(batch)
		for i, d := range batch {
			if next := footprints[i+1]; next != nil {
				next.Fetch()
			}
			if dropped := e.receive(d); dropped != "" {
				e.config.Dropped(dropped)
			}
		}
		if len(batch) < udp.Batch {
			return
		}
	}
}

// receive distinguishes STUN from DTLS by the first byte (RFC 7983).
func (e *endpoint) receive(d udp.Datagram) (dropped string) {
	switch {
	case len(d.Data) > udp.MaxSize:
		return rtc.DropOversized
	case len(d.Data) == 0:
		return rtc.DropMalformed
	case d.Data[0] <= 3:
		return e.receiveCheck(d)
	case d.Data[0] < 20 || d.Data[0] > 63:
		return rtc.DropMalformed
	}
	b := e.byAddress[d.Remote]
	if b == nil {
		return rtc.DropStranger
	}
	return b.link.receive(b, d)
}

func (e *endpoint) Flush(now time.Time) {
	if e.closed.Load() {
		return
	}
	e.now = now
	e.schedule.run(now)
	e.outbox.flush()
}

func (e *endpoint) Close() error {
	if e.closed.Swap(true) {
		return nil
	}
	for _, l := range e.byUfrag {
		l.Close()
	}
	e.outbox.flush()
	e.handshakes.Wait()
	return e.socket.Close()
}
