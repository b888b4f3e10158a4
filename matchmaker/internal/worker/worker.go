// Package worker does a matchmaker's work: it matches the queues, starts the rooms, sweeps up
// after lost pods, records and delivers results, and calls the studio's hooks. It takes all time and
// concurrency from a scheduler, so the cluster's simulation runs it as it is.
package worker

import (
	"context"
	"errors"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/hooks"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// Env is what the work runs on.
type Env struct {
	Scheduler sched.Scheduler
	Store     *store.Store
	Network   podlink.Network
	Hints     bus.Hints
	Log       *slog.Logger
	Metrics   prometheus.Registerer // or nil
	Studio    hooks.Studio
	Region    string      // or empty
	Keys      *token.Keys // Only a region needs them.

	// OwnConfig returns the configuration that this matchmaker was given.
	OwnConfig func() queue.Config
	// StartRoom asks a pod to start a room, and reports whether the room is running there.
	StartRoom func(ctx context.Context, pod string, r bus.StartRequest) (bool, error)
	// SendWebhook posts a result. It is nil in a matchmaker that has no secret to sign with.
	SendWebhook func(ctx context.Context, url, id string, body []byte) error
}

// Run works until ctx ends. It calls ready when it has started.
func Run(ctx context.Context, env Env, ready func()) error {
	matcher, sweeper := NewMatcher(env), newSweeper(ctx, env)
	recorder, deliverer := newRecorder(env), newDeliverer(env)

	stopTickets, err := env.Hints.OnHint(bus.NewTickets, matcher.wake.Raise)
	if err != nil {
		return err
	}
	defer stopTickets()
	stopResigned, err := env.Hints.OnHint(bus.PodResigned, sweeper.wake)
	if err != nil {
		return err
	}
	defer stopResigned()

	sweeper.wake()
	defer sweeper.driver.Stop()
	loops := []func(context.Context){matcher.run, recorder.run, recorder.keepPruning}
	loops = append(loops, newForwarder(env).loops()...)
	loops = append(loops, (&replicator{Env: env}).loops()...)
	if env.SendWebhook != nil { // If there is a webhook, the matchmaker that stored it can sign.
		loops = append(loops, deliverer.run)
	}
	for _, d := range newDispatchers(env) {
		loops = append(loops, d.run)
		if d.kind == cluster.ResultEvent {
			recorder.eventAdded = d.wake.Raise
		}
	}
	if env.Region != "" {
		liaison := newLiaison(env)
		loops = append(loops, liaison.keepTurn, liaison.keepExchanging)
	}
	ready()
	return forEach(env.Scheduler, len(loops), loops, func(loop func(context.Context)) error {
		loop(ctx)
		return nil
	})
}

// awaitRecords waits while the records store is known to be away, and reports false once ctx has ended.
func (env Env) awaitRecords(ctx context.Context) bool {
	for ctx.Err() == nil && !env.Store.RecordsUp() {
		env.Scheduler.Sleep(ctx, maxRest)
	}
	return ctx.Err() == nil
}

// inFlight returns how much work on the records store to have under way, given how much suits a Redis
// nearby. A store that is apart may be an ocean away, where most of that time is spent waiting.
func (env Env) inFlight(nearby int) int {
	const farFactor = 8
	if env.Store.RecordsApart() {
		return farFactor * nearby
	}
	return nearby
}

// config returns the cluster's configuration. If Redis has restarted empty, it stores this
// matchmaker's own. If the stored one cannot be read, it returns its own and leaves that one.
func (env Env) config(ctx context.Context) (cluster.Config, error) {
	config, err := env.Store.Config.Get(ctx)
	switch {
	case errors.Is(err, store.ErrUnreadable):
		return cluster.Config{Config: env.OwnConfig(), Paused: config.Paused}, nil
	case err == nil && config.Queues == nil:
		config.Config = env.OwnConfig()
		err = env.Store.Config.Set(ctx, config.Config)
	}
	return config, err
}
