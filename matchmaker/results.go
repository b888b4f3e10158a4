package matchmaker

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store/results"
	"github.com/tickyard/tickyard/internal/cluster/webhook"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	resultsAtOnce = 32
	// How long a matchmaker has a result to itself at each stage.
	recordLease  = 3 * time.Second
	deliverLease = 15 * time.Second // longer than a webhook may take
	// A webhook is tried again after half the result's age, within these bounds.
	minRetry = time.Second
	maxRetry = 5 * time.Minute
)

// results takes what pods report through to ratings, events and webhooks.
type recorder struct {
	process.Env
	sender           *webhook.Sender // or nil
	recorded, failed prometheus.Counter
}

func newResults(env process.Env, sender *webhook.Sender) *recorder {
	return &recorder{
		env, sender,
		metric.Counter(env.Metrics, "matchmaker_results_total", "Results recorded."),
		metric.Counter(env.Metrics, "matchmaker_webhook_failures_total", "Tries at the webhook that failed."),
	}
}

// keep does one stage's work until ctx ends.
func (r *recorder) keep(ctx context.Context, st results.Stage, lease time.Duration, work func(cluster.Config, control.Result) error) {
	trouble := process.FailureLog{Log: r.Log, What: "handling " + string(st) + " results"}
	for rest := time.Duration(0); sched.Sleep(ctx, rest); {
		rest = maxRest
		config, err := r.Store.Config.Get(ctx)
		if err != nil || config.Queues == nil {
			continue // the passes report that, and mend it
		}
		due, err := r.Store.Records.Results.Take(ctx, st, resultsAtOnce, lease)
		var group errgroup.Group
		for _, result := range due {
			group.Go(func() error { return work(config, result) })
		}
		if err = errors.Join(err, group.Wait()); st == results.Unrecorded {
			err = errors.Join(err, r.Store.Records.Results.Prune(ctx, config.KeepResults))
		}
		if trouble.Note(ctx, err) && len(due) == resultsAtOnce {
			rest = 0
		}
	}
}

func eventOf(r control.Result) bus.Event {
	return bus.Event{Type: "match.result", Time: r.EndedAt, Data: r}
}

func (r *recorder) keepRecording(ctx context.Context) {
	r.keep(ctx, results.Unrecorded, recordLease, func(config cluster.Config, result control.Result) (err error) {
		if result.Rated {
			if result, err = r.Store.Records.Ratings.Rate(ctx, result, rate); err != nil {
				return err
			}
		}
		first, err := r.Store.Records.Results.Record(ctx, result, config.KeepResults, config.Webhook != "")
		if first {
			r.recorded.Inc()
			r.Bus.Announce(eventOf(result))
		}
		return err
	})
}

func (r *recorder) keepDelivering(ctx context.Context) {
	if r.sender == nil {
		return // if there is a webhook, the matchmaker that stored it can sign
	}
	var mu sync.Mutex
	trouble := process.FailureLog{Log: r.Log, What: "the webhook"}
	r.keep(ctx, results.Undelivered, deliverLease, func(config cluster.Config, result control.Result) error {
		age := time.Since(result.EndedAt)
		if config.Webhook == "" || age > config.KeepResults {
			r.Log.Warn("gave up delivering a result", "result", result.ID)
			return r.Store.Records.Results.Redeliver(ctx, result.ID, 0)
		}
		body, err := json.Marshal(eventOf(result))
		if err == nil {
			err = r.sender.Send(ctx, config.Webhook, result.ID, body)
		}
		mu.Lock()
		delivered := trouble.Note(ctx, err)
		mu.Unlock()
		if delivered {
			return r.Store.Records.Results.Redeliver(ctx, result.ID, 0)
		}
		r.failed.Inc()
		return r.Store.Records.Results.Redeliver(ctx, result.ID, min(max(age/2, minRetry), maxRetry))
	})
}
