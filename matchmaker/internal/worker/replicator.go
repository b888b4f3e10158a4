package worker

import (
	"context"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/store/policy"
)

// copyEvery is the pause between two looks at the policy, and at whether the bans need comparing.
const copyEvery = 500 * time.Millisecond

// A replicator keeps the region's copy of the bans and the policy up to date, and brings it the
// other regions' notices.
type replicator struct {
	Env
	policy policy.Snapshot // as it was last read
}

// loops returns the replicator's work. There is none unless the records store is apart.
func (r *replicator) loops() []func(context.Context) {
	if !r.Store.RecordsApart() {
		return nil
	}
	return []func(context.Context){
		r.repeat("following the other regions' notices", maxRest, r.hinting(r.Store.Replica.Follow)),
		r.repeat("comparing the region's copy of the bans", copyEvery, r.hinting(r.Store.Replica.Compare)),
		r.repeat("copying the policy", copyEvery, r.copyPolicy),
	}
}

func (r *replicator) repeat(what string, pause time.Duration, step func(context.Context) error) func(context.Context) {
	return func(ctx context.Context) {
		failures := process.FailureLog{Log: r.Log, What: what}
		for r.awaitRecords(ctx) {
			failures.Note(ctx, step(ctx))
			r.Scheduler.Sleep(ctx, pause)
		}
	}
}

// hinting wakes the gateways and pods after a step that has posted notices.
func (r *replicator) hinting(step func(context.Context) (posted bool, _ error)) func(context.Context) error {
	return func(ctx context.Context) error {
		posted, err := step(ctx)
		if posted {
			r.Hints.Hint(bus.Notices)
		}
		return err
	}
}

func (r *replicator) copyPolicy(ctx context.Context) (err error) {
	r.policy, err = r.Store.Replica.CopyPolicy(ctx, r.policy)
	return err
}
