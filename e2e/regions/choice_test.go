package regions

import (
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

func TestATicketPlaysInItsPlayersNearestRegion(t *testing.T) {
	s := newStage(t)
	far, near := s.connect("far", eu, nearAsia), s.connect("near", us, nearUS)
	barelyNearer := s.connect("barely", eu, control.Latencies{eu: 44, us: 41})
	s.expectMatch(asia, time.Second, far.queue("casual"))
	s.expectMatch(us, time.Second, near.queue("casual"))
	s.expectMatch(eu, time.Second, barelyNearer.queue("casual"))
	far.expectMoves(asia + " best")
	near.expectMoves()
}

func TestARegionThatWasChosenByHandComesBeforeTheNearest(t *testing.T) {
	s := newStage(t)
	for chosen, want := range map[string]string{asia: asia, us: us, "unlisted": eu} {
		p := s.connect("for "+chosen, us, nearEU)
		s.expectMatch(want, time.Second, p.ask(control.Message{Type: control.Queue, Queue: "casual", Region: chosen}))
	}
}

func TestImplausibleLatenciesAreIgnored(t *testing.T) {
	s := newStage(t)
	p := s.connect("ada", eu, control.Latencies{eu: 50, us: -1, asia: 1 << 40, "mars": 1})
	s.expectMatch(eu, time.Second, p.queue("casual"))
}

func TestAPlayerWithASeatIsGivenItBackWhereItIs(t *testing.T) {
	s := newStage(t)
	p := s.connect("ada", us, nearEU)
	s.expectMatch(us, time.Second, p.ask(control.Message{Type: control.Queue, Queue: "casual", Region: us}))
	room := p.seat.Room
	s.close(us)
	s.settle()

	p.call(control.Message{Type: control.Queue, Queue: "casual"})
	expect.Equal(t, "her room", p.seat.Room, room)
	p.expectMoves()
}

func TestAClosedRegionSendsNewAndWaitingTicketsToTheirNextBest(t *testing.T) {
	s := newStage(t)
	waiting := s.connect("waiting", eu, nearEU).queue("duel")
	s.Run(3 * time.Second)
	s.close(eu)
	s.await("the waiting player to leave", 4*time.Second, func() bool { return waiting.region == us })
	s.Run(time.Second)

	there := s.regions[us].store
	waited := must(there.Queues.Waited(t.Context(), must(there.Players.Holding(t.Context(), "waiting"))))
	expect.AtLeast(t, "the wait that the ticket has kept", waited, 4*time.Second)
	expect.Equal(t, "what the closed region still holds", must(s.regions[eu].store.Players.Holding(t.Context(), "waiting")).Ticket, "")

	fresh := s.connect("fresh", eu, nearEU).queue("duel")
	s.expectMatch(us, time.Second, waiting, fresh)
	waiting.expectMoves("us closed")
	fresh.expectMoves("us closed")
}

func TestAClosedRegionTellsAReleasedClientWhereToPlay(t *testing.T) {
	s := newStage(t)
	waiting := s.connect("waiting", eu, nil).queue("duel")
	s.Run(time.Second)
	s.close(eu)
	waiting.expectRefusal(control.WrongRegion, "the region eu is closed; play at http://us.test")
	s.connect("fresh", eu, nil).queue("casual").expectRefusal(control.WrongRegion, "play at http://us.test")
}

func TestNobodyGoesRoundInCirclesWhenEveryRegionIsClosed(t *testing.T) {
	for name, recordsAway := range map[string]bool{"with the records store": false, "without it": true} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			if recordsAway {
				s.records.Stop()
			}
			s.Run(2 * cluster.RegionLease)
			s.close(eu, us, asia)
			s.Run(1100 * time.Millisecond) // Each gateway knows of its own region, and may not of the others.
			p := s.connect("ada", eu, nearEU).queue("casual")
			p.expectRefusal(control.Refused, "is closed")
			expect.AtMost(t, "moves", len(p.moves), 2)
		})
	}
}

func TestARegionIsEvacuatedWhileTheRecordsStoreIsAway(t *testing.T) {
	s := newStage(t)
	s.records.Stop()
	s.close(eu, us)
	s.Run(2 * cluster.RegionLease)
	p := s.connect("ada", eu, nearEU).queue("casual")
	s.expectMatch(asia, 3*time.Second, p)
	p.expectMoves("us closed", asia+" closed")
}

func TestAFullRegionSendsTicketsOnWithinTheQueuesLimit(t *testing.T) {
	s := newStage(t)
	s.fill(eu)
	free := s.connect("free", eu, nearEU).queue("casual")
	bound := []*player{s.connect("bound", eu, nearEU).queue("tight"), s.connect("bound too", eu, nearEU).queue("tight")}
	s.expectMatch(us, 7*time.Second, free)
	free.expectMoves("us full")

	s.Run(time.Minute)
	ok(s.regions[eu].store.Fleet.Release(t.Context(), "pod", "full"))
	s.expectMatch(eu, time.Second, bound...)
	bound[0].expectMoves()
}

func TestTicketsWaitWhenEveryRegionIsFull(t *testing.T) {
	s := newStage(t)
	for name := range s.regions {
		s.fill(name)
	}
	s.settle()
	p := s.connect("ada", eu, nearEU).queue("casual")
	s.Run(time.Minute)
	p.expectMoves()

	ok(s.regions[asia].store.Fleet.Release(t.Context(), "pod", "full"))
	s.expectMatch(asia, 6*time.Second, p)
}

func TestARegionThatHasLostItsMatchmakersOrItsRedisSendsItsTicketsOn(t *testing.T) {
	for name, fail := range map[string]func(*region){
		"matchmakers": func(r *region) { r.matchmaker.Kill() },
		"Redis":       func(r *region) { r.redis.Stop() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			stranded := s.connect("stranded", eu, nearEU).queue("duel")
			s.Run(time.Second)
			fail(s.regions[eu])
			s.await("the player to leave", 10*time.Second, func() bool { return stranded.region != eu })
			s.expectMatch(us, time.Second, stranded, s.connect("local", us, nearUS).queue("duel"))
			stranded.expectMoves("us down")
		})
	}
}

func TestATransferIsOfNoUseToAnotherPlayerOrOnceItHasExpired(t *testing.T) {
	s := newStage(t)
	leader := s.connect("leader", eu, nearUS)
	leader.call(control.Message{Type: control.PartyCreate})
	s.expectMatch(us, time.Second, leader.queue("casual"))

	thief := s.connect("thief", us, nearUS)
	thief.goTo(us, leader.transfer)
	s.await("the thief's welcome", time.Second, func() bool { return thief.welcomed })
	expect.Equal(t, "the thief's party", thief.party, nil)

	leader.call(control.Message{Type: control.PartyLeave})
	s.Run(31 * time.Second)
	leader.goTo(us, leader.transfer)
	s.await("the leader's welcome", time.Second, func() bool { return leader.welcomed })
	expect.Equal(t, "the party after an expired transfer", leader.party, nil)
}

func TestAWaitingTicketGoesToTheNearestRegionWhenItsPlayerTakesBackTheirChoice(t *testing.T) {
	s := newStage(t)
	p := s.connect("ada", asia, nearEU)
	p.ask(control.Message{Type: control.Queue, Queue: "duel", Region: asia})
	s.Run(time.Second)
	p.expectMoves()

	p.queue("duel")
	s.Run(time.Second)
	p.expectMoves(eu + " best")
}
