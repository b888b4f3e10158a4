package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/store/results"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// With Redis nearby, a turn records up to resultsPerTurn results, resultsAtOnce of them together.
	resultsPerTurn = 256
	resultsAtOnce  = 32
	// rollbackPause is how long the pods have to report their results again, after Redis has
	// lost some that were recorded.
	rollbackPause = cluster.PodLease
	// pruneEvery is how often old results are looked for.
	pruneEvery = 2 * time.Second
)

// A recorder rates the results that pods report, and makes them readable.
//
// A result's rating changes depend on the results that its players had before. So that a
// result has the same content if Redis loses it and it is recorded again, each player's
// results are rated in the order in which they ended, by one matchmaker at a time.
type recorder struct {
	Env
	id       string
	recorded prometheus.Counter
	// seen is how many results the cluster had recorded when this matchmaker last looked.
	seen int
	// eventAdded wakes the dispatcher of the studio's Result hook. It is nil if there is no such hook.
	eventAdded func()
}

func newRecorder(env Env) *recorder {
	return &recorder{Env: env, id: token.NewID(), recorded: metric.Counter(env.Metrics, "matchmaker_results_total", "Results recorded.")}
}

func (r *recorder) run(ctx context.Context) {
	failures := process.FailureLog{Log: r.Log, What: "recording results"}
	for r.awaitRecords(ctx) {
		rest, err := r.takeTurn(ctx)
		failures.Note(ctx, err)
		r.Scheduler.Sleep(ctx, rest)
	}
}

// takeTurn records the results that are due, and returns how long to wait before the next turn.
func (r *recorder) takeTurn(ctx context.Context) (rest time.Duration, err error) {
	stored := r.Store.Records.Results
	turn, err := stored.TakeTurn(ctx, r.id, r.seen)
	if err != nil {
		return maxRest, err
	}
	rolledBack := turn.Recorded < r.seen
	r.seen = turn.Recorded
	if rolledBack {
		r.Log.Warn("Redis has lost results that were recorded; waiting for the pods to report them again")
		return rollbackPause, nil
	}
	if !turn.Granted {
		return maxRest, nil
	}

	due, err := stored.Take(ctx, results.Unrecorded, r.inFlight(resultsPerTurn), 0)
	if err == nil {
		err = r.recordAll(ctx, due, turn.Began)
	}
	recorded, endErr := stored.EndTurn(ctx, r.id)
	r.seen = max(r.seen, recorded)
	err = errors.Join(err, endErr)
	if err == nil && len(due) >= resultsPerTurn {
		return 0, nil
	}
	return maxRest, err
}

func (r *recorder) recordAll(ctx context.Context, due []control.Result, takenAt time.Time) error {
	config, err := r.config(ctx)
	if err != nil {
		return err
	}
	atOnce := resultsAtOnce
	if r.Store.RecordsApart() {
		atOnce = len(due) // Their commands share round trips.
	}
	for _, batch := range independentBatches(due) {
		if err := r.anonymize(ctx, batch); err != nil {
			return err
		}
		err := forEach(r.Scheduler, atOnce, batch, func(result control.Result) error {
			return r.record(ctx, config, result, takenAt)
		})
		if err != nil {
			return err // The next batch may have to follow the result that failed.
		}
	}
	return nil
}

// anonymize takes the erased players out of some results, which a pod or this matchmaker may have
// held while they were being erased.
func (r *recorder) anonymize(ctx context.Context, batch []control.Result) error {
	var players []string
	for _, result := range batch {
		players = append(players, result.Players()...)
	}
	erased, err := r.Store.Records.Erasures.Get(ctx, players...)
	for i := range batch {
		erased.AnonymizeResult(&batch[i])
	}
	return err
}

// independentBatches splits results into batches that are to be recorded one after another.
// No two rated results in a batch have a player in common, and each player's keep their order.
func independentBatches(due []control.Result) (batches [][]control.Result) {
	nextBatch := map[string]int{} // the first that may have another of a player's results
	for _, result := range due {
		batch := 0
		if result.Rated {
			for _, s := range result.Everyone() {
				batch = max(batch, nextBatch[s.Player])
			}
			for _, s := range result.Everyone() {
				nextBatch[s.Player] = batch + 1
			}
		}
		if batch == len(batches) {
			batches = append(batches, nil)
		}
		batches[batch] = append(batches[batch], result)
	}
	return batches
}

func (r *recorder) record(ctx context.Context, config cluster.Config, result control.Result, takenAt time.Time) (err error) {
	records := r.Store.Records
	if result.Rated {
		result, err = records.Ratings.Rate(ctx, result, takenAt, rate)
	}
	if errors.Is(err, store.ErrUnreadable) {
		r.Log.Warn("a result cannot be rated yet", "result", result.ID, "error", err)
		return records.Results.Postpone(ctx, results.Unrecorded, result.ID)
	}
	if err != nil {
		return fmt.Errorf("rating %s: %w", result.ID, err)
	}
	first, err := r.store(ctx, config, result)
	if err != nil {
		return err
	}
	if first {
		r.recorded.Inc()
		r.Hints.Announce(eventOf(result))
	}
	if result.Rated {
		return records.Ratings.Recorded(ctx, result)
	}
	return nil
}

// store makes a result readable, and passes it on to the webhook and the Result hook. It reports
// whether this call was the one that did so.
func (r *recorder) store(ctx context.Context, config cluster.Config, result control.Result) (first bool, err error) {
	stored, deliver := r.Store.Records.Results, config.Webhook != ""
	if r.Studio.For(result.Game).Result == nil {
		return stored.Record(ctx, result, config.KeepResults, deliver)
	}
	defer r.eventAdded()
	return stored.RecordWithEvent(ctx, result, config.KeepResults, deliver, r.Scheduler.Now())
}

func eventOf(r control.Result) bus.Event {
	return bus.Event{Type: "match.result", Time: r.EndedAt, Data: r}
}

// keepPruning deletes the results that are older than results.keep. Each also expires by
// itself, but only after the time that was set when it was recorded.
func (r *recorder) keepPruning(ctx context.Context) {
	failures := process.FailureLog{Log: r.Log, What: "deleting old results"}
	for ctx.Err() == nil {
		more, err := r.prune(ctx)
		failures.Note(ctx, err)
		if more {
			r.Scheduler.Sleep(ctx, minRest)
		} else {
			r.Scheduler.Sleep(ctx, pruneEvery)
		}
	}
}

func (r *recorder) prune(ctx context.Context) (more bool, _ error) {
	config, err := r.config(ctx)
	if err != nil {
		return false, err
	}
	keep := max(config.KeepResults, results.MinRemembered)
	more, err = r.Store.Outbox.Results.Prune(ctx, keep)
	if err != nil || !r.Store.RecordsApart() || !r.Store.RecordsUp() {
		return more, err
	}
	moreInRecords, err := r.Store.Records.Results.Prune(ctx, keep)
	return more || moreInRecords, err
}
