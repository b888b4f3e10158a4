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
		t.Errorf("got %+v, want the private terms %+v", got, terms)
	}
}

func TestAskingManyTimesAtOnceGivesOneTicket(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		var ids [16]cluster.TicketID
		race(len(ids), func(i int) bool { ids[i] = f.enqueue("ada").ID; return true })
		waiting, bodies := f.waiting(), must(f.turn().Tickets(ctx, ids[:]))
		f.expect("the tickets that the askers were told of", slices.Compact(ids[:]), f.waitingIDs())
		f.expect("tickets waiting", len(waiting), 1)
		f.expect("the player's name", bodies[waiting[0].ID].Members[0].Name, "이름 ada")
	})
}

func TestAskingForSomethingElseReplacesTheTicketAndItsConnection(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		old, other := f.enqueue("ada"), ticketOf("ada")
		other.Members[0].Data = []byte(`{"skin":2}`)
		must(f.Queues.Enqueue(ctx, other, cluster.Asker{ID: "phone", New: true}))
		_, err := f.Queues.Enqueue(ctx, old, renewing)
		f.expectError("renewing the old ticket", err, cluster.ErrReplaced)
		f.expect("tickets waiting", f.waitingIDs(), []cluster.TicketID{other.ID})
	})
}

func TestARequestThatIsSlowToArriveDoesNotReplaceALaterOne(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		now := time.Now()
		earlier, later := ticketOf("ada"), ticketOf("ada")
		earlier.Members[0].Data = []byte(`{"skin":2}`)
		must(f.Queues.Enqueue(ctx, later, cluster.Asker{ID: "reloaded page", New: true, At: now}))

		_, err := f.Queues.Enqueue(ctx, earlier, cluster.Asker{ID: "first page", New: true, At: now.Add(-2 * time.Second)})
		f.expectError("the earlier request", err, cluster.ErrReplaced)
		f.expect("tickets waiting", f.waitingIDs(), []cluster.TicketID{later.ID})

		must(f.Queues.Enqueue(ctx, earlier, cluster.Asker{ID: "a gateway with a wrong clock", New: true, At: now.Add(-time.Hour)}))
		f.expect("tickets waiting in the end", f.waitingIDs(), []cluster.TicketID{earlier.ID})
	})
}

func TestATicketIsClaimedOnceAndNeverComesBack(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		ada := f.enqueue("ada")
		if wins := race(16, func(int) bool { return f.claim(matchOf(ada)) }); wins != 1 {
			t.Fatalf("%d claims won, want 1", wins)
		}
		f.expect("players freed by a cancel", f.cancel("ada"), []string(nil))
		f.expect("the ticket after asking again", f.enqueue("ada").ID, ada.ID)
		f.expect("the ticket after a renewal", must(f.Queues.Enqueue(ctx, ada, renewing)).Ticket, ada.ID)
		f.expect("tickets waiting", len(f.waiting()), 0)
	})
}

func TestACancelBetweenChoosingAndClaimingLeavesTheOthersTheirPlaces(t *testing.T) {
	onEachRedis(t, func(_ context.Context, t *testing.T, f fixture) {
		ada, bob := f.enqueue("ada"), f.enqueue("bob")
		testenv.Await(t, "ada to have waited", func() bool { return f.waiting()[0].Waited > 20*time.Millisecond })
		f.expect("players freed by the cancel", f.cancel("bob"), []string{"bob"})
		f.expect("the claim", f.claim(matchOf(ada, bob)), false)
		again := f.enqueue("bob")
		f.enqueue("ada")
		f.expect("tickets waiting", f.waitingIDs(), []cluster.TicketID{ada.ID, again.ID})
		f.expect("bob has his old ticket", again.ID == bob.ID, false)
	})
}

func TestAPartysTicketIsHeldByAllAndCancelledByAny(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		f.enqueue("bob")
		party := f.enqueue("ada", "bob", "cy")
		f.expect("tickets waiting", f.waitingIDs(), []cluster.TicketID{party.ID})
		f.expect("bob's ticket", f.holding("bob").Ticket, party.ID)
		othersTickets := func() string { return string(f.holding("ada").Ticket + f.holding("bob").Ticket) }
		if freed := f.cancel("cy"); len(freed) != 3 {
			t.Errorf("freed %v, want all three", freed)
		}
		_, err := f.Queues.Enqueue(ctx, party, renewing)
		f.expectError("the leader's renewal", err, cluster.ErrCancelled)
		f.expect("the others' tickets after the cancel", othersTickets(), "")

		playing := matchOf(f.enqueue("cy"))
		f.claim(playing)
		ok(f.Players.Seat(ctx, playing))
		_, err = f.Queues.Enqueue(ctx, ticketOf("ada", "bob", "cy"), asking)
		busy, _ := errors.AsType[cluster.BusyError](err)
		f.expect("the member who is busy", busy.ID, "cy")
		f.expect("tickets waiting", len(f.waiting()), 0)
		f.expect("the others' tickets after the refusal", othersTickets(), "")
	})
}

func TestTicketsThatNobodyRenewsLeaveNothingBehind(t *testing.T) {
	onEachRedis(t, func(_ context.Context, _ *testing.T, f fixture) {
		race(8, func(n int) bool {
			for i := range lua.Batch/8 + 1 {
				f.enqueue(strconv.Itoa(8*i + n))
			}
			return true
		})
		f.cancel("0")
		f.expire(keys.Queue("q")[2])
		f.expect("tickets waiting", len(f.waiting()), 0)
		f.expectNothingLeft()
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
		f.expect("the next turn's status", must(f.Queues.TakeTurn(ctx, "q", "other")).Status, turn.Status)
		f.expect("statuses", must(f.Queues.Statuses(ctx, []string{"q", "new"})), []queues.Status{turn.Status, {}})
		testenv.Await(t, "the turn of a dead matchmaker to lapse", func() bool { return f.turn() != nil })
	})
}

func TestAPartyKeepsItsOrderItsLimitAndOnlyLiveMembers(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		code := must(f.Parties.Create(ctx, "", member("zed"), "q", 3)).Code
		if joined := race(8, func(i int) bool { _, err := f.Parties.Join(ctx, code, member(strconv.Itoa(i))); return err == nil }); joined != 2 {
			t.Fatalf("%d joined, want 2", joined)
		}
		p := must(f.Parties.Renew(ctx, "zed"))
		read, _ := cluster.ReadPartyCode(code, nil)
		f.expect("the code, as it is read", read, code)
		f.expect("the queue", p.Queue, "q")
		f.expect("members", len(p.Members), 3)
		f.expect("the leader", p.Members[0].ID, "zed")
		must(f.Parties.Create(ctx, "", member("zed"), "", 3))
		f.expect("members after the leader made another party", must(f.Parties.Renew(ctx, p.Members[2].ID)).Members, p.Members[1:])
		ok(f.Parties.Leave(ctx, "zed"))
		f.expire(keys.Party(code)[3])
		_, renewed := f.Parties.Renew(ctx, p.Members[1].ID)
		f.expectError("renewing", renewed, cluster.ErrNoParty)
		_, err := f.Parties.Join(ctx, code, member("late"))
		f.expectError("joining", err, cluster.ErrNoParty)
		f.expectNothingLeft()
	})
}
