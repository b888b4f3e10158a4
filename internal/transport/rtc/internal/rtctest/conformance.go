package rtctest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pion/stun/v4"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/transport/rtc"
)

// Loopback is where the tests' servers listen.
var Loopback = netip.MustParseAddr("127.0.0.1")

// Conform runs the tests that every endpoint must pass. The argument bundles says whether the
// endpoint sends its SACKs in the same packets as its messages.
func Conform(t *testing.T, listen Listen, bundles bool) {
	for name, test := range map[string]func(*testing.T, Listen){
		"MessagesOfEverySizeGoBothWays":         messagesGoBothWays,
		"EveryAddressAndFamilyIsServed":         everyAddressIsServed,
		"WrongFingerprintIsRefused":             wrongFingerprintIsRefused,
		"ClientCloses":                          clientCloses,
		"HandlerClosesItsLink":                  handlerClosesItsLink,
		"ClosingTheEndpointEndsItsLinks":        closingEndsLinks,
		"LinkThatNeverOpensIsReported":          unopenedLinkIsReported,
		"BadOffersAreRefused":                   badOffersAreRefused,
		"PendingLinksAreBounded":                pendingLinksAreBounded,
		"UnsendableMessagesAreCounted":          unsendableMessagesAreCounted,
		"JunkIsUnansweredAndDisturbsNobody":     junkDisturbsNobody,
		"FloodIsCountedAndBounded":              floodIsBounded,
		"PortInUseIsOneClearLine":               portInUse,
		"LostLastFlightIsSentAgain":             lostLastFlightIsSentAgain,
		"OpensAndPlaysUnderDelayAndLoss":        playsUnderLoss,
		"FreshSoonAfterAnOutage":                freshAfterOutage,
		"FreshSoonAfterAThrottle":               freshAfterThrottle,
		"PlayResumesWhenTheClientsAddressMoves": addressChanges,
		"CleanLinkSendsLittleBeyondTheGame": func(t *testing.T, listen Listen) {
			joinThrough(t, listen, Clean).CheckPacketRate(false, bundles)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, listen)
		})
	}
}

func joinThrough(t *testing.T, listen Listen, c testenv.Conditions) *Player {
	t.Helper()
	p, _ := NewProxiedServer(t, listen, Loopback, testenv.SecondLoopback, c).Join()
	return p
}

func messagesGoBothWays(t *testing.T, listen Listen) {
	s := NewServer(t, listen, Loopback)
	p, _ := s.Join()
	p.Play()
	p.EchoEverySize()
}

func everyAddressIsServed(t *testing.T, listen Listen) {
	testenv.Isolate(t, func() {
		RequireIPv6(t)
		for _, s := range []*Server{
			NewServer(t, listen, testenv.ServerIPv6),
			NewServer(t, listen, netip.IPv4Unspecified(), testenv.ServerIPv6),
			NewServer(t, listen, netip.IPv6Unspecified(), Loopback),
			NewServer(t, listen, netip.Addr{}, testenv.ServerIP, Loopback, testenv.ServerIPv6),
		} {
			p, _ := s.Join()
			p.Play()
		}
	})
}

// RequireIPv6 skips an isolated test if its namespace has no IPv6.
func RequireIPv6(t *testing.T) {
	t.Helper()
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: testenv.ServerIPv6.AsSlice()})
	if err != nil {
		testenv.Skip(t, "needs IPv6: %v", err)
	}
	conn.Close()
}

func wrongFingerprintIsRefused(t *testing.T, listen Listen) {
	s := NewServer(t, listen, Loopback)
	fingerprint := regexp.MustCompile(`a=fingerprint:.*`)
	impostor := s.NewClient()
	impostor.offer = fingerprint.ReplaceAllString(impostor.offer, fingerprint.FindString(s.NewClient().offer))
	p := s.connect(impostor)
	p.AwaitClosed(rtc.ErrHandshake)
	if p.Open || impostor.open.Load() {
		t.Error("the link opened")
	}
}

func clientCloses(t *testing.T, listen Listen) {
	s := NewServer(t, listen, Loopback)
	p, c := s.Join()
	other, _ := s.Join()
	p.Play()
	c.Close()
	p.AwaitClosed(rtc.ErrPeerClosed)
	other.Play()
	if c.closed() {
		t.Error("the client was told of its own Close")
	}
}

func handlerClosesItsLink(t *testing.T, listen Listen) {
	s := NewServer(t, listen, Loopback)
	p, c := s.Join()
	other, _ := s.Join()
	p.Play()
	p.onInput = p.Close
	for range 10 { // After the first of these, none may be delivered.
		c.step()
	}
	s.Until("the client to hear of it", c.closed)
	if cause := *c.cause.Load(); !errors.Is(cause, rtc.ErrPeerClosed) {
		t.Errorf("the client closed with %q, want %q", cause, rtc.ErrPeerClosed)
	}
	p.Close()
	other.Play()
}

func closingEndsLinks(t *testing.T, listen Listen) {
	s := NewServer(t, listen, Loopback)
	p, c := s.Join()
	p.Play()
	unopened, _ := s.Admit(s.NewClient().offer)
	p.ended, unopened.ended = true, true
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	s.Until("the client to hear of it", c.closed)
	if cause := *c.cause.Load(); !errors.Is(cause, rtc.ErrPeerClosed) {
		t.Errorf("the client closed with %q, want %q", cause, rtc.ErrPeerClosed)
	}
	if _, _, err := s.Answer(t.Context(), c.offer, p); !errors.Is(err, rtc.ErrClosed) {
		t.Errorf("Answer returned %v, want %q", err, rtc.ErrClosed)
	}
}

func unopenedLinkIsReported(t *testing.T, listen Listen) {
	s := NewServer(t, listen, Loopback)
	playing, _ := s.Join()
	playing.Play()
	offer := s.NewClient().offer
	p, _ := s.Admit(offer)
	withdrawn, _ := s.Admit(offer)
	withdrawn.Close()
	s.Run(1)
	s.Skip(rtc.OpenTimeout - time.Second)
	s.Run(10)
	if p.ended {
		t.Fatalf("the link closed early: %v", p.Cause)
	}
	s.Skip(time.Second)
	p.AwaitClosed(rtc.ErrNotOpened)
	playing.Play()
}

func badOffersAreRefused(t *testing.T, listen Listen) {
	s := NewServer(t, listen, Loopback)
	c := s.NewClient()
	for name, offer := range map[string]string{
		"empty":          "",
		"not SDP":        "hello",
		"too long":       c.offer + strings.Repeat("a=x\r\n", rtc.MaxOffer),
		"no fingerprint": strings.ReplaceAll(c.offer, "a=fingerprint", "a=x"),
		"video":          strings.ReplaceAll(c.offer, "m=application", "m=video"),
	} {
		if _, _, err := s.Answer(t.Context(), offer, &Player{}); !errors.Is(err, rtc.ErrBadOffer) {
			t.Errorf("%s: Answer returned %v, want %q", name, err, rtc.ErrBadOffer)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := s.Answer(cancelled, c.offer, &Player{}); !errors.Is(err, context.Canceled) {
		t.Errorf("Answer returned %v, want %q", err, context.Canceled)
	}
	s.connect(c).Play()
}

func pendingLinksAreBounded(t *testing.T, listen Listen) {
	const limit = 8
	s := NewServer(t, func(c rtc.Config) (rtc.Endpoint, error) {
		c.MaxPending = limit
		return listen(c)
	}, Loopback)
	playing, c := s.Join()
	playing.Play()
	var last *Player
	for range limit {
		last, _ = s.Admit(c.offer)
	}
	s.Run(1)
	answer := func() error {
		_, _, err := s.Answer(t.Context(), c.offer, &Player{server: s})
		return err
	}
	if err := answer(); !errors.Is(err, rtc.ErrBusy) {
		t.Fatalf("Answer returned %v, want %q", err, rtc.ErrBusy)
	}
	playing.Play()
	last.Close()
	s.Until("room for another link", func() bool { return answer() == nil })
}

func unsendableMessagesAreCounted(t *testing.T, listen Listen) {
	s := NewServer(t, listen, Loopback)
	p, _ := s.Join()
	p.Send([]byte("too early"))
	p.Play()
	p.Send(make([]byte, rtc.MaxMessage+1))
	p.Play()
	p.Close()
	p.Send([]byte("too late"))
	if drops := s.Drops(); drops[rtc.DropUnsent] != 2 || drops[rtc.DropOversized] != 1 || len(p.echoes) > 0 {
		t.Errorf("%d messages were echoed and the drops are %v, want none, 2 unsent and 1 oversized", len(p.echoes), drops)
	}
}

func floodIsBounded(t *testing.T, listen Listen) {
	s := NewServer(t, listen, Loopback)
	p, c := s.Join()
	p.Play()
	before := p.inputs
	s.Until("a flood to be counted", func() bool {
		if n := p.inputs - before; n > rtc.MaxPerPoll {
			t.Fatalf("one Poll delivered %d messages, want at most %d", n, rtc.MaxPerPoll)
		}
		before = p.inputs
		for range 3 * rtc.MaxPerPoll {
			c.step()
		}
		return s.Drops()[rtc.DropFlood] > 0
	})
	p.Play()
}

func junkDisturbsNobody(t *testing.T, listen Listen) {
	s := NewServer(t, listen, Loopback)
	c := s.NewClient()
	p, answer := s.Admit(c.offer)
	stranger, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(s.Addr()))
	if err != nil {
		t.Fatal(err)
	}
	defer stranger.Close()
	ufrag := regexp.MustCompile(`a=ice-ufrag:(\S+)`)
	username := ufrag.FindStringSubmatch(answer)[1] + ":" + ufrag.FindStringSubmatch(c.offer)[1]
	random := rand.NewChaCha8([32]byte{})
	sendJunk := func() {
		for _, datagram := range junk(random, username) {
			if _, err := stranger.Write(datagram); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := c.Accept(answer); err != nil {
		t.Fatal(err)
	}
	s.Until("play amid the junk", func() bool {
		sendJunk()
		return p.inputs > 30 || p.ended
	})
	p.Play()
	if len(s.Drops()) == 0 {
		t.Error("no drop was counted")
	}
	_ = stranger.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
	if n, err := stranger.Read(make([]byte, 2048)); err == nil {
		t.Errorf("the stranger got an answer of %d bytes", n)
	}
}

// junk returns noise that starts like each protocol, and checks that lack only
// the password.
func junk(random *rand.ChaCha8, username string) [][]byte {
	datagrams := [][]byte{
		{},
		make([]byte, 3000),
		stun.MustBuild(stun.BindingRequest, stun.TransactionID, stun.Fingerprint).Raw,
		stun.MustBuild(stun.BindingRequest, stun.TransactionID, stun.NewUsername(username), stun.Fingerprint).Raw,
		stun.MustBuild(stun.BindingRequest, stun.TransactionID, stun.NewUsername(username),
			stun.NewShortTermIntegrity("a guess"), stun.Fingerprint).Raw,
	}
	for _, first := range []byte{0, 1, 20, 21, 22, 23, 128} {
		noise := make([]byte, 1+random.Uint64()%200)
		_, _ = random.Read(noise)
		noise[0] = first
		datagrams = append(datagrams, noise)
	}
	return datagrams
}

func portInUse(t *testing.T, listen Listen) {
	addr := NewServer(t, listen, Loopback).Addr()
	_, err := listen(rtc.Config{Listen: addr})
	want := fmt.Sprintf(`^cannot listen for WebRTC on UDP %v: [^:\n]+$`, addr)
	if err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
		t.Errorf("the error is %v, want a match for %s", err, want)
	}
}

func lostLastFlightIsSentAgain(t *testing.T, listen Listen) {
	const changeCipherSpec = 20
	s := NewProxiedServer(t, listen, Loopback, testenv.SecondLoopback, testenv.Conditions{})
	flights := 0
	s.Proxy.Down.Set(testenv.Conditions{Lose: func(packet []byte) bool {
		if packet[0] != changeCipherSpec {
			return false
		}
		flights++
		return flights <= 2
	}})
	p, _ := s.Join()
	p.Play()
	if lost := s.Proxy.Down.Counts().Lost; lost != 2 {
		t.Errorf("the proxy lost %d flights, want 2", lost)
	}
}

func playsUnderLoss(t *testing.T, listen Listen) {
	joinThrough(t, listen, Lossy).PlayOnThroughLoss()
}

// A round trip on the Far network takes 15 ticks. A stack that queues its
// messages behind a collapsed congestion window takes hundreds.
const freshWithin = 15 + 60

func freshAfterOutage(t *testing.T, listen Listen) {
	if ticks := joinThrough(t, listen, Far).PlayThrough(testenv.Conditions{Silent: true}, Far); ticks > freshWithin {
		t.Errorf("the game was stale for %d ticks, want at most %d", ticks, freshWithin)
	}
}

func freshAfterThrottle(t *testing.T, listen Listen) {
	throttled := Far
	throttled.BytesPerSecond = 1500 // about a third of what the game sends
	if ticks := joinThrough(t, listen, Far).PlayThrough(throttled, Far); ticks > freshWithin {
		t.Errorf("the game was stale for %d ticks, want at most %d", ticks, freshWithin)
	}
}

func addressChanges(t *testing.T, listen Listen) {
	joinThrough(t, listen, Clean).Rebind()
}
