package worker

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/store/results"
	"github.com/tickyard/tickyard/internal/cluster/webhook"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// deliverLease is how long a matchmaker has a result to itself. It is longer than a
	// webhook may take.
	deliverLease = 15 * time.Second
	// A webhook or a hook is tried again after half the age of what it failed at, within these bounds.
	minRetry = time.Second
	maxRetry = 5 * time.Minute
)

// A deliverer posts recorded results to the webhook.
type deliverer struct {
	Env
	failed prometheus.Counter

	mu       sync.Mutex
	failures process.FailureLog
	receiver receiverState
}

// A receiverState is what the receiver at one URL has asked of this matchmaker.
type receiverState struct {
	url         string
	gone        bool
	pausedUntil time.Time
}

func newDeliverer(env Env) *deliverer {
	return &deliverer{
		Env:      env,
		failed:   metric.Counter(env.Metrics, "matchmaker_webhook_failures_total", "Tries at the webhook that failed."),
		failures: process.FailureLog{Log: env.Log, What: "the webhook"},
	}
}

func (d *deliverer) run(ctx context.Context) {
	failures := process.FailureLog{Log: d.Log, What: "delivering results"}
	atOnce := d.inFlight(resultsAtOnce)
	for d.awaitRecords(ctx) {
		due, err := d.Store.Records.Results.Take(ctx, results.Undelivered, atOnce, deliverLease)
		if len(due) > 0 {
			err = d.deliverAll(ctx, due)
		}
		failures.Note(ctx, err)
		if err != nil || len(due) < atOnce {
			d.Scheduler.Sleep(ctx, maxRest)
		}
	}
}

func (d *deliverer) deliverAll(ctx context.Context, due []control.Result) error {
	config, err := d.config(ctx)
	if err != nil {
		return err
	}
	return forEach(d.Scheduler, len(due), due, func(result control.Result) error {
		return d.Store.Records.Results.Redeliver(ctx, result.ID, d.deliver(ctx, config, result))
	})
}

// deliver makes one try, and returns when to make the next, or 0 for never.
func (d *deliverer) deliver(ctx context.Context, config cluster.Config, result control.Result) (retryAfter time.Duration) {
	age := d.Scheduler.Now().Sub(result.EndedAt)
	if config.Webhook != "" {
		// Even an old result gets a try, since it may have spent all that time waiting for the records store.
		retryAfter = d.try(ctx, config, result, min(max(age/2, minRetry), maxRetry))
		if retryAfter == 0 || age <= config.KeepResults {
			return retryAfter
		}
	}
	d.Log.Warn("gave up delivering a result", "result", result.ID)
	return 0
}

// try posts a result unless the receiver wants none now. It returns when to try again, or 0 after a success.
func (d *deliverer) try(ctx context.Context, config cluster.Config, result control.Result, backoff time.Duration) (retryAfter time.Duration) {
	pause, gone := d.receiverWishes(config.Webhook)
	if gone {
		// The result waits for another URL. Counting it keeps the alert firing meanwhile.
		d.failed.Inc()
		return backoff
	}
	if pause > 0 {
		return min(max(pause, minRetry), maxRetry) // The URL may change meanwhile.
	}
	body, err := json.Marshal(eventOf(result))
	if err == nil {
		err = d.SendWebhook(ctx, config.Webhook, result.ID, body)
	}
	d.noteOutcome(ctx, config.Webhook, err)
	if err == nil {
		return 0
	}
	d.failed.Inc()
	// The next try may fall to another matchmaker, which has not heard this answer.
	refusal, _ := errors.AsType[webhook.Refusal](err)
	return max(backoff, refusal.RetryAfter)
}

// receiverWishes returns how much longer a receiver wants no messages, or that it wants none ever.
func (d *deliverer) receiverWishes(url string) (pause time.Duration, gone bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.receiver.url != url {
		d.receiver = receiverState{url: url}
	}
	return d.receiver.pausedUntil.Sub(d.Scheduler.Now()), d.receiver.gone
}

func (d *deliverer) noteOutcome(ctx context.Context, url string, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.failures.Note(ctx, err)
	refusal, refused := errors.AsType[webhook.Refusal](err)
	if !refused || d.receiver.url != url {
		return
	}
	if refusal.Gone() && !d.receiver.gone {
		d.receiver.gone = true
		d.Log.Error("the webhook answered 410 Gone, so it gets nothing more until results.webhook changes or this matchmaker restarts")
	}
	if until := d.Scheduler.Now().Add(refusal.Pause()); until.After(d.receiver.pausedUntil) {
		d.receiver.pausedUntil = until
	}
}
