package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/events"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/profiles"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// addOne is a change that counts in a profile.
func addOne(data json.RawMessage) (json.RawMessage, error) {
	var counter struct{ N int }
	if data != nil {
		ok(json.Unmarshal(data, &counter))
	}
	counter.N++
	return json.Marshal(counter)
}

func counted(n int) profiles.Profile {
	return profiles.Profile{Data: fmt.Appendf(nil, `{"N":%d}`, n), Revision: n}
}

func TestRivalsMakeEachEventsChangeOnceAndLoseNoOther(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		const changes, rivals = 6, 3
		stored := f.Records.Profiles
		var wg sync.WaitGroup
		for i := range changes {
			for range rivals {
				wg.Go(func() { ok(stored.Apply(ctx, "a{b}c", cluster.ResultEvent, fmt.Sprint(i), time.Now(), addOne)) })
			}
			wg.Go(func() { ok(stored.Update(ctx, "a{b}c", addOne)) })
		}
		wg.Wait()
		f.expect("the profile", must(stored.Get(ctx, "a{b}c")), counted(2*changes))
	})
}

func TestAChangeThatFailsIsLateOrIsTooLargeLeavesNoTrace(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		stored := f.Records.Profiles
		giving := func(data string, err error) profiles.Change {
			return func(json.RawMessage) (json.RawMessage, error) { return json.RawMessage(data), err }
		}
		huge := `{"a":"` + strings.Repeat("a", control.MaxProfile) + `"}`
		for phrase, err := range map[string]error{
			"broken":            stored.Apply(ctx, "ada", cluster.ResultEvent, "r", time.Now(), giving("{}", errors.New("broken"))),
			"a JSON object":     stored.Apply(ctx, "ada", cluster.ResultEvent, "r", time.Now(), giving("[]", nil)),
			"the most is 16384": stored.Apply(ctx, "ada", cluster.ResultEvent, "r", time.Now(), giving(huge, nil)),
			"may have been":     stored.Apply(ctx, "ada", cluster.ResultEvent, "r", time.Now().Add(-6*time.Minute), addOne),
		} {
			if err == nil || !strings.Contains(err.Error(), phrase) {
				t.Errorf("got the error %v, want one with %q", err, phrase)
			}
		}
		f.expect("the profile", must(stored.Get(ctx, "ada")), profiles.Profile{})
		f.expect("the receipt", must(stored.Applied(ctx, "ada", cluster.ResultEvent, "r")), false)
	})
}

func TestAReceiptOutlastsItsEventAndThenSoonExpires(t *testing.T) {
	f, ctx := emptyRedis(t), t.Context()
	life := func() time.Duration { return must(f.redis.TTL(ctx, keys.ProfileReceipt("ada", "result:r")).Result()) }
	ok(f.Records.Profiles.Apply(ctx, "ada", cluster.ResultEvent, "r", time.Now(), addOne))
	if life() <= cluster.EventLife {
		t.Errorf("the receipt of a waiting event lasts %v, want more than %v", life(), cluster.EventLife)
	}
	ok(f.Records.Profiles.Settle(ctx, []string{"ada"}, cluster.ResultEvent, "r"))
	if life() <= 5*time.Minute || life() > 10*time.Minute {
		t.Errorf("the receipt of a removed event lasts %v, want 10 minutes", life())
	}
}

func TestAProfileOfALaterFormatIsLeftAlone(t *testing.T) {
	f, ctx := emptyRedis(t), t.Context()
	const later = `{"v":2,"value":"packed"}`
	ok(f.Records.Profiles.Update(ctx, "ada", addOne))
	ok(f.redis.Set(ctx, keys.Profile("ada"), later, 0).Err())
	f.expect("the change is refused", errors.Is(f.Records.Profiles.Update(ctx, "ada", addOne), ErrUnreadable), true)
	f.expect("the record", must(f.redis.Get(ctx, keys.Profile("ada")).Result()), later)
	f.expect("the list", must(f.Records.Profiles.List(ctx, "", 9)), []profiles.Listed{{Player: "ada"}})
}

func TestAProfileOfTheFirstFormatIsStillRead(t *testing.T) {
	f, ctx := emptyRedis(t), t.Context()
	ok(f.redis.Set(ctx, "tickyard:{profile:ada}", `{"v":1,"value":{"data":{"N":3},"revision":3}}`, 0).Err())
	f.expect("the profile", must(f.Records.Profiles.Get(ctx, "ada")), counted(3))
}

func TestProfilesAreListedByPageAndImportedOnlyOverOlderOnes(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		stored := f.Records.Profiles
		ok(stored.Update(ctx, "bo", addOne))
		ok(stored.Update(ctx, "untouched", func(json.RawMessage) (json.RawMessage, error) { return nil, nil }))
		f.expect("a new player", must(stored.Import(ctx, profiles.Listed{Player: "ada", Profile: counted(4)})), 1)
		f.expect("the same again", must(stored.Import(ctx, profiles.Listed{Player: "ada", Profile: counted(4)})), 0)
		f.expect("an older one", must(stored.Import(ctx, profiles.Listed{Player: "ada", Profile: counted(3)})), 0)
		f.expect("a newer one", must(stored.Import(ctx, profiles.Listed{Player: "bo", Profile: counted(2)})), 1)
		f.expect("the first page", must(stored.List(ctx, "", 1)), []profiles.Listed{{Player: "ada", Profile: counted(4)}})
		f.expect("the rest", must(stored.List(ctx, "ada", 9)), []profiles.Listed{{Player: "bo", Profile: counted(2)}})
	})
}

func (f fixture) takeEvents(kind cluster.EventKind) (ids []string) {
	for _, e := range must(f.Records.Events.Take(f.t.Context(), kind, 99, time.Minute)).Events {
		ids = append(ids, e.ID)
	}
	return ids
}

func TestAResultHasOneEventAndIsSettledWhenThatIsRemoved(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		results, result := f.Records.Results, control.Result{ID: "r", EndedAt: time.Now()}
		record := func() { must(results.RecordWithEvent(ctx, result, time.Hour, false, time.Now())) }
		f.expect("settled before it is reported", must(results.Settled(ctx, "r")), false)
		ok(results.Report(ctx, &result))
		f.expect("settled before it is recorded", must(results.Settled(ctx, "r")), false)
		record()
		f.expect("the events", f.takeEvents(cluster.ResultEvent), []string{"r"})
		f.expect("the events while it is taken", len(f.takeEvents(cluster.ResultEvent)), 0)
		ok(f.Records.Events.Retry(ctx, cluster.ResultEvent, "r", 0))
		f.expect("the events after a failure", f.takeEvents(cluster.ResultEvent), []string{"r"})
		f.expect("settled while it waits", must(results.Settled(ctx, "r")), false)

		ok(f.Records.Events.Remove(ctx, cluster.ResultEvent, "r"))
		record()
		ok(f.Records.Events.Retry(ctx, cluster.ResultEvent, "r", 0))
		f.expect("the events after late repeats", len(f.takeEvents(cluster.ResultEvent)), 0)
		f.expect("settled at last", must(results.Settled(ctx, "r")), true)
	})
}

func reportsAt(at time.Time, numbers ...int) (reports []cluster.Report) {
	for _, n := range numbers {
		reports = append(reports, cluster.Report{Room: "r", Number: n, At: at})
	}
	return reports
}

func TestEachReportIsAddedOnceAndInOrder(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		waiting := f.Records.Events
		ok(waiting.AddReports(ctx, reportsAt(time.Now(), 8, 9, 10)))
		f.expect("the first", f.takeEvents(cluster.ReportEvent), []string{"r-report-0000008", "r-report-0000009", "r-report-0000010"})
		ok(waiting.Remove(ctx, cluster.ReportEvent, "r-report-0000010"))
		ok(waiting.AddReports(ctx, reportsAt(time.Now(), 10, 11)))
		ok(waiting.AddReports(ctx, reportsAt(time.Now().Add(-61*time.Minute), 12)))
		f.expect("the next", f.takeEvents(cluster.ReportEvent), []string{"r-report-0000011"})
		skipped, _ := f.Skipped()
		f.expect("the reports that were too old", skipped, 1)
	})
}

func TestReportsBeyondTheBoundAreDroppedAndCounted(t *testing.T) {
	f, ctx := emptyRedis(t), t.Context()
	fill := []any{"ZADD", keys.Events(string(cluster.ReportEvent))[0]}
	for i := range events.MaxWaiting - 1 {
		fill = append(fill, time.Now().Add(time.Hour).UnixMilli(), i)
	}
	ok(f.redis.Do(ctx, fill...).Err())
	ok(f.Records.Events.AddReports(ctx, reportsAt(time.Now(), 1, 2, 3)))
	f.expect("the events", f.takeEvents(cluster.ReportEvent), []string{"r-report-0000001"})
	skipped, _ := f.Skipped()
	f.expect("the reports that were dropped", skipped, 2)
}

func TestAnEventThatCannotBeReadHoldsUpNoOther(t *testing.T) {
	f, ctx := emptyRedis(t), t.Context()
	ok(f.Records.Events.AddReports(ctx, reportsAt(time.Now(), 1, 2, 3)))
	bodies := keys.Events(string(cluster.ReportEvent))[1]
	ok(f.redis.HSet(ctx, bodies, "r-report-0000001", "damaged", "r-report-0000002", `{"v":1,"value":{}}`).Err())
	f.expect("the events", f.takeEvents(cluster.ReportEvent), []string{"r-report-0000003"})
	skipped, _ := f.Skipped()
	f.expect("the events that were skipped", skipped, 2)
}

func TestAnEventIsKeptLongEnoughForAMatchmakerToGiveItUp(t *testing.T) {
	f, ctx := emptyRedis(t), t.Context()
	ok(f.Records.Events.AddReports(ctx, reportsAt(time.Now(), 1)))
	for _, key := range keys.Events(string(cluster.ReportEvent)) {
		if life := must(f.redis.PTTL(ctx, key).Result()); life < cluster.EventLife+time.Hour {
			t.Errorf("%s expires in %v, want well after the event's life of %v", key, life, cluster.EventLife)
		}
	}
}
