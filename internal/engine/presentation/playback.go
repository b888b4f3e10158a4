package presentation

import (
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
)

const (
	maxPlaybackSlew = 10 // Playback changes its speed by at most 1 part in this.
	// Further behind than this, playback skips ahead. It also bounds what one
	// outage adds to the delay.
	skipAbove = 250 * netcode.Millisecond
)

// A playback is a jitter buffer: it says which moment interpolated bodies show. It runs far
// enough behind the snapshots that one can be lost and the next be late. If it still runs out
// of snapshots, it stands still and does not extrapolate.
type playback struct {
	rate int

	heard     bool
	newest    sim.Tick
	offset    netcode.Subticks // the mean of a snapshot's tick, minus the local time of its arrival
	deviation netcode.Subticks
	interval  netcode.Subticks // mean time between snapshots

	running  bool
	last     netcode.Time
	position netcode.Subticks
}

// observe notes that a newer snapshot has come.
func (b *playback) observe(tick sim.Tick, now netcode.Time) {
	limit := skipAbove.Subticks(b.rate)
	residual := (netcode.Subticks(tick)*netcode.OneTick - now.Subticks(b.rate) - b.offset).Wrapped()
	if !b.heard || residual.Abs() > 4*limit {
		// This is the first snapshot, or the room's time has jumped. Start the estimates again.
		b.heard, b.newest = true, tick
		b.offset += residual
		b.deviation = 0
		b.interval = 2 * netcode.OneTick
		return
	}
	b.offset += residual / 16
	b.deviation += (min(residual.Abs(), limit) - b.deviation) / 16
	b.interval += (min(netcode.Subticks(tick.Sub(b.newest))*netcode.OneTick, limit) - b.interval) / 16
	b.newest = tick
}

func (b *playback) delay() netcode.Subticks { return 2*b.interval + 2*b.deviation }

// advance moves on to now, but not past a tick, and returns the moment to show.
// It never goes back.
func (b *playback) advance(now netcode.Time, limit sim.Tick) netcode.Subticks {
	target := now.Subticks(b.rate) + b.offset - b.delay()
	elapsed := max(0, now.Subticks(b.rate)-b.last.Subticks(b.rate))
	if behind := (target - b.position - elapsed).Wrapped(); !b.running || behind > skipAbove.Subticks(b.rate) {
		b.position += elapsed + behind
	} else {
		b.position += elapsed + min(max(behind, -elapsed/maxPlaybackSlew), elapsed/maxPlaybackSlew)
	}
	b.running, b.last = true, now
	b.position += min(0, (netcode.Subticks(limit)*netcode.OneTick - b.position).Wrapped())
	return b.position
}
