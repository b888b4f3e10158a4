package pod

import (
	"context"
	"fmt"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/roomd/internal/match"
	"github.com/tickyard/tickyard/roomd/internal/ownership"
)

// A reporter turns what happens on a pod into log lines, metrics and events.
type reporter struct{ *shared }

type roomEvent struct {
	Room   string `json:"room"`
	Queue  string `json:"queue"`
	Pod    string `json:"pod"`
	To     string `json:"to,omitzero"`
	Reason string `json:"reason,omitzero"`
}

type podEvent struct {
	Pod string `json:"pod"`
}

// perform reports whether the effect is news for the operator.
func (r reporter) perform(effect ownership.Effect) bool {
	switch e := effect.(type) {
	case ownership.RoomStarted:
		r.announceRoom("room.started", e.Record, roomEvent{})
		r.Log.Info("room started", "room", e.Record.Room, "queue", e.Record.Queue.Name, "seats", e.Record.Queue.Seats())
	case ownership.RoomRestored:
		r.Metrics.restores.Inc()
		r.announceRoom("room.restored", e.Record, roomEvent{})
		r.Log.Warn("restored a room", "room", e.Record.Room, "restores", e.Record.Restores)
	case ownership.RoomArrived:
		r.Log.Info("room arrived", "room", e.Record.Room)
	case ownership.RoomMoved:
		r.Metrics.moves.Inc()
		r.announceRoom("room.moved", e.Record, roomEvent{To: e.To})
		r.Log.Info("room moved", "room", e.Record.Room, "to", e.To)
	case ownership.MoveUndone:
		r.Metrics.failedMoves.Inc()
	case ownership.DrainBegan:
		r.tasks.start(func(context.Context) { r.announcePod("pod.draining") })
		r.Log.Info("draining", "rooms", e.Rooms)
	case ownership.Warning:
		log := r.Log.With("room", e.Room)
		if e.Err != nil {
			log = log.With("error", e.Err)
		}
		log.Warn(e.Message)
	default:
		return false
	}
	return true
}

func (r reporter) roomEnded(record *cluster.Room, e match.Ending) {
	r.announceRoom("room.ended", record, roomEvent{Reason: e.Outcome.Reason})
	r.Metrics.noteEnding(e)
	if result := e.Outcome.Result; result != nil {
		r.Log.Info("match finished", "room", record.Room, "ticks", result.Ticks)
	} else {
		r.Log.Info("room closed", "room", record.Room, "reason", e.Outcome.Reason)
	}
}

// announceRoom publishes in a task, since NATS can keep a caller waiting.
func (r reporter) announceRoom(kind string, record *cluster.Room, e roomEvent) {
	e.Room, e.Queue, e.Pod = record.Room, record.Queue.Name, r.ID
	event := bus.Event{Type: kind, Time: r.Scheduler.Now().UTC(), Data: e}
	r.tasks.start(func(context.Context) { r.Hints.Announce(event) })
}

func (r reporter) announcePod(kind string) {
	r.Hints.Announce(bus.Event{Type: kind, Time: r.Scheduler.Now().UTC(), Data: podEvent{r.ID}})
}

// The rest implements loop.Observer.

func (r reporter) Turned(late time.Duration) { r.Metrics.lateness.Observe(late.Seconds()) }

func (r reporter) Worked(took time.Duration) { r.Metrics.tickTime.Observe(took.Seconds()) }

func (r reporter) SkippedTicks(n int) { r.Metrics.skippedTicks.Add(float64(n)) }

func (r reporter) Panicked(room string, cause any, stack []byte) {
	r.Log.Error("the game panicked", "room", room, "panic", fmt.Sprint(cause), "stack", string(stack))
}

func (r reporter) TooSlow(room string) {
	r.Log.Error("the game's Step takes more than half of each tick", "room", room)
}
