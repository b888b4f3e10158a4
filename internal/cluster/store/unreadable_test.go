package store

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/audit"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/ratings"
	"github.com/tickyard/tickyard/internal/cluster/store/results"
)

// Each of batchReaders stores two records, puts junk in place of one, and returns how many
// the reader then finds.
var batchReaders = map[string]func(ctx context.Context, f fixture, junk string) int{
	"pods": func(ctx context.Context, f fixture, junk string) int {
		f.pod("a", 8)
		f.pod("b", 8)
		ok(f.redis.HSet(ctx, keys.FleetPods, "a", junk).Err())
		return len(must(f.Fleet.Pods(ctx)))
	},
	"pod states": func(ctx context.Context, f fixture, junk string) int {
		f.pod("a", 8)
		f.pod("b", 8)
		ok(f.redis.HSet(ctx, keys.Fleet("")[8], "a", junk).Err())
		return len(slices.DeleteFunc(must(f.Fleet.Pods(ctx)), func(p cluster.Pod) bool { return !p.TakesRooms() }))
	},
	"claimed matches": func(ctx context.Context, f fixture, junk string) int {
		bad := matchOf(f.enqueue("ada"))
		must(f.Queues.Claim(ctx, bad, matchOf(f.enqueue("bo"))))
		ok(f.redis.HSet(ctx, keys.Queue("q")[4], bad.ID, junk).Err())
		f.expire(keys.Queue("q")[5])
		return len(must(f.Queues.Reclaim(ctx, "q", 9)))
	},
	"tickets": func(ctx context.Context, f fixture, junk string) int {
		bad, good := f.enqueue("ada"), f.enqueue("bo")
		ok(f.redis.HSet(ctx, keys.Queue("q")[0], string(bad.ID), junk).Err())
		found := must(f.turn().Tickets(ctx, []cluster.TicketID{bad.ID, good.ID}))
		f.expect("tickets", slices.Collect(maps.Keys(found)), []cluster.TicketID{good.ID})
		return len(f.waiting())
	},
	"rooms": func(ctx context.Context, f fixture, junk string) int {
		pod := f.pod("a", 8)
		bad, good := f.run("ada", pod), f.run("bo", pod)
		ok(f.redis.HSet(ctx, keys.Room(bad.Room)[0], "match", junk, "glance", junk).Err())
		want := []cluster.Entry{{ID: bad.Room, Site: bad.Site}, {ID: good.Room, Site: good.Site, Room: good}}
		slices.SortFunc(want, func(a, b cluster.Entry) int { return strings.Compare(a.ID, b.ID) })
		f.expect("entries", must(f.Rooms.OnPod(ctx, "a")), want)
		f.expect("listings", len(must(f.Rooms.Listings(ctx, bad.Room, good.Room))), 2)
		return len(must(f.Rooms.Recent.RunningOn(ctx, []cluster.Pod{pod})))
	},
	"party members": func(ctx context.Context, f fixture, junk string) int {
		code := must(f.Parties.Create(ctx, "", member("ada"), "", 4)).Code
		must(f.Parties.Join(ctx, code, member("bo")))
		ok(f.redis.HSet(ctx, keys.Party(code)[1], "bo", junk).Err())
		return len(must(f.Parties.Renew(ctx, "ada")).Members)
	},
	"unrecorded results": func(ctx context.Context, f fixture, junk string) int {
		ok(f.Records.Results.Report(ctx, new(adaBeats("bad", "bo"))))
		ok(f.Records.Results.Report(ctx, new(adaBeats("good", "bo"))))
		ok(f.redis.HSet(ctx, keys.Results()[1], "bad", junk).Err())
		return len(must(f.Records.Results.Take(ctx, results.Unrecorded, 9, time.Minute)))
	},
	"recorded results": func(ctx context.Context, f fixture, junk string) int {
		for _, id := range []string{"bad", "good"} {
			result := adaBeats(id, "bo")
			result.EndedAt = time.Now()
			must(f.Records.Results.Import(ctx, time.Hour, result))
		}
		ok(f.redis.Set(ctx, keys.Result("bad"), junk, 0).Err())
		found, _, err := f.Records.Results.List(ctx, "", 9)
		ok(err)
		count := 0
		for _, result := range found {
			if result != nil {
				count++
			}
		}
		return count
	},
	"ratings": func(ctx context.Context, f fixture, junk string) int {
		must(f.Records.Ratings.Import(ctx, "q", ratings.Entry{Player: "ada", Contender: ratings.Contender{Matches: 1}}))
		must(f.Records.Ratings.Import(ctx, "q", ratings.Entry{Player: "bo", Contender: ratings.Contender{Matches: 1}}))
		ok(f.redis.HSet(ctx, keys.Ladder("q", "")[0], "ada", junk).Err())
		scanned, _, err := f.Records.Ratings.Scan(ctx, "q", 0, 9)
		ok(err)
		f.expect("ratings scanned", len(scanned), 1)
		return len(must(f.Records.Ratings.Leaderboard(ctx, "q", 0, 9, "")).Items)
	},
	"bans": func(ctx context.Context, f fixture, junk string) int {
		must(f.Records.Bans.Set(ctx, cluster.Ban{Player: "ada"}, true))
		must(f.Records.Bans.Set(ctx, cluster.Ban{Player: "bo"}, true))
		ok(f.redis.HSet(ctx, keys.Bans()[0], "ada", junk).Err())
		return len(must(f.Records.Bans.List(ctx, "", 1)))
	},
	"audit log": func(ctx context.Context, f fixture, junk string) int {
		must(f.Records.Audit.Begin(ctx, "first", new(audit.Change), audit.Answer{}))
		must(f.Records.Audit.Begin(ctx, "second", new(audit.Change), audit.Answer{}))
		ok(f.redis.HSet(ctx, keys.Audit("")[1], "2", junk).Err())
		return len(must(f.Records.Audit.List(ctx, 0, 1)))
	},
	"notices": func(ctx context.Context, f fixture, junk string) int {
		ok(f.redis.XAdd(ctx, &redis.XAddArgs{Stream: keys.Notices, Values: []any{"notice", junk}}).Err())
		ok(f.Notices.Post(ctx, cluster.Notice{Kick: true}))
		notices, _, err := f.Notices.After(ctx, "0-1")
		ok(err)
		return len(notices)
	},
	"decisions": func(ctx context.Context, f fixture, junk string) int {
		ok(f.redis.ZAdd(ctx, keys.Decisions, redis.Z{Score: 1, Member: junk}).Err())
		ok(f.Decisions.Record(ctx, cluster.Decision{Since: time.Now()}))
		return len(must(f.Decisions.Latest(ctx)))
	},
}

func TestAnUnreadableRecordIsSkippedAndCounted(t *testing.T) {
	for kind, junk := range map[string]string{"damaged": `{"v":1,"val`, "of a later format": `{"v":2,"value":{}}`} {
		for name, read := range batchReaders {
			t.Run(name+" "+kind, func(t *testing.T) {
				f := emptyRedis(t)
				f.expect("records found", read(t.Context(), f, junk), 1)
				if count, latest := f.Skipped(); count == 0 || latest == nil {
					t.Errorf("counted %d skipped records with the cause %v, want at least one with a cause", count, latest)
				}
			})
		}
	}
}

func TestAPodWhoseRecordIsUnreadableIsListedOnceItsLeaseEnds(t *testing.T) {
	f, ctx := emptyRedis(t), t.Context()
	pod := f.pod("a", 8)
	ok(f.redis.HSet(ctx, keys.FleetPods, "a", "junk").Err())
	ok(f.Fleet.Resign(ctx, pod))
	if pods := must(f.Fleet.Pods(ctx)); len(pods) != 1 || pods[0].Instance != pod.Instance {
		t.Errorf("the fleet is %+v, want the pod, so that its rooms get heirs", pods)
	}
}
