package prediction

import (
	"slices"

	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// An assembly collects the pieces of a snapshot that was too large for one packet.
type assembly struct {
	tick     sim.Tick
	count    int // how many pieces the snapshot has, or 0 if none is being assembled
	received wire.Set
	encoded  []byte
}

// add takes a piece, and returns the encoded snapshot when it becomes complete.
func (a *assembly) add(p wire.Piece) []byte {
	if a.count == 0 || p.Tick.Sub(a.tick) > 0 {
		size := p.Count * wire.PieceSize
		*a = assembly{tick: p.Tick, count: p.Count, encoded: slices.Grow(a.encoded[:0], size)[:size]}
	}
	if p.Tick != a.tick || p.Count != a.count || a.received.Has(p.Index) {
		return nil
	}
	a.received.Add(p.Index)
	end := p.Index*wire.PieceSize + copy(a.encoded[p.Index*wire.PieceSize:], p.Data)
	if p.Index == p.Count-1 {
		a.encoded = a.encoded[:end]
	}
	if !a.received.HasAll(a.count) {
		return nil
	}
	return a.encoded
}
