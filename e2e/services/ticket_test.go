package services

import (
	"context"
	"slices"
	"testing"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/game"
)

func (s *socket) queue(name string) {
	s.t.Helper()
	s.send(control.Message{Type: control.Queue, Queue: name})
	s.expect(control.Queued)
}

func TestAnOlderConnectionCannotQueueAPlayerWhoHasCancelled(t *testing.T) {
	c, gateway, _ := startCluster(t)
	older := c.socket(gateway, "")
	newer := c.socket(c.gateway(""), older.token)
	older.queue("short")
	newer.queue("pair")
	newer.send(control.Message{Type: control.Cancel})
	newer.expect(control.Cancelled)
	older.expectError(control.Replaced, "another window")
	if len(c.waiting("pair")) != 0 {
		t.Error("the player is queued again")
	}
}

func TestAnOlderConnectionsCloseLeavesTheTicketItsPlace(t *testing.T) {
	c, gateway, _ := startCluster(t)
	older := c.socket(gateway, "")
	newer := c.socket(c.gateway(""), older.token)
	older.queue("pair")
	newer.queue("pair")
	before := must(c.store.Players.Holding(t.Context(), newer.id)).Ticket
	_ = older.ws.CloseNow()
	testenv.Await(t, "the close", func() bool { return gateway.metric("gateway_connections") == 0 })
	if after := must(c.store.Players.Holding(t.Context(), newer.id)).Ticket; after != before || len(c.waiting("pair")) != 1 {
		t.Errorf("the ticket was %+v and is %+v", before, after)
	}
}

func TestANewConfigurationLosesNoTicketAndABadOneChangesNothing(t *testing.T) {
	c, gateway, _ := startCluster(t)
	kept, dropped := c.socket(gateway, ""), c.socket(gateway, "")
	kept.queue("pair")
	dropped.queue("sides")
	ticket := c.waiting("pair")[0]

	reads := func() int { return len(must(c.store.Config.Get(t.Context())).Queues) }
	before, read := reads(), c.reads.Load()
	c.config.Store("queues: [{name: pair, game: tally, tems: 2}]")
	testenv.Await(t, "the bad file to be read", func() bool { return c.reads.Load() > read+3 })
	if reads() != before || len(c.waiting("sides")) != 1 {
		t.Fatal("the bad file took effect")
	}

	c.config.Store("queues: [{name: pair, game: tally, teams: 2, wait: 0s}]")
	if room := must(c.store.Rooms.Get(t.Context(), kept.expect(control.Assigned).Assignment.Room)); string(room.Seats[0].Ticket) != ticket || !room.Queue.Bots {
		t.Errorf("the room is %+v", room)
	}
	dropped.expectError(control.UnknownQueue, "sides has been removed")
	testenv.Await(t, "the removed queue's keys to go", func() bool { return len(must(c.direct.Keys(t.Context(), "*{queue:sides}*").Result())) <= 1 })
}

func TestFindingAMatchTwiceThroughTwoGatewaysGivesOneSeat(t *testing.T) {
	c, gateway, _ := startCluster(t)
	first := c.socket(gateway, "")
	second := c.socket(c.gateway(""), first.token)
	first.queue("pair")
	second.queue("pair")
	m := c.play("pair", c.dial(gateway, client.Options{}))[0]
	if a := second.expect(control.Assigned).Assignment; a.Room != m.Room() || m.Players()[a.Seat].ID != first.id || a.Seat == m.Seat() || len(c.waiting("pair")) != 0 {
		t.Errorf("%+v among %+v", a, m.Players())
	}
}

func TestAWaitingPlayerHearsTheQueuesSizeAndAnEstimate(t *testing.T) {
	c, gateway, _ := startCluster(t)
	c.play("pair", c.dial(gateway, client.Options{}), c.dial(gateway, client.Options{}))
	first := c.socket(gateway, "")
	first.send(control.Message{Type: control.Queue, Queue: "pair"})
	testenv.Await(t, "an estimate", func() bool { return first.expect(control.Queued).EstimateMS > 0 })
	first.queue("sides")
	c.socket(gateway, "").queue("sides")
	testenv.Await(t, "word of the second", func() bool { return first.expect(control.Queued).Waiting == 2 })
}

func TestTheTicketsOfADeadGatewayLapseAndLeaveNoKeys(t *testing.T) {
	c := newCluster(t)
	c.matchmaker()
	keys := func() int64 { return must(c.direct.DBSize(t.Context()).Result()) }
	idle := int64(1 + len(must(c.store.Config.Get(t.Context())).Queues))
	testenv.Await(t, "a first pass", func() bool { return keys() == idle })
	gateway := c.gateway("")
	for range 3 {
		c.socket(gateway, "").queue("sides")
	}
	gateway.stop()
	if len(c.waiting("sides")) != 3 {
		t.Fatal("a stopping gateway gave up its players' places")
	}
	testenv.Await(t, "the keys to go", func() bool { return keys() == idle })
}

func TestAWaitingPlayerKeepsTheirPlaceThroughAnotherGateway(t *testing.T) {
	c, gateway, _ := startCluster(t)
	player := c.socket(gateway, "")
	player.queue("pair")
	ticket := c.waiting("pair")[0]
	gateway.stop()
	c.socket(c.gateway(""), player.token).queue("pair")
	if !slices.Equal(c.waiting("pair"), []string{ticket}) {
		t.Errorf("the ticket was %s, and there is now %v", ticket, c.waiting("pair"))
	}
}

func TestASeatThatTheClientCannotPlayIsGivenBack(t *testing.T) {
	c, gateway, _ := startCluster(t)
	stranger := must(client.Dial(c.ctx(), "http://"+gateway.address, client.Options{Games: []*game.Game{games[1]}}))
	defer stranger.Close()
	refused := make(chan error)
	go func() { _, err := stranger.Play(c.ctx(), "pair", client.PlayOptions{}); refused <- err }()
	m := c.play("pair", c.dial(gateway, client.Options{}))[0]
	if <-refused == nil {
		t.Fatal("it played a game that it lacks")
	}
	testenv.Await(t, "the seat to be empty", func() bool { return len(m.Players()) == 1 })
}

func TestASeatFoundJustBeforeACancelIsGivenBack(t *testing.T) {
	c := newCluster(t)
	c.matchmaker().stop()
	player, result := c.dial(c.gateway(""), client.Options{}), make(chan error)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { _, err := player.Play(ctx, "solo", client.PlayOptions{}); result <- err }()
	match := c.claimTicket()
	cancel()
	<-result
	c.pod(nil)
	c.matchmaker()
	testenv.Await(t, "the room to close", func() bool {
		room := must(c.store.Rooms.Get(t.Context(), match.Room))
		return room != nil && room.Outcome.Reason == "everybody left"
	})
}

func TestAMatchThatRedisHasForgottenIsNotCalledOver(t *testing.T) {
	c, gateway, _ := startCluster(t)
	player, a := c.seatedSocket(gateway)
	must(c.direct.FlushAll(t.Context()).Result())
	player.send(control.Message{Type: control.Join, Token: a.Token, Build: a.Build, Session: "session", Resume: true})
	player.expect(control.Joined)
}
