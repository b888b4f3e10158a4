package store

import (
	"context"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/decisions"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
)

func TestTheScalerNeverUndoesAnOperatorsDrain(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		p := f.pod("a", 8)
		for i, step := range []struct {
			by          cluster.Drainer
			drain, done bool
			want        cluster.Drainer
		}{
			{cluster.Scaler, true, true, cluster.Scaler},
			{cluster.Scaler, true, true, cluster.Scaler},
			{cluster.Scaler, false, true, cluster.Nobody},
			{cluster.Operator, true, true, cluster.Operator},
			{cluster.Scaler, true, false, cluster.Operator},
			{cluster.Scaler, false, false, cluster.Operator},
			{cluster.Operator, false, true, cluster.Nobody},
			{cluster.Scaler, true, true, cluster.Scaler},
			{cluster.Operator, true, true, cluster.Operator}, // takes it over
			{cluster.Scaler, false, false, cluster.Operator},
			{cluster.Operator, false, true, cluster.Nobody},
			{cluster.Scaler, true, true, cluster.Scaler},
			{cluster.Operator, false, true, cluster.Nobody},
		} {
			order := f.Fleet.Drain
			if step.by == cluster.Scaler {
				order = f.Fleet.DrainSpare
			}
			done, by, heard := must(order(ctx, "a", step.drain)), must(f.Fleet.Drainers(ctx, []cluster.Pod{p}))["a"], must(f.Fleet.Heartbeat(ctx, p))
			if done != step.done || by != step.want || heard.Drain != (by != cluster.Nobody) || heard.Spare != (by == cluster.Scaler) {
				t.Fatalf("step %d %+v: done %v, drained by %v, and the pod heard %+v", i, step, done, by, heard)
			}
		}

		must(f.Fleet.DrainSpare(ctx, "a", true))
		ok(f.Fleet.Resign(ctx, p))
		p.Instance = "restarted"
		if must(f.Fleet.Heartbeat(ctx, p)).Drain || must(f.Fleet.Drainers(ctx, []cluster.Pod{p}))["a"] != cluster.Nobody {
			t.Error("the order outlived its process")
		}
		ok(f.Fleet.Resign(ctx, p))
		ok(f.Fleet.Forget(ctx, "a"))
		if must(f.Fleet.DrainSpare(ctx, "a", true)) || len(f.persistentKeys()) > 0 {
			t.Errorf("a pod that is gone left %v", f.persistentKeys())
		}
	})
}

func TestAQueueSaysWhenAMatchmakerLastCame(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		never := must(f.Queues.Unattended(ctx, "q"))
		f.turn()
		if lately := must(f.Queues.Unattended(ctx, "q")); never != time.Minute || lately > time.Minute/2 {
			t.Errorf("%s before any turn, and %s after one", never, lately)
		}
	})
}

func TestTheLatestDecisionsAreKeptNewestFirst(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		began := time.Now()
		for i := range decisions.MaxKept + 5 {
			d := cluster.Decision{Since: began.Add(time.Duration(i) * time.Second), Replicas: i}
			ok(f.Decisions.Record(ctx, d))
			d.Message = "rewritten"
			ok(f.Decisions.Record(ctx, d))
		}
		kept := must(f.Decisions.Latest(ctx))
		f.expect("decisions in Redis", int(must(f.redis.ZCard(ctx, keys.Decisions).Result())), decisions.MaxKept)
		f.expect("the newest", kept[0].Replicas, decisions.MaxKept+4)
		f.expect("the oldest", kept[decisions.MaxKept-1].Replicas, 5)
		f.expect("a message", kept[1].Message, "rewritten")
	})
}
