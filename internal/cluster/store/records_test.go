package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/policy"
	"github.com/tickyard/tickyard/internal/cluster/store/results"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// openRegion returns the store of a region, which watches its records store until the test ends.
func openRegion(t *testing.T, name, own, records string) *Store {
	t.Helper()
	s := must(must(Open(t.Context(), own)).WithRecords(t.Context(), records, name))
	var watching sync.WaitGroup
	watching.Go(func() { s.WatchRecords(t.Context(), sched.Real{}, slog.New(slog.DiscardHandler)) })
	t.Cleanup(func() {
		watching.Wait()
		s.Close()
	})
	return s
}

// onEachPairOfRedises runs a test with each kind of Redis as a region's own, and as its records store.
// home is the store of a region whose own Redis is that records store.
func onEachPairOfRedises(t *testing.T, test func(ctx context.Context, t *testing.T, region, home *Store)) {
	run := func(t *testing.T, own, records string) {
		test(t.Context(), t, openRegion(t, "us", own, records), openOrFail(t, records))
	}
	t.Run("own", func(t *testing.T) { onEachURL(t, func(t *testing.T, url string) { run(t, url, testenv.RealRedis(t)) }) })
	t.Run("records", func(t *testing.T) { onEachURL(t, func(t *testing.T, url string) { run(t, testenv.RealRedis(t), url) }) })
}

func resultOf(player string, endedAt time.Time) *control.Result {
	id := token.NewID()
	standings := []control.Standing{{Occupant: control.Occupant{Player: player, Name: "name of " + player}}}
	return &control.Result{ID: id, Room: id, EndedAt: endedAt.UTC(), Standings: standings}
}

func forwardResults(ctx context.Context, s *Store) int {
	return must(s.Outbox.ResultForwarder.Forward(ctx, "matchmaker")).Sent
}

func unrecorded(ctx context.Context, s *Store) []control.Result {
	return must(s.Records.Results.Take(ctx, results.Unrecorded, 100, 0))
}

func TestARegionsResultsGoToItsOwnListsInTheRecordsStore(t *testing.T) {
	onEachPairOfRedises(t, func(ctx context.Context, t *testing.T, region, home *Store) {
		late, early := resultOf("ada", time.Now()), resultOf("ada", time.Now().Add(-time.Minute))
		ok(region.Outbox.Results.Report(ctx, late))
		ok(region.Outbox.Results.ForHook(true).Report(ctx, early))
		backlog := must(region.Outbox.ResultForwarder.Backlog(ctx))
		expect.Equal(t, "the results that wait", backlog.Count, 2)
		expect.Between(t, "the age of the oldest", backlog.Oldest, 59*time.Second, 2*time.Minute)

		expect.Equal(t, "the results that are sent", forwardResults(ctx, region), 2)
		expect.Equal(t, "the results that are sent again", forwardResults(ctx, region), 0)
		expect.Equal(t, "the results for the other region to record", len(unrecorded(ctx, home)), 0)
		due := unrecorded(ctx, region)
		expect.Equal(t, "the first result to record", due[0].ID, early.ID)
		must(region.Records.Results.RecordWithEvent(ctx, due[0], time.Hour, true, time.Now()))
		expect.Equal(t, "the result in the other region", must(home.Records.Results.Get(ctx, early.ID)).ID, early.ID)
		expect.Equal(t, "the region's events", must(region.Records.Events.Take(ctx, cluster.ResultEvent, 9, 0)).Waiting, 1)
		expect.Equal(t, "the other region's events", must(home.Records.Events.Take(ctx, cluster.ResultEvent, 9, 0)).Waiting, 0)

		ok(home.redis.Del(ctx, slices.Concat(keys.RegionResults("us"), keys.Inbox("us", "results"))...).Err())
		expect.Equal(t, "whether a loss is noticed", must(region.Outbox.ResultForwarder.Forward(ctx, "matchmaker")).RolledBack, true)
		forwardResults(ctx, region)
		expect.Equal(t, "the results to record after the loss", len(unrecorded(ctx, region)), 2)
	})
}

func TestAResultThatIsOlderThanTheRecordsStoreRemembersIsLeftOut(t *testing.T) {
	ctx, region := t.Context(), openRegion(t, "us", testenv.RealRedis(t), testenv.RealRedis(t))
	send := func(age time.Duration) (received int) {
		before := len(unrecorded(ctx, region))
		ok(region.Outbox.Results.Report(ctx, resultOf("ada", time.Now().Add(-age))))
		forwardResults(ctx, region)
		return len(unrecorded(ctx, region)) - before
	}
	pruned := time.Now().Add(-2 * time.Hour).UnixMilli()
	ok(region.Records.redis.HSet(ctx, keys.Results()[4], "pruned", pruned).Err())
	expect.Equal(t, "an old result that comes in order", send(3*time.Hour), 1)
	expect.Equal(t, "a new result", send(0), 1)
	expect.Equal(t, "a late result that the index would have", send(time.Hour), 1)
	expect.Equal(t, "a late result that the index may have lost", send(3*time.Hour), 0)
	skipped, _ := region.Skipped()
	expect.Equal(t, "the skipped records", skipped, 1)
}

func TestAFullOutboxShedsItsOldestResults(t *testing.T) {
	ctx, region := t.Context(), openRegion(t, "us", testenv.RealRedis(t), "redis://"+testenv.FreeAddress(t))
	for i := range 5 {
		ok(region.Outbox.Results.Report(ctx, resultOf(fmt.Sprint("player", i), time.Now().Add(-time.Duration(i)*time.Second))))
	}
	shed := must(region.Outbox.ResultForwarder.Shed(ctx, 4))
	if len(shed) != 1 || !strings.Contains(shed[0], "player4") {
		t.Errorf("shed %q, want only the result of player4", shed)
	}
	expect.Equal(t, "the results that are left", must(region.Outbox.ResultForwarder.Backlog(ctx)).Count, 4)
}

func TestScrubCoversTheResultsThatWaitInBothRedises(t *testing.T) {
	onEachPairOfRedises(t, func(ctx context.Context, t *testing.T, region, home *Store) {
		ok(region.Outbox.Results.Report(ctx, resultOf("ada", time.Now())))
		forwardResults(ctx, region)
		ok(region.Outbox.Results.Report(ctx, resultOf("ada", time.Now())))
		expect.Equal(t, "whether the first sweep finds her", must(region.Scrub(ctx, []string{"ada"}))["ada"], true)
		expect.Equal(t, "whether the records store still has her", must(home.Scrub(ctx, []string{"ada"}))["ada"], false)
		expect.Equal(t, "whether the region still has her", must(region.ScrubOwn(ctx, []string{"ada"}))["ada"], false)
		forwardResults(ctx, region)
		due := unrecorded(ctx, region)
		expect.Equal(t, "the players of both results", due[0].Standings[0].Player+due[1].Standings[0].Player, "")
	})
}

// noticesIn describes all of a region's notices.
func noticesIn(ctx context.Context, s *Store) string {
	posted, _, err := s.Notices.After(ctx, "0-0")
	ok(err)
	var words []string
	for _, n := range posted {
		switch {
		case n.Ban != nil:
			words = append(words, "ban "+n.Player)
		case n.Unban:
			words = append(words, "unban "+n.Player)
		default:
			words = append(words, n.Text)
		}
	}
	return strings.Join(words, ", ")
}

func TestNoticesForEverybodyReachEachRegionOnce(t *testing.T) {
	onEachPairOfRedises(t, func(ctx context.Context, t *testing.T, region, home *Store) {
		ok(region.Notices.Post(ctx, cluster.Notice{Announce: true, Text: "from us"}))
		ok(region.Notices.Post(ctx, cluster.Notice{Announce: true, Text: "a room of us", Room: "us_room"}))
		ok(home.Notices.Post(ctx, cluster.Notice{Kick: true, Text: "from eu", Player: "ada"}))
		ok(home.Notices.Post(ctx, cluster.Notice{Announce: true, Text: "a room of eu", Room: "eu_room"}))
		expect.Equal(t, "whether the first read has news", must(region.Replica.Follow(ctx)), true)
		expect.Equal(t, "whether the second has", must(region.Replica.Follow(ctx)), false)
		expect.Equal(t, "the notices in us", noticesIn(ctx, region), "from us, a room of us, from eu")
		expect.Equal(t, "the notices in eu", noticesIn(ctx, home), "from us, from eu, a room of eu")
	})
}

func TestARegionCopiesTheBans(t *testing.T) {
	onEachPairOfRedises(t, func(ctx context.Context, t *testing.T, region, home *Store) {
		isBanned := func(player string) bool { return must(region.BanInForce(ctx, player)).Holds(time.Now()) }
		must(home.Records.Bans.Set(ctx, cluster.Ban{Player: "ada"}, true))
		expect.Equal(t, "whether a ban holds before there is a copy", isBanned("ada"), true)
		expect.Equal(t, "whether a comparison before the first read has news", must(region.Replica.Compare(ctx)), false)
		must(region.Replica.Follow(ctx))
		must(region.Replica.Compare(ctx))

		ok(home.Records.Bans.Lift(ctx, "ada"))
		expect.Equal(t, "whether the copy answers", isBanned("ada"), true)
		bo := cluster.Ban{Player: "bo"}
		must(home.Records.Bans.Set(ctx, bo, true))
		ok(home.Notices.Post(ctx, cluster.Notice{Ban: &bo, Player: "bo"}))
		must(region.Replica.Follow(ctx))
		expect.Equal(t, "whether a ban with a notice holds", isBanned("bo"), true)

		ok(region.redis.HSet(ctx, keys.Replica()[2], "read", 0).Err()) // as after an outage
		must(region.Replica.Follow(ctx))
		must(region.Replica.Compare(ctx))
		expect.Equal(t, "whether a ban that was lifted with no notice holds", isBanned("ada"), false)
		expect.Equal(t, "the region's notices", noticesIn(ctx, region), "ban ada, ban bo, unban ada")
	})
}

func TestARegionCopiesThePolicy(t *testing.T) {
	onEachPairOfRedises(t, func(ctx context.Context, t *testing.T, region, home *Store) {
		var last policy.Snapshot
		expectCopy := func(want policy.Policy) {
			t.Helper()
			last = must(region.Replica.CopyPolicy(ctx, last))
			expect.Equal(t, "the region's policy", fmt.Sprint(must(region.PolicyInForce().Get(ctx))), fmt.Sprint(want))
		}
		ok(home.Policy.SetWords(ctx, []string{"darn", "heck"}))
		ok(region.Policy.SetChat(ctx, "duel", false))
		expectCopy(policy.Policy{Words: []string{"darn", "heck"}, ChatOffQueues: []string{"duel"}})
		ok(home.Policy.SetChat(ctx, "duel", true))
		ok(home.Policy.SetMaintenance(ctx, "back soon"))
		expectCopy(policy.Policy{Words: []string{"darn", "heck"}, Maintenance: "back soon"})
		ok(home.Policy.SetWords(ctx, nil))
		expectCopy(policy.Policy{Maintenance: "back soon"})
	})
}

func TestAWordListIsReadOnlyWhenItHasChanged(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		must(f.Policy.Import(ctx, policy.Policy{Words: []string{"darn"}}))
		first := must(f.Policy.Refresh(ctx, policy.Snapshot{}))
		ok(f.redis.HSet(ctx, keys.Policy, "words", "not to be read").Err())
		expect.Equal(t, "the words", fmt.Sprint(must(f.Policy.Refresh(ctx, first)).Words), "[darn]")
		ok(f.Policy.SetWords(ctx, []string{"heck"}))
		expect.Equal(t, "the changed words", fmt.Sprint(must(f.Policy.Refresh(ctx, first)).Words), "[heck]")
	})
}

func TestARegionMayNameItsOwnRedisAsTheRecordsStore(t *testing.T) {
	url := testenv.RealRedis(t)
	expect.Equal(t, "whether the same Redis is apart", openRegion(t, "eu", url, url+"?pool_size=3").RecordsApart(), false)
	expect.Equal(t, "whether another database is", openRegion(t, "eu", url, url+"/1").RecordsApart(), true)
}

func TestARecordsStoreThatIsSetUpWronglyIsAnError(t *testing.T) {
	own, certs := openOrFail(t, testenv.RealRedis(t)), testenv.NewCertificates(t)
	for url, want := range map[string]string{
		"records:6379": "not a Redis URL",
		strings.Replace(testenv.SecureRedis(t, nil), testenv.RedisPassword, "hunter2", 1): "the password is wrong",
		testenv.SecureRedis(t, certs):                           "certificate",
		testenv.RealRedis(t, "--rename-command", "ZMSCORE", ""): "too old",
	} {
		if _, err := own.WithRecords(t.Context(), url, "us"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error that says %q", url, err, want)
		}
	}
}

func TestARegionStartsWithoutItsRecordsStoreAndOutlivesIt(t *testing.T) {
	t.Parallel()
	ctx, records := t.Context(), newTap(t, strings.TrimPrefix(testenv.RealRedis(t), "redis://"))
	records.dropping.Store(true)
	region := openRegion(t, "us", testenv.RealRedis(t), "redis://"+records.address)
	expectAway := func(err error) {
		t.Helper()
		if !errors.Is(err, ErrRecordsAway) {
			t.Fatalf("got the error %v, want %v", err, ErrRecordsAway)
		}
	}
	_, err := region.Records.LookUp(ctx, Lookup{Players: []string{"ada"}})
	expectAway(err)
	expectAway(region.Notices.Post(ctx, cluster.Notice{Announce: true, Text: "hello"}))
	expect.Equal(t, "the region's own notices", noticesIn(ctx, region), "hello")

	records.dropping.Store(false)
	testenv.Await(t, "the records store", region.RecordsUp)
	ok(region.Records.Renames.Set(ctx, map[string]string{"ada": "Ada"}))
	expect.Equal(t, "her name", must(region.Records.LookUp(ctx, Lookup{Players: []string{"ada"}}))[0].Rename, "Ada")

	records.dropping.Store(true)
	testenv.Await(t, "the outage to be noticed", func() bool { return !region.RecordsUp() })
	expectAway(region.Records.Renames.Set(ctx, map[string]string{"ada": ""}))
}

func TestServicesThatUseDifferentRecordsStoresFindOut(t *testing.T) {
	ctx, own, records := t.Context(), testenv.RealRedis(t), testenv.RealRedis(t)
	first, second, without := openRegion(t, "us", own, records), openRegion(t, "us", own, records), openOrFail(t, own)
	expect.Equal(t, "the first service's error", first.CheckRecords(ctx), nil)
	expect.Equal(t, "the second's", second.CheckRecords(ctx), nil)
	expect.Equal(t, "that of one without the flag", without.CheckRecords(ctx), ErrRecordsDiffer)
	expect.Equal(t, "the first's next", first.CheckRecords(ctx), ErrRecordsDiffer)
}

func TestTheWarningsAboutRedisCoverTheRecordsStore(t *testing.T) {
	own := testenv.RealRedis(t, "--appendonly", "yes")
	records := testenv.RealRedis(t, "--maxmemory", "100mb", "--maxmemory-policy", "allkeys-lru")
	ctx, region := t.Context(), openRegion(t, "us", own, records)
	expect.Equal(t, "the policy of eviction", region.Memory(ctx).Evicts, "allkeys-lru")
	expect.Equal(t, "the memory that pods see", region.OwnMemory(ctx), Memory{})
	expect.Equal(t, "whether an append-only file is missing", region.AOFDisabled(ctx), true)
	expect.Equal(t, "whether the region's own is", openOrFail(t, own).AOFDisabled(ctx), false)
}

// A tap leads to a server on loopback, and can be made to drop all that passes.
type tap struct {
	address  string
	dropping atomic.Bool
}

func newTap(t *testing.T, server string) *tap {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	p := &tap{address: listener.Addr().String()}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", server)
			if err != nil {
				near.Close()
				return
			}
			go p.copy(near, far)
			go p.copy(far, near)
		}
	}()
	return p
}

func (p *tap) copy(to, from net.Conn) {
	defer to.Close()
	buffer := make([]byte, 4096)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if !p.dropping.Load() {
			_, _ = to.Write(buffer[:n]) // The other direction ends when this end is gone.
		}
	}
}
