package netcode

import (
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/pkg/fixed"
)

// Stats are a predictor's figures so far.
type Stats struct {
	Traffic
	Issued, Applied, Missed int      // inputs, and the room's answers to them
	Acknowledged            sim.Tick // of the newest input that was applied
	Snapshots               int
	SnapshotTick            sim.Tick // of the newest
	SnapshotBytes           int
	Replays                 int // rewinds after a snapshot that differed from the prediction

	// Corrections are the replays that moved the player's own body, and Snaps
	// those of them that were drawn as a jump. Only a view counts them.
	Corrections, Snaps int
	Correction         fixed.Num // how far the last one moved it, or 0 for a teleport

	Desyncs int // snapshots whose hash was wrong
	// Desync names the first field that differed, with the room's value and the
	// client's, once that is known.
	Desync string

	RTT    Time
	Jitter Time // the mean deviation of a packet's time to the room
	Margin Time // how early it aims for inputs to arrive
	Delay  Time // how far interpolated bodies are behind the newest snapshot, on average
}

// Stats returns the figures so far.
func (p *Predictor) Stats() Stats {
	s, rate := p.stats, p.config.Game.TickRate
	s.Traffic, s.Desync = p.meter.Traffic, p.receiver.suspicion.difference
	s.RTT, s.Jitter, s.Margin = p.clock.rtt, p.clock.deviation.time(rate), p.clock.margin().time(rate)
	s.Delay = p.playback.delay().time(rate)
	if p.Ready() {
		s.SnapshotTick = p.Confirmed().Tick()
	}
	return s
}

// Snapshots is that one of [Predictor.Stats], for a caller that asks at each packet.
func (p *Predictor) Snapshots() int { return p.stats.Snapshots }

// Key returns the input that was issued for one of the latest ticks, with its
// presses as counters, and what has become of it.
func (p *Predictor) Key(tick sim.Tick) ([]byte, KeyState) {
	if k := p.outbox.find(tick); k != nil {
		return k.input, k.state
	}
	return nil, Unissued
}
