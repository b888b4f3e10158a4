package prediction

import (
	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// A receiver turns a room's packets back into its frames.
type receiver struct {
	game       *sim.Game
	skim       bool
	runner     *sim.Runner
	record     *sim.Record
	frames     netcode.FrameRing // empty until the first snapshot
	desynced   bool              // A hash was wrong, so no frame can serve as a baseline.
	desync     desyncReport
	receivedAt netcode.Time // when the newest frame came
	assembly   assembly
	scratch    sim.Frame
	events     []sim.Event // of the newest snapshot
}

// read decodes what follows a header. If that gives a frame newer than any
// before, it is now the ring's newest, and ok is true.
func (v *receiver) read(h *wire.Header, r *bitio.Reader) (s wire.Snapshot, ok bool, err error) {
	tick := h.Tick
	if h.Kind == wire.KindPiece {
		piece, err := wire.ReadPiece(r)
		if err != nil {
			return s, false, netcode.ErrMalformed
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
		return s, false, netcode.ErrMalformed
	}
	if err := v.decode(tick, &s); err != nil {
		return s, false, err
	}
	if h.Kind == wire.KindSnapshot && tick.Sub(v.assembly.tick) > 0 {
		v.assembly.count = 0 // The room has abandoned that transfer, so it needs no more reports.
	}
	return s, true, nil
}

func (v *receiver) stale(tick sim.Tick) bool {
	return v.frames.Count() > 0 && tick.Sub(v.frames.Newest().Tick()) <= 0
}

func (v *receiver) decode(tick sim.Tick, s *wire.Snapshot) (err error) {
	if v.skim {
		v.frames.PushTick(tick)
		return nil
	}
	baseline, held := v.frames.Find(tick.Add(-s.Age))
	v.events = v.events[:0]
	switch {
	case s.Age == 0:
		clear(v.scratch.Bytes)
	case !held || v.desynced:
		return netcode.ErrNoBaseline
	default:
		v.scratch.Set(baseline)
	}
	if s.Records {
		err = v.applyRecords(s, baseline)
	} else {
		v.events, err = wire.ReadState(s.Body, v.game, v.scratch, v.events)
	}
	if err != nil {
		return netcode.ErrMalformed
	}
	v.desynced = v.scratch.Hash() != s.Hash || v.scratch.Tick() != tick
	if v.desynced {
		v.desync.open(v.game, tick, v.scratch)
		return netcode.ErrDesync
	}
	v.desync.findField(v.game, v.scratch)
	v.frames.Push(v.scratch)
	return nil
}

// applyRecords steps scratch through a snapshot's records. The baseline is a round trip old,
// so most of the records lead to frames that are already known, and are only parsed.
func (v *receiver) applyRecords(s *wire.Snapshot, baseline sim.Frame) error {
	r := bitio.NewReader(s.Body)
	v.record.Repeat(baseline)
	v.scratch.Set(v.frames.Newest())
	known := v.scratch.Tick().Sub(baseline.Tick())
	for i := range s.Age {
		v.record.ReadChanges(&r)
		if r.Err() != nil {
			break
		}
		if i >= known {
			events := v.runner.Step(v.scratch, v.record)
			v.events = append(v.events, events[:min(len(events), wire.MaxSnapshotEvents-len(v.events))]...)
		}
	}
	return r.End()
}

// report tells the room what the client holds.
func (v *receiver) report(p *wire.Input, now netcode.Time) {
	p.Received = uint8(v.frames.Count())
	p.HasBaseline = v.frames.Count() > 0 && !v.desynced
	if p.HasBaseline {
		p.Baseline, p.Held = v.frames.Newest().Tick(), int(min(max(now-v.receivedAt, 0)/netcode.Millisecond, wire.MaxHeld))
	}
	p.Desync = v.desync.Desync
	p.Pieces = v.assembly.count
	p.PiecesTick = v.assembly.tick
	p.PiecesHeld = v.assembly.received
}
