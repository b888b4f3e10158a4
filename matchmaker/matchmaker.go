// Package matchmaker turns tickets into running rooms, and results into ratings
// and events. It holds nothing: every step is written to Redis and is safe to
// repeat, so any number of matchmakers can share the work, and each finishes
// what another left half done.
package matchmaker

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/tickyard/tickyard/internal/bus"
	"github.com/tickyard/tickyard/internal/queue"
	"github.com/tickyard/tickyard/internal/service"
	"github.com/tickyard/tickyard/internal/store"
	"github.com/tickyard/tickyard/internal/token"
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
	service.Env
	id       string
	config   *configuration
	matches  prometheus.Counter
	unmet    prometheus.Gauge
	launches errgroup.Group

	// Only the passes touch these.
	inTouchSince time.Time // since when Redis has answered without fail
	stalled      map[string]*service.Trouble
}

func newMatchmaker(env service.Env, settings service.Matchmaker) *matchmaker {
	m := &matchmaker{
		Env: env, id: token.NewID(), config: &configuration{Env: env, settings: settings},
		inTouchSince: time.Now(), stalled: map[string]*service.Trouble{},
		matches: env.Counter("matchmaker_matches_total", "Matches formed."),
		unmet:   env.Gauge("matchmaker_unmet_seats", "Seats of the matches that no pod had room for."),
	}
	m.launches.SetLimit(maxLaunches)
	return m
}

// Run stores its configuration as the cluster's, and matches players until ctx
// ends.
func Run(ctx context.Context, env service.Env, settings service.Matchmaker) error {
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
	others.Go(func() { m.config.watch(ctx) })
	others.Go(func() { results.keepRecording(ctx) })
	others.Go(func() { results.keepDelivering(ctx) })
	env.Log.Info("matchmaker is ready")
	env.Ready()

	trouble := service.Trouble{Log: env.Log, What: "matchmaking"}
	for rest := time.Duration(0); service.Sleep(ctx, rest); {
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
	pods, err := m.Store.Pods(ctx)
	if err != nil {
		return err
	}
	err = m.sweep(ctx, pods)
	f, unmet := newFleet(pods, config.Spread), 0
	for _, q := range config.Queues {
		status, failure := m.work(ctx, q, f)
		unmet, err = unmet+status.Unmet, errors.Join(err, failure)
	}
	for _, name := range config.Retired {
		_, failure := m.work(ctx, queue.Queue{Name: name}, f)
		err = errors.Join(err, failure)
	}
	m.unmet.Set(float64(unmet))
	return err
}

// presumedDead is how long after its lease lapses a pod's rooms are closed. A
// pod gets no new rooms at once, but closing one cannot be undone.
const presumedDead = 2 * store.PodLease

// sweep closes the rooms of pods whose leases have lapsed. After an outage it
// waits, since the pods could not renew them either.
func (m *matchmaker) sweep(ctx context.Context, pods []store.Pod) error {
	for _, pod := range pods {
		if pod.Lapsed < presumedDead || time.Since(m.inTouchSince) < presumedDead {
			continue
		}
		rooms, err := m.Store.Ledger(ctx, pod.ID)
		for _, room := range rooms {
			err = errors.Join(err, m.Store.Abandon(ctx, pod.ID, room, "the match's server was lost"))
		}
		if err != nil {
			return err
		}
		if len(rooms) > 0 {
			m.Log.Warn("closed the rooms of a lost pod", "pod", pod.ID, "rooms", len(rooms))
		}
		if err := m.Store.Forget(ctx, pod.ID); err != nil {
			return err
		}
	}
	return nil
}
