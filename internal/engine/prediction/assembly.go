package prediction

import (
	"slices"

	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// An assembly is the client's side of a transfer.
type assembly struct {
	tick  sim.Tick
	count int // 0 if there is none
	held  wire.Set
	coded []byte
}

// add takes a piece, and returns the coded snapshot when it becomes complete.
func (a *assembly) add(p wire.Piece) []byte {
	if a.count == 0 || p.Tick.Sub(a.tick) > 0 {
		size := p.Count * wire.PieceSize
		*a = assembly{tick: p.Tick, count: p.Count, coded: slices.Grow(a.coded[:0], size)[:size]}
	}
	if p.Tick != a.tick || p.Count != a.count || a.held.Has(p.Index) {
		return nil
	}
	a.held.Add(p.Index)
	end := p.Index*wire.PieceSize + copy(a.coded[p.Index*wire.PieceSize:], p.Data)
	if p.Index == p.Count-1 {
		a.coded = a.coded[:end]
	}
	if !a.held.HasAll(a.count) {
		return nil
	}
	return a.coded
}
