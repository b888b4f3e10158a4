package store

import (
	"context"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/cluster/store/audit"
	"github.com/tickyard/tickyard/internal/cluster/store/ratings"
)

func TestNoticesComeOnceEachFromWhenOneBeganToRead(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		_, mark, err := f.Notices.After(ctx, "")
		ok(err)
		for _, want := range [][]string{{"a", "b"}, {}, {"c"}} {
			for _, text := range want {
				ok(f.Notices.Post(ctx, cluster.Notice{Announce: true, Text: text}))
			}
			var got []cluster.Notice
			if got, mark, err = f.Notices.After(ctx, mark); err != nil || len(got) != len(want) || (len(want) > 0 && got[0].Text != want[0]) {
				t.Errorf("got %+v, %v, want %v", got, err, want)
			}
		}
	})
}

func TestBansThatHaveEndedAreClearedAwayAndAnImportReplacesNothingNewer(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		must(f.Records.Bans.Set(ctx, cluster.Ban{Player: "ada", Until: time.Now().Add(-time.Minute)}, true))
		if must(f.Records.Bans.Get(ctx, "ada")) != nil || !must(f.Records.Bans.Set(ctx, cluster.Ban{Player: "bo", Reason: "first"}, false)) || must(f.Records.Bans.Set(ctx, cluster.Ban{Player: "bo"}, false)) {
			t.Error("an ended ban holds, or one was replaced")
		}
		if bans := must(f.Records.Bans.List(ctx, "", 9)); len(bans) != 1 || bans[0].Reason != "first" || len(must(f.Records.Bans.List(ctx, "bo", 9))) != 0 {
			t.Errorf("%+v", bans)
		}
		ok(f.Records.Bans.Lift(ctx, "bo"))
		if len(f.lasting()) > 0 {
			t.Errorf("left behind: %v", f.lasting())
		}
		for _, c := range []struct {
			matches int
			added   bool
		}{{2, true}, {1, false}, {2, false}, {3, true}} {
			if must(f.Records.Ratings.Import(ctx, "q", "ada", ratings.Contender{Rating: rating.New(), Matches: c.matches})) != c.added {
				t.Errorf("%+v", c)
			}
		}
	})
}

func TestAChangeIsInTheAuditLogBeforeItIsMadeAndItsRepeatWaits(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		c := audit.Change{Action: "ban"}
		if must(f.Records.Audit.Begin(ctx, "key", &c, audit.Answer{Try: "1"})) != nil || must(f.Records.Audit.Begin(ctx, "key", &audit.Change{}, audit.Answer{Try: "2"})).Try != "1" {
			t.Error("the repeat was not held back")
		}
		if log := must(f.Records.Audit.List(ctx, 0, 9)); len(log) != 1 || log[0] != c {
			t.Errorf("%+v", log)
		}
		c.Status = 200
		ok(f.Records.Audit.Finish(ctx, "key", c, &audit.Answer{Status: 200}))
		if must(f.Records.Audit.Begin(ctx, "key", &audit.Change{}, audit.Answer{Try: "3"})).Status != 200 || must(f.Records.Audit.List(ctx, 0, 9))[0] != c || len(must(f.Records.Audit.List(ctx, 1, 9))) != 0 {
			t.Error("how it went was not kept")
		}
	})
}
