package netcode

import (
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/pkg/fixed"
)

// Subticks is a length of time, or a position between two ticks, in 65,536ths of a tick.
type Subticks int64

// OneTick is the length of a tick.
const OneTick Subticks = 1 << 16

// Subticks converts a time at some tick rate. The ratio is 65536/1000000 in lowest terms.
func (t Time) Subticks(rate int) Subticks { return Subticks(t) * Subticks(rate) * 1024 / 15625 }

// Time converts a length back to microseconds.
func (s Subticks) Time(rate int) Time { return Time(s) * Second / Time(Second.Subticks(rate)) }

// Tick rounds a position down to a whole tick.
func (s Subticks) Tick() sim.Tick { return sim.Tick(s >> 16) }

// Fraction returns how far a position is past its whole tick, from 0 up to 1.
func (s Subticks) Fraction() fixed.Num { return fixed.Num(s & (OneTick - 1)) }

// Wrapped corrects a difference of two positions for the wraparound of the tick
// counter, as [sim.Tick.Sub] does for whole ticks.
func (s Subticks) Wrapped() Subticks { return s << 16 >> 16 }

// Abs returns the absolute value.
func (s Subticks) Abs() Subticks { return max(s, -s) }
