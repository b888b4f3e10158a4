package netcode

// maxCatchUp is the longest stall whose ticks are made up for. Past that, a
// burst of steps would only deepen the overload, so the rest are given up.
const maxCatchUp = 100 * Millisecond

// A Cadence says when a room's ticks are due. Rooms of the same rate on the
// same clock tick together, so their loop wakes once for all of them.
type Cadence struct {
	rate int
	done int64 // ticks of the clock that are stepped or given up
}

// NewCadence returns a cadence whose first tick is the next one after now.
func NewCadence(rate int, now Time) Cadence {
	return Cadence{rate, int64(now) * int64(rate) / int64(Second)}
}

// Due returns how many ticks to step now, and how many were given up.
func (c *Cadence) Due(now Time) (step, skipped int) {
	due := max(0, NewCadence(c.rate, now).done-c.done)
	c.done += due
	step = int(min(due, int64(maxCatchUp.ticks(c.rate))))
	return step, int(due) - step
}

// Next returns when the next tick is due.
func (c *Cadence) Next() Time {
	rate := int64(c.rate)
	return Time(((c.done+1)*int64(Second) + rate - 1) / rate)
}

// SnapshotRate returns the usual number of snapshots a second for a tick rate:
// the most up to 30 that divides it, unless that would be too few to draw from.
func SnapshotRate(tickRate int) int {
	for rate := 30; rate >= 10; rate-- {
		if tickRate%rate == 0 {
			return rate
		}
	}
	return tickRate
}
