package services

import (
	"testing"

	"github.com/coder/websocket"

	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/client"
)

func (s *socket) watch(room string) {
	s.send(control.Message{Type: control.Watch, Room: room})
	s.join(s.expect(control.Assigned).Assignment, "watching")
}

func TestASpectatorHasNoSeatAndNoSay(t *testing.T) {
	c, gateway, pod := startCluster(t)
	players := c.play("short", c.dial(gateway, client.Options{}), c.dial(gateway, client.Options{}))
	s := c.socket(gateway, "")
	s.watch(players[0].Room())
	if roster := s.expect(control.Joined).Roster; len(roster) != 2 {
		t.Errorf("the roster is %+v", roster)
	}
	var packet bitio.Writer
	g := testgame.Sim(testgame.Game)
	(&wire.Input{Epoch: 1, FirstTick: 60, Inputs: [][]byte{sim.Bytes(&testgame.Input{Tap: true})}}).Write(&packet, g)
	s.write(websocket.MessageBinary, packet.Bytes())
	s.send(control.Message{Type: control.Say, Text: "behind you"})
	s.expectError(control.BadRequest, "join a seat first")
	s.send(control.Message{Type: control.Offer, ID: 1})
	s.expectError(control.BadRequest, "join a seat first")

	if result := s.expect(control.Ended).Result; len(result.Standings) != 2 || pod.metric("roomd_drops_total", "input_from_spectator") != 1 {
		t.Errorf("its input was not refused, or the result is %+v", result)
	}
	c.awaitSeatsUsed(0)
	for _, room := range []string{players[0].Room(), "", "}x", players[0].Room() + "}:checkpoint"} {
		s.send(control.Message{Type: control.Watch, Room: room})
		s.expectError(control.NotFound, "over")
	}
}

func TestARoomTakesAsManySpectatorsAsItsQueueSays(t *testing.T) {
	c := newCluster(t)
	c.config.Store("queues: [{name: solo, game: tally, teams: 1, spectators: 1}, {name: closed, game: tally, teams: 1, spectators: 0}]")
	c.matchmaker()
	gateway, pod := c.gateway(""), c.pod(nil)
	player, a := c.seatedSocket(gateway)
	first, second := c.socket(gateway, player.token), c.socket(gateway, "")
	first.watch(a.Room)
	first.expect(control.Joined)
	second.watch(a.Room)
	if m := second.expect(control.Left); m.Code != control.NoPlace {
		t.Errorf("the second got %+v", m)
	}

	first.send(control.Message{Type: control.Leave})
	first.expect(control.Left)
	if c.socket(gateway, player.token).welcome.Assignment == nil {
		t.Error("a player who stopped watching their own match lost their seat")
	}
	second.watch(a.Room)
	second.expect(control.Joined)
	_ = second.ws.CloseNow()
	testenv.Await(t, "its place to be freed", func() bool { return pod.metric("roomd_spectators") == 0 })

	first.send(control.Message{Type: control.Watch, Room: c.play("closed", c.dial(gateway, client.Options{}))[0].Room()})
	first.expectError(control.NoPlace, "cannot be watched")
}
