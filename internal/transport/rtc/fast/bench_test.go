package fast

import (
	"bytes"
	"net"
	"net/netip"
	"regexp"
	"testing"
	"time"

	pionstun "github.com/pion/stun/v4"

	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast/internal/record"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast/internal/sctp"
	"github.com/tickyard/tickyard/internal/transport/rtc/internal/rtctest"
	"github.com/tickyard/tickyard/internal/transport/rtc/internal/session"
	"github.com/tickyard/tickyard/internal/transport/udp"
)

// A bench is an endpoint in virtual time, whose socket is two slices.
type bench struct {
	tb       testing.TB
	endpoint *endpoint
	now      time.Time
	drops    map[string]int
	peers    []*peer
	arrived  []udp.Datagram
	written  []udp.Datagram // in the last tick
}

func newBench(tb testing.TB) *bench {
	b := &bench{tb: tb, now: time.Unix(1e9, 0), drops: map[string]int{}}
	b.listen(rtctest.Loopback, func(conn *net.UDPConn) (udp.Socket, error) { return b, conn.Close() })
	return b
}

func (b *bench) listen(ip netip.Addr, newSocket func(*net.UDPConn) (udp.Socket, error)) {
	e, err := listen(rtc.Config{Listen: netip.AddrPortFrom(ip, 0), Dropped: func(reason string) { b.drops[reason]++ }}, newSocket)
	if err != nil {
		b.tb.Fatal(err)
	}
	b.tb.Cleanup(func() { e.Close() })
	b.endpoint = e.(*endpoint)
}

func (b *bench) Read() []udp.Datagram {
	batch := b.arrived[:min(len(b.arrived), udp.Batch)]
	b.arrived = b.arrived[len(batch):]
	return batch
}

func (b *bench) Write(datagrams []udp.Datagram) int {
	for _, d := range datagrams {
		b.written = append(b.written, udp.Datagram{Path: d.Path, Data: bytes.Clone(d.Data)})
	}
	return 0
}

func (b *bench) Close() error { return nil }

func (b *bench) arrive(from netip.AddrPort, datagram []byte) {
	b.arrived = append(b.arrived, udp.Datagram{Path: udp.Path{Remote: from}, Data: bytes.Clone(datagram)})
}

// tick runs the loop once, after d, and gives the peers what it sent them.
func (b *bench) tick(d time.Duration) {
	b.now, b.written = b.now.Add(d), nil
	b.endpoint.Poll(b.now)
	b.endpoint.Flush(b.now)
	for _, d := range b.written {
		for _, p := range b.peers {
			if p.addr == d.Remote {
				p.receive(d.Data)
			}
		}
	}
}

// A recorder notes what a handler or a listener is told.
type recorder struct {
	opened   bool
	messages int
	cause    error
}

func (t *recorder) Opened()            { t.opened = true }
func (t *recorder) Received([]byte)    { t.messages++ }
func (t *recorder) Closed(cause error) { t.cause = cause }
func (t *recorder) Dropped(string)     {}

// A peer is a client made of the same cores as the server. It skips the DTLS
// handshake: both ends are handed their keys.
type peer struct {
	bench          *bench
	addr           netip.AddrPort
	link           *link
	server, client recorder
	check          []byte
	cipher         *record.Cipher
	association    *sctp.Association
	buffer         [udp.MaxSize]byte
}

func address(port uint16) netip.AddrPort { return netip.AddrPortFrom(rtctest.Loopback, port) }

// offer returns a peer that has been answered, and has sent nothing.
func (b *bench) offer(addr netip.AddrPort) *peer {
	p := &peer{bench: b, addr: addr}
	offer := session.Description{Ufrag: "peer", Password: "ThePasswordOfThePeer00", Mid: "0", SCTPPort: 5001}
	answer, l, err := b.endpoint.Answer(b.tb.Context(), offer.Offer(), &p.server)
	if err != nil {
		b.tb.Fatal(err)
	}
	p.link = l.(*link)
	password := regexp.MustCompile(`a=ice-pwd:(\S+)`).FindStringSubmatch(answer)[1]
	p.check = pionstun.MustBuild(pionstun.BindingRequest, pionstun.TransactionID, pionstun.NewUsername(p.link.ufrag+":peer"),
		pionstun.NewShortTermIntegrity(password), pionstun.Fingerprint).Raw
	p.association = sctp.New(sctp.Config{LocalPort: 5001, RemotePort: session.SCTPPort, Tag: 1}, &p.client)
	b.peers = append(b.peers, p)
	return p
}

func (p *peer) shareKeys() {
	up := record.Keys{Key: []byte(p.link.ufrag), Salt: []byte("up..")}
	down := record.Keys{Key: []byte(p.link.ufrag), Salt: []byte("down")}
	var err error
	if p.cipher, err = record.NewCipher(up, down, 1); err != nil {
		p.bench.tb.Fatal(err)
	}
	if p.link.cipher, err = record.NewCipher(down, up, 1); err != nil {
		p.bench.tb.Fatal(err)
	}
	p.association.Connect(p.bench.now)
}

// join returns a peer whose link is open.
func (b *bench) join(addr netip.AddrPort) *peer {
	p := b.offer(addr)
	p.shareKeys()
	b.arrive(addr, p.check)
	for range 2 {
		b.arrive(addr, p.next())
		b.tick(0)
	}
	if !p.server.opened || !p.client.opened {
		b.tb.Fatalf("the link did not open; drops: %v", b.drops)
	}
	return p
}

// next returns the peer's next datagram, valid until the next call, or nil.
func (p *peer) next() []byte {
	packet := p.association.Next(p.bench.now, p.buffer[record.Headroom:])
	if packet == nil {
		return nil
	}
	return p.cipher.Seal(record.Data, p.buffer[:], len(packet))
}

// input returns a datagram with one message.
func (p *peer) input() []byte {
	p.association.Send([]byte("an input"))
	return bytes.Clone(p.next())
}

func (p *peer) receive(datagram []byte) {
	if r, _, ok := record.Split(datagram); ok && r.Type() == record.Data {
		if plain, _, dropped := p.cipher.Open(r); dropped == "" {
			p.association.Receive(p.bench.now, plain)
		}
	}
}

// destination returns where the link's next message goes.
func (p *peer) destination() netip.AddrPort {
	p.link.Send([]byte("a snapshot"))
	p.bench.tick(0)
	if len(p.bench.written) != 1 {
		p.bench.tb.Fatalf("one message made %d datagrams, want 1", len(p.bench.written))
	}
	return p.bench.written[0].Remote
}
