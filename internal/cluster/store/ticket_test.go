package store

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/queues"
	"github.com/tickyard/tickyard/internal/testenv"
)

func TestAnIDCarriesItsTerms(t *testing.T) {
	terms := cluster.Terms{Size: 3, Skill: -1.25, Group: cluster.PrivateGroup("a,b"), Expect: 7}
	if got := terms.NewID().Terms(); got != terms || !got.Private() {
		t.Errorf("%+v", got)
	}
}

func TestAskingManyTimesAtOnceGivesOneTicket(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		var ids [16]cluster.TicketID
		race(len(ids), func(i int) bool { ids[i] = f.enqueue("ada").ID; return true })
		waiting, bodies := f.waiting(), must(f.turn().Tickets(ctx, ids[:]))
		if len(waiting) != 1 || len(slices.Compact(ids[:])) != 1 || bodies[waiting[0].ID].Members[0].Name != "이름 ada" {
			t.Errorf("told of %v; waiting: %+v", ids, waiting)
		}
	})
}

func TestAskingForSomethingElseReplacesTheTicketAndItsConnection(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		old, other := f.enqueue("ada"), ticketOf("ada")
		other.Members[0].Data = []byte(`{"skin":2}`)
		must(f.Queues.Enqueue(ctx, other, cluster.Asker{ID: "phone", New: true}))
		if _, err := f.Queues.Enqueue(ctx, old, renewing); !errors.Is(err, cluster.ErrReplaced) || len(f.waiting()) != 1 || f.waiting()[0].ID != other.ID {
			t.Errorf("%v; waiting: %+v", err, f.waiting())
		}
	})
}

func TestATicketIsClaimedOnceAndNeverComesBack(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		ada := f.enqueue("ada")
		if wins := race(16, func(int) bool { return f.claim(matchOf(ada)) }); wins != 1 {
			t.Fatalf("%d claims won", wins)
		}
		if f.cancel("ada") != nil || f.enqueue("ada").ID != ada.ID || must(f.Queues.Enqueue(ctx, ada, renewing)).Ticket != ada.ID || len(f.waiting()) != 0 {
			t.Error("a matched ticket was cancelled, replaced or queued again")
		}
	})
}

func TestACancelBetweenChoosingAndClaimingLeavesTheOthersTheirPlaces(t *testing.T) {
	onEachRedis(t, func(_ context.Context, t *testing.T, f fixture) {
		ada, bob := f.enqueue("ada"), f.enqueue("bob")
		testenv.Await(t, "ada to have waited", func() bool { return f.waiting()[0].Waited > 20*time.Millisecond })
		if f.cancel("bob") == nil || f.claim(matchOf(ada, bob)) {
			t.Fatal("the cancel lost, or the claim won as well")
		}
		again := f.enqueue("bob")
		f.enqueue("ada")
		if w := f.waiting(); len(w) != 2 || w[0].ID != ada.ID || w[1].ID != again.ID || again.ID == bob.ID {
			t.Errorf("waiting: %+v", w)
		}
	})
}

func TestAPartysTicketIsHeldByAllAndCancelledByAny(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		f.enqueue("bob")
		party := f.enqueue("ada", "bob", "cy")
		if w := f.waiting(); len(w) != 1 || w[0].ID != party.ID || f.holding("bob").Ticket != party.ID {
			t.Fatalf("waiting: %+v", w)
		}
		if freed := f.cancel("cy"); len(freed) != 3 {
			t.Errorf("freed %v", freed)
		}
		if _, err := f.Queues.Enqueue(ctx, party, renewing); !errors.Is(err, cluster.ErrCancelled) || f.holding("ada").Ticket+f.holding("bob").Ticket != "" {
			t.Errorf("the leader's renewal: %v", err)
		}

		playing := matchOf(f.enqueue("cy"))
		f.claim(playing)
		ok(f.Players.Seat(ctx, playing))
		_, err := f.Queues.Enqueue(ctx, ticketOf("ada", "bob", "cy"), asking)
		if busy, _ := errors.AsType[cluster.BusyError](err); busy.ID != "cy" || len(f.waiting()) != 0 || f.holding("ada").Ticket+f.holding("bob").Ticket != "" {
			t.Errorf("with a member in a match: %v", err)
		}
	})
}

func TestTicketsThatNobodyRenewsLeaveNothingBehind(t *testing.T) {
	onEachRedis(t, func(_ context.Context, t *testing.T, f fixture) {
		race(8, func(n int) bool {
			for i := range lua.Batch/8 + 1 {
				f.enqueue(strconv.Itoa(8*i + n))
			}
			return true
		})
		f.cancel("0")
		f.lapse(keys.Queue("q")[2])
		if w := f.waiting(); len(w) != 0 || len(f.lasting()) != 0 {
			t.Errorf("waiting %v, keys %v", w, f.lasting())
		}
	})
}

func TestMatchmakersTakeTurnsAndPassOnTheStatus(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		turn := f.turn()
		ok(f.redis.HSet(ctx, keys.Queue("q")[7], "until", int64(1)<<50).Err()) // however slow this test is
		if must(f.Queues.TakeTurn(ctx, "q", "other")) != nil {
			t.Error("two had a turn at once")
		}
		turn.Status = queues.Status{Waiting: 3, Usual: time.Second, Unmet: 8, Starved: time.Minute}
		ok(turn.End(ctx))
		if next := must(f.Queues.TakeTurn(ctx, "q", "other")); next.Status != turn.Status || !slices.Equal(must(f.Queues.Statuses(ctx, []string{"q", "new"})), []queues.Status{turn.Status, {}}) {
			t.Errorf("%+v", next)
		}
		testenv.Await(t, "the turn of a dead matchmaker to lapse", func() bool { return f.turn() != nil })
	})
}

func TestAPartyKeepsItsOrderItsLimitAndOnlyLiveMembers(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		code := must(f.Parties.Create(ctx, member("zed"), "q", 3)).Code
		if joined := race(8, func(i int) bool { _, err := f.Parties.Join(ctx, code, member(strconv.Itoa(i))); return err == nil }); joined != 2 {
			t.Fatalf("%d joined", joined)
		}
		p := must(f.Parties.Renew(ctx, "zed"))
		if !cluster.ValidPartyCode(code) || p.Queue != "q" || len(p.Members) != 3 || p.Members[0].ID != "zed" {
			t.Fatalf("%+v", p)
		}
		must(f.Parties.Create(ctx, member("zed"), "", 3))
		if after := must(f.Parties.Renew(ctx, p.Members[2].ID)); len(after.Members) != 2 || after.Members[0].ID != p.Members[1].ID {
			t.Errorf("after the leader made another: %+v", after)
		}
		ok(f.Parties.Leave(ctx, "zed"))
		f.lapse(keys.Party(code)[3])
		_, renewed := f.Parties.Renew(ctx, p.Members[1].ID)
		if _, joined := f.Parties.Join(ctx, code, member("late")); !errors.Is(renewed, cluster.ErrNoParty) || !errors.Is(joined, cluster.ErrNoParty) || len(f.lasting()) != 0 {
			t.Errorf("%v, %v, keys %v", renewed, joined, f.lasting())
		}
	})
}
