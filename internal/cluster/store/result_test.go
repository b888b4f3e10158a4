package store

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/results"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

func duel(id, winner, loser string) control.Result {
	return control.Result{ID: id, Queue: "q", Rated: true, Standings: []control.Standing{
		{Occupant: control.Occupant{Player: winner, Name: winner}}, {Occupant: control.Occupant{Player: loser, Name: loser}},
	}}
}

func onePoint(_ []control.Standing, before []rating.Rating) []rating.Rating {
	return []rating.Rating{{Mu: before[0].Mu + 1, Sigma: 1}, {Mu: before[1].Mu - 1, Sigma: 1}}
}

func TestEachResultIsRatedOnceHoweverManyTry(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		race(12, func(i int) bool {
			opponent := strconv.Itoa(i % 4)
			if r := must(f.Records.Ratings.Rate(ctx, duel(opponent, "ada", opponent), time.Now(), onePoint)); r.Standings[1].Rating.Before.Mu != 25 || r.Standings[1].Rating.After.Mu != 24 {
				t.Errorf("%+v", r.Standings[1].Rating)
			}
			return true
		})
		top, rest := must(f.Records.Ratings.Leaderboard(ctx, "q", 0, 1, "nobody")), must(f.Records.Ratings.Leaderboard(ctx, "q", 3, 9, "ada"))
		ada := control.Ranked{Rank: 1, Player: control.Player{ID: "ada", Name: "ada"}, Rating: control.Rating{Mu: 29, Sigma: 1, Score: 26}, Matches: 4}
		if len(top.Items) != 1 || top.Items[0] != ada || top.Total != 5 || top.Player != nil || len(rest.Items) != 2 || rest.Items[0].Rank != 4 || *rest.Player != ada {
			t.Errorf("%+v, and %+v", top, rest)
		}
	})
}

func TestAResultIsKeptFromOthersUntilItsLeaseOrItsRetryIsDue(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		result := duel("r", "ada", "bob")
		due := func(st results.Stage) int { return len(must(f.Records.Results.Take(ctx, st, 9, time.Hour))) }
		ok(f.Records.Results.Report(ctx, &result))
		if due(results.Unrecorded) != 1 || due(results.Unrecorded) != 0 || must(f.Records.Results.Get(ctx, "r")) != nil {
			t.Fatal("it was taken twice, or is readable too soon")
		}
		f.lapse(keys.Results()[2])
		if due(results.Unrecorded) != 1 || !must(f.Records.Results.Record(ctx, result, time.Hour, true)) || must(f.Records.Results.Record(ctx, result, time.Hour, true)) || due(results.Undelivered) != 1 {
			t.Fatal("it was not recorded exactly once")
		}
		ok(f.Records.Results.Redeliver(ctx, "r", time.Hour))
		early := due(results.Undelivered)
		if f.lapse(keys.Results()[3]); early != 0 || due(results.Undelivered) != 1 {
			t.Error("the retry was early, or never came")
		}
		ok(f.Records.Results.Redeliver(ctx, "r", 0))
		if ttl := must(f.redis.TTL(ctx, keys.Result("r")).Result()); ttl < 50*time.Minute {
			t.Errorf("it is kept for %v, want an hour", ttl)
		}
		must(f.Records.Results.Prune(ctx, 0))
		f.expect("keys that never expire", f.lasting(), []string(nil))
	})
}
