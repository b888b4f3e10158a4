package simulation

import (
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

func TestInterruptedMatchesGetANewPodsSeatsBeforeTheQueue(t *testing.T) {
	s := newScript(t, smallGame, endless)
	full := s.addPod(podSettings{maxSeats: 8})
	interrupted := s.seatPlayers(duel, 8, playerSettings{})
	queued := s.enqueue(duel, 16, playerSettings{})
	s.run(time.Second)

	s.crashPod(full)
	s.run(5 * time.Second)
	s.addPod(podSettings{maxSeats: 8})
	s.awaitSameSeats(5*time.Second, interrupted...)
	for _, p := range queued {
		expect.Equal(t, "seats given to "+p.id, len(p.stays), 0)
	}
}

func TestAnArenaPlayerWhoDoesNotComeBackAfterACrashGetsAResult(t *testing.T) {
	for name, others := range map[string]int{"nobody comes back": 0, "another comes back": 1} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, smallGame, endless)
			first := s.addPod(podSettings{})
			gone := s.seatPlayers(arena, 1+others, playerSettings{})[0]
			s.addPod(podSettings{})

			gone.closePage()
			s.crashPod(first)
			s.run(cluster.OrphanHold + 10*time.Second)
			expect.Above(t, "the points in their result", standingOf(gone, s.onlyResultOf(gone)).Points, 0)
			s.finish()
		})
	}
}

func TestALostPodsRoomStaysPausedUntilAPlayerComes(t *testing.T) {
	s := newScript(t, smallGame, endless)
	lost := s.addPod(podSettings{})
	player := s.seatPlayers(arena, 1, playerSettings{})[0]
	heir := s.addPod(podSettings{})

	reopen := player.closePage()
	s.crashPod(lost)
	s.run(20 * time.Second)
	expect.Equal(t, "the room's heir", s.room(player).Heir, heir.id)
	expect.Equal(t, "rooms on the heir", len(heir.rooms()), 0)

	reopen()
	s.awaitSameSeats(time.Second, player)
	expect.Equal(t, "the epoch", player.stay().epoch, 2)
	s.await("the lost pod to be forgotten", 5*time.Second, func() bool { return len(must(s.store.Fleet.Pods(t.Context()))) == 1 })
}

func TestARoomThatIsRestoredWhileASweepClosesItPlaysOn(t *testing.T) {
	s := newScript(t, smallGame, endless)
	lost := s.addPod(podSettings{})
	players := s.seatPlayers(duel, 2, playerSettings{})
	heir := s.addPod(podSettings{})
	reopen := players[0].closePage()
	players[1].closePage()
	s.crashPod(lost)
	s.run(10 * time.Second)

	// The sweep has read the room when it probes the pod. What it writes next is held up.
	toRedis := s.Path(s.matchmaker.Process, s.redis.Process)
	s.at(ownerProbed, func() { toRedis.Delay = 1500 * time.Millisecond })
	s.await("the sweep to give up on the pod", cluster.OrphanHold+10*time.Second, func() bool { return toRedis.Delay != 0 })
	reopen()
	s.awaitSameSeats(time.Second, players[0])

	s.run(10 * time.Second)
	s.awaitSameSeats(time.Second, players[0])
	expect.Equal(t, "the room's state", s.room(players[0]).State, cluster.Running)
	expect.Equal(t, "the room's owner", s.ownerOf(players[0]), heir)
}

func TestAPodThatWakesAfterItsRoomIsForgottenDropsTheRoom(t *testing.T) {
	s := newScript(t, smallGame, 20*time.Second)
	sleeper := s.addPod(podSettings{})
	players := s.seatPlayers(duel, 2, playerSettings{webRTC: true})
	s.addPod(podSettings{})

	wake := s.freeze(sleeper.Process)
	told := s.awaitLastWord(30*time.Second, players[0]).Result
	s.run(cluster.OutcomeLife + time.Minute)
	wake()
	s.run(2 * time.Second)
	expect.Equal(t, "rooms on the pod that woke", len(sleeper.rooms()), 0)
	expect.Equal(t, "the room's record", s.room(players[0]), nil)
	s.finish()
	expect.Equal(t, "the result", s.onlyResultOf(players[0]).ID, told.ID)
}

func TestAPodThatRestartsWithAnotherBuildPassesItsRoomsOn(t *testing.T) {
	s := newScript(t, smallGame, endless)
	old := s.addPod(podSettings{})
	players := s.seatPlayers(duel, 2, playerSettings{})

	s.crashPod(old)
	s.addPod(podSettings{id: old.id, build: "another"})
	sameBuild := s.addPod(podSettings{})
	s.awaitSameSeats(5*time.Second, players...)
	expect.Equal(t, "the room's owner", s.ownerOf(players[0]), sameBuild)
}

func TestARoomIsGivenUpWhenEveryPodThatRunsItCrashes(t *testing.T) {
	s := newScript(t, smallGame, endless)
	s.addPod(podSettings{})
	players := s.seatPlayers(duel, 2, playerSettings{})
	for range 4 {
		s.awaitSameSeats(5*time.Second, players...)
		s.addPod(podSettings{})
		s.crashPod(s.ownerOf(players[0]))
	}
	last := s.awaitLastWord(5*time.Second, players[0])
	if last.Code != control.RoomClosed || !strings.Contains(last.Message, "given up") {
		t.Errorf("the player was told %s, want that the room was given up", last.Encode())
	}
	s.finish()
}

func TestARoomWhoseCheckpointIsUselessIsClosed(t *testing.T) {
	for name, checkpoint := range map[string]string{"deleted": "", "of a later format": `{"v":2}`} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, smallGame, endless)
			first := s.addPod(podSettings{})
			player := s.seatPlayers(duel, 2, playerSettings{})[0]
			s.crashPod(first)
			s.run(10 * time.Millisecond) // A checkpoint may be on its way.
			must(s.store.Rooms.Save(t.Context(), cluster.Checkpoint{Room: s.room(player), State: []byte(checkpoint)}))

			s.addPod(podSettings{})
			expect.Equal(t, "what the player is told", s.awaitLastWord(5*time.Second, player).Message, cluster.ServerLost)
			s.finish()
		})
	}
}

func TestAnUnreadableMatchRecordDoesNotHoldUpRestoresOrItsQueue(t *testing.T) {
	s := newScript(t, smallGame, endless)
	first := s.addPod(podSettings{})
	players := s.seatPlayers(duel, 2, playerSettings{})
	s.addPod(podSettings{})
	redis := s.redis.Direct()
	must(redis.HSet(t.Context(), "tickyard:{queue:duel}:matches", "damaged", "not JSON").Result())
	must(redis.Do(t.Context(), "ZADD", "tickyard:{queue:duel}:claims", 0, "damaged").Result())
	s.run(time.Second)

	s.crashPod(first)
	s.awaitSameSeats(time.Second, players...)
	s.seatPlayers(duel, 2, playerSettings{})
}

func TestAPodTakesOnlyTheRoomsThatItHasMemoryFor(t *testing.T) {
	s := newScript(t, hugeGame, endless)
	unlimited := s.addPod(podSettings{})
	build, _ := must(s.store.Fleet.Pods(t.Context()))[0].Build(hugeGame.Name)
	perRoom := build.MemoryFor(s.config.Queues[0])
	expect.Above(t, "the memory of a room", perRoom, 128<<10)
	s.stopPod(unlimited)

	// Rooms may take half of a pod's memory. The players never load the game, which spares
	// the test their predictors.
	small := s.addPod(podSettings{maxMemory: 5 * perRoom})
	s.enqueue(duel, 8, playerSettings{loadTime: time.Hour})
	s.run(3 * time.Second)
	expect.Equal(t, "rooms on a pod with memory for two", len(small.rooms()), 2)

	another := s.addPod(podSettings{})
	s.await("the other matches to start", time.Second, func() bool { return len(another.rooms()) == 2 })
}

func TestARoomThatNoLedgerListsIsRestoredWhenItsPlayersLookForIt(t *testing.T) {
	for name, podIsForgotten := range map[string]bool{"its pod is in the fleet": false, "its pod is not": true} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, largeGame, endless)
			first := s.addPod(podSettings{})
			players := s.seatPlayers(duel, 2, playerSettings{})
			s.addPod(podSettings{})

			// This is how things stand if a pod dies just after it has written a room back.
			if err := s.store.Fleet.Release(t.Context(), first.id, players[0].stay().room); err != nil {
				t.Fatal(err)
			}
			if podIsForgotten {
				s.isolate(first.Process) // No gateway can prove it gone, so the sweep comes first.
			}
			s.crashPod(first)
			s.awaitSameSeats(resumeWithin, players...)
			s.finish()
		})
	}
}

func TestARoomGetsAnotherHeirIfItsFirstComesBackWithAnotherBuild(t *testing.T) {
	s := newScript(t, smallGame, endless)
	first := s.addPod(podSettings{})
	players := s.seatPlayers(duel, 2, playerSettings{})
	heir := s.addPod(podSettings{})
	reopen := []func(){players[0].closePage(), players[1].closePage()}
	s.crashPod(first)
	s.await("an heir", 5*time.Second, func() bool { return s.room(players[0]).Heir == heir.id })

	s.crashPod(heir)
	s.addPod(podSettings{id: heir.id, build: "another"})
	s.addPod(podSettings{})
	for _, back := range reopen {
		back()
	}
	s.awaitSameSeats(5*time.Second, players...)
	s.finish()
}
