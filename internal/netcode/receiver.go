package netcode

import (
	"github.com/tickyard/tickyard/internal/bitio"
	"github.com/tickyard/tickyard/internal/sim"
	"github.com/tickyard/tickyard/internal/wire"
)

// A receiver turns a room's packets back into its frames.
type receiver struct {
	game     *sim.Game
	frames   frameRing // empty until the first snapshot
	doubted  bool      // a hash was wrong, so no frame is fit to be a baseline
	assembly assembly
	scratch  sim.Frame
	events   []sim.Event // of the newest snapshot
}

// read decodes what follows a header. If that gives a frame newer than any
// before, it is now the ring's newest, and ok is true.
func (v *receiver) read(h *wire.Header, r *bitio.Reader) (s wire.Snapshot, ok bool, err error) {
	tick := h.Tick
	if h.Kind == wire.KindPiece {
		piece, err := wire.ReadPiece(r)
		if err != nil {
			return s, false, ErrMalformed
		}
		if v.stale(piece.Tick) {
			return s, false, nil
		}
		coded := v.assembly.add(piece)
		if coded == nil {
			return s, false, nil
		}
		tick, *r = piece.Tick, bitio.NewReader(coded)
	}
	if v.stale(tick) {
		return s, false, nil
	}
	if s, err = wire.ReadSnapshot(r); err != nil {
		return s, false, ErrMalformed
	}
	if err := v.decode(tick, &s); err != nil {
		return s, false, err
	}
	if h.Kind == wire.KindSnapshot && tick.Sub(v.assembly.tick) > 0 {
		v.assembly.count = 0 // the room has moved on, so it needs no more reports
	}
	return s, true, nil
}

func (v *receiver) stale(tick sim.Tick) bool {
	return v.frames.count > 0 && tick.Sub(v.frames.newest().Tick()) <= 0
}

func (v *receiver) decode(tick sim.Tick, s *wire.Snapshot) (err error) {
	if s.Age == 0 {
		clear(v.scratch.Bytes)
	} else if baseline, ok := v.frames.find(tick.Add(-s.Age)); ok && !v.doubted {
		v.scratch.Set(baseline)
	} else {
		return ErrNoBaseline
	}
	if v.events, err = wire.ReadBody(s.Body, v.game, v.scratch, v.events[:0]); err != nil {
		return ErrMalformed
	}
	if v.doubted = v.scratch.Hash() != s.Hash || v.scratch.Tick() != tick; v.doubted {
		return ErrDesync
	}
	v.frames.push(v.scratch)
	return nil
}

// report tells the room what the client holds.
func (v *receiver) report(p *wire.Input) {
	p.Received = uint8(v.frames.count)
	if p.HasBaseline = v.frames.count > 0 && !v.doubted; p.HasBaseline {
		p.Baseline = v.frames.newest().Tick()
	}
	p.Pieces, p.PiecesTick, p.PiecesHeld = v.assembly.count, v.assembly.tick, v.assembly.held
}
