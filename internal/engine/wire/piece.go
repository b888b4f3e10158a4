package wire

import (
	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/engine/sim"
)

// A snapshot too large for one packet is cut into pieces. Even the largest frame with the most
// events needs fewer than MaxPieces.
const (
	PieceSize = 1024
	MaxPieces = 256
)

// A Piece follows a header, and carries part of an encoded [Snapshot].
//
//	tick:32  last index:8  index:8  padding  data
type Piece struct {
	Tick         sim.Tick // of the snapshot
	Index, Count int
	Data         []byte // PieceSize bytes, or fewer in the last piece
}

// Write encodes the piece.
func (p *Piece) Write(w *bitio.Writer) {
	w.Uint(uint64(p.Tick), 32)
	w.Uint(uint64(p.Count-1), 8)
	w.Uint(uint64(p.Index), 8)
	w.Tail(p.Data)
}

// ReadPiece decodes a piece, whose Data points into r's input.
func ReadPiece(r *bitio.Reader) (Piece, error) {
	p := Piece{Tick: sim.Tick(r.Uint(32)), Count: int(r.Uint(8)) + 1, Index: int(r.Uint(8)), Data: r.Tail()}
	last := p.Index == p.Count-1
	if p.Index >= p.Count || len(p.Data) > PieceSize || (len(p.Data) < PieceSize && !last) {
		r.Fail()
	}
	return p, r.Err()
}
