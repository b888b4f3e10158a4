package services

import (
	"context"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/game"
)

func (s *socket) queue(name string) {
	s.t.Helper()
	s.send(control.Message{Type: control.Queue, Queue: name})
	s.expect(control.Queued)
}

func (c *cluster) waiting(queue string) int {
	return len(must(c.store.Waiting(c.t.Context(), queue, 99)))
}

func TestAnOlderConnectionCannotQueueAPlayerWhoHasCancelled(t *testing.T) {
	c, gateway, _ := startCluster(t)
	older := c.socket(gateway, "")
	newer := c.socket(c.gateway(""), older.token)
	older.queue("short")
	newer.queue("pair")
	newer.send(control.Message{Type: control.Cancel})
	newer.expect(control.Cancelled)
	if older.expectError(control.Replaced, "another window"); c.waiting("pair") != 0 {
		t.Error("the player is queued again")
	}
}

func TestAnOlderConnectionsCloseLeavesTheTicketItsPlace(t *testing.T) {
	c, gateway, _ := startCluster(t)
	older := c.socket(gateway, "")
	newer := c.socket(c.gateway(""), older.token)
	older.queue("pair")
	newer.queue("pair")
	before := must(c.store.Holding(t.Context(), newer.id)).Ticket
	_ = older.ws.CloseNow()
	testenv.Await(t, "the close", func() bool { return gateway.metric("gateway_connections") == 0 })
	if after := must(c.store.Holding(t.Context(), newer.id)).Ticket; after == nil || after.ID != before.ID || c.waiting("pair") != 1 {
		t.Errorf("the ticket was %+v and is %+v", before, after)
	}
}

func TestAPlayerInAQueueThatIsRemovedIsTold(t *testing.T) {
	c := newCluster(t)
	c.matchmaker().stop()
	player := c.socket(c.gateway(""), "")
	player.queue("pair")
	if err := c.store.SetQueues(t.Context(), testQueues()[:1]); err != nil {
		t.Fatal(err)
	}
	player.expectError(control.UnknownQueue, "pair has been removed")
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
		room := must(c.store.Room(t.Context(), match.Room))
		return room != nil && room.Outcome.Reason == "everybody left"
	})
}

func TestAMatchThatRedisHasForgottenIsNotCalledOver(t *testing.T) {
	c, gateway, _ := startCluster(t)
	player, a := c.seatedSocket(gateway)
	direct := redis.NewClient(must(redis.ParseURL(c.redis)))
	defer direct.Close()
	must(direct.FlushAll(t.Context()).Result())
	player.send(control.Message{Type: control.Join, Token: a.Token, Build: a.Build, Session: "session", Resume: true})
	player.expect(control.Detached)
}
