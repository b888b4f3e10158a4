package services

import (
	"testing"

	"github.com/tickyard/tickyard/internal/control"
	"github.com/tickyard/tickyard/internal/store"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/token"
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

func TestMatchesStartAndPlayWithoutNATS(t *testing.T) {
	c, gateway, _ := startCluster(t)
	c.stopNATS()
	m := c.solo(gateway, client.Options{})
	if c.tap(m, m); m.Stats().WebRTC {
		t.Error("WebRTC was negotiated without NATS")
	}
}

func TestAStoppedPodTellsItsPlayersAndLeavesTheFleet(t *testing.T) {
	c, gateway, pod := startCluster(t)
	player := c.dial(gateway, client.Options{})
	m := c.play("solo", player)[0]
	pod.stop()
	if got := c.awaitEnd(m); got != "room_closed" {
		t.Errorf("the player heard %q", got)
	}
	testenv.Await(t, "the pod to be forgotten", func() bool { return len(must(c.store.Pods(t.Context()))) == 0 })
	c.pod(nil)
	c.play("solo", player)
}

// ghostPod registers a pod that no process runs.
func (c *cluster) ghostPod() store.Pod {
	p := store.Pod{
		ID: "ghost", Instance: "gone", Address: testenv.FreeAddress(c.t), MaxSeats: 1000,
		Builds: []store.Build{{Rules: rules[0]}},
	}
	must(c.store.Heartbeat(c.t.Context(), p))
	return p
}

// claimTicket takes the one waiting ticket as a matchmaker would, and does no more.
func (c *cluster) claimTicket() store.Match {
	c.awaitWaiting("solo", 1)
	ctx, id, room := c.t.Context(), store.TicketID(c.waiting("solo")[0]), token.NewID()
	turn := must(c.store.TakeTurn(ctx, "solo", "test"))
	match := store.Match{
		ID: room, Room: room, Queue: must(c.store.Config(ctx)).Queues[0],
		Seats: []store.MatchSeat{{Ticket: id, Member: must(turn.Tickets(ctx, []store.TicketID{id}))[id].Members[0]}},
	}
	must(c.store.Claim(ctx, match))
	return match
}

// queueWithNoMatchmaker returns a player whose ticket is claimed by a matchmaker that is gone.
func (c *cluster) queueWithNoMatchmaker() (*socket, store.Match) {
	c.matchmaker().stop() // it leaves the queues in Redis
	player := c.socket(c.gateway(""), "")
	player.send(control.Message{Type: control.Queue, Queue: "solo"})
	return player, c.claimTicket()
}

func TestAMatchThatItsMatchmakerAndItsPodDroppedIsCarriedThrough(t *testing.T) {
	c := newCluster(t)
	player, match := c.queueWithNoMatchmaker()
	first := must(c.store.Place(t.Context(), store.Placement{Match: match, Pod: c.ghostPod()}))[0]
	player.send(control.Message{Type: control.Cancel})
	if m := player.expect(control.Failed); m.Code != control.AlreadyMatched {
		t.Errorf("a late cancel: %+v", m)
	}

	c.pod(nil)
	c.matchmaker()
	a := player.expect(control.Assigned).Assignment
	player.join(a, "session")
	if joined := player.expect(control.Joined); a.Room != match.Room || joined.Epoch != 2 || must(c.store.Start(t.Context(), a.Room, first.Owner)) {
		t.Errorf("room %s at epoch %d, or the first pod can still start it", a.Room, joined.Epoch)
	}
}

func TestTheRoomsOfALostPodAreClosedAndItsPlayersFreed(t *testing.T) {
	c := newCluster(t)
	player, match := c.queueWithNoMatchmaker()
	onGhost := store.Placement{Match: match, Pod: c.ghostPod()}
	must(c.store.Reserve(t.Context(), onGhost))
	must(c.store.Start(t.Context(), match.Room, must(c.store.Place(t.Context(), onGhost))[0].Owner))
	c.matchmaker()

	a := player.expect(control.Assigned).Assignment
	player.join(a, "session")
	player.expect(control.Detached)
	testenv.Await(t, "the pod to be forgotten", func() bool { return len(must(c.store.Pods(t.Context()))) == 0 })
	player.join(a, "session")
	if m := player.expect(control.Left); m.Message != "the match's server was lost" {
		t.Errorf("the player heard %+v", m)
	}
	if held := must(c.store.Holding(t.Context(), player.id)); held.Room != "" {
		t.Errorf("the player still holds %+v", held)
	}
}
