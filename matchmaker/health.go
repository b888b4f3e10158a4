package matchmaker

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
)

const (
	healthEvery = 2 * time.Second
	// skipLogEvery is how often at most the log says that records were skipped.
	skipLogEvery = time.Minute
)

// health measures what the whole cluster stands on. The pods cannot do that: they cannot
// say that there are none of them, and nobody finds them to scrape while Redis is down.
type health struct {
	env                                    process.Env
	redisUp, natsUp, memoryRatio, livePods prometheus.Gauge
	aofDisabled                            prometheus.Gauge

	skipsLogged   int
	skipsLoggedAt time.Time
}

func newHealth(env process.Env) *health {
	return &health{
		env:         env,
		redisUp:     metric.Gauge(env.Metrics, "matchmaker_redis_up", "1 while Redis answers this matchmaker."),
		natsUp:      metric.Gauge(env.Metrics, "matchmaker_nats_up", "1 while this matchmaker is connected to NATS."),
		memoryRatio: metric.Gauge(env.Metrics, "matchmaker_redis_memory_ratio", "How much of its maxmemory the fullest Redis node uses, or 0 with no limit."),
		aofDisabled: metric.Gauge(env.Metrics, "matchmaker_redis_aof_disabled", "1 if a Redis primary says that it keeps no append-only file."),
		livePods:    metric.Gauge(env.Metrics, "matchmaker_live_pods", "Pods that held their leases when Redis last answered."),
	}
}

func (h *health) run(ctx context.Context) {
	for ctx.Err() == nil {
		h.measure(ctx)
		h.logSkips()
		sched.Sleep(ctx, healthEvery)
	}
}

func (h *health) measure(ctx context.Context) {
	h.natsUp.Set(metric.OneIf(h.env.Bus.Connected()))
	pods, err := h.env.Store.Fleet.CachedPods(ctx)
	h.redisUp.Set(metric.OneIf(err == nil))
	if err != nil {
		return
	}
	live := 0.0
	for _, p := range pods {
		live += metric.OneIf(p.Live())
	}
	h.livePods.Set(live)
	h.memoryRatio.Set(h.env.Store.Memory(ctx).Share)
	h.aofDisabled.Set(metric.OneIf(h.env.Store.AOFDisabled(ctx)))
}

func (h *health) logSkips() {
	count, latest := h.env.Store.Skipped()
	if count > h.skipsLogged && time.Since(h.skipsLoggedAt) >= skipLogEvery {
		h.env.Log.Warn("skipped records in Redis", "times", count-h.skipsLogged, "latest", latest)
		h.skipsLogged = count
		h.skipsLoggedAt = time.Now()
	}
}
