package matchmaker

import (
	"context"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
)

const healthEvery = 2 * time.Second

// health returns a loop that measures what the whole cluster stands on. The pods
// cannot say that there are none of them, nor be scraped while Redis is down.
func health(env process.Env) func(context.Context) {
	redis := metric.Gauge(env.Metrics, "matchmaker_redis_up", "1 while Redis answers this matchmaker.")
	nats := metric.Gauge(env.Metrics, "matchmaker_nats_up", "1 while this matchmaker is connected to NATS.")
	memory := metric.Gauge(env.Metrics, "matchmaker_redis_memory_ratio", "How much of its maxmemory the fullest Redis node uses, or 0 with no limit.")
	livePods := metric.Gauge(env.Metrics, "matchmaker_live_pods", "Pods that held their leases when Redis last answered.")
	return func(ctx context.Context) {
		for rest := time.Duration(0); sched.Sleep(ctx, rest); rest = healthEvery {
			nats.Set(oneIf(env.Bus.Connected()))
			pods, err := env.Store.Fleet.Pods(ctx)
			if redis.Set(oneIf(err == nil)); err != nil {
				continue
			}
			live := 0.0
			for _, p := range pods {
				live += oneIf(p.Live())
			}
			livePods.Set(live)
			memory.Set(env.Store.Memory(ctx).Share)
		}
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
