package services

import (
	"testing"

	model "github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/queues"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
)

func TestAMatchOutlivesItsGatewayAndTheRelayReturnsWithAnother(t *testing.T) {
	c, gateway, _ := startCluster(t)
	m := c.play("pair", c.dial(gateway, client.Options{}), c.dial(gateway, client.Options{NoWebRTC: true}))
	direct, relayed := m[0], m[1]
	c.awaitLink(direct, true)

	gateway.stop()
	c.tap(direct, direct)
	testenv.Await(t, "the game to hear who is away", func() bool {
		s := confirmed(direct)
		return s.Away[relayed.Seat()] && !s.Away[direct.Seat()]
	})
	c.gateway(gateway.address)
	c.tap(relayed, direct)
	if confirmed(direct).Away[relayed.Seat()] {
		t.Error("the player is back, and still away")
	}
}

func TestMatchesStartAndPlayOnWebRTCWithoutNATS(t *testing.T) {
	c, gateway, _ := startCluster(t)
	c.stopNATS()
	m := c.solo(gateway, client.Options{})
	testenv.Await(t, "WebRTC", func() bool { return m.Stats().WebRTC })
	c.tap(m, m)
}

func TestAStoppedPodTellsItsPlayersAndLeavesTheFleet(t *testing.T) {
	c, gateway, pod := startCluster(t)
	player := c.dial(gateway, client.Options{})
	m := c.play("solo", player)[0]
	pod.stop()
	if got := c.awaitEnd(m); got != "room_closed" {
		t.Errorf("the player heard %q", got)
	}
	testenv.Await(t, "the pod to be forgotten", func() bool { return len(must(c.store.Fleet.Pods(t.Context()))) == 0 })
	c.pod(nil)
	c.play("solo", player)
}

// ghostPod registers a pod that no process runs.
func (c *cluster) ghostPod() model.Pod {
	p := model.Pod{
		ID: "ghost", Instance: "gone", Address: testenv.FreeAddress(c.t), MaxSeats: 1000,
		Builds: []model.Build{{Rules: rules[0]}},
	}
	must(c.store.Fleet.Heartbeat(c.t.Context(), p))
	return p
}

// claimTicket takes the one waiting ticket as a matchmaker would, and does no more.
func (c *cluster) claimTicket() model.Match {
	c.awaitWaiting("solo", 1)
	ctx, id, room := c.t.Context(), model.TicketID(c.waiting("solo")[0]), token.NewID()
	var turn *queues.Turn // a matchmaker that was stopped in its turn keeps it until the lease ends
	testenv.Await(c.t, "a turn at the queue", func() bool {
		turn = must(c.store.Queues.TakeTurn(ctx, "solo", "test"))
		return turn != nil
	})
	match := model.Match{
		ID: room, Room: room, Queue: must(c.store.Config.Get(ctx)).Queues[0],
		Seats: []model.MatchSeat{{Ticket: id, Member: must(turn.Tickets(ctx, []model.TicketID{id}))[id].Members[0]}},
	}
	must(c.store.Queues.Claim(ctx, match))
	return match
}

// queueWithNoMatchmaker returns a player whose ticket is claimed by a matchmaker that is gone.
func (c *cluster) queueWithNoMatchmaker() (*socket, model.Match) {
	c.matchmaker().stop() // it leaves the queues in Redis
	player := c.socket(c.gateway(""), "")
	player.send(control.Message{Type: control.Queue, Queue: "solo"})
	return player, c.claimTicket()
}

func TestAMatchThatItsMatchmakerAndItsPodDroppedIsCarriedThrough(t *testing.T) {
	c := newCluster(t)
	player, match := c.queueWithNoMatchmaker()
	first := must(c.store.Rooms.Place(t.Context(), model.Placement{Match: match, Pod: c.ghostPod()}))[0]
	player.send(control.Message{Type: control.Cancel})
	if m := player.expect(control.Failed); m.Code != control.AlreadyMatched {
		t.Errorf("a late cancel: %+v", m)
	}

	c.pod(nil)
	c.matchmaker()
	a := player.expect(control.Assigned).Assignment
	player.join(a, "session")
	joined := player.expect(control.Joined)
	if a.Room != match.Room || must(c.store.Rooms.Get(t.Context(), a.Room)).Epoch != 2 || must(c.store.Rooms.Start(t.Context(), a.Room, first.Owner)) {
		t.Errorf("room %s at epoch %d, or the first pod can still start it", a.Room, joined.Epoch)
	}
}

func TestARoomCanBeClosedWithoutItsOwner(t *testing.T) {
	c, gateway, _ := startCluster(t)
	m := c.solo(gateway, client.Options{})
	room := must(c.store.Rooms.Get(t.Context(), m.Room()))
	if err := c.store.Rooms.Abandon(t.Context(), room.Pod, room.Room, room.Site, "closed by hand"); err != nil {
		t.Fatal(err)
	}
	if _, err := m.Result(); err.Error() != "closed by hand" {
		t.Errorf("the player heard %v", err)
	}
}
