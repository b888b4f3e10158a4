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
		f.expect("a ban that has ended", must(f.Records.Bans.Get(ctx, "ada")), (*cluster.Ban)(nil))
		f.expect("a first ban is stored", must(f.Records.Bans.Set(ctx, cluster.Ban{Player: "bo", Reason: "first"}, false)), true)
		f.expect("a second ban is stored", must(f.Records.Bans.Set(ctx, cluster.Ban{Player: "bo"}, false)), false)
		f.expect("bans", must(f.Records.Bans.List(ctx, "", 9)), []cluster.Ban{{Player: "bo", Reason: "first"}})
		f.expect("bans after bo's", len(must(f.Records.Bans.List(ctx, "bo", 9))), 0)
		ok(f.Records.Bans.Lift(ctx, "bo"))
		f.expectNothingLeft()
		for _, c := range []struct {
			matches int
			added   bool
		}{{2, true}, {1, false}, {2, false}, {3, true}} {
			ada := ratings.Entry{Player: "ada", Contender: ratings.Contender{Rating: rating.New(), Matches: c.matches}}
			if added := must(f.Records.Ratings.Import(ctx, "q", ada)) == 1; added != c.added {
				t.Errorf("importing a rating of %d matches: want added to be %v", c.matches, c.added)
			}
		}
	})
}

func TestAChangeIsInTheAuditLogBeforeItIsMadeAndItsRepeatWaits(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		c := audit.Change{Action: "ban"}
		f.expect("the first try's earlier answer", must(f.Records.Audit.Begin(ctx, "key", &c, audit.Answer{Try: "1"})), (*audit.Answer)(nil))
		f.expect("the second try's earlier answer", must(f.Records.Audit.Begin(ctx, "key", &audit.Change{}, audit.Answer{Try: "2"})), &audit.Answer{Try: "1"})
		f.expect("the log", must(f.Records.Audit.List(ctx, 0, 9)), []audit.Change{c})
		c.Status = 200
		ok(f.Records.Audit.Finish(ctx, "key", c, &audit.Answer{Status: 200}))
		f.expect("the third try's earlier answer", must(f.Records.Audit.Begin(ctx, "key", &audit.Change{}, audit.Answer{Try: "3"})), &audit.Answer{Status: 200})
		f.expect("the log once it has finished", must(f.Records.Audit.List(ctx, 0, 9)), []audit.Change{c})
		f.expect("changes before the first", len(must(f.Records.Audit.List(ctx, 1, 9))), 0)
	})
}
