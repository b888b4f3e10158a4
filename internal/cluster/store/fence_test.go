package store

import (
	"context"
	"testing"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
)

// run starts a room for a player on a pod.
func (f fixture) run(player string, pod cluster.Pod) *cluster.Room {
	ctx, m := f.t.Context(), matchOf(f.enqueue(player))
	f.reserve(m, pod)
	must(f.Rooms.Start(ctx, m.Room, f.place(m, cluster.Owner{}, pod).Owner))
	ok(f.Players.Seat(ctx, m))
	return must(f.Rooms.Get(ctx, m.Room))
}

func TestALateUnseatLeavesThePlayersNextSeatInTheSameRoom(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		room := f.run("ada", f.pod("a", 8))
		first := room.Seats[0].Ticket
		f.expect("the first seat's ticket", f.holding("ada").SeatTicket, first)
		ok(f.Players.Unseat(ctx, room.Room, "ada", first)) // The gateway's.

		back := matchOf(f.enqueue("ada"))
		back.Room, back.Late = room.Room, true
		ok(f.Players.Seat(ctx, back))
		ok(f.Players.Unseat(ctx, room.Room, "ada", first)) // The pod's.
		f.expect("her room after the first seat's Unseat", f.holding("ada").Room, room.Room)

		ok(f.Players.Unseat(ctx, room.Room, "ada", back.Seats[0].Ticket))
		f.expect("her room after the second seat's Unseat", f.holding("ada").Room, "")
	})
}

func TestUnseatFreesAnySeatInTheRoomIfEitherSideHasNoTicket(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		room := f.run("ada", f.pod("a", 8))
		ok(f.Players.Unseat(ctx, room.Room, "ada", ""))
		f.expect("her room after an Unseat with no ticket", f.holding("ada").Room, "")

		ok(f.Players.Reseat(ctx, room.Room, []string{"ada"}))
		ok(f.Players.Unseat(ctx, room.Room, "ada", "any"))
		f.expect("her room when its record had no ticket", f.holding("ada").Room, "")
	})
}

func TestAbandonLeavesARoomThatWasRestoredSinceItWasRead(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		pod := f.pod("a", 8)
		seen := f.run("ada", pod)
		restored := seen.Next(pod) // The pod has restarted under the same id.
		must(f.Rooms.Transfer(ctx, restored, seen.Owner))

		ok(f.Rooms.Abandon(ctx, "a", seen.Room, seen.Site, cluster.ServerLost))
		f.expect("the room", must(f.Rooms.Get(ctx, seen.Room)).Site, restored.Site)
		f.expect("the ledger", must(f.Fleet.Ledger(ctx, "a")), []string{seen.Room})

		ok(f.Rooms.Abandon(ctx, "a", seen.Room, restored.Site, cluster.ServerLost))
		f.expect("the outcome", must(f.Rooms.Get(ctx, seen.Room)).Outcome.Reason, cluster.ServerLost)
		f.expect("rooms in the ledger", len(must(f.Fleet.Ledger(ctx, "a"))), 0)
	})
}

func TestAbandonLeavesARoomThatWasStartedSinceItWasRead(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		pod, m := f.pod("a", 8), matchOf()
		f.reserve(m, pod)
		seen := f.place(m, cluster.Owner{}, pod)
		must(f.Rooms.Start(ctx, m.Room, seen.Owner))

		ok(f.Rooms.Abandon(ctx, "a", m.Room, seen.Site, cluster.ServerLost))
		f.expect("the room's state", must(f.Rooms.Get(ctx, m.Room)).State, cluster.Running)
		f.expect("the ledger", must(f.Fleet.Ledger(ctx, "a")), []string{m.Room})
	})
}

func TestOfTwoWhoNameAnHeirTheFirstWins(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		seen := f.run("ada", f.pod("a", 8))
		f.expect("the first answer", must(f.Rooms.NameHeir(ctx, seen, "b")), true)
		f.expect("the answer to its repeat", must(f.Rooms.NameHeir(ctx, seen, "b")), true)
		f.expect("the second answer", must(f.Rooms.NameHeir(ctx, seen, "c")), false)
		f.expect("the heir", must(f.Rooms.Get(ctx, seen.Room)).Heir, "b")
	})
}

func TestResignTouchesOnlyTheProcessThatItNames(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, t *testing.T, f fixture) {
		status := func() [2]bool {
			pod := must(f.Fleet.Pods(ctx))[0]
			return [2]bool{pod.Live(), pod.Resigned}
		}
		live, resigned := [2]bool{true, false}, [2]bool{false, true}
		first := f.pod("a", 8)
		ok(f.Fleet.Resign(ctx, first))
		f.expect("after Resign", status(), resigned)
		must(f.Fleet.Heartbeat(ctx, first))
		f.expire(keys.Fleet("")[2])
		f.expect("after a heartbeat and a silence", status(), [2]bool{})

		ok(f.Fleet.Resign(ctx, first))
		if lapsed := must(f.Fleet.Pods(ctx))[0].Lapsed; lapsed < cluster.OrphanHold {
			t.Errorf("a lease that ended long ago now ended %v ago", lapsed)
		}
		f.pod("a", 8)
		ok(f.Fleet.Resign(ctx, first))
		f.expect("the next process, after a late Resign", status(), live)
	})
}

func TestABurstFillsAPodsMemoryExactly(t *testing.T) {
	onEachRedis(t, func(ctx context.Context, _ *testing.T, f fixture) {
		const perRoom = 1<<30 + 4<<20
		build := cluster.Build{Rules: queue.Rules{Game: twoASide.Game}, RoomMemory: 1 << 30, SeatMemory: 1 << 20}
		pod := cluster.Pod{ID: "a", Instance: "first", MaxSeats: 1000, Builds: []cluster.Build{build}}
		pod.MaxMemory = 6 << 30
		must(f.Fleet.Heartbeat(ctx, pod))
		used := func() int64 { return must(f.Fleet.Pods(ctx))[0].UsedMemory }

		f.expect("reservations", race(30, func(int) bool { return f.reserve(matchOf(), pod) }), 5)
		ledger := must(f.Fleet.Ledger(ctx, "a"))
		ok(f.Fleet.Release(ctx, "a", ledger[0]))
		ok(f.Fleet.Release(ctx, "a", ledger[0]))
		f.expect("bytes after a release", used(), int64(4*perRoom))

		ok(f.redis.HDel(ctx, keys.Ledger("a"), ledger[1]).Err()) // The first release frees only the seats.
		must(f.Fleet.Heartbeat(ctx, pod))
		f.expect("bytes after the next heartbeat", used(), int64(3*perRoom))
	})
}
