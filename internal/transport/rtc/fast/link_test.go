package fast

import (
	"bytes"
	"errors"
	"maps"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/internal/transport/rtc/fast/internal/record"
	"github.com/tickyard/tickyard/internal/transport/udp"
)

func (b *bench) wantDrops(want map[string]int) {
	b.tb.Helper()
	if !maps.Equal(b.drops, want) {
		b.tb.Errorf("the drops are %v, want %v", b.drops, want)
	}
}

func TestConsentExpiresInSilence(t *testing.T) {
	b := newBench(t)
	silent, checking := b.join(address(1)), b.join(address(2))
	input := silent.input()
	b.arrive(silent.addr, input)
	b.tick(0)

	b.arrive(checking.addr, checking.check)
	b.arrive(silent.addr, input) // a replay is no sign of life
	b.tick(rtc.ConsentTimeout)
	if silent.server.cause != nil {
		t.Fatalf("the link closed early: %v", silent.server.cause)
	}
	silent.link.Send([]byte("too late"))
	b.tick(sweepInterval)
	if !errors.Is(silent.server.cause, rtc.ErrSilent) || checking.server.cause != nil {
		t.Errorf("the links closed with %v and %v, want %q and nothing", silent.server.cause, checking.server.cause, rtc.ErrSilent)
	}
	if len(b.written) > 0 {
		t.Errorf("%d datagrams were sent without consent", len(b.written))
	}
	checking.link.Close()
	b.tick(0)
	if e := b.endpoint; len(e.byUfrag)+len(e.byAddress)+len(e.schedule.ready)+len(e.schedule.alarms) > 0 || e.pending.Load() != 0 {
		t.Errorf("the endpoint still holds %v, %v, %v and %d pending", e.byUfrag, e.byAddress, e.schedule, e.pending.Load())
	}
}

func TestBadRecordsFromThePeersAddressAreCountedAndHarmless(t *testing.T) {
	b := newBench(t)
	p := b.join(address(1))
	input := p.input()
	altered := bytes.Clone(input)
	altered[len(altered)-1]++
	clearFatalAlert := []byte{21, 0xfe, 0xfd, 0, 0, 0, 0, 0, 0, 0, 9, 0, 2, 2, 40}
	for _, datagram := range [][]byte{altered, input[:len(input)-1], clearFatalAlert, make([]byte, udp.MaxSize+1), input, input} {
		b.arrive(p.addr, datagram)
	}
	b.arrive(address(2), p.input())
	b.tick(0)
	b.wantDrops(map[string]int{
		rtc.DropUnauthenticated: 1, rtc.DropMalformed: 2, rtc.DropOversized: 1, rtc.DropReplayed: 1, rtc.DropStranger: 1,
	})
	if p.server.messages != 1 || p.server.cause != nil || len(b.written) > 0 {
		t.Errorf("the handler got %+v and %d datagrams were sent, want one message and none", p.server, len(b.written))
	}
}

func TestPeerEndsTheLink(t *testing.T) {
	for name, goodbye := range map[string]func(*peer) []byte{
		"close_notify": func(p *peer) []byte { return p.cipher.SealClose(p.buffer[:]) },
		"fatal alert": func(p *peer) []byte {
			return p.cipher.Seal(record.Alert, p.buffer[:], copy(p.buffer[record.Headroom:], []byte{2, 80}))
		},
		"abort": func(p *peer) []byte {
			p.association.Abort()
			return p.next()
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			p := b.join(address(1))
			b.arrive(p.addr, goodbye(p))
			b.tick(0)
			if !errors.Is(p.server.cause, rtc.ErrPeerClosed) {
				t.Errorf("the link closed with %v, want %q", p.server.cause, rtc.ErrPeerClosed)
			}
		})
	}
}

func TestCloseSendsWhatWasQueuedFirst(t *testing.T) {
	b := newBench(t)
	p := b.join(address(1))
	p.link.Send([]byte("the result"))
	p.link.Close()
	b.tick(0)
	if p.client.messages != 1 || !errors.Is(p.association.Err(), rtc.ErrPeerClosed) {
		t.Errorf("the peer got %d messages and then %v, want 1 and then a close", p.client.messages, p.association.Err())
	}
}

func TestLinkFollowsItsNewestRecord(t *testing.T) {
	b := newBench(t)
	before, after := address(1), address(2)
	p := b.join(before)
	delayed := p.input()

	b.arrive(after, p.check)
	b.tick(0)
	if got := p.destination(); got != before {
		t.Fatalf("a check on a spare address moved the link to %v", got)
	}
	b.arrive(after, p.input())
	b.arrive(before, delayed)
	b.tick(0)
	if got := p.destination(); got != after || p.server.messages != 2 {
		t.Errorf("the link sends to %v after %d messages, want %v after 2", got, p.server.messages, after)
	}
}

func TestCheckMovesALinkWhosePathIsQuiet(t *testing.T) {
	b := newBench(t)
	p := b.join(address(1))
	b.arrive(address(2), p.check)
	b.tick(2 * quietPath)
	if got := p.destination(); got != address(2) {
		t.Errorf("the link sends to %v, want %v", got, address(2))
	}
}

func TestManyAddressesDoNotDisplaceTheOneInUse(t *testing.T) {
	b := newBench(t)
	p := b.join(address(1))
	for port := range uint16(100) {
		b.arrive(address(100+port), p.check)
		b.tick(time.Millisecond)
	}
	b.arrive(p.addr, p.input())
	b.tick(0)
	if n := len(b.endpoint.byAddress); n != maxBindings || p.server.messages != 1 {
		t.Errorf("%d addresses are bound and %d messages arrived, want %d and 1", n, p.server.messages, maxBindings)
	}
}

func TestAddressChangesHandsOnlyAfterItsHoldTime(t *testing.T) {
	b := newBench(t)
	first := b.join(address(1))
	second := b.offer(first.addr)
	b.arrive(first.addr, second.check)
	b.arrive(first.addr, first.input())
	b.tick(bindingHoldTime - time.Second)
	if first.server.messages != 1 || len(b.written) > 0 {
		t.Fatalf("the first link got %d messages and %d datagrams were sent, want 1 and 0", first.server.messages, len(b.written))
	}
	b.peers = nil
	b.tick(bindingHoldTime)
	b.join(first.addr)
	first.link.Close()
	if b.endpoint.byAddress[first.addr] == nil {
		t.Error("the first link took the address with it")
	}
}

func TestFloodFromOnePeerSparesTheOthers(t *testing.T) {
	b := newBench(t)
	loud, quiet := b.join(address(1)), b.join(address(2))
	for range rtc.MaxPerPoll + 10 {
		b.arrive(loud.addr, loud.input())
	}
	b.arrive(quiet.addr, quiet.input())
	b.tick(0)
	b.arrive(loud.addr, loud.input())
	b.tick(0)
	b.wantDrops(map[string]int{rtc.DropFlood: 10})
	if loud.server.messages != rtc.MaxPerPoll+1 || quiet.server.messages != 1 {
		t.Errorf("%d and %d messages arrived, want %d and 1", loud.server.messages, quiet.server.messages, rtc.MaxPerPoll+1)
	}
}

func TestOnePollReadsABoundedAmount(t *testing.T) {
	b := newBench(t)
	for range 3 * readsPerPoll {
		b.arrive(address(1), nil)
	}
	b.tick(0)
	b.wantDrops(map[string]int{rtc.DropMalformed: readsPerPoll})
}

func TestHandshakeReadsABoundedAmount(t *testing.T) {
	b := newBench(t)
	p := b.offer(address(1))
	b.arrive(p.addr, p.check)
	for range maxHandshakeDatagrams + 5 {
		b.arrive(p.addr, []byte{22, 0xfe, 0xfd, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0})
	}
	b.tick(0)
	b.wantDrops(map[string]int{rtc.DropFlood: 5})
}

// FuzzDatagram sends anything from anywhere, and under a link's own keys,
// beside an honest peer.
func FuzzDatagram(f *testing.F) {
	seeds := newBench(f).join(address(1))
	f.Add(seeds.check)
	f.Add(seeds.input())
	f.Add([]byte{22, 0xfe, 0xfd, 0, 0, 0, 0, 0, 0, 0, 0, 0, 12, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0})
	f.Add([]byte{21, 2, 40})
	f.Fuzz(func(t *testing.T, data []byte) {
		b := newBench(t)
		honest, rogue, handshaking := b.join(address(1)), b.join(address(2)), b.offer(address(3))
		stranger := address(4)
		b.arrive(handshaking.addr, handshaking.check)
		for _, from := range []*peer{honest, handshaking, {addr: stranger}} {
			b.arrive(from.addr, data)
		}
		if len(data) > 0 && len(data) < udp.MaxSize-record.Overhead {
			n := copy(rogue.buffer[record.Headroom:], data[1:])
			b.arrive(rogue.addr, rogue.cipher.Seal(record.Type(data[0]), rogue.buffer[:], n))
		}
		b.arrive(honest.addr, honest.input())
		b.tick(0)
		for _, d := range b.written {
			if d.Remote == stranger || d.Remote == honest.addr {
				t.Fatalf("junk from %v was answered", d.Remote)
			}
		}
		if honest.server.messages != 1 || honest.server.cause != nil {
			t.Fatalf("the honest link got %+v, want one message and no close", honest.server)
		}
	})
}
