package services

import (
	"slices"
	"testing"

	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/client"
)

func people(m *client.Match) int {
	return len(slices.DeleteFunc(m.Players(), func(p client.Player) bool { return p.Bot }))
}

// awaitOffer waits until a room is on offer with a free seat, or is not.
func (c *cluster) awaitOffer(queue, room string, want bool) {
	c.t.Helper()
	testenv.Await(c.t, "the room's offer", func() bool {
		return (c.direct.ZScore(c.t.Context(), "tickyard:{queue:"+queue+"}:open", room).Err() == nil) == want
	})
}

func TestPeopleTakeOverFromBotsUpToTheQueuesMost(t *testing.T) {
	c, gateway, _ := startCluster(t)
	first := c.play("open", c.dial(gateway, client.Options{}))[0]
	second := must(c.dial(gateway, client.Options{}).Play(c.ctx(), "open", client.PlayOptions{Data: testgame.Look{Skin: 6}}))
	third, fourth := c.play("open", c.dial(gateway, client.Options{}))[0], c.play("open", c.dial(gateway, client.Options{}))[0]
	if second.Room() != first.Room() || third.Room() != first.Room() || fourth.Room() == first.Room() || team(second) == team(first) {
		t.Fatalf("rooms %s, %s, %s and %s", first.Room(), second.Room(), third.Room(), fourth.Room())
	}
	testenv.Await(t, "the first to see them", func() bool { return people(first) == 3 && confirmed(first).Skins[second.Seat()] == 6 })

	fourth.Leave()
	c.awaitOffer("open", first.Room(), false)
	second.Leave()
	c.awaitOffer("open", first.Room(), true)
	if next := c.play("open", c.dial(gateway, client.Options{}))[0]; next.Room() != first.Room() {
		t.Error("the leaver's seat was not filled")
	}
}

func TestARoomStopsTakingPeopleWhenItsQueueSays(t *testing.T) {
	c := newCluster(t)
	c.config.Store("queues: [{name: tally, wait: 0s, backfill: true, backfill_until: 1s}]")
	c.matchmaker()
	c.pod(nil)
	gateway := c.gateway("")
	first := c.play("tally", c.dial(gateway, client.Options{}))[0]
	c.awaitOffer("tally", first.Room(), false)
	if c.play("tally", c.dial(gateway, client.Options{}))[0].Room() == first.Room() {
		t.Error("it joined all the same")
	}
}

func TestAnArenaFillsFirstGivesEachLeaverAResultAndEndsEmpty(t *testing.T) {
	c, gateway, pod := startCluster(t)
	var clients []*client.Client
	for range 5 {
		clients = append(clients, c.dial(gateway, client.Options{}))
	}
	m := c.play("arena", clients...)
	if rooms := pod.metric("roomd_rooms"); rooms != 2 {
		t.Errorf("five players in %v rooms of three", rooms)
	}
	c.tap(m[0], m[0])
	for i, match := range m {
		match.Leave()
		result := must(match.Result())
		if s := result.Standings; len(s) != 1 || s[0].ID != clients[i].ID() || !s[0].Left || (s[0].Points == 1) != (i == 0) {
			t.Errorf("%+v", result)
		}
		testenv.Await(t, "the result to be recorded", func() bool { _, err := clients[i].Result(c.ctx(), result.ID); return err == nil })
	}
	c.awaitSeatsUsed(0)
}

func TestAJoinThatRacesTheRoomsEndIsRefusedAndTheRoomStaysGone(t *testing.T) {
	c, gateway, pod := startCluster(t)
	first, late := c.play("arena", c.dial(gateway, client.Options{}))[0], c.socket(gateway, "")
	late.send(control.Message{Type: control.Queue, Queue: "arena"})
	a := late.expect(control.Assigned).Assignment
	first.Leave()
	c.awaitSeatsUsed(0)
	late.join(a, "session")
	if m := late.expect(control.Left); a.Room != first.Room() || m.Code != control.TooLate || pod.metric("roomd_rooms") != 0 {
		t.Errorf("the latecomer heard %+v", m)
	}
	late.send(control.Message{Type: control.Queue, Queue: "arena"})
	if late.expect(control.Assigned).Assignment.Room == a.Room {
		t.Error("it was sent there again")
	}
}

func TestAnArenaOfTheOldConfigurationIsLeftToEmpty(t *testing.T) {
	c, gateway, _ := startCluster(t)
	first := c.play("arena", c.dial(gateway, client.Options{}))[0]
	c.config.Store("queues: [{name: arena, game: tally, teams: 3, arena: true, options: {interpolate: true}}, {name: tally, teams: 1}]")
	testenv.Await(t, "the change", func() bool { return len(must(c.store.Config.Get(t.Context())).Queues) == 2 })
	c.play("tally", c.dial(gateway, client.Options{})) // so no pass that began before it is still going
	if c.play("arena", c.dial(gateway, client.Options{}))[0].Room() == first.Room() {
		t.Error("a player was put in the old one")
	}
}
