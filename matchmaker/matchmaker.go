// Package matchmaker turns tickets into running rooms, and results into ratings
// and events. It holds nothing: every step is written to Redis and is safe to
// repeat, so any number of matchmakers can share the work, and each finishes
// what another left half done.
//
// This package connects that work, which is in internal/worker, to the process: its
// configuration file, its clock and its sockets.
package matchmaker

import (
	"context"
	"sync"

	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/matchmaker/internal/worker"
)

// Run stores its configuration as the cluster's, and matches players until ctx
// ends.
func Run(ctx context.Context, env process.Env, settings Settings) error {
	config := &configFile{Env: env, settings: settings}
	if err := config.start(ctx); err != nil {
		return err
	}
	if policy := env.Store.Memory(ctx).Evicts; policy != "" {
		env.Log.Warn("when Redis is full it will delete ratings, results or running rooms; set its maxmemory-policy to noeviction", "policy", policy)
	}
	if env.Store.AOFDisabled(ctx) {
		env.Log.Warn("Redis has no append-only file, so a crash loses the ratings, bans and results since its last snapshot; set appendonly to yes")
	}
	var background sync.WaitGroup
	defer background.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	health := newHealth(env)
	background.Go(func() { health.run(ctx) })
	background.Go(func() { config.watch(ctx) })

	return worker.Run(ctx, workerEnv(env, config), func() {
		env.Log.Info("matchmaker is ready")
		env.Ready()
	})
}

func workerEnv(env process.Env, config *configFile) worker.Env {
	w := worker.Env{
		Scheduler: sched.Real{},
		Store:     env.Store,
		Network:   env.Network(),
		Hints:     env.Bus,
		Log:       env.Log,
		Metrics:   env.Metrics,
		Studio:    config.settings.Studio,
		Region:    env.Region,
		Keys:      env.Keys,
		OwnConfig: func() queue.Config { return *config.applied.Load() },
		StartRoom: func(ctx context.Context, pod string, r bus.StartRequest) (bool, error) {
			return bus.StartRoom.Ask(ctx, env.Bus, pod, r)
		},
	}
	if sender := config.settings.Webhook; sender != nil {
		w.SendWebhook = sender.Send
	}
	return w
}
