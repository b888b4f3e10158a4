package netcode

import (
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/pkg/fixed"
)

// A span counts ticks with 16 bits of fraction.
type span int64

const oneTick span = 1 << 16

// span converts a time to ticks. The ratio is 65536/1000000 in lowest terms.
func (t Time) span(rate int) span { return span(t) * span(rate) * 1024 / 15625 }

func (s span) time(rate int) Time { return Time(s) * Second / Time(Second.span(rate)) }

func (s span) tick() sim.Tick { return sim.Tick(s >> 16) }

func (s span) fraction() fixed.Num { return fixed.Num(s & (oneTick - 1)) }

// wrapped reduces a difference of positions as [sim.Tick.Sub] would.
func (s span) wrapped() span { return s << 16 >> 16 }

func (s span) abs() span { return max(s, -s) }
