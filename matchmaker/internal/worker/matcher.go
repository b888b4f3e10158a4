package worker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/placement"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store/queues"
	"github.com/tickyard/tickyard/internal/cluster/token"
)

const (
	// A pass follows each hint, but no sooner than minRest after the last. With
	// no hint it comes after maxRest.
	minRest = 20 * time.Millisecond
	maxRest = 250 * time.Millisecond
	// maxReclaims bounds the unfinished matches of other matchmakers that one turn takes over.
	maxReclaims = 128
)

// A Matcher turns the queues' tickets into matches, and finds pods for them.
type Matcher struct {
	env      Env
	id       string
	wake     *sched.Signal
	launcher *launcher
	noSeats  map[string]*process.FailureLog // by queue

	matches prometheus.Counter
	unmet   prometheus.Gauge
	waiting *prometheus.GaugeVec
	paused  *prometheus.GaugeVec
	waits   *prometheus.HistogramVec
}

// NewMatcher returns a matcher, and registers its metrics.
func NewMatcher(env Env) *Matcher {
	return &Matcher{
		env:      env,
		id:       token.NewID(),
		wake:     sched.NewSignal(env.Scheduler),
		launcher: newLauncher(env),
		noSeats:  map[string]*process.FailureLog{},

		matches: metric.Counter(env.Metrics, "matchmaker_matches_total", "Matches formed."),
		unmet:   metric.Gauge(env.Metrics, "matchmaker_unmet_seats", "Seats of the matches that no pod had room for."),
		waiting: metric.Gauges(env.Metrics, "matchmaker_waiting_players", "Players in a queue. Every matchmaker reports the same.", "queue"),
		paused:  metric.Gauges(env.Metrics, "matchmaker_paused", "1 while an operator has a queue paused.", "queue"),
		waits: metric.Histograms(env.Metrics, "matchmaker_queue_wait_seconds", "How long tickets waited for their match.",
			[]float64{.1, .25, .5, 1, 2.5, 5, 7.5, 10, 20, 30, 60, 120, 300}, "queue"),
	}
}

// run makes passes until ctx ends.
func (m *Matcher) run(ctx context.Context) {
	clock := m.env.Scheduler
	failures := process.FailureLog{Log: m.env.Log, What: "matchmaking"}
	for ctx.Err() == nil {
		began := clock.Now()
		failures.Note(ctx, m.Pass(ctx))
		// A long queue with nowhere to go must not keep Redis busy all the time.
		rest := min(max(minRest, clock.Now().Sub(began)/2), maxRest)
		m.wake.Wait(ctx, maxRest-rest)
		clock.Sleep(ctx, rest)
	}
	m.launcher.tasks.Wait()
}

// A queueStatus is a queue with how it stood after its last turn.
type queueStatus struct {
	queue  queue.Queue
	status queues.Status
}

// Pass goes once through the queues. A failure in one does not stop the others.
func (m *Matcher) Pass(ctx context.Context) error {
	config, err := m.env.config(ctx)
	if err != nil {
		return err
	}
	pods, err := m.env.Store.Fleet.Pods(ctx)
	if err != nil {
		return err
	}
	statuses, err := m.env.Store.Queues.Statuses(ctx, config.Names())
	if err != nil {
		return err
	}
	// The queue that has been without seats for longest goes first.
	order := make([]queueStatus, len(statuses))
	for i, status := range statuses {
		order[i] = queueStatus{config.Queues[i], status}
	}
	slices.SortStableFunc(order, func(a, b queueStatus) int { return cmp.Compare(b.status.Starved, a.status.Starved) })

	fleet, unmet := placement.NewFleet(pods, config.Spread), 0
	for _, q := range order {
		paused := slices.Contains(config.Paused, q.queue.Name)
		m.publish(q, paused)
		err = errors.Join(err, m.takeTurn(ctx, q.queue, fleet, paused || config.Closed))
		if q.status.Unmet > 0 {
			unmet += q.status.Unmet
			fleet.HostsOf(q.queue, "").Withhold()
		}
	}
	for _, name := range config.Retired {
		m.waiting.DeleteLabelValues(name)
		m.paused.DeleteLabelValues(name)
		delete(m.noSeats, name)
		err = errors.Join(err, m.takeTurn(ctx, queue.Queue{Name: name}, fleet, true))
	}
	m.unmet.Set(float64(unmet))
	return err
}

func (m *Matcher) publish(q queueStatus, paused bool) {
	name := q.queue.Name
	m.waiting.WithLabelValues(name).Set(float64(q.status.Waiting))
	m.waits.WithLabelValues(name) // The series must start at 0, or a rate would miss the first wait.
	m.paused.WithLabelValues(name).Set(metric.OneIf(paused))
}

// takeTurn starts the matches that a queue can make, unless another matchmaker is at it. A
// paused queue makes none. A queue that has been removed has only its name.
func (m *Matcher) takeTurn(ctx context.Context, q queue.Queue, fleet *placement.Fleet, paused bool) error {
	taken, err := m.env.Store.Queues.TakeTurn(ctx, q.Name, m.id)
	if taken == nil {
		return err
	}
	unfinished, err := m.env.Store.Queues.Reclaim(ctx, q.Name, maxReclaims)
	for _, match := range unfinished {
		m.launcher.launch(ctx, match, nil)
	}
	taken.Status = queues.Status{Usual: taken.Usual} // The turn counts the rest afresh.
	if err == nil && q.Game != "" {
		t := turn{Turn: taken, matcher: m, store: m.env.Store, queue: q, paused: paused}
		err = t.run(ctx, fleet)
	}
	return errors.Join(err, taken.End(ctx))
}

// noteSeats logs when a queue runs out of seats, and when it has them again.
func (m *Matcher) noteSeats(ctx context.Context, queue string, shortage error) {
	if m.noSeats[queue] == nil {
		m.noSeats[queue] = &process.FailureLog{Log: m.env.Log.With("queue", queue), What: "finding seats for a match"}
	}
	m.noSeats[queue].Note(ctx, shortage)
}
