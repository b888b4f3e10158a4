package pod

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/placement"
	"github.com/tickyard/tickyard/roomd/internal/loop"
	"github.com/tickyard/tickyard/roomd/internal/ownership"
)

const (
	// redisTimeout bounds one effect, which may take several round trips.
	redisTimeout = 5 * time.Second
	// heartbeatTimeout is short enough that a lost reply does not cost the pod its lease.
	heartbeatTimeout = cluster.PodLease / 2
)

// A directory performs the effects that read and write Redis, each in a task of its own.
type directory struct {
	*shared
	checkpoints *checkpoints
	failures    *failureLogs
}

func newDirectory(s *shared, m *matches) *directory {
	failures := newFailureLogs(s.Log)
	return &directory{shared: s, checkpoints: newCheckpoints(s, m, failures), failures: failures}
}

// ask does some work on Redis, and brings its result to the state machine.
func ask[T any](d *directory, activity string, request ownership.Request[T], work func(context.Context) (T, error)) {
	d.tasks.start(func(ctx context.Context) {
		bounded, cancel := d.Scheduler.WithTimeout(ctx, redisTimeout)
		defer cancel()
		value, err := work(bounded)
		d.failures.note(ctx, activity, err)
		d.post(request.Reply(value, err))
	})
}

// write is like ask for work that has no result but its error.
func (d *directory) write(activity string, request ownership.Request[ownership.Done], work func(context.Context) error) {
	ask(d, activity, request, func(ctx context.Context) (ownership.Done, error) { return ownership.Done{}, work(ctx) })
}

// reconcile does work on the ledger, which the state machine does not wait for.
func (d *directory) reconcile(work func(context.Context) error) {
	d.tasks.start(func(ctx context.Context) {
		bounded, cancel := d.Scheduler.WithTimeout(ctx, redisTimeout)
		defer cancel()
		d.failures.note(ctx, "reconciling reserved seats", work(bounded))
	})
}

// perform reports whether the effect is one of the directory's.
func (d *directory) perform(effect ownership.Effect) bool {
	rooms, fleet := d.Store.Rooms, d.Store.Fleet
	switch e := effect.(type) {
	case ownership.Heartbeat:
		ask(d, "renewing the pod's lease", e.Request, func(ctx context.Context) (cluster.Orders, error) { return d.heartbeat(ctx, e) })
	case ownership.ReadRoom:
		ask(d, "reading a room", e.Request, func(ctx context.Context) (*cluster.Room, error) { return rooms.Get(ctx, e.Room) })
	case ownership.MarkRunning:
		ask(d, "starting a room", e.Request, func(ctx context.Context) (bool, error) { return rooms.Start(ctx, e.Record.Room, e.Record.Owner) })
	case ownership.Transfer:
		ask(d, "transferring a room", e.Request, func(ctx context.Context) (bool, error) { return rooms.Transfer(ctx, e.Next, e.From...) })
	case ownership.Reassert:
		ask(d, "reasserting a room", e.Request, func(ctx context.Context) (bool, error) { return rooms.Reassert(ctx, e.Record, e.Holders) })
	case ownership.LoadCheckpoint:
		ask(d, "loading a checkpoint", e.Request, func(ctx context.Context) ([]byte, error) { return rooms.Load(ctx, e.Room) })
	case ownership.Save:
		batch := d.checkpoints.newBatch(e.Records)
		ask(d, "saving checkpoints", e.Request, batch.save)
	case ownership.PublishSeats:
		d.write("offering seats", e.Request, func(ctx context.Context) error { return d.publishSeats(ctx, e.Rooms) })
	case ownership.RecordDepartures:
		d.write("recording departures", e.Request, func(ctx context.Context) error { return d.recordDepartures(ctx, e) })
	case ownership.RecordEarlyResults:
		d.write("recording early results", e.Request, func(ctx context.Context) error { return rooms.RecordEarlyResults(ctx, e.Record, e.Reported, e.Results) })
	case ownership.RecordEnd:
		e.Outcome.ForHook = d.hasResultHook(e.Record.Queue.Game)
		d.write("recording the outcome", e.Request, func(ctx context.Context) error { return rooms.End(ctx, e.Record, e.Outcome) })
	case ownership.ReserveTarget:
		ask(d, "reserving seats for a move", e.Request, func(ctx context.Context) (cluster.Pod, error) { return d.reserveTarget(ctx, e) })
	case ownership.Release:
		d.write("freeing a room's seats", e.Request, func(ctx context.Context) error { return fleet.Release(ctx, d.ID, e.Room) })
	case ownership.ReleaseTarget:
		d.reconcile(func(ctx context.Context) error { return fleet.Release(ctx, e.Pod, e.Room) })
	case ownership.Register:
		d.reconcile(func(ctx context.Context) error { return fleet.Register(ctx, d.ID, e.Match) })
	case ownership.Abandon:
		d.reconcile(func(ctx context.Context) error { return rooms.Abandon(ctx, d.ID, e.Room, e.Seen, cluster.ServerLost) })
	case ownership.NominateSuccessor:
		d.reconcile(func(ctx context.Context) error { return placement.NominateSuccessor(ctx, d.Store, e.Record) })
	default:
		return false
	}
	return true
}

func (d *directory) heartbeat(ctx context.Context, e ownership.Heartbeat) (cluster.Orders, error) {
	ctx, cancel := d.Scheduler.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	self := d.self
	self.Draining, self.RoomsMemory = e.Draining, e.RoomsMemory
	self.DrainedBy = e.DrainedBy
	self.Load, self.Overloaded = loop.TakeLoad(d.loops)
	d.Metrics.noteState(self.PodState)
	orders, err := d.Store.Fleet.Heartbeat(ctx, self)
	d.obstructed.Store(err != nil || orders.Obstructed)
	return orders, err
}

func (d *directory) publishSeats(ctx context.Context, seatings []ownership.Seating) error {
	var queues []string
	offered := map[string][]string{}
	for _, s := range seatings {
		room, queue := s.Record.Room, s.Record.Queue.Name
		if s.Holders != nil {
			if err := d.Store.Rooms.RecordSeats(ctx, s.Record, s.Holders, s.Latecomers); err != nil {
				return err
			}
		}
		if s.Withdraw {
			if err := d.Store.Queues.Withdraw(ctx, queue, room); err != nil {
				return err
			}
		}
		if s.Offer {
			offered[queue] = append(offered[queue], room)
			if !slices.Contains(queues, queue) {
				queues = append(queues, queue)
			}
		}
	}
	for _, queue := range queues {
		if err := d.Store.Queues.Advertise(ctx, queue, offered[queue]...); err != nil {
			return err
		}
	}
	return nil
}

func (d *directory) recordDepartures(ctx context.Context, e ownership.RecordDepartures) error {
	for _, departure := range e.Departures {
		if departure.Result != nil {
			results := d.Store.Outbox.Results.ForHook(d.hasResultHook(departure.Result.Game))
			if err := results.ReportStay(ctx, departure.Result, departure.Player, departure.Ticket); err != nil {
				return err
			}
		}
		if err := d.Store.Players.Unseat(ctx, e.Room, departure.Player, departure.Ticket); err != nil {
			return err
		}
	}
	return nil
}

func (d *directory) reserveTarget(ctx context.Context, e ownership.ReserveTarget) (cluster.Pod, error) {
	pods, err := d.Store.Fleet.Pods(ctx)
	if err != nil {
		return cluster.Pod{}, err
	}
	target, err := placement.ReserveForMove(ctx, d.Store, e.Record, pods, e.Only)
	if errors.Is(err, placement.ErrNoRoom) {
		err = ownership.ErrNowhere
	}
	return target, err
}
