package simulation

import (
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv/expect"
)

func TestAQuietDuelIsRatedAndAPlayerWhoWalksAwayLosesIt(t *testing.T) {
	for name, walkAway := range map[string]func(*player){
		"leaves":          (*player).leave,
		"closes the page": func(p *player) { p.closePage() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, smallGame, 15*time.Second)
			s.addPod(podSettings{})
			players := s.seatPlayers(duel, 2, playerSettings{})
			walkAway(players[0])
			s.awaitLastWord(15*time.Second, players[1])
			s.finish()

			standing := standingOf(players[0], s.onlyResultOf(players[0]))
			if !standing.Left || standing.Rating == nil {
				t.Fatalf("the standing is %+v, want a rated one that has left", standing)
			}
			expect.Below(t, "their rating", standing.Rating.After.Mu, standing.Rating.Before.Mu)
		})
	}
}

func TestADuelThatOnePlayerNeverJoinsIsNotRated(t *testing.T) {
	s := newScript(t, smallGame, 9*time.Second)
	s.addPod(podSettings{})
	s.enqueue(duel, 1, playerSettings{loadTime: time.Hour})
	present := s.seatPlayers(duel, 1, playerSettings{})[0]
	s.awaitLastWord(10*time.Second, present)
	s.finish()
	expect.Equal(t, "the match is rated", s.onlyResultOf(present).Rated, false)
}

func TestAPlayerWhoIsBackfilledIntoTheArenaThatTheyJustLeftKeepsTheNewSeat(t *testing.T) {
	s := newScript(t, smallGame, endless)
	p := s.addPod(podSettings{})
	player := s.seatPlayers(arena, 2, playerSettings{})[0]

	// The gateway frees the player at once. The pod's own write of that lands seconds later.
	s.Path(p.Process, s.redis.Process).Delay = time.Second
	player.leave()
	s.awaitLastWord(time.Second, player)
	player.play(arena)
	s.awaitSnapshots(time.Second, player)
	expect.Equal(t, "the room of the new seat", player.stay().room, player.stays[0].room)

	s.run(10 * time.Second)
	expect.Equal(t, "the room that Redis has them in", must(s.store.Players.Holding(t.Context(), player.id)).Room, player.stay().room)
	player.reload()
	s.awaitSnapshots(time.Second, player)
	expect.Equal(t, "seats that they have had", len(player.stays), 2)
}

func TestAPlayerWhomRedisHasQueuedTwiceDoesNotPlayThemselves(t *testing.T) {
	s := newScript(t, smallGame, endless)
	s.addPod(podSettings{})
	player := s.enqueue(duel, 1, playerSettings{})[0]
	s.run(time.Second)

	// Redis keeps the ticket, and forgets whose it is.
	s.directory.redis.Del(t.Context(), "tickyard:{player:"+player.id+"}")
	player.keepsPlaying = true
	s.crash(s.gateway.Process)
	s.startGateway()
	player.reload()
	s.run(5 * time.Second)
	expect.Equal(t, "the player's seats", len(player.stays), 0)
	s.finish()
}
