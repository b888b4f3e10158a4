package store

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/results"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
)

func adaBeats(id, loser string) control.Result {
	return control.Result{ID: id, Queue: "q", Rated: true, Standings: []control.Standing{
		{Occupant: control.Occupant{Player: "ada", Name: "ada"}}, {Occupant: control.Occupant{Player: loser, Name: loser}},
	}}
}

func onePoint(_ []control.Standing, before []rating.Rating) []rating.Rating {
	return []rating.Rating{{Mu: before[0].Mu + 1, Sigma: 1}, {Mu: before[1].Mu - 1, Sigma: 1}}
}

func TestEachResultIsRatedOnceHoweverManyTry(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		race(12, func(i int) bool {
			opponent := strconv.Itoa(i % 4)
			if r := must(f.Records.Ratings.Rate(ctx, adaBeats(opponent, opponent), time.Now(), onePoint)); r.Standings[1].Rating.Before.Mu != 25 || r.Standings[1].Rating.After.Mu != 24 {
				t.Errorf("the loser's change is %+v, want from 25 to 24", r.Standings[1].Rating)
			}
			return true
		})
		top, rest := must(f.Records.Ratings.Leaderboard(ctx, "q", 0, 1, "nobody")), must(f.Records.Ratings.Leaderboard(ctx, "q", 3, 9, "ada"))
		ada := control.Ranked{Rank: 1, Player: control.Player{ID: "ada", Name: "ada"}, Rating: control.Rating{Mu: 29, Sigma: 1, Score: 26}, Matches: 4}
		f.expect("the first page", top, control.Leaderboard{Items: []control.Ranked{ada}, Total: 5})
		f.expect("players on the last page", len(rest.Items), 2)
		f.expect("the first rank on the last page", rest.Items[0].Rank, 4)
		f.expect("ada's own place", rest.Player, &ada)
	})
}

func TestAResultIsKeptFromOthersUntilItsLeaseOrItsRetryIsDue(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		result := adaBeats("r", "bob")
		due := func(st results.Stage) int { return len(must(f.Records.Results.Take(ctx, st, 9, time.Hour))) }
		ok(f.Records.Results.Report(ctx, &result))
		f.expect("results due", due(results.Unrecorded), 1)
		f.expect("results due during the lease", due(results.Unrecorded), 0)
		f.expect("the result before it is recorded", must(f.Records.Results.Get(ctx, "r")), (*control.Result)(nil))
		f.expire(keys.Results()[2])
		f.expect("results due after the lease", due(results.Unrecorded), 1)
		f.expect("the first Record", must(f.Records.Results.Record(ctx, result, time.Hour, true)), true)
		f.expect("the second Record", must(f.Records.Results.Record(ctx, result, time.Hour, true)), false)
		f.expect("deliveries due", due(results.Undelivered), 1)
		ok(f.Records.Results.Redeliver(ctx, "r", time.Hour))
		f.expect("deliveries due before the retry", due(results.Undelivered), 0)
		f.expire(keys.Results()[3])
		f.expect("deliveries due at the retry", due(results.Undelivered), 1)
		ok(f.Records.Results.Redeliver(ctx, "r", 0))
		if ttl := must(f.redis.TTL(ctx, keys.Result("r")).Result()); ttl < 50*time.Minute {
			t.Errorf("it is kept for %v, want an hour", ttl)
		}
		must(f.Records.Results.Prune(ctx, 0))
		f.expectNothingLeft()
	})
}

func TestAMatchmakerThatWasFrozenForLongCannotRateAResult(t *testing.T) {
	f, ctx := emptyRedis(t), t.Context()
	if _, err := f.Records.Ratings.Rate(ctx, adaBeats("r", "bo"), time.Now().Add(-time.Hour), onePoint); err == nil {
		t.Error("a result that was taken an hour ago was rated, though its receipt could have expired")
	}
	f.expect("ada's matches", must(f.Records.Ratings.Contenders(ctx, "q", "ada"))[0].Matches, 0)
}

// recordDuels does with some rated duels all that a matchmaker does, until Redis refuses.
func (f fixture) recordDuels(count int, keep time.Duration) (recorded int, err error) {
	ctx := f.t.Context()
	for i := range count {
		id := token.NewID()
		r := control.Result{ID: id, Room: id, Queue: "duel", Game: "bumper", Rated: true, EndedAt: time.Now().UTC(), Ticks: 5210}
		for seat := range 2 {
			player := fmt.Sprintf("%016d", (2*i+seat)%1000)
			occupant := control.Occupant{Seat: seat, Team: seat, Player: player, Name: "Player 1234"}
			r.Standings = append(r.Standings, control.Standing{Occupant: occupant, Rank: 1 + seat, Points: 3, Figures: map[string]int{"goals": 3}})
		}
		err = f.Records.Results.Report(ctx, &r)
		if err == nil {
			r, err = f.Records.Ratings.Rate(ctx, r, time.Now(), func(_ []control.Standing, before []rating.Rating) []rating.Rating {
				after := rating.Rate([][]rating.Rating{before[:1], before[1:]}, []int{1, 2})
				return []rating.Rating{after[0][0], after[1][0]}
			})
		}
		if err == nil {
			_, err = f.Records.Results.Record(ctx, r, keep, false)
		}
		if err != nil {
			return i, err
		}
		ok(f.redis.Del(ctx, keys.Receipt(r.Queue, r.ID)).Err()) // It would expire within minutes.
	}
	return count, nil
}

func realRedis(tb testing.TB) (s *Store, usedMemory func() int) {
	s = must(Open(tb.Context(), testenv.RealRedis(tb)))
	tb.Cleanup(s.Close)
	return s, func() int {
		return must(strconv.Atoi(must(s.redis.(*redis.Client).InfoMap(tb.Context(), "memory").Result())["Memory"]["used_memory"]))
	}
}

func TestLoweringKeepFreesARedisThatIsFull(t *testing.T) {
	s, usedMemory := realRedis(t)
	f, ctx := fixture{s, t}, t.Context()
	must(f.recordDuels(1000, time.Hour))
	ok(f.redis.ConfigSet(ctx, "maxmemory", strconv.Itoa(usedMemory()-300_000)).Err())
	if _, err := f.recordDuels(1, time.Hour); !IsFull(err) {
		t.Fatalf("recording gave %v, want Redis to be full", err)
	}

	if err := f.Config.Set(ctx, queue.Config{KeepResults: time.Minute}); err != nil {
		t.Fatalf("storing the lower setting: %v", err)
	}
	for must(f.Records.Results.Prune(ctx, 0)) {
	}
	if _, err := f.recordDuels(1, time.Minute); err != nil {
		t.Errorf("recording after the old results were pruned: %v", err)
	}
}

// BenchmarkResultMemory measures what Redis holds for each rated duel that is kept.
func BenchmarkResultMemory(b *testing.B) {
	const duels = 20_000
	s, usedMemory := realRedis(b)
	f := fixture{s, b}
	must(f.recordDuels(1000, time.Hour)) // The players' ratings are not part of it.
	before := usedMemory()
	must(f.recordDuels(duels, time.Hour))
	b.ReportMetric(float64(usedMemory()-before)/duels, "bytes/result")
}

func TestAStayInAnArenaHasOneResultWhicheverPodsReportIt(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		ok(f.Records.Results.ReportStay(ctx, &control.Result{ID: "first"}, "ada", "ticket"))
		ok(f.Records.Results.ReportStay(ctx, &control.Result{ID: "after a restore"}, "ada", "ticket"))
		ok(f.Records.Results.ReportStay(ctx, &control.Result{ID: "next stay"}, "ada", "next ticket"))
		ok(f.Records.Results.ReportStay(ctx, &control.Result{ID: "other room", Room: "other"}, "ada", "ticket"))
		var ids []string
		for _, r := range must(f.Records.Results.Take(ctx, results.Unrecorded, 9, 0)) {
			ids = append(ids, r.ID)
		}
		if got, want := fmt.Sprint(ids), "[first next stay other room]"; got != want {
			t.Errorf("the results are %s, want %s", got, want)
		}
	})
}
