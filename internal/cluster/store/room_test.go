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

func TestABurstFillsAPodExactly(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		pod := f.pod("a", 20)
		wins := race(30, func(int) bool { return f.reserve(matchOf(), pod) })
		ledger := must(f.Fleet.Heartbeat(ctx, pod)).Ledger
		if wins != 5 || len(ledger) != 5 || !f.reserve(cluster.Match{Room: ledger[0]}, pod) {
			t.Fatalf("%d reservations, ledger %v, or repeating one failed", wins, ledger)
		}
		ok(f.Fleet.Release(ctx, "a", ledger[0]))
		ok(f.Fleet.Release(ctx, "a", ledger[0]))
		if pods := must(f.Fleet.Pods(ctx)); pods[0].Used != 16 || !pods[0].Live() {
			t.Errorf("%+v", pods)
		}
		f.lapse(keys.Fleet("")[2])
		if f.reserve(matchOf(), pod) || must(f.Fleet.Pods(ctx))[0].Live() {
			t.Error("a pod without a lease is live")
		}
	})
}

func TestAPodsIDIsItsOwnUntilItsLeaseEnds(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		first, second := f.pod("a", 8), cluster.Pod{ID: "a", Instance: "second"}
		ok(f.Fleet.Resign(ctx, second))
		ok(f.Fleet.Forget(ctx, "a"))
		if _, err := f.Fleet.Heartbeat(ctx, second); !errors.Is(err, cluster.ErrPodTaken) {
			t.Fatalf("a twin got %v", err)
		}
		ok(f.Fleet.Resign(ctx, first))
		if must(f.Fleet.Pods(ctx))[0].Live() || must(f.Fleet.Pods(ctx))[0].Lapsed > cluster.OrphanHold {
			t.Error("a pod that has just resigned is live, or its rooms are overdue")
		}
		must(f.Fleet.Heartbeat(ctx, second))
	})
}

func TestACreateThatRunsLateGivesOneRoomAndOneResult(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		a, b, m := f.pod("a", 8), f.pod("b", 8), matchOf(f.enqueue("ada"))
		f.claim(m)
		f.reserve(m, a)
		old := f.place(m, cluster.Owner{}, a)

		// The first pod is slow, and another matchmaker takes over.
		f.lapse(keys.Queue("q")[5])
		if taken := must(f.Queues.Reclaim(ctx, "q", 9)); len(taken) != 1 || taken[0].Seed != m.Seed || len(must(f.Queues.Reclaim(ctx, "q", 9))) != 0 {
			t.Fatalf("reclaimed %+v, or did so twice", taken)
		}
		f.reserve(m, b)
		room := f.place(m, old.Owner, b)
		if room.Epoch != 2 || must(f.Rooms.Start(ctx, m.Room, old.Owner)) || !must(f.Rooms.Start(ctx, m.Room, room.Owner)) {
			t.Fatalf("the wrong owner started %+v", room)
		}
		ok(f.Players.Seat(ctx, m))
		ok(f.Queues.Complete(ctx, m))
		ok(f.Rooms.End(ctx, old, cluster.Outcome{Result: &control.Result{ID: "from the old owner"}}))
		if got := f.place(m, room.Owner, a); got.State != cluster.Running || got.Pod != "b" || f.holding("ada").Room != m.Room {
			t.Fatalf("a running room was disturbed: %+v", got)
		}

		ok(f.Rooms.End(ctx, room, cluster.Outcome{Result: &control.Result{ID: m.Room, Ticks: 5}}))
		taken := must(f.Records.Results.Take(ctx, results.Unrecorded, 9, 0))
		must(f.Records.Results.Record(ctx, taken[0], time.Minute, false))
		ok(f.Rooms.Abandon(ctx, "b", m.Room, must(f.Rooms.Get(ctx, m.Room)).Site, "a second outcome"))
		got := f.place(m, cluster.Owner{}, a)
		if got.State != cluster.Ended || got.Outcome.Result.Ticks != 5 || must(f.Rooms.Start(ctx, m.Room, room.Owner)) {
			t.Errorf("the room came back, or its outcome changed: %+v", got)
		}
		taken = append(taken, must(f.Records.Results.Take(ctx, results.Unrecorded, 9, 0))...)
		if len(taken) != 1 || must(f.Records.Results.Get(ctx, m.Room)).Ticks != 5 {
			t.Errorf("results: %+v", taken)
		}

		f.lapse(keys.Queue("q")[2])
		f.waiting()
		must(f.Records.Results.Prune(ctx, 0))
		for _, p := range []cluster.Pod{a, b} {
			ok(f.Fleet.Resign(ctx, p))
			ok(f.Fleet.Forget(ctx, p.ID))
		}
		if left := f.lasting(); len(left) != 0 {
			t.Errorf("left behind: %v", left)
		}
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
			ok(f.Queues.Offer(ctx, "q", room.Room))
			for _, o := range must(f.turn().Openings(ctx, twoASide, "", 9)) {
				seats = append(seats, o.Seats...)
			}
			return seats
		}
		bob, cy := late(1, "bob"), late(2, "cy")
		// The fourth finds a free seat, but the queue allows only three people.
		if got := must(f.Rooms.SetAside(ctx, bob, bob, late(1, "rival"), cy, late(3, "fourth"))); !slices.Equal(got, []bool{true, true, false, true, false}) || free() != nil {
			t.Fatalf("set aside: %v; free: %v", got, free())
		}
		ok(f.Players.Seat(ctx, bob))
		ok(f.Players.Seat(ctx, cy))
		if must(f.Rooms.Latecomer(ctx, room.Room, 1)).ID != "bob" {
			t.Error("the seat is not bob's")
		}

		ok(f.Rooms.Settle(ctx, room, []string{"", "bob", "", ""}, []string{"bob"})) // he has come, and ada has left
		if got := free(); !slices.Equal(got, []int{0, 3}) || !slices.Contains(f.lasting(), keys.Player("bob")[0]) || slices.Contains(f.lasting(), keys.Player("cy")[0]) {
			t.Errorf("free: %v; lasting: %v", got, f.lasting())
		}
		ok(f.redis.HSet(ctx, keys.Room(room.Room)[0], "due:2", 1).Err())
		if got := free(); !slices.Equal(got, []int{0, 2, 3}) || must(f.Rooms.Latecomer(ctx, room.Room, 2)) != nil {
			t.Errorf("free after cy's fell due: %v", got)
		}

		ok(f.Rooms.End(ctx, room, cluster.Outcome{Reason: "over"}))
		if must(f.Rooms.SetAside(ctx, late(0, "dee")))[0] || free() != nil || f.holding("bob").Room != "" || !must(f.Rooms.Get(ctx, room.Room)).Missed("cy") {
			t.Error("an ended room takes players, or keeps them")
		}
	})
}
