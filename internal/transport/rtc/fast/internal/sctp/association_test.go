package sctp

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/transport/rtc"
)

var epoch = time.Unix(1e9, 0)

// An end is an association and all that its listener has been told.
type end struct {
	*Association
	opened   int
	messages []string
	drops    []string
}

// newEnd starts the TSNs just below their wrap, so every test crosses it.
func newEnd(tag uint32) *end {
	e := &end{}
	e.Association = New(Config{LocalPort: 5000, RemotePort: 5000, Tag: tag, TSN: math.MaxUint32 - 1}, e)
	return e
}

func (e *end) Opened()                 { e.opened++ }
func (e *end) Received(message []byte) { e.messages = append(e.messages, string(message)) }
func (e *end) Dropped(reason string)   { e.drops = append(e.drops, reason) }

// exchange passes packets both ways until there are no more. It drops those for which lose
// reports true.
func exchange(now time.Time, a, b *end, lose func() bool) {
	for busy := true; busy; {
		fromA, fromB := a.Next(now, nil), b.Next(now, nil)
		if fromA != nil && !lose() {
			b.Receive(now, fromA)
		}
		if fromB != nil && !lose() {
			a.Receive(now, fromB)
		}
		busy = fromA != nil || fromB != nil
	}
}

func connected() (client, server *end) {
	client, server = newEnd(1), newEnd(2)
	client.Connect(epoch)
	exchange(epoch, client, server, func() bool { return false })
	return client, server
}

// inject gives e a packet of chunks as though from its peer.
func (e *end) inject(chunks ...[]byte) {
	e.Receive(epoch, e.finish(append(e.start(nil), slices.Concat(chunks...)...), e.config.Tag))
}

// chunks returns the chunks of the next packet.
func (e *end) chunks(now time.Time) []byte {
	if packet := e.Next(now, nil); packet != nil {
		return packet[headerSize:]
	}
	return nil
}

func chunk(chunkType uint16, fields ...uint32) []byte {
	return appendElement(nil, chunkType<<8, words(fields...))
}

func words(fields ...uint32) (b []byte) {
	for _, field := range fields {
		b = be.AppendUint32(b, field)
	}
	return b
}

// tsn returns the TSN of an end's nth message, counting from 0.
func tsn(n uint32) uint32 { return math.MaxUint32 - 1 + n }

func data(n uint32, flags uint16, payload string) []byte {
	return appendElement(nil, flagUnordered|flags, append(words(tsn(n), 0, protocolBinary), payload...))
}

func TestHandshakeSurvivesTheLossOfAnyPackets(t *testing.T) {
	for _, bothStart := range []bool{false, true} {
		for pattern := range 1 << 8 {
			a, b := newEnd(1), newEnd(2)
			a.Connect(epoch)
			if bothStart {
				b.Connect(epoch)
			}
			sent := 0
			for step := range 10 {
				exchange(epoch.Add(time.Duration(step)*maxRetry), a, b, func() bool {
					sent++
					return pattern>>(sent-1)&1 == 1
				})
			}
			a.Send([]byte("a"))
			b.Send([]byte("b"))
			exchange(epoch, a, b, func() bool { return false })
			if a.opened != 1 || b.opened != 1 || len(a.messages) != 1 || len(b.messages) != 1 || len(a.drops)+len(b.drops) > 0 {
				t.Fatalf("losing %08b, both starting %v: %+v and %+v", pattern, bothStart, a, b)
			}
		}
	}
}

func TestPeerWithoutPartialReliabilityIsRefused(t *testing.T) {
	e := newEnd(2)
	e.Receive(epoch, e.finish(append(e.start(nil), chunk(chunkInit, 1, 1<<16, 1<<16|1, 0)...), 0))
	if reply := e.chunks(epoch); !errors.Is(e.Err(), rtc.ErrHandshake) || reply[0] != chunkAbort {
		t.Errorf("it ended with %v and replied %x", e.Err(), reply)
	}
}

func TestWhatArrives(t *testing.T) {
	long := string(make([]byte, rtc.MaxMessage))
	for name, test := range map[string]struct {
		chunks          [][]byte
		messages, drops []string
	}{
		"out of order, and twice": {
			chunks:   [][]byte{data(3, flagsWhole, "d"), data(0, flagsWhole, "a"), data(3, flagsWhole, "d")},
			messages: []string{"d", "a"},
		},
		"late, after being skipped": {
			chunks:   [][]byte{chunk(chunkForwardTSN, tsn(5)), data(2, flagsWhole, "c")},
			messages: []string{"c"},
		},
		"in fragments": {
			chunks:   [][]byte{data(0, flagFirst, "a"), data(1, 0, "b"), data(2, flagLast, "c")},
			messages: []string{"abc"},
		},
		"with a fragment lost": {
			chunks:   [][]byte{data(0, flagFirst, "a"), data(2, flagLast, "c"), data(3, flagFirst, "d"), data(4, flagLast, "e")},
			messages: []string{"de"},
		},
		"too long": {
			chunks: [][]byte{data(0, flagsWhole, long+"x"), data(1, flagFirst, long), data(2, 0, "x"), data(3, flagLast, "x")},
			drops:  []string{rtc.DropOversized, rtc.DropOversized},
		},
		"for another stream or protocol": {
			chunks: [][]byte{
				appendElement(nil, flagsWhole, words(tsn(0), 1<<16, protocolBinary, 0)),
				appendElement(nil, flagsWhole, words(tsn(1), 0, 50, 0)),
			},
			drops: []string{rtc.DropUnsupported, rtc.DropUnsupported},
		},
		"around unknown chunks": {
			chunks:   [][]byte{chunk(0x84), data(0, flagsWhole, "a"), chunk(0x40), data(1, flagsWhole, "b")},
			messages: []string{"a"},
			drops:    []string{rtc.DropUnsupported},
		},
		"acknowledging what was never sent": {
			chunks: [][]byte{chunk(chunkSack, tsn(0), 0, 0)},
			drops:  []string{rtc.DropMalformed},
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, e := connected()
			e.inject(test.chunks...)
			if !slices.Equal(e.messages, test.messages) || !slices.Equal(e.drops, test.drops) {
				t.Errorf("heard %q and dropped %q, want %q and %q", e.messages, e.drops, test.messages, test.drops)
			}
		})
	}
}

func TestWrongChecksumTagOrPortIsDropped(t *testing.T) {
	client, server := connected()
	client.Send([]byte("a"))
	packet := client.Next(epoch, nil)
	for i := range headerSize {
		altered := bytes.Clone(packet)
		altered[i]++
		if i < 8 {
			setChecksum(altered)
		}
		server.Receive(epoch, altered)
	}
	if len(server.messages) > 0 || len(server.drops) != headerSize {
		t.Errorf("heard %q and dropped %q", server.messages, server.drops)
	}
}

func TestControlChunksAreAnswered(t *testing.T) {
	const reset, addStreams, response = parameterReset << 16, 17 << 16, parameterResponse<<16 | 12
	for name, test := range map[string]struct {
		chunk, reply []byte
		ends         bool
	}{
		"heartbeat":            {chunk(chunkHeartbeat, 1<<16|8, 42), chunk(chunkHeartbeatAck, 1<<16|8, 42), false},
		"shutdown":             {chunk(chunkShutdown, 0), chunk(chunkShutdownAck), true},
		"abort":                {chunk(chunkAbort), nil, true},
		"reset of the channel": {chunk(chunkReconfig, reset|18, 7, 0, 0, 0), chunk(chunkReconfig, response, 7, resultPerformed), true},
		"reset of all":         {chunk(chunkReconfig, reset|16, 7, 0, 0), chunk(chunkReconfig, response, 7, resultPerformed), true},
		"reset of another":     {chunk(chunkReconfig, reset|18, 7, 0, 0, 1<<16), chunk(chunkReconfig, response, 7, resultDenied), false},
		"more streams":         {chunk(chunkReconfig, addStreams|12, 7, 1<<16), chunk(chunkReconfig, response, 7, resultDenied), false},
	} {
		t.Run(name, func(t *testing.T) {
			_, e := connected()
			e.inject(test.chunk)
			if reply := e.chunks(epoch); !bytes.Equal(reply, test.reply) || errors.Is(e.Err(), rtc.ErrPeerClosed) != test.ends {
				t.Errorf("replied %x and ended with %v, want %x and an end: %v", reply, e.Err(), test.reply, test.ends)
			}
		})
	}
}

func TestSackCoversHolesAndWaitsForAMessage(t *testing.T) {
	_, e := connected()
	sack := func(n uint32) []byte { return chunk(chunkSack, tsn(n), receiveWindow, 0) }
	expectChunks := func(now time.Time, want ...[]byte) {
		t.Helper()
		if got := e.chunks(now); !bytes.Equal(got, slices.Concat(want...)) {
			t.Errorf("sent %x, want %x", got, want)
		}
	}
	e.inject(data(0, flagsWhole, "a"), data(5, flagsWhole, "f"))
	expectChunks(epoch.Add(ackDelay - 1))
	e.Send([]byte("x"))
	expectChunks(epoch, sack(5), data(0, flagsWhole, "x"))

	e.inject(data(6, flagsWhole, "g"))
	expectChunks(epoch.Add(ackDelay), sack(6))
	if _, due := e.Due(epoch); due {
		t.Error("it is still waiting")
	}

	long := string(make([]byte, rtc.MaxMessage))
	e.inject(data(7, flagsWhole, long), data(8, flagsWhole, long))
	expectChunks(epoch, sack(8))
}

// A trickle is a peer that sends a small message in each tick, and an end that answers it at a
// slower rate, with no delay between them.
type trickle struct {
	client, server *end
	tick           int
}

func newTrickle() *trickle {
	client, server := connected()
	return &trickle{client: client, server: server}
}

const ticksASecond = 60

// sackCounts describe the SACKs of a trickle's server.
type sackCounts struct {
	bundled, alone int
	longestGap     time.Duration
}

// run plays for a second, in which the server sends a message once in so many ticks.
func (r *trickle) run(messageEvery, inputSize int) (counts sackCounts) {
	var last time.Time
	for range ticksASecond {
		r.tick++
		now := epoch.Add(time.Duration(r.tick) * time.Second / ticksASecond)
		r.client.Send(make([]byte, inputSize))
		r.server.Receive(now, r.client.Next(now, nil))
		if r.tick%messageEvery == 0 {
			r.server.Send([]byte("x"))
		}
		packet := r.server.Next(now, nil)
		if packet == nil {
			continue
		}
		r.client.Receive(now, packet)
		if packet[headerSize] != chunkSack {
			continue
		}
		if len(packet) == headerSize+sackSize {
			counts.alone++
		} else {
			counts.bundled++
		}
		if !last.IsZero() {
			counts.longestGap = max(counts.longestGap, now.Sub(last))
		}
		last = now
	}
	return counts
}

func TestFewMessagesCarryASackAndNoneGoesAlone(t *testing.T) {
	for _, messageEvery := range []int{1, 2, 3, 4, 6} {
		r := newTrickle()
		r.run(messageEvery, 20)
		counts := r.run(messageEvery, 20)
		what := fmt.Sprintf("with a message every %d ticks, ", messageEvery)
		expect.Between(t, what+"SACKs with a message", counts.bundled, 5, 10)
		expect.Equal(t, what+"SACKs alone", counts.alone, 0)
		expect.Below(t, what+"the longest gap between SACKs", counts.longestGap, 200*time.Millisecond)
	}
}

func TestLargeMessagesAreAcknowledgedByEveryAnswer(t *testing.T) {
	expect.Equal(t, "SACKs with 30 messages", newTrickle().run(2, bundleBytes/2).bundled, 30)
}

func TestEveryMessageCarriesASackForAWhileAfterALoss(t *testing.T) {
	for _, direction := range []string{"up", "down"} {
		r := newTrickle()
		r.run(2, 20)
		sender := map[string]*end{"up": r.client, "down": r.server}[direction]
		sender.Send([]byte("lost"))
		sender.Next(epoch.Add(time.Second), nil)
		if direction == "down" { // Our own end reports no holes, so this is what a browser would say.
			r.server.Send([]byte("x"))
			r.server.Next(epoch.Add(time.Second), nil)
			report := chunk(chunkSack, r.server.sentTSN-2, receiveWindow, 1<<16, 2<<16|2)
			r.server.Receive(epoch.Add(time.Second), r.server.finish(append(r.server.start(nil), report...), r.server.config.Tag))
		}
		expect.Equal(t, "SACKs in the second after a loss "+direction, r.run(2, 20).bundled, 30)
		r.run(2, 20)
		r.run(2, 20)
		expect.Equal(t, "SACKs in the fourth second after a loss "+direction, r.run(2, 20).bundled, 6)
	}
}

func TestHolesAreSkippedWithTheNextMessageOnly(t *testing.T) {
	_, e := connected()
	send := func() []byte {
		e.Send([]byte("x"))
		return e.chunks(epoch)
	}
	for range 6 {
		send()
	}
	e.inject(chunk(chunkSack, tsn(0), 0, 2<<16, 2<<16|2, 4<<16|4))
	if alone := e.chunks(epoch.Add(time.Hour)); alone != nil {
		t.Errorf("a SACK was answered with %x, want nothing", alone)
	}
	if got, want := send(), append(chunk(chunkForwardTSN, tsn(4)), data(6, flagsWhole, "x")...); !bytes.Equal(got, want) {
		t.Errorf("sent %x, want %x", got, want)
	}
	// From here on nothing is acknowledged, as in an outage.
	for n := uint32(7); n < 2*maxUnacknowledged; n++ {
		want := data(n, flagsWhole, "x")
		if n > maxUnacknowledged+1 {
			want = append(chunk(chunkForwardTSN, tsn(n-1-maxUnacknowledged)), want...)
		}
		if got := send(); !bytes.Equal(got, want) {
			t.Fatalf("sent %x, want %x", got, want)
		}
	}
}

// FuzzReceive gives two packets, with good checksums, to an end in each state.
func FuzzReceive(f *testing.F) {
	client, _ := connected()
	f.Add(client.appendInit(nil, chunkInit), chunk(chunkCookieEcho, 2, 1, tsn(0)))
	f.Add(client.appendInit(nil, chunkInitAck), chunk(chunkCookieAck))
	f.Add(data(0, flagFirst, "a"), append(data(1, flagLast, "b"), chunk(chunkForwardTSN, 7)...))
	f.Add(chunk(chunkSack, tsn(0)-1, 0, 1<<16|1, 1<<16|1, 0), chunk(chunkHeartbeat, 1<<16|8, 42))
	f.Add(chunk(chunkReconfig, parameterReset<<16|18, 7, 0, 0, 1<<16), chunk(chunkShutdown, 0))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		_, established := connected()
		connecting := newEnd(2)
		connecting.Connect(epoch)
		for _, e := range []*end{newEnd(2), connecting, established} {
			for _, chunks := range [][]byte{first, second} {
				e.Receive(epoch, chunks)
				e.inject(chunks)
				e.Receive(epoch, e.finish(append(e.start(nil), chunks...), 0))
				e.Send(make([]byte, rtc.MaxMessage))
				for sent := 0; ; sent++ {
					packet := e.Next(epoch, nil)
					if packet == nil {
						break
					}
					if sent == 3 || len(packet) > MaxPacket || !intact(packet) {
						t.Fatalf("packet %d has %d bytes: %x", sent, len(packet), packet)
					}
				}
			}
			if e.opened > 1 || slices.ContainsFunc(e.messages, func(m string) bool { return e.opened == 0 || len(m) > rtc.MaxMessage }) {
				t.Fatalf("opened %d times and heard %q", e.opened, e.messages)
			}
		}
	})
}
