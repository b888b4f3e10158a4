// Package matchmakertest starts a matchmaker on a scheduler of the caller's, for tests in
// virtual time. It runs all that a real one does but read a file and measure its health.
package matchmakertest

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/hooks"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/transport/podlink"
	"github.com/tickyard/tickyard/matchmaker/internal/worker"
)

// Config is what a matchmaker runs on.
type Config struct {
	Scheduler sched.Scheduler
	Store     *store.Store
	Network   podlink.Network
	Hints     bus.Hints
	Log       *slog.Logger
	Metrics   prometheus.Registerer // or nil
	Studio    hooks.Studio
	Region    string      // or empty
	Keys      *token.Keys // Only a region needs them.

	// Config is stored as the cluster's. Results are delivered only if it names a webhook.
	Config queue.Config
	// StartRoom stands for [bus.StartRoom], whose timeout is a second.
	StartRoom func(ctx context.Context, pod string, r bus.StartRequest) (bool, error)
	// Webhook takes each delivery of a result. It may be nil.
	Webhook func(ctx context.Context, id string, body []byte) error
}

// A Matchmaker is one that has been started.
type Matchmaker struct {
	stop    context.CancelFunc
	refusal error // It is written before exited is set.
	exited  atomic.Bool
}

// Start starts a matchmaker as a task of its scheduler, and returns at once.
func Start(c Config) *Matchmaker {
	env := worker.Env{
		Scheduler: c.Scheduler, Store: c.Store, Network: c.Network, Hints: c.Hints, Log: c.Log, Metrics: c.Metrics, Studio: c.Studio,
		Region: c.Region, Keys: c.Keys,
		OwnConfig: func() queue.Config { return c.Config },
		StartRoom: c.StartRoom,
	}
	if c.Webhook != nil {
		env.SendWebhook = func(ctx context.Context, _, id string, body []byte) error { return c.Webhook(ctx, id, body) }
	}
	ctx, stop := c.Scheduler.WithCancel(context.Background())
	m := &Matchmaker{stop: stop}
	c.Scheduler.Go(func() {
		defer m.exited.Store(true)
		m.refusal = worker.CheckRegion(ctx, env, len(c.Config.Regions) > 0)
		if m.refusal != nil {
			return
		}
		// A real matchmaker exits if it cannot store its configuration, and is started again.
		for c.Store.Config.Set(ctx, c.Config) != nil {
			if !c.Scheduler.Sleep(ctx, time.Second) {
				return
			}
		}
		if err := worker.Run(ctx, env, func() {}); err != nil {
			c.Log.Error("the matchmaker has failed", "error", err)
		}
	})
	return m
}

// Stop does what SIGTERM does. It does not wait.
func (m *Matchmaker) Stop() { m.stop() }

// Exited reports whether the matchmaker has finished stopping.
func (m *Matchmaker) Exited() bool { return m.exited.Load() }

// Refusal returns why a matchmaker that has exited would not start in its region, or nil.
func (m *Matchmaker) Refusal() error { return m.refusal }
