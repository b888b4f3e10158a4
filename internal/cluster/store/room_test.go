package store

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

func (f fixture) reserve(m Match, p Pod) bool {
	return must(f.Reserve(f.t.Context(), Placement{Match: m, Pod: p}))[0]
}

func (f fixture) place(m Match, from Owner, p Pod) *Room {
	site, room := must(f.Place(f.t.Context(), Placement{m, p, from}))[0], must(f.Room(f.t.Context(), m.Room))
	if site != room.Site {
		f.t.Errorf("placed at %+v, and found at %+v", site, room.Site)
	}
	return room
}

func TestABurstFillsAPodExactly(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		pod := f.pod("a", 20)
		wins := race(30, func(int) bool { return f.reserve(matchOf(), pod) })
		ledger := must(f.Heartbeat(ctx, pod)).Ledger
		if wins != 5 || len(ledger) != 5 || !f.reserve(Match{Room: ledger[0]}, pod) {
			t.Fatalf("%d reservations, ledger %v, or repeating one failed", wins, ledger)
		}
		ok(f.Release(ctx, "a", ledger[0]))
		ok(f.Release(ctx, "a", ledger[0]))
		if pods := must(f.Pods(ctx)); pods[0].Used != 16 || !pods[0].Live() {
			t.Errorf("%+v", pods)
		}
		f.lapse(fleetKeys("")[2])
		if f.reserve(matchOf(), pod) || must(f.Pods(ctx))[0].Live() {
			t.Error("a pod without a lease is live")
		}
	})
}

func TestAPodsIDIsItsOwnUntilItsLeaseEnds(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		first, second := f.pod("a", 8), Pod{ID: "a", Instance: "second"}
		ok(f.Resign(ctx, second))
		ok(f.Forget(ctx, "a"))
		if _, err := f.Heartbeat(ctx, second); !errors.Is(err, ErrPodTaken) {
			t.Fatalf("a twin got %v", err)
		}
		if ok(f.Resign(ctx, first)); must(f.Pods(ctx))[0].Live() || must(f.Pods(ctx))[0].Lapsed > OrphanHold {
			t.Error("a pod that has just resigned is live, or its rooms are overdue")
		}
		must(f.Heartbeat(ctx, second))
	})
}

func TestACreateThatRunsLateGivesOneRoomAndOneResult(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		a, b, m := f.pod("a", 8), f.pod("b", 8), matchOf(f.enqueue("ada"))
		f.claim(m)
		f.reserve(m, a)
		old := f.place(m, Owner{}, a)

		// The first pod is slow, and another matchmaker takes over.
		f.lapse(queueKeys("q")[5])
		if taken := must(f.Reclaim(ctx, "q", 9)); len(taken) != 1 || taken[0].Seed != m.Seed || len(must(f.Reclaim(ctx, "q", 9))) != 0 {
			t.Fatalf("reclaimed %+v, or did so twice", taken)
		}
		f.reserve(m, b)
		room := f.place(m, old.Owner, b)
		if room.Epoch != 2 || must(f.Start(ctx, m.Room, old.Owner)) || !must(f.Start(ctx, m.Room, room.Owner)) {
			t.Fatalf("the wrong owner started %+v", room)
		}
		ok(f.Seat(ctx, m))
		ok(f.Complete(ctx, m))
		ok(f.End(ctx, old, Outcome{Result: &control.Result{ID: "from the old owner"}}))
		if got := f.place(m, room.Owner, a); got.State != Running || got.Pod != "b" || f.holding("ada").Room != m.Room {
			t.Fatalf("a running room was disturbed: %+v", got)
		}

		ok(f.End(ctx, room, Outcome{Result: &control.Result{ID: m.Room, Ticks: 5}}))
		results := must(f.TakeResults(ctx, Unrecorded, 9, 0))
		must(f.Record(ctx, results[0], time.Minute, false))
		ok(f.Abandon(ctx, "b", m.Room, "a second outcome"))
		got := f.place(m, Owner{}, a)
		if got.State != Ended || got.Outcome.Result.Ticks != 5 || must(f.Start(ctx, m.Room, room.Owner)) {
			t.Errorf("the room came back, or its outcome changed: %+v", got)
		}
		if results = append(results, must(f.TakeResults(ctx, Unrecorded, 9, 0))...); len(results) != 1 || must(f.Result(ctx, m.Room)).Ticks != 5 {
			t.Errorf("results: %+v", results)
		}

		f.lapse(queueKeys("q")[2])
		f.waiting()
		ok(f.PruneResults(ctx, 0))
		for _, p := range []Pod{a, b} {
			ok(f.Resign(ctx, p))
			ok(f.Forget(ctx, p.ID))
		}
		if keys := f.lasting(); len(keys) != 0 {
			t.Errorf("left behind: %v", keys)
		}
	})
}

func TestSeatsInARunningRoomAreSetAsideOnceAndReleasedIfNobodyComes(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		room := f.place(matchOf(f.enqueue("ada")), Owner{}, f.pod("a", 8))
		late := func(seat int, player string) Match {
			ticket := f.enqueue(player)
			return Match{ID: player, Room: room.Room, Late: true, Queue: twoASide, Seats: []MatchSeat{{seat, ticket.ID, ticket.Members[0]}}}
		}
		free := func() (seats []int) {
			ok(f.Offer(ctx, "q", room.Room))
			for _, o := range must(f.turn().Openings(ctx, twoASide, "", 9)) {
				seats = append(seats, o.Seats...)
			}
			return seats
		}
		bob, cy := late(1, "bob"), late(2, "cy")
		// The fourth finds a free seat, but the queue allows only three people.
		if got := must(f.SetAside(ctx, bob, bob, late(1, "rival"), cy, late(3, "fourth"))); !slices.Equal(got, []bool{true, true, false, true, false}) || free() != nil {
			t.Fatalf("set aside: %v; free: %v", got, free())
		}
		ok(f.Seat(ctx, bob))
		ok(f.Seat(ctx, cy))
		if must(f.Latecomer(ctx, room.Room, 1)).ID != "bob" {
			t.Error("the seat is not bob's")
		}

		ok(f.Settle(ctx, room, []string{"", "bob", "", ""}, []string{"bob"})) // he has come, and ada has left
		if got := free(); !slices.Equal(got, []int{0, 3}) || !slices.Contains(f.lasting(), playerKeys("bob")[0]) || slices.Contains(f.lasting(), playerKeys("cy")[0]) {
			t.Errorf("free: %v; lasting: %v", got, f.lasting())
		}
		ok(f.redis.HSet(ctx, roomKeys(room.Room)[0], "due:2", 1).Err())
		if got := free(); !slices.Equal(got, []int{0, 2, 3}) || must(f.Latecomer(ctx, room.Room, 2)) != nil {
			t.Errorf("free after cy's fell due: %v", got)
		}

		ok(f.End(ctx, room, Outcome{Reason: "over"}))
		if must(f.SetAside(ctx, late(0, "dee")))[0] || free() != nil || f.holding("bob").Room != "" || !must(f.Room(ctx, room.Room)).Missed("cy") {
			t.Error("an ended room takes players, or keeps them")
		}
	})
}
