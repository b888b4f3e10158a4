// Package matchmaker turns tickets into running rooms. It holds nothing: every
// step is written to Redis and is safe to repeat, so any number of matchmakers
// can share the queues, and each finishes what another left half done.
package matchmaker

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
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
	// What one pass takes on for one queue.
	maxTickets  = 512
	maxReclaims = 32
	// maxLaunches bounds the matches being started at once.
	maxLaunches = 64
)

type matchmaker struct {
	service.Env
	configured []queue.Queue
	matches    prometheus.Counter
	launches   errgroup.Group

	// Only the passes touch these.
	inTouchSince time.Time // since when Redis has answered without fail
	stalled      map[string]*service.Trouble
}

// Run stores queues as the cluster's configuration, and matches players until
// ctx ends.
func Run(ctx context.Context, env service.Env, queues []queue.Queue) error {
	m := &matchmaker{
		Env: env, configured: queues, inTouchSince: time.Now(), stalled: map[string]*service.Trouble{},
		matches: env.Counter("matchmaker_matches_total", "Matches formed."),
	}
	m.launches.SetLimit(maxLaunches)
	if err := env.Store.SetQueues(ctx, queues); err != nil {
		return fmt.Errorf("storing the queues in Redis: %w", err)
	}
	wake := make(chan struct{}, 1)
	stop, err := env.Bus.Watch(bus.NewTickets, wake)
	if err != nil {
		return err
	}
	defer stop()
	env.Log.Info("matchmaker is ready", "queues", len(queues))
	env.Ready()

	trouble := service.Trouble{Log: env.Log, What: "matchmaking"}
	for service.Sleep(ctx, minRest) {
		if !trouble.Note(ctx, m.pass(ctx)) {
			m.inTouchSince = time.Now()
		}
		select {
		case <-wake:
		case <-time.After(maxRest):
		case <-ctx.Done():
		}
	}
	return m.launches.Wait()
}

// pass goes once through the fleet and the queues.
func (m *matchmaker) pass(ctx context.Context) error {
	queues, err := m.Store.Queues(ctx)
	if err == nil && queues == nil { // Redis has restarted empty
		queues, err = m.configured, m.Store.SetQueues(ctx, m.configured)
	}
	if err != nil {
		return err
	}
	pods, err := m.Store.Pods(ctx)
	if err != nil {
		return err
	}
	err = m.sweep(ctx, pods)
	for _, q := range queues {
		err = errors.Join(err, m.work(ctx, q, pods))
	}
	return err
}

// work starts the matches that a queue can make.
func (m *matchmaker) work(ctx context.Context, q queue.Queue, pods []store.Pod) error {
	abandoned, err := m.Store.Reclaim(ctx, q.Name, maxReclaims)
	if err != nil {
		return err
	}
	for _, match := range abandoned {
		m.launch(ctx, match, nil)
	}
	tickets, err := m.Store.Waiting(ctx, q.Name, maxTickets)
	if err != nil {
		return err
	}
	if len(tickets) == maxTickets { // more wait behind them, so make only full matches
		tickets = tickets[:maxTickets-maxTickets%q.Seats()]
	}
	for _, seats := range form(q, tickets) {
		// Seats come before the claim, so that with none free the tickets keep their place.
		match := store.Match{Room: token.NewID(), Queue: q, Seed: rand.Uint64(), Seats: seats}
		pod, err := m.reserve(ctx, match, pods)
		if !m.stall(q.Name).Note(ctx, err) {
			return nil
		}
		claimed, err := m.Store.Claim(ctx, match)
		if err != nil {
			return err
		}
		if !claimed { // a ticket was cancelled, or another matchmaker is ahead
			return m.Store.Release(ctx, pod.ID, match.Room)
		}
		m.matches.Inc()
		m.launch(ctx, match, &pod)
	}
	return nil
}

func (m *matchmaker) stall(queue string) *service.Trouble {
	if m.stalled[queue] == nil {
		m.stalled[queue] = &service.Trouble{Log: m.Log.With("queue", queue), What: "finding seats for a match"}
	}
	return m.stalled[queue]
}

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

// presumedDead is how long after its lease lapses a pod's rooms are closed. A
// pod gets no new rooms at once, but closing one cannot be undone.
const presumedDead = 2 * store.PodLease
