package rtctest

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/transport/rtc"
)

// Networks that the scenarios run on.
var (
	Clean = testenv.Conditions{Delay: 25 * time.Millisecond}
	Far   = testenv.Conditions{Delay: 125 * time.Millisecond}
	Lossy = testenv.Conditions{Delay: 50 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.1}
)

// Play waits until a snapshot made after the call has been answered by an
// input, and returns the ticks it took.
func (p *Player) Play() (ticks int) {
	s := p.server
	s.t.Helper()
	start := s.tick
	ticks = s.Until("a fresh snapshot to be answered", func() bool { return p.newest > start || p.ended })
	if p.ended {
		s.t.Fatalf("the link closed: %v; drops: %v", p.Cause, s.Drops())
	}
	return ticks
}

// AwaitClosed waits until the link closes, and checks the cause.
func (p *Player) AwaitClosed(want error) {
	p.server.t.Helper()
	p.server.Until("the link to close", func() bool { return p.ended })
	if !errors.Is(p.Cause, want) {
		p.server.t.Errorf("the link closed with %q, want %q", p.Cause, want)
	}
}

// EchoEverySize checks that messages from empty to the largest come back whole,
// when all are sent in one tick. The network must lose nothing.
func (p *Player) EchoEverySize() {
	s := p.server
	s.t.Helper()
	var sent [][]byte
	for _, size := range []int{0, 2, 3, 4, 5, 700, 701, rtc.MaxMessage - 1, rtc.MaxMessage} {
		message := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(message)
		sent = append(sent, bytes.Clone(message))
		p.Send(message)
		clear(message) // Send must have made its own copy.
	}
	s.Until("the echoes", func() bool { return len(p.echoes) >= len(sent) })
	slices.SortFunc(p.echoes, func(a, b []byte) int { return len(a) - len(b) })
	if !slices.EqualFunc(p.echoes, sent, bytes.Equal) {
		s.t.Errorf("the echoes differ from what was sent:\n%x", p.echoes)
	}
	p.echoes = nil
}

// CheckPacketRate checks that the UDP packets of a link without loss stay within
// 10% of the game's messages. An end that does not bundle its SACKs with its
// messages, as pion does not, may add one for every two packets it receives.
func (p *Player) CheckPacketRate(clientBundles, serverBundles bool) {
	s := p.server
	s.t.Helper()
	p.Play()
	up, down, inputs, snapshots := s.Proxy.Up.Counts().Packets, s.Proxy.Down.Counts().Packets, p.inputs, p.snapshots
	const ticks = 240
	s.Run(ticks)
	up, down = s.Proxy.Up.Counts().Packets-up, s.Proxy.Down.Counts().Packets-down
	inputs, snapshots = p.inputs-inputs, p.snapshots-snapshots
	s.t.Logf("up: %d packets for %d inputs; down: %d packets for %d snapshots", up, inputs, down, snapshots)

	// The game's rate is an input a tick, even if a starved client makes fewer.
	wantUp, wantDown := max(inputs, ticks), snapshots
	if !clientBundles {
		wantUp += snapshots / 2
	}
	if !serverBundles {
		wantDown += inputs / 2
	}
	if up > wantUp*11/10 || down > wantDown*11/10 {
		s.t.Errorf("%d packets went up and %d down, want at most 10%% over %d and %d", up, down, wantUp, wantDown)
	}
}

// PlayThrough plays through two seconds of bad conditions, and returns how many
// ticks after their end the game was fresh again.
func (p *Player) PlayThrough(bad, normal testenv.Conditions) (ticks int) {
	s := p.server
	s.t.Helper()
	p.Play()
	s.Proxy.Set(bad)
	s.Run(120)
	s.Proxy.Set(normal)
	ticks = p.Play()
	s.t.Logf("fresh again after %d ticks", ticks)
	return ticks
}

// Rebind changes the client's address, and waits for play to resume.
func (p *Player) Rebind() {
	s := p.server
	s.t.Helper()
	p.Play()
	s.Proxy.Rebind()
	s.t.Logf("play resumed at the new address after %d ticks", p.Play())
}

// PlayOnThroughLoss checks that inputs and snapshots keep flowing on a
// [Lossy] network.
func (p *Player) PlayOnThroughLoss() {
	s := p.server
	s.t.Helper()
	p.Play()
	want := p.inputs + 150
	s.Until("150 more inputs", func() bool { return p.inputs >= want || p.ended })
	p.Play()
	if s.Proxy.Up.Counts().Lost == 0 || s.Proxy.Down.Counts().Lost == 0 {
		s.t.Error("the proxy lost nothing")
	}
}
