package match

import (
	"cmp"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/files/replay"
)

// A Replay is a finished recording, and about how many bytes it takes.
type Replay struct {
	File *replay.File
	Size int
}

// A recording makes a match's replay. It moves in two parts: all that there is when the
// move is prepared, while the match plays on, and only the rest during the pause.
type recording struct {
	match    *Match
	recorder *replay.Recorder // nil unless the match is being recorded
	// rosterVersion is that of the roster that the recorder has.
	rosterVersion int
	// resumed says why a new recorder would start in mid-match, unless it is for a crash.
	resumed string
}

// start records the match from its present frame, unless it is being recorded already.
func (r *recording) start() {
	m := r.match
	r.rosterVersion = -1
	if r.recorder != nil || m.config.ReplayLimit == 0 {
		return
	}
	header := replay.Header{
		Bundle: m.build().Bundle, Room: m.id(), Queue: m.config.Record.Queue.Name,
		StartedAt: m.config.Host.Now().UTC().Truncate(time.Millisecond), Seed: m.config.Record.Seed,
	}
	if m.Frame().Tick() != 0 {
		header.Resumed = cmp.Or(r.resumed, replay.AfterCrash)
	}
	r.recorder = replay.NewRecorder(m.config.Game, header, m.Frame(), m.config.ReplayLimit)
}

// add takes the record of the tick that is about to be stepped.
func (r *recording) add(record *bitio.Writer) {
	m := r.match
	if r.recorder == nil {
		return
	}
	if r.rosterVersion != m.rosterVersion {
		r.rosterVersion = m.rosterVersion
		for i := range m.seats {
			r.recorder.Seat(m.seats[i].Occupant)
		}
	}
	r.recorder.Add(record, m.Frame())
}

// soFar returns nil unless the match is being recorded. It copies nothing.
func (r *recording) soFar() *replay.File {
	if r.recorder == nil {
		return nil
	}
	return r.recorder.File(r.match.Frame())
}

// close returns the replay of a match that has ended, or nil if it has no ticks.
func (r *recording) close(outcome cluster.Outcome) *Replay {
	if r.recorder != nil && outcome.Result != nil {
		r.recorder.AddResult(outcome.Result, r.match.Frame())
	}
	file := r.soFar()
	if file == nil || file.Ticks == 0 {
		return nil
	}
	file.Close(outcome.Reason)
	return &Replay{File: file, Size: r.recorder.Size()}
}

// expect takes the part that comes when a move is prepared, which is nil if there is none.
func (r *recording) expect(first *replay.File) {
	r.resumed = replay.AfterMove
	if limit := r.match.config.ReplayLimit; first != nil && limit != 0 {
		r.recorder = replay.Resume(first, limit)
	}
}

// catchUp adds the part that comes with the handover.
func (r *recording) catchUp(coded []byte) {
	if r.recorder == nil {
		return
	}
	rest, err := replay.Parse(coded)
	if err == nil {
		err = r.recorder.Extend(rest, r.match.Frame())
	}
	if err != nil {
		r.match.config.Host.Warn("a room's replay will start from its move", err)
		r.recorder = nil
	}
}
