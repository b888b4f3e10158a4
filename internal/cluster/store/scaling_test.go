package store

import (
	"context"
	"testing"
	"time"
)

func TestTheScalerNeverUndoesAnOperatorsDrain(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		p := f.pod("a", 8)
		for i, step := range []struct {
			by          Drainer
			drain, done bool
			want        Drainer
		}{
			{Scaler, true, true, Scaler},
			{Scaler, true, true, Scaler},
			{Scaler, false, true, Nobody},
			{Operator, true, true, Operator},
			{Scaler, true, false, Operator},
			{Scaler, false, false, Operator},
			{Operator, false, true, Nobody},
			{Scaler, true, true, Scaler},
			{Operator, true, true, Operator}, // takes it over
			{Scaler, false, false, Operator},
			{Operator, false, true, Nobody},
			{Scaler, true, true, Scaler},
			{Operator, false, true, Nobody},
		} {
			order := f.Drain
			if step.by == Scaler {
				order = f.DrainSpare
			}
			done, by, heard := must(order(ctx, "a", step.drain)), must(f.Drainers(ctx, []Pod{p}))["a"], must(f.Heartbeat(ctx, p))
			if done != step.done || by != step.want || heard.Drain != (by != Nobody) || heard.Spare != (by == Scaler) {
				t.Fatalf("step %d %+v: done %v, drained by %v, and the pod heard %+v", i, step, done, by, heard)
			}
		}

		must(f.DrainSpare(ctx, "a", true))
		ok(f.Resign(ctx, p))
		p.Instance = "restarted"
		if must(f.Heartbeat(ctx, p)).Drain || must(f.Drainers(ctx, []Pod{p}))["a"] != Nobody {
			t.Error("the order outlived its process")
		}
		ok(f.Resign(ctx, p))
		ok(f.Forget(ctx, "a"))
		if must(f.DrainSpare(ctx, "a", true)) || len(f.lasting()) > 0 {
			t.Errorf("a pod that is gone left %v", f.lasting())
		}
	})
}

func TestAQueueSaysWhenAMatchmakerLastCame(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		never := must(f.Unattended(ctx, "q"))
		f.turn()
		if lately := must(f.Unattended(ctx, "q")); never != statusLife || lately > statusLife/2 {
			t.Errorf("%s before any turn, and %s after one", never, lately)
		}
	})
}

func TestTheLatestDecisionsAreKeptNewestFirst(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		began := time.Now()
		for i := range MaxDecisions + 5 {
			d := Decision{Since: began.Add(time.Duration(i) * time.Second), Replicas: i}
			ok(f.RecordDecision(ctx, d))
			d.Message = "rewritten"
			ok(f.RecordDecision(ctx, d))
		}
		kept := must(f.Decisions(ctx))
		if must(f.redis.ZCard(ctx, decisionsKey).Result()) != MaxDecisions || kept[0].Replicas != MaxDecisions+4 || kept[MaxDecisions-1].Replicas != 5 || kept[1].Message != "rewritten" {
			t.Errorf("kept %+v", kept)
		}
	})
}
