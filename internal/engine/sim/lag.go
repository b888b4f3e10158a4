package sim

import (
	"reflect"

	"github.com/tickyard/tickyard/internal/engine/tinyfmt"
)

// An input's lag is a scalar like any other, so packets and records carry it. Its declared
// range is also its cap, because the encoding has no way to express a larger number.

func (g *Game) planLag(t reflect.Type) error {
	for _, l := range g.Input.leaves {
		switch {
		case l.typ != t:
		case g.MaxLag > 0:
			return tinyfmt.Error("%v is a second Lag; one serves the whole Input", g.Input.name(l))
		case l.max() < 1 || l.max() > int64(g.TickRate):
			return tinyfmt.Error(`%v needs a cap of at most a second's ticks, such as net:"0..%v"`, g.Input.name(l), g.TickRate/2)
		default:
			g.MaxLag, g.lag = int(l.max()), l.at
		}
	}
	return nil
}

// Lag returns an input's lag. The game must have one.
func (g *Game) Lag(input []byte) *uint8 { return &input[g.lag] }
