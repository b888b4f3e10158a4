package fast

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/transport/impair"
	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast/internal/record"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast/internal/sctp"
	"github.com/tickyard/tickyard/internal/transport/rtc/internal/session"
	"github.com/tickyard/tickyard/internal/transport/udp"
)

const (
	// checkEvery is how often an open peer renews its consent, as browsers do.
	checkEvery = 2500 * time.Millisecond
	// readsPerPeer is the most datagrams that one Poll takes. Any more wait for the next.
	readsPerPeer = 8
)

// buffers are shared among peers. A buffer for each would have left the cache between uses.
var buffers = sync.Pool{New: func() any { return new([udp.MaxSize]byte) }}

// peerIdentity is shared, since making a key would be most of a peer's cost.
var peerIdentity = sync.OnceValues(session.NewIdentity)

// PeerConfig says how a [Peer] connects and whom it tells.
type PeerConfig struct {
	// LoopbackOnly keeps the peer to IPv4 loopback addresses, its own and the server's.
	LoopbackOnly bool
	// Impairment, unless it is nil, carries every datagram after the DTLS handshake.
	Impairment *impair.Network
	// OnOpen and OnMessage are called during Poll, and must not call the peer. A message is
	// valid only during the call.
	OnOpen    func()
	OnMessage func(message []byte)
	// OnClose is called if the channel fails to open or ends, unless the cause is Close.
	OnClose func(cause error)
}

// A Peer is a client's end of a link, for load tests. It uses the same DTLS and SCTP code as a
// pod. Once it is open it has no goroutine, and works only when it is called. It cannot use
// TURN. It is safe for concurrent use.
type Peer struct {
	// The fields before remote are those that each tick needs, and are prefetched together.
	config PeerConfig

	mu          sync.Mutex
	socket      udp.Connected
	cipher      *record.Cipher // It is nil until the handshake is over, and after Close.
	association *sctp.Association
	open        bool
	checkAt     time.Time
	remote      session.Description

	identity session.Identity
	local    session.Description
	ctx      context.Context
	cancel   context.CancelFunc
	dialing  sync.WaitGroup
}

// NewPeer returns a peer that is ready to make an offer. Close it after use.
func NewPeer(config PeerConfig) (*Peer, error) {
	id, err := peerIdentity()
	if err != nil {
		return nil, err
	}
	p := &Peer{config: config, identity: id, local: session.Description{
		Ufrag: rand.Text()[:16], Password: rand.Text(), Fingerprint: id.Fingerprint, Mid: "0", SCTPPort: session.SCTPPort,
	}}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p, nil
}

// Offer returns the SDP offer.
func (p *Peer) Offer() (string, error) { return p.local.Offer(), nil }

// Accept takes the server's answer and starts to connect.
func (p *Peer) Accept(answer string) error {
	remote, addresses, err := session.ParseAnswer(answer)
	own := &net.UDPAddr{}
	if p.config.LoopbackOnly {
		own.IP = net.IPv4(127, 0, 0, 1)
		addresses = slices.DeleteFunc(addresses, func(a netip.AddrPort) bool { return !a.Addr().Is4() || !a.Addr().IsLoopback() })
	}
	if err == nil && len(addresses) == 0 {
		err = errors.New("it has no loopback address")
	}
	if err != nil {
		return fmt.Errorf("accepting a WebRTC answer: %w", err)
	}
	conn, err := net.ListenUDP("udp", own)
	if err != nil {
		return err
	}
	p.dialing.Go(func() {
		if err := p.dial(conn, remote, addresses); err != nil && p.ctx.Err() == nil {
			p.config.OnClose(fmt.Errorf("%w: %w", rtc.ErrHandshake, err))
		}
	})
	return nil
}

func (p *Peer) dial(conn *net.UDPConn, remote session.Description, addresses []netip.AddrPort) error {
	ctx, cancel := context.WithTimeout(p.ctx, rtc.OpenTimeout)
	defer cancel()
	keepOpen := context.AfterFunc(ctx, func() { _ = conn.Close() })
	to, err := findPath(conn, p.local, remote, addresses)
	if err != nil {
		return err
	}
	cipher, err := dialDTLS(ctx, conn, to, p.identity, remote)
	if err != nil || !keepOpen() {
		return errors.Join(err, ctx.Err())
	}
	_ = conn.SetReadDeadline(time.Time{}) // If this fails, so does the next call.
	socket, err := udp.Connect(conn, to)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.socket = socket
	p.remote = remote
	p.cipher = cipher
	p.checkAt = time.Now().Add(checkEvery)
	p.association = sctp.New(sctp.Config{
		LocalPort: p.local.SCTPPort, RemotePort: remote.SCTPPort, Tag: 1 + mathrand.Uint32N(math.MaxUint32), TSN: mathrand.Uint32(),
	}, (*peerListener)(p))
	p.association.Connect(time.Now())
	return nil
}

// Poll delivers what has arrived. Until the channel is open, it also sends.
func (p *Peer) Poll(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cipher == nil {
		return
	}
	p.read(now)
	p.pump(now)
	if now.After(p.checkAt) {
		p.checkAt = now.Add(checkEvery)
		p.write(now, newCheck(p.local, p.remote))
	}
	if cause := p.association.Err(); cause != nil {
		p.config.OnClose(cause)
	} else if !p.open {
		p.transmit(now)
	}
}

func (p *Peer) read(now time.Time) {
	buffer := buffers.Get().(*[udp.MaxSize]byte)
	defer buffers.Put(buffer)
	for range readsPerPeer {
		switch datagram := p.socket.Read(buffer[:]); {
		case datagram == nil:
			return
		case p.config.Impairment == nil:
			p.receive(now, datagram)
		default:
			p.config.Impairment.Incoming(now, datagram)
		}
	}
}

// Pump passes on the delayed packets that are due. The more often it is called, the more exact
// the delays are.
func (p *Peer) Pump(now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cipher != nil {
		p.pump(now)
	}
}

func (p *Peer) pump(now time.Time) {
	if p.config.Impairment != nil {
		p.config.Impairment.Flush(now, p.socket.Write, func(datagram []byte) { p.receive(now, datagram) })
	}
}

func (p *Peer) receive(now time.Time, datagram []byte) {
	for r, rest, ok := record.Split(datagram); ok; r, rest, ok = record.Split(rest) {
		plain, _, dropped := p.cipher.Open(r)
		switch {
		case dropped != "": // The responses to ICE checks end up here too.
		case r.Type() == record.Data:
			p.association.Receive(now, plain)
		case r.Type() == record.Alert && record.Ends(plain):
			p.config.OnClose(rtc.ErrPeerClosed)
		}
	}
}

// Send sends a message at once, with any acknowledgement that is owed.
func (p *Peer) Send(message []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cipher != nil && p.open {
		p.association.Send(message)
		p.transmit(time.Now())
	}
}

func (p *Peer) transmit(now time.Time) {
	buffer := buffers.Get().(*[udp.MaxSize]byte)
	defer buffers.Put(buffer)
	for {
		packet := p.association.Next(now, buffer[record.Headroom:])
		if packet == nil {
			return
		}
		p.write(now, p.cipher.Seal(record.Data, buffer[:], len(packet)))
	}
}

func (p *Peer) write(now time.Time, datagram []byte) {
	if p.config.Impairment == nil {
		p.socket.Write(datagram)
	} else {
		p.config.Impairment.Outgoing(now, datagram)
	}
}

// Close tells the server, and releases the socket.
func (p *Peer) Close() error {
	p.cancel()
	p.dialing.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cipher == nil {
		return nil
	}
	p.socket.Write(p.cipher.SealClose(make([]byte, udp.MaxSize)))
	p.cipher = nil
	return p.socket.Close()
}

// A peerListener is a peer as its association sees it.
type peerListener Peer

func (p *peerListener) Opened() {
	p.open = true
	p.config.OnOpen()
}

func (p *peerListener) Received(message []byte) { p.config.OnMessage(message) }
func (*peerListener) Dropped(string)            {}
