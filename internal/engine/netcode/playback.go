package netcode

import "github.com/tickyard/tickyard/internal/engine/sim"

const (
	maxPlaybackSlew = 10 // playback changes its speed by at most 1 part in this
	// Further behind than this, playback skips ahead. It also bounds what one
	// outage adds to the delay.
	skipAbove = 250 * Millisecond
)

// A playback says which moment interpolated bodies show. It runs far enough
// behind the snapshots' arrival that one can be lost, and the next be late,
// before it has nothing to show. Then it stands still: it never guesses.
type playback struct {
	rate int

	heard     bool
	newest    sim.Tick
	offset    span // mean of: a snapshot's tick, less the local time of its arrival
	deviation span
	interval  span // mean time between snapshots

	running  bool
	last     Time
	position span
}

// observe notes that a newer snapshot has come.
func (b *playback) observe(tick sim.Tick, now Time) {
	limit := skipAbove.span(b.rate)
	miss := (span(tick)*oneTick - now.span(b.rate) - b.offset).wrapped()
	if !b.heard || miss.abs() > 4*limit {
		*b = playback{b.rate, true, tick, b.offset + miss, 0, 2 * oneTick, b.running, b.last, b.position}
		return
	}
	b.offset += miss / 16
	b.deviation += (min(miss.abs(), limit) - b.deviation) / 16
	b.interval += (min(span(tick.Sub(b.newest))*oneTick, limit) - b.interval) / 16
	b.newest = tick
}

func (b *playback) delay() span { return 2*b.interval + 2*b.deviation }

// advance moves on to now, but not past a tick, and returns the moment to show.
// It never goes back.
func (b *playback) advance(now Time, limit sim.Tick) span {
	target := now.span(b.rate) + b.offset - b.delay()
	elapsed := max(0, now.span(b.rate)-b.last.span(b.rate))
	if behind := (target - b.position - elapsed).wrapped(); !b.running || behind > skipAbove.span(b.rate) {
		b.position += elapsed + behind
	} else {
		b.position += elapsed + min(max(behind, -elapsed/maxPlaybackSlew), elapsed/maxPlaybackSlew)
	}
	b.running, b.last = true, now
	b.position += min(0, (span(limit)*oneTick - b.position).wrapped())
	return b.position
}
