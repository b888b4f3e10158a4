package services

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/roomd"
)

func TestTwoPlayersOnTwoGatewaysPlayToAResultAndQueueAgain(t *testing.T) {
	for _, stack := range []string{"fast", "pion"} {
		t.Run(stack, func(t *testing.T) {
			c := newCluster(t)
			c.matchmaker()
			c.pod(func(s *roomd.Settings) { s.WebRTC = stack })
			ada, bob := c.dial(c.gateway(""), client.Options{Name: "Ada"}), c.dial(c.gateway(""), client.Options{NoWebRTC: true})

			m := c.play("short", ada, bob)
			c.tap(m[0], m[1])
			for _, match := range m {
				standings := must(match.Result()).Standings
				winner, loser := standings[m[0].Seat()], standings[m[1].Seat()]
				if winner.Name != "Ada" || winner.ID != ada.ID() || winner.Rank != 1 || winner.Points != 1 || loser.Rank != 2 || loser.Team == winner.Team {
					t.Errorf("standings: %+v", standings)
				}
			}

			again := c.play("pair", ada, bob)
			c.awaitLink(again[0], true)
			c.tap(again[0], again[1])
			c.tap(again[1], again[0])
			if room := must(c.store.Rooms.Get(t.Context(), m[0].Room())); room.Outcome.Result.Ticks != 240 || again[1].Stats().WebRTC {
				t.Errorf("recorded %+v, or the client that refused WebRTC is on it", room.Outcome)
			}
			again[0].Leave()
			again[1].Leave()
			c.awaitSeatsUsed(0)
		})
	}
}

func TestPlayerDataAndCommandsReachTheGame(t *testing.T) {
	c, gateway, _ := startCluster(t)
	player := c.dial(gateway, client.Options{})
	_, err := player.Play(c.ctx(), "solo", client.PlayOptions{Data: map[string]int{"skin": 10}})
	if code(err) != "bad_data" || err.Error() != "data.skin must be a whole number from 0 to 9, not 10" {
		t.Errorf("bad data: %v", err)
	}
	if _, err := player.Play(c.ctx(), "nope", client.PlayOptions{}); code(err) != "unknown_queue" || !strings.Contains(err.Error(), "solo, pair") {
		t.Errorf("an unknown queue: %v", err)
	}
	m := must(player.Play(c.ctx(), "solo", client.PlayOptions{Data: testgame.Look{Skin: 7}}))
	if err := errors.Join(m.Command(testgame.Say{Digit: 4}), m.Command(testgame.Say{Digit: 2})); err != nil {
		t.Fatal(err)
	}
	testenv.Await(t, "the commands", func() bool { s := confirmed(m); return s.Said[0] == 42 && s.Skins[0] == 7 })

	var wrong int
	if _, err := m.Predicted(&wrong); err == nil || m.SetInput(wrong) == nil || m.Command(wrong) == nil {
		t.Error("a value of the wrong type was taken")
	}
}

func TestBotsTakeEmptySeatsAndThoseOfLeavers(t *testing.T) {
	c, gateway, pod := startCluster(t)
	m := c.play("filled", c.dial(gateway, client.Options{}), c.dial(gateway, client.Options{}))
	bots := func() int {
		return len(slices.DeleteFunc(m[0].Players(), func(p client.Player) bool { return !p.Bot }))
	}
	if bots() != 2 {
		t.Fatalf("players: %+v", m[0].Players())
	}
	m[1].Leave()
	testenv.Await(t, "a bot to play the seat", func() bool { return bots() == 3 && confirmed(m[0]).Taps[m[1].Seat()] > 0 })
	if got := c.awaitEnd(m[1]); got != "left" {
		t.Errorf("the leaver heard %q", got)
	}
	m[0].Leave()
	c.awaitSeatsUsed(0)
	if rooms := pod.metric("roomd_rooms"); rooms != 0 {
		t.Errorf("bots play on alone in %v rooms", rooms)
	}
}

func TestALargeStateArrivesOnEitherLink(t *testing.T) {
	c, gateway, _ := startCluster(t)
	for _, noWebRTC := range []bool{false, true} {
		m := c.play("big", c.dial(gateway, client.Options{NoWebRTC: noWebRTC}))[0]
		testenv.Await(t, "snapshots", func() bool { return m.Stats().Snapshots > 30 })
		var s testgame.BigState
		must(m.Confirmed(&s))
		if s.Noise[len(s.Noise)-1] == 0 || m.Stats().Desyncs > 0 {
			t.Errorf("the end of the state is missing, or %d desyncs", m.Stats().Desyncs)
		}
	}
}

func TestAPanicClosesItsRoomAlone(t *testing.T) {
	c, gateway, _ := startCluster(t)
	neighbour, player := c.solo(gateway, client.Options{}), c.dial(gateway, client.Options{})
	if m, err := player.Play(c.ctx(), "broken", client.PlayOptions{}); err == nil {
		c.awaitEnd(m) // in the room, or first in the client's own prediction
	}
	c.awaitSeatsUsed(1)
	c.tap(neighbour, neighbour)
	c.play("solo", player)
}

func TestRoomsFillPodsAndLoopsAndWaitWhenAllAreFull(t *testing.T) {
	c := newCluster(t)
	c.matchmaker()
	c.matchmaker()
	small := func(s *roomd.Settings) { s.MaxSeats, s.Loops = 2, 2 }
	gateway, a, b := c.gateway(""), c.pod(small), c.pod(small)
	var clients []*client.Client
	for range 5 {
		clients = append(clients, c.dial(gateway, client.Options{}))
	}
	matches := c.play("solo", clients[:4]...)
	for _, m := range matches {
		c.awaitLink(m, true)
		c.tap(m, m)
	}
	if a.metric("roomd_rooms") != 2 || b.metric("roomd_rooms") != 2 {
		t.Errorf("%v and %v rooms", a.metric("roomd_rooms"), b.metric("roomd_rooms"))
	}

	result := make(chan error)
	go func() { _, err := clients[4].Play(t.Context(), "solo", client.PlayOptions{}); result <- err }()
	testenv.Await(t, "the demand to be published", func() bool { return must(c.store.Queues.Statuses(t.Context(), []string{"solo"}))[0].Unmet == 1 })
	matches[0].Leave()
	if err := <-result; err != nil {
		t.Error(err)
	}
}

func TestACancelledOrClosedTicketIsNotMatched(t *testing.T) {
	c, gateway, _ := startCluster(t)
	for _, closes := range []bool{false, true} {
		player, result := c.dial(gateway, client.Options{}), make(chan error)
		ctx, cancel := context.WithCancel(t.Context())
		go func() { _, err := player.Play(ctx, "pair", client.PlayOptions{}); result <- err }()
		c.awaitWaiting("pair", 1)
		if closes {
			player.Close()
		}
		cancel()
		if err := <-result; err == nil {
			t.Error("it was matched alone")
		}
		c.awaitWaiting("pair", 0)
	}
}

func TestSmallRoomsDoNotKeepTakingTheSeatsThatALargeOneWaitsFor(t *testing.T) {
	c := newCluster(t)
	c.matchmaker()
	c.pod(func(s *roomd.Settings) { s.MaxSeats = 4 })
	gateway := c.gateway("")
	unmet := func(queue string) func() bool {
		return func() bool { return must(c.store.Queues.Statuses(t.Context(), []string{queue}))[0].Unmet > 0 }
	}
	first, large := c.solo(gateway, client.Options{}), c.ask(c.dial(gateway, client.Options{}), "open", client.PlayOptions{})
	testenv.Await(t, "the large one to lack seats", unmet("open"))
	small := c.ask(c.dial(gateway, client.Options{}), "solo", client.PlayOptions{})
	testenv.Await(t, "the small one to wait behind it", unmet("solo"))
	first.Leave()
	must(large()).Leave()
	must(small())
}
