// Package matchmaker turns tickets into running rooms, and results into ratings
// and events. It holds nothing: every step is written to Redis and is safe to
// repeat, so any number of matchmakers can share the work, and each finishes
// what another left half done.
package matchmaker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/tickyard/tickyard/internal/cluster/bus"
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
	// maxLaunches bounds the matches being started at once.
	maxLaunches = 1024
)

type matchmaker struct {
	process.Env
	id       string
	config   *configuration
	matches  prometheus.Counter
	unmet    prometheus.Gauge
	waiting  *prometheus.GaugeVec
	paused   *prometheus.GaugeVec
	waits    *prometheus.HistogramVec
	launches errgroup.Group

	// Only the passes touch these.
	inTouchSince time.Time            // since when Redis has answered without fail
	swept        map[string]time.Time // when each silent pod last was
	stalled      map[string]*process.FailureLog
}

func newMatchmaker(env process.Env, settings Settings) *matchmaker {
	m := &matchmaker{
		Env: env, id: token.NewID(), config: &configuration{Env: env, settings: settings},
		inTouchSince: time.Now(), swept: map[string]time.Time{}, stalled: map[string]*process.FailureLog{},
		matches: metric.Counter(env.Metrics, "matchmaker_matches_total", "Matches formed."),
		unmet:   metric.Gauge(env.Metrics, "matchmaker_unmet_seats", "Seats of the matches that no pod had room for."),
		waiting: metric.Gauges(env.Metrics, "matchmaker_waiting_players", "Players in a queue. Every matchmaker reports the same.", "queue"),
		paused:  metric.Gauges(env.Metrics, "matchmaker_paused", "1 while an operator has a queue paused.", "queue"),
		waits: metric.Histograms(env.Metrics, "matchmaker_queue_wait_seconds", "How long tickets waited for their match.",
			[]float64{.1, .25, .5, 1, 2.5, 5, 7.5, 10, 20, 30, 60, 120, 300}, "queue"),
	}
	m.launches.SetLimit(maxLaunches)
	return m
}

// Run stores its configuration as the cluster's, and matches players until ctx
// ends.
func Run(ctx context.Context, env process.Env, settings Settings) error {
	m := newMatchmaker(env, settings)
	if err := m.config.start(ctx); err != nil {
		return err
	}
	wake := make(chan struct{}, 1)
	stop, err := env.Bus.Watch(bus.NewTickets, wake)
	if err != nil {
		return err
	}
	defer stop()
	var others sync.WaitGroup
	defer others.Wait()
	results := newResults(env, settings.Webhook)
	measure := health(env)
	others.Go(func() { measure(ctx) })
	others.Go(func() { m.config.watch(ctx) })
	others.Go(func() { results.keepRecording(ctx) })
	others.Go(func() { results.keepDelivering(ctx) })
	if policy := env.Store.Memory(ctx).Evicts; policy != "" {
		env.Log.Warn("when Redis is full it will delete ratings, results or running rooms; set its maxmemory-policy to noeviction", "policy", policy)
	}
	env.Log.Info("matchmaker is ready")
	env.Ready()

	trouble := process.FailureLog{Log: env.Log, What: "matchmaking"}
	for rest := time.Duration(0); sched.Sleep(ctx, rest); {
		began := time.Now()
		if !trouble.Note(ctx, m.pass(ctx)) {
			m.inTouchSince = time.Now()
		}
		// A long queue with nowhere to go must not keep Redis busy all the time.
		rest = min(max(minRest, time.Since(began)/2), maxRest)
		select {
		case <-wake:
		case <-time.After(maxRest - rest):
		case <-ctx.Done():
		}
	}
	return m.launches.Wait()
}

// pass goes once through the fleet and the queues.
func (m *matchmaker) pass(ctx context.Context) error {
	config, err := m.config.stored(ctx)
	if err != nil {
		return err
	}
	pods, err := m.Store.Fleet.Pods(ctx)
	if err != nil {
		return err
	}
	names := config.Names()
	before, err := m.Store.Queues.Statuses(ctx, names)
	if err != nil {
		return err
	}
	// The queue that has been without seats for longest goes first, and keeps a pod from
	// the rest. Otherwise small rooms would take each seat before a large one had enough.
	status := func(q queue.Queue) queues.Status { return before[slices.Index(names, q.Name)] }
	queues := slices.SortedStableFunc(slices.Values(config.Queues), func(a, b queue.Queue) int { return cmp.Compare(status(b).Starved, status(a).Starved) })
	err = m.sweep(ctx, pods)
	f, unmet := placement.NewFleet(pods, config.Spread), 0
	for _, q := range queues {
		m.waiting.WithLabelValues(q.Name).Set(float64(status(q).Waiting))
		m.waits.WithLabelValues(q.Name) // or a rate would miss the first
		paused := slices.Contains(config.Paused, q.Name)
		m.paused.WithLabelValues(q.Name).Set(oneIf(paused))
		if err = errors.Join(err, m.work(ctx, q, f, paused)); status(q).Unmet > 0 {
			unmet += status(q).Unmet
			f.HostsOf(q, "").Withhold()
		}
	}
	for _, name := range config.Retired {
		m.waiting.DeleteLabelValues(name)
		m.paused.DeleteLabelValues(name)
		err = errors.Join(err, m.work(ctx, queue.Queue{Name: name}, f, true))
	}
	m.unmet.Set(float64(unmet))
	return err
}
