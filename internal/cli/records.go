package cli

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
)

// openStore connects to the cluster's own Redis, and to the records store if that answers.
func (f serviceFlags) openStore(ctx context.Context, log *slog.Logger, options []store.Option) (*store.Store, error) {
	recordsTLS, err := clientTLS("--records-redis", f.RecordsCA, f.RecordsCert, f.RecordsKey)
	if err != nil {
		return nil, err
	}
	if recordsTLS != nil && f.RecordsRedis == "" {
		return nil, usagef("--records-redis-ca and --records-redis-cert need --records-redis")
	}
	open := func() (*store.Store, error) { return store.Open(ctx, f.Redis, options...) }
	own, err := openWithin(ctx, f.ConnectFor, log, open, store.ErrURL, store.ErrUnsupported)
	if err != nil {
		return nil, flagError("--redis", err, store.ErrURL)
	}
	if f.withoutRecords || f.RecordsRedis == "" || f.RecordsRedis == f.Redis {
		return own, nil
	}
	both, err := own.WithRecords(ctx, f.RecordsRedis, f.Region, store.WithTLS(recordsTLS))
	if err != nil {
		own.Close()
		return nil, flagError("--records-redis", err, store.ErrURL)
	}
	return both, nil
}

// sharesRecords reports whether the service uses a records store that other regions may use too.
func (f serviceFlags) sharesRecords() bool {
	return !f.withoutRecords && (f.Region != "" || f.RecordsRedis != "")
}

// watchRecords looks after a service's connection to the records store, until ctx ends.
func watchRecords(ctx context.Context, env process.Env) error {
	options := prometheus.GaugeOpts{Name: "tickyard_records_up", Help: "0 while this service cannot reach the Redis of --records-redis."}
	err := env.Metrics.Register(prometheus.NewGaugeFunc(options, func() float64 { return metric.OneIf(env.Store.RecordsUp()) }))
	if err != nil {
		return err
	}
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { env.Store.WatchRecords(ctx, sched.Real{}, env.Log) })
	for ctx.Err() == nil {
		if err := env.Store.CheckRecords(ctx); errors.Is(err, store.ErrRecordsDiffer) { // An outage is logged elsewhere.
			env.Log.Error("give every gateway, matchmaker and admin of a region the same --records-redis", "error", err)
		}
		sched.Sleep(ctx, store.RecordsCheckLife/3)
	}
	return nil
}
