package simulation

import (
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

var stepsOfAMove = []moment{movePrepared, moveGathering, moveHandedOver}

func (s *script) awaitExit(limit time.Duration, p *pod) {
	s.t.Helper()
	s.await(p.String()+" to exit", limit, func() bool { return p.exited })
}

func TestInADeployMovesGetTheNewPodsSeatsBeforeTheQueue(t *testing.T) {
	s := newScript(t, smallGame, endless)
	old := s.addPod(podSettings{maxSeats: 8, drainFor: 20 * time.Second})
	playing := s.seatPlayers(duel, 8, playerSettings{webRTC: true})
	queued := s.enqueue(duel, 16, playerSettings{})

	s.stopPod(old)
	s.run(time.Second)
	s.addPod(podSettings{maxSeats: 8})
	s.awaitExit(5*time.Second, old)
	s.awaitSameSeats(time.Second, playing...)
	for _, p := range queued {
		expect.Equal(t, "seats given to "+p.id, len(p.stays), 0)
	}
}

// Kubernetes stops an old pod only after a new one has become ready.
func TestInARollingUpdateANewPodKeepsItsSeatsUntilTheOldOneIsStopped(t *testing.T) {
	s := newScript(t, smallGame, endless)
	settings := podSettings{maxSeats: 8, drainFor: 20 * time.Second}
	old := []*pod{s.addPod(settings), s.addPod(settings)}
	playing := s.seatPlayers(duel, 16, playerSettings{webRTC: true})
	queued := s.enqueue(duel, 16, playerSettings{})

	settings.revision = "next"
	for _, p := range old {
		s.addPod(settings)
		s.run(3 * time.Second)
		s.stopPod(p)
		s.awaitExit(5*time.Second, p)
	}
	s.awaitSameSeats(time.Second, playing...)
	for _, p := range queued {
		expect.Equal(t, "seats given to "+p.id, len(p.stays), 0)
	}
}

func TestAnUpgradeWithNoSparePodLosesNoMatch(t *testing.T) {
	s := newScript(t, smallGame, endless)
	old := []*pod{s.addPod(podSettings{maxSeats: 10}), s.addPod(podSettings{maxSeats: 10})}
	players := s.seatPlayers(duel, 14, playerSettings{})
	for _, p := range old {
		s.stopPod(p)
		s.run(2 * time.Second)
		s.addPod(podSettings{maxSeats: 10})
		s.awaitExit(5*time.Second, p)
	}
	s.awaitSameSeats(time.Second, players...)
}

func TestAStoppingPodExitsByItsDeadlineIfRedisGoesAwayInAMove(t *testing.T) {
	const drainFor = 2 * time.Second
	for _, step := range stepsOfAMove {
		t.Run(string(step), func(t *testing.T) {
			s := newScript(t, smallGame, endless)
			source := s.addPod(podSettings{drainFor: drainFor})
			leaver := s.seatPlayers(arena, 2, playerSettings{})[0]
			s.addPod(podSettings{})

			// This departure cannot be recorded, whichever pod ends up with the room.
			s.Path(source.Process, s.redis.Process).Delay = 200 * time.Millisecond
			s.at(step, func() {
				s.stopRedis()
				leaver.leave()
			})
			s.stopPod(source)
			s.awaitExit(drainFor+exitTakes, source)
			expect.Equal(t, "Redis went away", s.redis.Down(), true)
			if step == moveHandedOver { // The departure has gone to the target with the room.
				return
			}
			if source.exitErr == nil {
				t.Error("the pod exited with no error, want one for the results that it could not record")
			}
			s.expectLogLine("stopping with a result that Redis has not taken", leaver.stay().room)
		})
	}
}

func TestAStoppingPodLogsARoomThatItClosedWhileRedisWasAway(t *testing.T) {
	const drainFor = 2 * time.Second
	s := newScript(t, smallGame, endless)
	only := s.addPod(podSettings{drainFor: drainFor})
	player := s.seatPlayers(duel, 2, playerSettings{})[0]

	s.stopRedis()
	s.stopPod(only)
	s.awaitExit(drainFor+exitTakes, only)
	s.expectLogLine("stopping with a room that Redis may still list as running", player.stay().room)
}

// expectLogLine checks that some service has logged a message about a room.
func (s *script) expectLogLine(message, room string) {
	s.t.Helper()
	for line := range strings.Lines(s.trace.String()) {
		if strings.Contains(line, message) && strings.Contains(line, "room="+room) {
			return
		}
	}
	s.t.Errorf("nothing logged %q for room %s, want a line", message, room)
}

func TestARoomStaysWhereItWasIfItsTargetsAnswerIsLost(t *testing.T) {
	for _, step := range stepsOfAMove {
		t.Run(string(step), func(t *testing.T) {
			s := newScript(t, largeGame, endless)
			source := s.addPod(podSettings{})
			players := s.seatPlayers(duel, 2, playerSettings{webRTC: true})
			target := s.addPod(podSettings{})

			var heal func()
			s.at(step, func() {
				heal = s.lose(target.Process, source.Process, 1)
				s.orderDrain(source, false)
			})
			s.orderDrain(source, true)
			s.run(15 * time.Second)
			expect.Equal(t, "the room's owner", s.ownerOf(players[0]), source)
			expect.Equal(t, "rooms on the target", len(target.rooms()), 0)
			s.awaitSameSeats(time.Second, players...)

			heal()
			s.orderDrain(source, true)
			s.await("the move", 5*time.Second, func() bool { return len(source.rooms()) == 0 })
			s.awaitSameSeats(time.Second, players...)
			s.finish()
		})
	}
}

// failHandOver drains a pod to a target that crashes just before it would take the room over.
func (s *script) failHandOver(source *pod, meanwhile func()) {
	s.t.Helper()
	target := s.addPod(podSettings{})
	s.at(moveGathering, meanwhile)
	s.at(moveHandedOver, func() {
		s.crashPod(target)
		s.orderDrain(source, false)
	})
	s.orderDrain(source, true)
	s.await("the hand-over", 5*time.Second, target.Dead)
}

func TestARoomThatIsTakenBackKeepsAResultThatWasWaitingToBeRecorded(t *testing.T) {
	s := newScript(t, smallGame, endless)
	source := s.addPod(podSettings{})
	players := s.seatPlayers(arena, 2, playerSettings{})
	leaver, stayer := players[0], players[1]

	// The leave reaches the source while it waits for the transfer, when it saves nothing.
	s.failHandOver(source, func() {
		s.Path(s.redis.Process, source.Process).Delay = 500 * time.Millisecond
		leaver.client.AfterFunc(200*time.Millisecond, leaver.leave)
	})
	told := s.awaitLastWord(time.Second, leaver).Result
	expect.Equal(t, "the result was recorded before the hand-over", s.results.byID[told.ID].recorded, false)
	s.run(5 * time.Second)
	s.awaitSameSeats(time.Second, stayer)
	expect.Equal(t, "the leaver's result", s.onlyResultOf(leaver).ID, told.ID)
	s.finish()
}

func TestARoomThatIsTakenBackDoesNotCountALoadingPlayerAsHavingLeft(t *testing.T) {
	s := newScript(t, smallGame, endless)
	source := s.addPod(podSettings{})
	loading := s.enqueue(duel, 1, playerSettings{loadTime: 25 * time.Second})[0]
	quitter := s.seatPlayers(duel, 1, playerSettings{})[0]

	s.failHandOver(source, func() {})
	s.run(8 * time.Second)
	quitter.leave()
	s.finish()
	standing := standingOf(loading, s.onlyResultOf(loading))
	expect.Equal(t, "the loading player has left", standing.Left, false)
	expect.Equal(t, "the loading player's rank", standing.Rank, 1)
}

func TestAPausedCopyDoesNotHoldUpTheRestoreOfARoomWhosePodDiedMovingIt(t *testing.T) {
	s := newScript(t, smallGame, endless)
	source := s.addPod(podSettings{})
	players := s.seatPlayers(duel, 2, playerSettings{})
	target := s.addPod(podSettings{})

	s.at(moveGathering, func() { s.crashPod(source) })
	s.stopPod(source)
	s.await("the crash", time.Second, source.Dead)
	s.awaitSameSeats(1500*time.Millisecond, players...)
	expect.Equal(t, "the room's owner", s.ownerOf(players[0]), target)
}

func TestARoomIsNotMovedFromUnderAPlayerWhoseGatewayCannotReachTheTarget(t *testing.T) {
	s := newScript(t, smallGame, endless)
	source := s.addPod(podSettings{})
	player := s.seatPlayers(arena, 1, playerSettings{webRTC: true})[0]
	target := s.addPod(podSettings{})

	heal := s.partition(s.gateway.Process, target.Process)
	s.stopPod(source)
	s.run(20 * time.Second)
	expect.Equal(t, "the room's owner", s.ownerOf(player), source)

	heal()
	s.awaitExit(10*time.Second, source)
	s.awaitSameSeats(time.Second, player)
	expect.Below(t, "the longest gap", player.stay().longestGap, 500*time.Millisecond)
}

func TestWithNoPodOfItsBuildAMatchFinishesInPlaceAndAnArenaQueuesAgain(t *testing.T) {
	s := newScript(t, smallGame, 15*time.Second)
	old := s.addPod(podSettings{drainFor: 20 * time.Second})
	duelist := s.seatPlayers(duel, 2, playerSettings{})[0]
	roamer := s.seatPlayers(arena, 1, playerSettings{})[0]
	newer := s.addPod(podSettings{build: "another"})

	s.stopPod(old)
	s.awaitExit(20*time.Second, old)
	expect.Equal(t, "what the duelist is told", s.awaitLastWord(time.Second, duelist).Type, control.Ended)
	expect.Equal(t, "the arena player is told to queue again", s.awaitLastWord(time.Second, roamer).Again, true)
	expect.Equal(t, "the arena player was warned", roamer.stay().warned, true)
	expect.Equal(t, "rooms on the pod of the other build", len(newer.rooms()), 0)
	s.finish()
}

func TestAMatchWithNowhereToGoIsClosedAtTheDeadline(t *testing.T) {
	s := newScript(t, smallGame, endless)
	only := s.addPod(podSettings{drainFor: 10 * time.Second})
	player := s.seatPlayers(duel, 2, playerSettings{})[0]

	s.stopPod(only)
	s.run(9 * time.Second)
	s.awaitSameSeats(500*time.Millisecond, player)
	expect.Equal(t, "what the player is told", s.awaitLastWord(2*time.Second, player).Message, control.ServerStopped)
	s.finish()
}

func TestTheScalersDrainClosesNoRoomThatHasNowhereToGo(t *testing.T) {
	s := newScript(t, smallGame, endless)
	spare := s.addPod(podSettings{drainFor: time.Second})
	s.seatPlayers(duel, 2, playerSettings{})
	roamer := s.seatPlayers(arena, 1, playerSettings{})[0]

	must(s.store.Fleet.DrainSpare(t.Context(), spare.id, true))
	s.run(time.Minute)
	expect.Equal(t, "the arena player was warned", roamer.stay().warned, false)

	s.addPod(podSettings{})
	s.await("both rooms to move", 5*time.Second, func() bool { return len(spare.rooms()) == 0 })
	s.awaitSameSeats(time.Second, s.players...)
}

func TestAnOrderToDrainOutlastsAnOutageInWhichThePodIsForgotten(t *testing.T) {
	s := newScript(t, smallGame, endless)
	drained := s.addPod(podSettings{})
	s.orderDrain(drained, true)
	s.run(time.Second)

	heal := s.partition(drained.Process, s.redis.Process)
	s.await("the pod to be forgotten", 10*time.Second, func() bool { return len(must(s.store.Fleet.Pods(t.Context()))) == 0 })
	heal()
	s.run(5 * time.Second)
	pods := must(s.store.Fleet.Pods(t.Context()))
	expect.Equal(t, "who has drained the pod", must(s.store.Fleet.Drainers(t.Context(), pods))[drained.id], cluster.Operator)
	s.finish()
}
