package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/hooks"
	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/store/events"
)

const (
	hookTimeout = 5 * time.Second
	// eventLease is how long a matchmaker has an event to itself. If it takes longer, another
	// may call the hook too, and only one of them changes each profile.
	eventLease = 2 * hookTimeout
	// With Redis nearby, a dispatcher makes up to callsAtOnce calls together. It takes up to eventsPerTake more
	// events while fewer than maxQueuedCalls are unfinished.
	callsAtOnce    = 64
	eventsPerTake  = 32
	maxQueuedCalls = 4 * callsAtOnce
)

// A hookCall is one call of a hook for an event.
type hookCall struct {
	// player is whose profile the call may change, or empty.
	player string
	run    func(ctx context.Context, profile json.RawMessage) (json.RawMessage, error)
}

// A dispatcher takes the events of one kind to the studio's hook, until the hook has dealt with
// each. It keeps each player's calls in order, so that they do not race for the profile.
type dispatcher struct {
	Env
	kind    cluster.EventKind
	events  *events.Store
	scale   int // It multiplies the limits above.
	callsOf func(cluster.Event) []hookCall
	guard   *hooks.Guard
	tasks   *sched.Group
	lanes   *lanes
	// wake says that there may be new events, or room for them.
	wake *sched.Signal

	waiting   prometheus.Gauge
	abandoned prometheus.Counter

	mu          sync.Mutex
	inProgress  map[string]bool // by event
	queuedCalls int
	failures    process.FailureLog
}

// newDispatchers returns a dispatcher for each kind of event that the studio has a hook for.
func newDispatchers(env Env) []*dispatcher {
	runner := hooks.NewRunner(env.Studio, env.Scheduler, env.Store.Records.Profiles, env.Log, env.Metrics)
	waiting := metric.Gauges(env.Metrics, "matchmaker_waiting_events", "Events that a hook has yet to deal with. Every matchmaker reports the same.", "hook")
	abandoned := metric.Counters(env.Metrics, "matchmaker_abandoned_events_total", "Events that were given up after their hook had failed for a week.", "hook")
	var dispatchers []*dispatcher
	for _, hook := range eventHooks(env.Studio) {
		name, tasks := string(hook.kind), sched.NewGroup(env.Scheduler)
		stored, scale := env.Store.Records.Events, env.inFlight(1)
		if hook.kind == cluster.StartEvent {
			stored, scale = env.Store.Outbox.Events, 1
		}
		d := &dispatcher{
			events: stored, scale: scale,
			Env: env, kind: hook.kind, callsOf: hook.callsOf, guard: runner.EventGuard(name, hookTimeout),
			tasks: tasks, lanes: newLanes(tasks, scale*callsAtOnce), wake: sched.NewSignal(env.Scheduler),
			waiting: waiting.WithLabelValues(name), abandoned: abandoned.WithLabelValues(name),
			inProgress: map[string]bool{}, failures: process.FailureLog{Log: env.Log.With("hook", name), What: "storing what a hook has done"},
		}
		if hook.defined { // The others have only their metrics.
			dispatchers = append(dispatchers, d)
		}
	}
	return dispatchers
}

func (d *dispatcher) run(ctx context.Context) {
	failures := process.FailureLog{Log: d.Log.With("hook", d.kind), What: "taking events for a hook"}
	for ctx.Err() == nil {
		more, err := d.take(ctx)
		failures.Note(ctx, err)
		if !more {
			d.wake.Wait(ctx, maxRest)
		}
	}
	d.tasks.Wait()
}

// take starts on the events that are due, if there is room, and reports whether there may be more.
func (d *dispatcher) take(ctx context.Context) (more bool, err error) {
	if d.full() {
		return false, nil
	}
	batch, err := d.events.Take(ctx, d.kind, d.scale*eventsPerTake, eventLease)
	if err != nil {
		return false, err
	}
	d.waiting.Set(float64(batch.Waiting))
	for _, event := range batch.Events {
		d.start(ctx, &dispatch{event: event, takenAt: batch.TakenAt, calls: d.callsOf(event)})
	}
	return len(batch.Events) == d.scale*eventsPerTake, nil
}

func (d *dispatcher) full() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.queuedCalls >= d.scale*maxQueuedCalls
}

// A dispatch is one try at an event.
type dispatch struct {
	event   cluster.Event
	takenAt time.Time // on Redis's clock
	calls   []hookCall

	// The dispatcher's lock guards these.
	finished int
	failed   bool
	changed  []string // the players whose profiles have the event's receipt
}

func (d *dispatcher) start(ctx context.Context, try *dispatch) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.inProgress[try.event.ID] { // Its lease has run out, and has now been renewed.
		return
	}
	d.inProgress[try.event.ID] = true
	d.queuedCalls += len(try.calls)
	if len(try.calls) == 0 {
		d.tasks.Go(func() { d.conclude(ctx, try) })
	}
	for _, call := range try.calls {
		d.lanes.add(cmp.Or(call.player, try.event.ID), func() {
			succeeded := ctx.Err() == nil && d.call(ctx, try, call)
			if last := d.noteFinished(try, succeeded); last {
				d.conclude(ctx, try)
			}
		})
	}
}

// call makes one call, unless its change has been made before, and reports whether it is done with.
func (d *dispatcher) call(ctx context.Context, try *dispatch, call hookCall) bool {
	var hookErr error
	change := func(profile json.RawMessage) (changed json.RawMessage, _ error) {
		if d.tooOld(try) {
			return nil, errAbandoned
		}
		run := func(ctx context.Context) (json.RawMessage, error) { return call.run(ctx, profile) }
		changed, hookErr = hooks.Call(ctx, d.guard, try.event.ID+" "+call.player, run, "event", try.event.ID, "player", call.player)
		if hookErr != nil {
			return nil, hookErr
		}
		return changed, d.checkNotErased(ctx, call.player, try.event)
	}
	if call.player == "" {
		_, err := change(nil)
		return err == nil
	}
	err := d.Store.Records.Profiles.Apply(ctx, call.player, d.kind, try.event.ID, try.takenAt, change)
	if errors.Is(err, errErased) {
		return true
	}
	if err == nil {
		d.noteChanged(try, call.player)
	}
	// The guard has logged a hook's failure, and the store has counted a record that it cannot read.
	if hookErr == nil && !errors.Is(err, errAbandoned) && !errors.Is(err, store.ErrUnreadable) {
		d.noteWrite(ctx, err)
	}
	return err == nil
}

var (
	errAbandoned = errors.New("the event is too old")
	errErased    = errors.New("the player has been erased")
)

// checkNotErased keeps a call from writing the profile of a player who was erased while it waited or ran.
func (d *dispatcher) checkNotErased(ctx context.Context, player string, event cluster.Event) error {
	if player == "" {
		return nil
	}
	erased, err := d.Store.Records.Erasures.Get(ctx, player)
	if erased.Covers(player, event.At) {
		return errErased
	}
	return err
}

// tooOld reports whether an event is past its life, after which its receipts may have expired.
func (d *dispatcher) tooOld(try *dispatch) bool {
	return try.takenAt.Sub(try.event.At) > cluster.EventLife
}

func (d *dispatcher) noteChanged(try *dispatch, player string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	try.changed = append(try.changed, player)
}

// changesStand reports whether a records store that is apart still has an event's changes. It may have
// restarted, and lost one player's, while the hook was at work for another.
func (d *dispatcher) changesStand(ctx context.Context, try *dispatch) bool {
	if !d.Store.RecordsApart() || len(try.calls) < 2 {
		return true
	}
	stand, err := d.Store.Records.Profiles.AllApplied(ctx, try.changed, d.kind, try.event.ID)
	d.noteWrite(ctx, err)
	return stand
}

// noteFinished counts one call, and reports whether it was its event's last.
func (d *dispatcher) noteFinished(try *dispatch, succeeded bool) (last bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.queuedCalls--
	if d.queuedCalls == d.scale*maxQueuedCalls-1 {
		d.wake.Raise()
	}
	try.finished++
	try.failed = try.failed || !succeeded
	return try.finished == len(try.calls)
}

// conclude removes an event whose calls are over, or has it tried again. If that write fails, the
// event is tried again when its lease runs out.
func (d *dispatcher) conclude(ctx context.Context, try *dispatch) {
	try.failed = try.failed || !d.changesStand(ctx, try)
	if try.failed && !d.tooOld(try) {
		after := min(max(try.takenAt.Sub(try.event.At)/2, minRetry), maxRetry)
		d.noteWrite(ctx, d.events.Retry(ctx, d.kind, try.event.ID, after))
	} else {
		d.noteWrite(ctx, d.remove(ctx, try))
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.inProgress, try.event.ID)
}

func (d *dispatcher) remove(ctx context.Context, try *dispatch) error {
	if err := d.events.Remove(ctx, d.kind, try.event.ID); err != nil {
		return err
	}
	if try.failed {
		d.abandoned.Inc()
		text, _ := json.Marshal(try.event) // It came from JSON.
		d.Log.Error("gave up an event that its hook has not dealt with for a week", "hook", d.kind, "event", string(text))
	}
	var players []string
	for _, call := range try.calls {
		if call.player != "" {
			players = append(players, call.player)
		}
	}
	return d.Store.Records.Profiles.Settle(ctx, players, d.kind, try.event.ID)
}

func (d *dispatcher) noteWrite(ctx context.Context, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.failures.Note(ctx, err)
}
