package matchmakertest

import (
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
)

func TestAResignedPodsRoomsGetHeirsAtOnce(t *testing.T) {
	for name, c := range map[string]struct {
		natsDown bool
		limit    time.Duration
	}{"with NATS": {false, 30 * time.Millisecond}, "without NATS": {true, 130 * time.Millisecond}} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, 1) // It has not been in touch with Redis for a lease yet.
			a := s.pod("a", 200)
			rooms := s.play("duel", 200)
			s.pod("b", 200)
			s.nats.Down = c.natsDown

			a.process.Kill()
			ok(s.store.Fleet.Resign(s.ctx, a.Pod))
			s.nats.From(s.NewProcess("gateway")).Hint(bus.PodResigned)
			s.Run(c.limit)
			expect(t, "rooms with heirs", s.withHeirs(rooms), 100)
		})
	}
}

func TestAFrozenPodsRoomsGetHeirsWhenItsLeaseEnds(t *testing.T) {
	s := newStage(t, 2)
	a := s.pod("a", 4)
	rooms := s.play("duel", 4)
	s.pod("b", 4)
	s.pod("c", 4)
	s.Run(cluster.PodLease)

	must(s.store.Fleet.Heartbeat(s.ctx, a.Pod))
	a.process.Freeze()
	s.Run(cluster.PodLease - time.Millisecond)
	expect(t, "rooms with heirs before the lease ends", s.withHeirs(rooms), 0)
	s.Run(130 * time.Millisecond)
	expect(t, "rooms with heirs just after", s.withHeirs(rooms), 2)

	s.Run(time.Second)
	pods := must(s.store.Fleet.Pods(s.ctx))
	expect(t, "seats that two matchmakers reserved for them", pods[1].Used+pods[2].Used, 4)
}

func TestAnUnreadableRecordDoesNotStopRecovery(t *testing.T) {
	s := newStage(t, 1)
	a := s.pod("a", 6)
	rooms := s.play("duel", 6)
	s.pod("b", 8)
	direct := s.redis.Direct()
	ok(direct.HSet(s.ctx, "tickyard:{room:"+rooms[0]+"}", "match", "junk").Err())
	ok(direct.Set(s.ctx, "tickyard:config", "junk", 0).Err())
	for _, match := range []string{"first", "second", "third"} { // One of them falls due every second or so.
		ok(direct.HSet(s.ctx, "tickyard:{queue:duel}:matches", match, "junk").Err())
		ok(direct.ZAdd(s.ctx, "tickyard:{queue:duel}:claims", redis.Z{Member: match}).Err())
		s.Run(700 * time.Millisecond)
	}

	a.process.Kill()
	s.await("the readable rooms' heirs", cluster.PodLease+time.Second, func() bool { return s.withHeirs(rooms[1:]) == 2 })
	s.play("duel", 2)

	s.Run(cluster.OrphanHold + 2*time.Second)
	expect(t, "pods once all the lost one's rooms are closed", len(must(s.store.Fleet.Pods(s.ctx))), 1)
}

func TestAnUnreadableTicketDoesNotHoldUpItsQueue(t *testing.T) {
	s := newStage(t, 1)
	s.pod("a", 4)
	oldest := s.enqueue("duel", 1)[0]
	s.Run(time.Second)
	ticket := must(s.store.Players.Holding(s.ctx, oldest)).Ticket
	ok(s.redis.Direct().HSet(s.ctx, "tickyard:{queue:duel}:tickets", string(ticket), "junk").Err())
	expect(t, "rooms of the next two players", len(s.play("duel", 2)), 1)
}

func TestAnArenaThatNobodyCameBackToIsWoundUp(t *testing.T) {
	for name, spareSeats := range map[string]int{"on its heir": 4, "on a full pod": 0} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, 1)
			a := s.pod("a", 4)
			arena, duel := s.play("arena", 1)[0], s.play("duel", 2)[0]
			s.pod("b", spareSeats)

			a.process.Kill()
			s.Run(cluster.OrphanHold)
			expect(t, "the arena while its player could still come", s.room(arena).State, cluster.Running)
			s.Run(cluster.PodLease + 3*time.Second)
			expect(t, "the arena's outcome", s.room(arena).Outcome.Reason, woundUp)
			expect(t, "the duel's outcome", s.room(duel).Outcome.Reason, cluster.ServerLost)
			expect(t, "pods", len(must(s.store.Fleet.Pods(s.ctx))), 1)
		})
	}
}

func TestAMatchThatIsPlacedAgainIsMarkedRetried(t *testing.T) {
	s := newStage(t, 1)
	a := s.pod("a", 4)
	expect(t, "a match that was placed once", s.room(s.play("duel", 2)[0]).Retried, false)

	s.pod("b", 8)
	a.process.Freeze()
	players := s.enqueue("duel", 2)
	s.await("the players' seats", 4*time.Second, func() bool { return s.seated(players) == 2 })
	room := s.room(must(s.store.Players.Holding(s.ctx, players[0])).Room)
	expect(t, "its pod", room.Pod, "b")
	expect(t, "a match that was placed twice", room.Retried, true)
}

func TestAMatchmakerStopsPromptly(t *testing.T) {
	s := newStage(t, 0)
	m := s.matchmaker()
	s.Run(time.Second)
	m.Stop()
	s.await("it to exit", 100*time.Millisecond, m.Exited)
}
