package authority

import "github.com/tickyard/tickyard/internal/engine/netcode"

// maxCatchUp is the longest stall whose ticks are made up for. After a longer one, a burst of
// steps would only deepen the overload, so the other ticks are skipped.
const maxCatchUp = 100 * netcode.Millisecond

// A Cadence says when a room's ticks are due. Rooms of the same rate on the
// same clock tick together, so their loop wakes once for all of them.
type Cadence struct {
	rate int
	done int64 // how many ticks have been stepped or skipped since the clock's zero
}

// NewCadence returns a cadence whose first tick is the next one after now.
func NewCadence(rate int, now netcode.Time) Cadence {
	return Cadence{rate, int64(now) * int64(rate) / int64(netcode.Second)}
}

// Due returns how many ticks to step now, and how many were skipped.
func (c *Cadence) Due(now netcode.Time) (step, skipped int) {
	due := max(0, NewCadence(c.rate, now).done-c.done)
	c.done += due
	step = int(min(due, int64(maxCatchUp.Ticks(c.rate))))
	return step, int(due) - step
}

// Next returns when the next tick is due.
func (c *Cadence) Next() netcode.Time {
	rate := int64(c.rate)
	return netcode.Time(((c.done+1)*int64(netcode.Second) + rate - 1) / rate)
}
