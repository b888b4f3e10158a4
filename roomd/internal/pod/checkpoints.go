package pod

import (
	"context"
	"errors"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/store/jsonbuf"
	"github.com/tickyard/tickyard/roomd/internal/loop"
	"github.com/tickyard/tickyard/roomd/internal/match"
	"github.com/tickyard/tickyard/roomd/internal/ownership"
)

const (
	// While Redis uses more than this share of its memory, the pod deletes its checkpoints
	// to leave room for other records.
	shedAbove   = 0.9
	memoryEvery = 5 * time.Second
)

var errShedding = errors.New("it is nearly full, so a crash of this pod would end its matches")

// checkpoints captures matches and writes them to Redis. The state machine asks for one batch
// at a time, so nothing here needs a lock.
type checkpoints struct {
	*shared
	matches  *matches
	failures *failureLogs

	// Each batch is coded in the memory of the last one.
	frames match.FrameEncoder
	states jsonbuf.Buffer

	shedding      bool
	memoryAskedAt time.Time
	memoryLog     process.FailureLog
}

func newCheckpoints(s *shared, m *matches, failures *failureLogs) *checkpoints {
	return &checkpoints{
		shared: s, matches: m, failures: failures,
		memoryLog: process.FailureLog{Log: s.Log, What: "finding room in Redis for checkpoints"},
	}
}

// A batch is the rooms of one [ownership.Save].
type batch struct {
	*checkpoints
	rooms   []*hostedRoom
	records []*cluster.Room
	results []ownership.Saved
}

func (c *checkpoints) newBatch(records []*cluster.Room) *batch {
	b := &batch{checkpoints: c, records: records, results: make([]ownership.Saved, len(records))}
	for _, record := range records {
		h := c.matches.find(record.Room)
		h.record.Store(record)
		b.rooms = append(b.rooms, h)
	}
	return b
}

func (b *batch) save(ctx context.Context) ([]ownership.Saved, error) {
	for _, h := range b.rooms {
		if h.capture == nil {
			h.capture = match.NewCapture(h.game, h.seats)
		}
	}
	for _, l := range b.loops {
		if !b.captureOn(l) {
			return nil, errStopped
		}
	}
	var captured []int // indexes of the batch
	for i, h := range b.rooms {
		if b.results[i].Captured {
			b.results[i].Status = h.capture.Status()
			captured = append(captured, i)
		}
	}
	if len(captured) == 0 {
		return b.results, nil
	}

	b.checkMemory(ctx)
	receipts, err := b.write(ctx, captured)
	if store.IsFull(err) && !b.shedding {
		b.shedding = true
		receipts, err = b.write(ctx, captured)
	}
	for n, receipt := range receipts {
		// After a failure, a room that got no reply looks like one that is lost.
		result := &b.results[captured[n]]
		result.Receipt = receipt
		result.Answered = err == nil || receipt.Ownership != cluster.Lost
		if receipt.Ownership == cluster.Owned {
			b.recordReports(b.rooms[captured[n]])
		}
	}
	b.report(ctx, len(captured), err)
	return b.results, err
}

// recordReports passes on the reports of a checkpoint that has just been stored, in a task of its
// own. If that fails, the next checkpoint has them too.
func (c *checkpoints) recordReports(h *hostedRoom) {
	reports := h.capture.Reports()
	if len(reports) == 0 || !h.recordingReports.CompareAndSwap(false, true) {
		return
	}
	c.tasks.start(func(ctx context.Context) {
		defer h.recordingReports.Store(false)
		bounded, cancel := c.Scheduler.WithTimeout(ctx, redisTimeout)
		defer cancel()
		err := c.Store.Outbox.Events.AddReports(bounded, reports)
		c.failures.note(ctx, "recording the rules' reports", err)
		if err == nil {
			h.Post(func() { h.Match.ReportsRecorded(reports[len(reports)-1].Number) })
		}
	})
}

// captureOn has a loop copy those of the batch's matches that it runs.
func (b *batch) captureOn(l *loop.Loop) bool {
	return b.awaitLoop(l.Post, func() {
		for i, h := range b.rooms {
			if h.loop == l && h.Match.Capturable() {
				h.capture.CopyFrom(h.Match)
				h.seatsChanged = false
				b.results[i].Captured = true
			}
		}
	})
}

func (c *checkpoints) checkMemory(ctx context.Context) {
	if now := c.Scheduler.Now(); now.Sub(c.memoryAskedAt) > memoryEvery {
		c.memoryAskedAt = now
		c.shedding = c.Store.OwnMemory(ctx).Share > shedAbove
	}
}

func (b *batch) write(ctx context.Context, captured []int) ([]cluster.Receipt, error) {
	b.states.Reset()
	checkpoints := make([]cluster.Checkpoint, len(captured))
	for n, i := range captured {
		capture, status := b.rooms[i].capture, &b.results[i].Status
		checkpoints[n] = cluster.Checkpoint{
			Room: b.records[i], Summary: capture.Summary(), Finished: status.Finishers.Results.Last(), ReportCount: status.ReportCount,
		}
		if !b.shedding {
			checkpoints[n].State, _ = b.states.Marshal(capture.CheckpointWith(&b.frames)) // It holds nothing that cannot be coded.
		}
	}
	return b.Store.Rooms.Save(ctx, checkpoints...)
}

func (c *checkpoints) report(ctx context.Context, rooms int, err error) {
	if err != nil || c.shedding {
		c.Metrics.unsavedCheckpoints.Add(float64(rooms))
	}
	if c.shedding {
		c.memoryLog.Note(ctx, errShedding)
	} else {
		c.memoryLog.Note(ctx, nil)
	}
}
