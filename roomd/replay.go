package roomd

import (
	"cmp"
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/files/blobstore"
	"github.com/tickyard/tickyard/internal/files/replay"
)

// This file records rooms. A recording moves in two parts: all that there is when the
// move is prepared, while the room plays on, and only the rest during its pause.

const (
	// replaysFor is how long a stopping pod waits for its last replays to be stored. The
	// chart's grace period leaves 30 s after the drain.
	replaysFor = 20 * time.Second
	// slowestMove is the pace, in bytes a second, that a recording is allowed to move at.
	slowestMove = 2 << 20
)

// replays is where a pod's recordings go.
type replays struct {
	queue                *blobstore.Queue // nil unless it records
	limit                int
	stored, capped, lost prometheus.Counter
}

func newReplays(env process.Env, settings Settings) replays {
	r := replays{
		limit:  cmp.Or(settings.MaxReplay, replay.MaxFile),
		stored: metric.Counter(env.Metrics, "roomd_replays_total", "Replays stored."),
		capped: metric.Counter(env.Metrics, "roomd_capped_replays_total", "Those of them that stop before their match did, at --replay-max-size."),
		lost:   metric.Counter(env.Metrics, "roomd_lost_replays_total", "Replays that could not be stored."),
	}
	if settings.Replays != nil {
		r.queue = blobstore.NewQueue(settings.Replays)
	}
	return r
}

// finish waits for the last replays, once the loops have stopped.
func (r *replays) finish() {
	if r.queue != nil {
		r.queue.Close(replaysFor)
	}
}

// A recording belongs to its room's loop.
type recording struct {
	recorder *replay.Recorder // nil unless the room is being recorded
	seated   int              // the room's changes that it knows of
	resumed  string           // why a new one would start in mid-match, unless for a crash
}

// startRecording records a room from its present frame, unless it already is.
func (r *room) startRecording() {
	if r.tape.seated = -1; r.tape.recorder != nil || r.pod.replays.queue == nil {
		return
	}
	h := replay.Header{
		Bundle: r.pod.games[r.game.Name].Bundle.Hash, Room: r.record.Room, Queue: r.record.Queue.Name,
		StartedAt: time.Now().UTC().Truncate(time.Millisecond), Seed: r.record.Seed,
	}
	if r.core.Frame().Tick() != 0 {
		h.Resumed = cmp.Or(r.tape.resumed, replay.AfterCrash)
	}
	r.tape.recorder = replay.NewRecorder(r.game, h, r.core.Frame(), r.pod.replays.limit)
}

// recorded takes the record of the tick that is about to be stepped.
func (r *room) recorded(record *bitio.Writer) {
	t := &r.tape
	if t.recorder == nil {
		return
	}
	if t.seated != r.changes {
		t.seated = r.changes
		for i := range r.seats {
			t.recorder.Seat(r.seats[i].Occupant)
		}
	}
	t.recorder.Add(record, r.core.Frame())
}

// recordedSoFar returns nil unless the room is being recorded. It copies nothing.
func (r *room) recordedSoFar() *replay.File {
	if r.tape.recorder == nil {
		return nil
	}
	return r.tape.recorder.File(r.core.Frame())
}

// keepReplay sends an ended room's recording on its way.
func (r *room) keepReplay(reason string) {
	file, to := r.recordedSoFar(), &r.pod.replays
	if file == nil || file.Ticks == 0 {
		return
	}
	file.Close(reason)
	log := r.log // so that a file that waits does not hold the room
	to.queue.Add(blobstore.Item{Name: file.Room + replay.Extension, Size: r.tape.recorder.Size(), Encode: file.Encode, Done: func(err error) {
		if err != nil {
			to.lost.Inc()
			log.Error("could not store the replay", "error", err)
			return
		}
		if to.stored.Inc(); file.Capped {
			to.capped.Inc()
			log.Warn("the replay stops before the match did, since it was full", "ticks", file.Ticks)
		}
	}})
}

// prepare takes a move's first step, and returns the recording as far as the target
// now has it, or nil.
func (p *pod) prepare(ctx context.Context, r *room, address string, a arrival) (sent *replay.File, err error) {
	if r.loop.do(func() { sent = r.recordedSoFar() }); sent != nil {
		a.Replay = sent.Encode()
	}
	call := callPrepare
	call.Timeout += time.Duration(len(a.Replay)) * time.Second / slowestMove
	return sent, call.Ask(ctx, p.Network(), address, a)
}

// restOf codes what was recorded after what was sent.
func restOf(whole, sent *replay.File) []byte {
	if whole == nil || sent == nil {
		return nil
	}
	return whole.After(sent).Encode()
}

// arriving returns the recording that came with a move's first step.
func (p *pod) arriving(a *arrival) recording {
	t := recording{resumed: replay.AfterMove}
	if a.Replay == nil || p.replays.queue == nil {
		return t
	}
	if file, err := replay.Parse(a.Replay); err != nil {
		p.Log.Warn("a room's replay will start from its move", "room", a.Room.Room, "error", err)
	} else {
		t.recorder = replay.Resume(file, p.replays.limit)
	}
	return t
}

// catchUp adds the rest of a recording, which came with the handover.
func (r *room) catchUp(coded []byte) {
	if r.tape.recorder == nil {
		return
	}
	rest, err := replay.Parse(coded)
	if err == nil {
		err = r.tape.recorder.Extend(rest, r.core.Frame())
	}
	if err != nil {
		r.log.Warn("a room's replay will start from its move", "error", err)
		r.tape.recorder = nil
	}
}
