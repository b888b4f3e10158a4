package worker

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/store/outbox"
	"github.com/tickyard/tickyard/internal/cluster/token"
)

const (
	// maxOutboxResults bounds the results that wait for the records store. Pods bound the reports.
	maxOutboxResults = 1_000_000
	// measureEvery is how often the outbox is measured.
	measureEvery = time.Second
)

// A forwarder takes what the region's pods have reported to a records store that is apart.
type forwarder struct {
	Env
	id string

	waitingResults, waitingReports, oldest prometheus.Gauge
	dropped                                prometheus.Counter
}

func newForwarder(env Env) *forwarder {
	return &forwarder{
		Env: env, id: token.NewID(),
		waitingResults: metric.Gauge(env.Metrics, "matchmaker_outbox_results", "Results that wait in this region for the records store."),
		waitingReports: metric.Gauge(env.Metrics, "matchmaker_outbox_reports", "Reports of the rules that wait in this region for the records store."),
		oldest:         metric.Gauge(env.Metrics, "matchmaker_outbox_oldest_seconds", "The age of the oldest result or report that waits for the records store."),
		dropped:        metric.Counter(env.Metrics, "matchmaker_outbox_dropped_total", "Results that were logged and given up, because too many waited for the records store."),
	}
}

// loops returns the forwarder's work. There is none unless the records store is apart.
func (f *forwarder) loops() []func(context.Context) {
	if !f.Store.RecordsApart() {
		return nil
	}
	return []func(context.Context){
		func(ctx context.Context) { f.forward(ctx, "results", f.Store.Outbox.ResultForwarder) },
		func(ctx context.Context) { f.forward(ctx, "reports", f.Store.Outbox.ReportForwarder) },
		f.keepMeasuring,
	}
}

func (f *forwarder) forward(ctx context.Context, what string, items *outbox.Forwarder) {
	failures := process.FailureLog{Log: f.Log, What: "forwarding " + what + " to the records store"}
	for f.awaitRecords(ctx) {
		outcome, err := items.Forward(ctx, f.id)
		if failures.Note(ctx, err) && outcome.RolledBack {
			f.Log.Warn("the records store has lost " + what + " that it had received; sending them again")
		}
		if err != nil || outcome == (outbox.Outcome{}) {
			f.Scheduler.Sleep(ctx, maxRest)
		}
	}
}

func (f *forwarder) keepMeasuring(ctx context.Context) {
	failures := process.FailureLog{Log: f.Log, What: "measuring the outbox"}
	for ctx.Err() == nil {
		failures.Note(ctx, f.measure(ctx))
		f.Scheduler.Sleep(ctx, measureEvery)
	}
}

func (f *forwarder) measure(ctx context.Context) error {
	results, err := f.Store.Outbox.ResultForwarder.Backlog(ctx)
	if err != nil {
		return err
	}
	reports, err := f.Store.Outbox.ReportForwarder.Backlog(ctx)
	if err != nil {
		return err
	}
	f.waitingResults.Set(float64(results.Count))
	f.waitingReports.Set(float64(reports.Count))
	f.oldest.Set(max(results.Oldest, reports.Oldest).Seconds())
	if results.Count > maxOutboxResults {
		return f.shed(ctx)
	}
	return nil
}

// shed gives up the oldest results, so that the region's Redis keeps room for its matches.
func (f *forwarder) shed(ctx context.Context) error {
	for {
		dropped, err := f.Store.Outbox.ResultForwarder.Shed(ctx, maxOutboxResults)
		if len(dropped) == 0 {
			return err
		}
		for _, result := range dropped {
			f.dropped.Inc()
			f.Log.Error("gave up a result, because too many wait for the records store", "result", result)
		}
	}
}
