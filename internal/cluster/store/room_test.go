package store

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/results"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

func (f fixture) reserve(m cluster.Match, p cluster.Pod) bool {
	return must(f.Fleet.Reserve(f.t.Context(), cluster.Placement{Match: m, Pod: p}))[0]
}

func (f fixture) place(m cluster.Match, from cluster.Owner, p cluster.Pod) *cluster.Room {
	site, room := must(f.Rooms.Place(f.t.Context(), cluster.Placement{Match: m, Pod: p, From: from}))[0], must(f.Rooms.Get(f.t.Context(), m.Room))
	if site != room.Site {
		f.t.Errorf("placed at %+v, and found at %+v", site, room.Site)
	}
	return room
}

func TestARoomThatIsPlacedAgainGivesItsClientsANewEpoch(t *testing.T) {
	onEachRedis(t, func(_ context.Context, _ *testing.T, f fixture) {
		match := matchOf(ticketOf("ada"))
		first := f.place(match, cluster.Owner{}, f.pod("a", 8))
		second := f.place(match, first.Owner, f.pod("b", 8))
		f.expect("restores", []int{first.Restores, second.Restores}, []int{0, 1})
	})
}

func TestABurstFillsAPodExactly(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		pod := f.pod("a", 20)
		wins := race(30, func(int) bool { return f.reserve(matchOf(), pod) })
		ledger := must(f.Fleet.Heartbeat(ctx, pod)).Ledger
		f.expect("reservations", wins, 5)
		f.expect("rooms in the ledger", len(ledger), 5)
		f.expect("a repeated reservation", f.reserve(cluster.Match{Room: ledger[0]}, pod), true)
		ok(f.Fleet.Release(ctx, "a", ledger[0]))
		ok(f.Fleet.Release(ctx, "a", ledger[0]))
		f.expect("seats used", must(f.Fleet.Pods(ctx))[0].Used, 16)
		f.expect("the pod is live", must(f.Fleet.Pods(ctx))[0].Live(), true)
		f.expire(keys.Fleet("")[2])
		f.expect("a reservation without a lease", f.reserve(matchOf(), pod), false)
		f.expect("the pod is live without a lease", must(f.Fleet.Pods(ctx))[0].Live(), false)
	})
}

func TestAPodsIDIsItsOwnUntilItsLeaseEnds(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		first, second := f.pod("a", 8), cluster.Pod{ID: "a", Instance: "second"}
		ok(f.Fleet.Resign(ctx, second))
		ok(f.Fleet.Forget(ctx, "a"))
		if _, err := f.Fleet.Heartbeat(ctx, second); !errors.Is(err, cluster.ErrPodTaken) {
			t.Fatalf("a second process with the id got %v, want %v", err, cluster.ErrPodTaken)
		}
		ok(f.Fleet.Resign(ctx, first))
		if must(f.Fleet.Pods(ctx))[0].Live() || must(f.Fleet.Pods(ctx))[0].Lapsed > cluster.OrphanHold {
			t.Error("a pod that has just resigned is live, or its rooms are overdue")
		}
		must(f.Fleet.Heartbeat(ctx, second))
	})
}

func TestACreateThatRunsLateGivesOneRoomAndOneResult(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		a, b, m := f.pod("a", 8), f.pod("b", 8), matchOf(f.enqueue("ada"))
		f.claim(m)
		f.reserve(m, a)
		old := f.place(m, cluster.Owner{}, a)

		// The first pod is slow, and another matchmaker takes over.
		f.expire(keys.Queue("q")[5])
		f.expect("matches reclaimed", must(f.Queues.Reclaim(ctx, "q", 9)), []cluster.Match{m})
		f.expect("matches reclaimed again", len(must(f.Queues.Reclaim(ctx, "q", 9))), 0)
		f.reserve(m, b)
		room := f.place(m, old.Owner, b)
		f.expect("the epoch", room.Epoch, 2)
		f.expect("the old owner's start", must(f.Rooms.Start(ctx, m.Room, old.Owner)), false)
		f.expect("the new owner's start", must(f.Rooms.Start(ctx, m.Room, room.Owner)), true)
		ok(f.Players.Seat(ctx, m))
		ok(f.Queues.Complete(ctx, m))
		ok(f.Rooms.End(ctx, old, cluster.Outcome{Result: &control.Result{ID: "from the old owner"}}))
		f.expect("a running room that is placed again", f.place(m, room.Owner, a).Site, cluster.Site{Owner: room.Owner, State: cluster.Running, Pod: "b"})
		f.expect("ada's room", f.holding("ada").Room, m.Room)

		ok(f.Rooms.End(ctx, room, cluster.Outcome{Result: &control.Result{ID: m.Room, Ticks: 5}}))
		taken := must(f.Records.Results.Take(ctx, results.Unrecorded, 9, 0))
		must(f.Records.Results.Record(ctx, taken[0], time.Minute, false))
		ok(f.Rooms.Abandon(ctx, "b", m.Room, must(f.Rooms.Get(ctx, m.Room)).Site, "a second outcome"))
		got := f.place(m, cluster.Owner{}, a)
		f.expect("an ended room that is placed again", got.State, cluster.Ended)
		f.expect("its result's ticks", got.Outcome.Result.Ticks, 5)
		f.expect("a start after its end", must(f.Rooms.Start(ctx, m.Room, room.Owner)), false)
		taken = append(taken, must(f.Records.Results.Take(ctx, results.Unrecorded, 9, 0))...)
		f.expect("results reported", len(taken), 1)
		f.expect("the recorded result's ticks", must(f.Records.Results.Get(ctx, m.Room)).Ticks, 5)

		f.expire(keys.Queue("q")[2])
		f.waiting()
		must(f.Records.Results.Prune(ctx, 0))
		for _, p := range []cluster.Pod{a, b} {
			ok(f.Fleet.Resign(ctx, p))
			ok(f.Fleet.Forget(ctx, p.ID))
		}
		f.expectNothingLeft()
	})
}

func TestARoomWhoseStartRedisForgotCanBeTransferredOnceItIsReasserted(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		pod := f.pod("a", 8)
		room := f.place(matchOf(f.enqueue("ada")), cluster.Owner{}, pod)
		if !must(f.Rooms.Reassert(ctx, room, nil)) {
			t.Fatal("the room's own pod could not reassert it")
		}
		if !must(f.Rooms.Transfer(ctx, room.Next(pod), room.Owner)) {
			t.Errorf("the transfer was refused, and the room is %s", must(f.Rooms.Get(ctx, room.Room)).State)
		}
	})
}

func TestSeatsInARunningRoomAreSetAsideOnceAndReleasedIfNobodyComes(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		room := f.place(matchOf(f.enqueue("ada")), cluster.Owner{}, f.pod("a", 8))
		late := func(seat int, player string) cluster.Match {
			ticket := f.enqueue(player)
			return cluster.Match{ID: player, Room: room.Room, Late: true, Queue: twoASide, Seats: []cluster.MatchSeat{{Seat: seat, Ticket: ticket.ID, Member: ticket.Members[0]}}}
		}
		free := func() (seats []int) {
			ok(f.Queues.Advertise(ctx, "q", room.Room))
			for _, o := range must(f.turn().Openings(ctx, twoASide, "", 9)) {
				seats = append(seats, o.Seats...)
			}
			return seats
		}
		bob, cy := late(1, "bob"), late(2, "cy")
		// The fourth finds a free seat, but the queue allows only three people.
		f.expect("set aside", must(f.Rooms.SetAside(ctx, bob, bob, late(1, "rival"), cy, late(3, "fourth"))), []bool{true, true, false, true, false})
		f.expect("free seats with three people", free(), []int(nil))
		ok(f.Players.Seat(ctx, bob))
		ok(f.Players.Seat(ctx, cy))
		if must(f.Rooms.Latecomer(ctx, room.Room, 1)).ID != "bob" {
			t.Error("the seat is not bob's")
		}

		ok(f.Rooms.RecordSeats(ctx, room, []string{"", "bob", "", ""}, []string{"bob"})) // he has come, and ada has left
		f.expect("free seats after ada has left", free(), []int{0, 3})
		f.expect("bob's seat is permanent", slices.Contains(f.persistentKeys(), keys.Player("bob")[0]), true)
		f.expect("cy's seat is permanent", slices.Contains(f.persistentKeys(), keys.Player("cy")[0]), false)
		ok(f.redis.HSet(ctx, keys.Room(room.Room)[0], "due:2", 1).Err())
		f.expect("free seats after cy's has expired", free(), []int{0, 2, 3})
		f.expect("who seat 2 is set aside for", must(f.Rooms.Latecomer(ctx, room.Room, 2)), (*cluster.MatchSeat)(nil))

		ok(f.Rooms.End(ctx, room, cluster.Outcome{Reason: "over"}))
		f.expect("set aside in an ended room", must(f.Rooms.SetAside(ctx, late(0, "dee"))), []bool{false})
		f.expect("free seats in an ended room", free(), []int(nil))
		f.expect("bob's room", f.holding("bob").Room, "")
		f.expect("cy missed the match", must(f.Rooms.Get(ctx, room.Room)).Missed("cy"), true)
	})
}
