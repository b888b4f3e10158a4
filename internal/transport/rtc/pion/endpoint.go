package pion

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/webrtc/v4"

	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/rtc/internal/port"
	"github.com/tickyard/tickyard/internal/transport/rtc/internal/session"
)

type endpoint struct {
	config   rtc.Config
	identity session.Identity
	mux      sharedPort
	running  sync.WaitGroup // one for each link whose PeerConnection is not yet closed

	mu      sync.Mutex
	closed  bool
	links   map[*link]struct{}
	opening map[*link]struct{}
	ready   []*link // the links that have events for the next Poll

	// Owned by the loop.
	polled []*link
}

// Listen binds the UDP port that all the endpoint's links share.
func Listen(config rtc.Config) (rtc.Endpoint, error) {
	identity, err := session.NewIdentity()
	if err != nil {
		return nil, err
	}
	conn, config, err := port.Bind(config)
	if err != nil {
		return nil, err
	}
	mux := ice.NewUDPMuxDefault(ice.UDPMuxParams{
		UDPConn:           conn,
		Logger:            session.NoLog.NewLogger("mux"),
		OnUnhandledPacket: func([]byte, netip.AddrPort) { config.Dropped(rtc.DropStranger) },
	})
	return &endpoint{
		config:   config,
		identity: identity,
		mux:      sharedPort{mux, conn.LocalAddr().(*net.UDPAddr)},
		links:    map[*link]struct{}{},
		opening:  map[*link]struct{}{},
	}, nil
}

// A sharedPort shows pion one address for each IP family. pion starts a reader
// for every address of every link, and the answer names other addresses anyway.
type sharedPort struct {
	ice.UDPMux
	bound *net.UDPAddr
}

func (p sharedPort) GetListenAddresses() []net.Addr {
	if !p.bound.IP.IsUnspecified() {
		return []net.Addr{p.bound}
	}
	return []net.Addr{
		&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: p.bound.Port},
		&net.UDPAddr{IP: net.IPv6loopback, Port: p.bound.Port},
	}
}

func (e *endpoint) Addr() netip.AddrPort { return e.config.Listen }

func (e *endpoint) Answer(ctx context.Context, offer string, h rtc.Handler) (string, rtc.Link, error) {
	if err := ctx.Err(); err != nil {
		return "", nil, err
	}
	remote, err := session.ParseOffer(offer)
	if err != nil {
		return "", nil, err
	}
	local := remote.Reply(e.identity)
	l, err := newLink(e, local, h)
	if err != nil {
		return "", nil, err
	}
	if err := e.admit(l); err != nil {
		l.channel.conn.Close()
		return "", nil, err
	}
	if err := l.negotiate(ctx, remote); err != nil {
		l.Close()
		return "", nil, fmt.Errorf("answering a WebRTC offer: %w", err)
	}
	e.report(l, func() { l.answered = true })
	return local.Answer(e.config.Advertise, e.config.Listen.Port()), l, nil
}

// admit registers l as opening, and arranges to clean up after it when it ends.
func (e *endpoint) admit(l *link) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return rtc.ErrClosed
	}
	if len(e.opening) >= e.config.MaxPending {
		return rtc.ErrBusy
	}
	e.links[l] = struct{}{}
	e.opening[l] = struct{}{}
	e.running.Add(1)
	context.AfterFunc(l.channel.ended, func() {
		defer e.running.Done()
		e.report(l, func() {
			delete(e.links, l)
			delete(e.opening, l)
			l.pending.cause = context.Cause(l.channel.ended)
		})
		l.channel.conn.GracefulClose()
	})
	return nil
}

// report runs change under the lock, and makes the next Poll visit l.
func (e *endpoint) report(l *link, change func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change()
	if l.answered && !l.listed {
		l.listed = true
		e.ready = append(e.ready, l)
	}
}

func (e *endpoint) Poll(now time.Time) {
	e.mu.Lock()
	for l := range e.opening {
		if l.openBy.IsZero() {
			l.openBy = now.Add(rtc.OpenTimeout)
		} else if now.After(l.openBy) {
			l.channel.end(rtc.ErrNotOpened)
		}
	}
	e.polled, e.ready = e.ready, e.polled[:0]
	for _, l := range e.polled {
		l.listed = false
		l.delivering, l.pending = l.pending, events{messages: l.delivering.messages[:0]}
	}
	e.mu.Unlock()

	for _, l := range e.polled {
		l.deliver()
	}
	clear(e.polled)
}

// Flush has nothing to do: pion's goroutines send as soon as they can.
func (e *endpoint) Flush(time.Time) {}

func (e *endpoint) Close() error {
	e.mu.Lock()
	e.closed = true
	for l := range e.links {
		l.Close()
	}
	for _, l := range e.ready {
		l.Close()
	}
	e.mu.Unlock()
	e.running.Wait()
	return e.mux.Close()
}

func (e *endpoint) certificates() []webrtc.Certificate {
	c := e.identity.Certificate
	return []webrtc.Certificate{webrtc.CertificateFromX509(c.PrivateKey, c.Leaf)}
}
