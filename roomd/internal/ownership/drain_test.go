package ownership

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
)

// findNoTargets answers each move that there is nowhere to go, until the pod does something
// else or the time is up. It returns how long that took.
func (s *stage) findNoTargets(limit time.Duration) time.Duration {
	began := s.now
	for s.now.Sub(began) < limit {
		s.transcript = slices.DeleteFunc(s.transcript, func(line string) bool { return line == "Export" || line == "ReserveTarget" })
		if len(s.transcript) > 0 {
			break
		}
		if slices.ContainsFunc(s.unanswered, func(e Effect) bool { _, ok := e.(Export); return ok }) {
			answer[Export](s, Exported{}, nil)
			answer[ReserveTarget](s, cluster.Pod{}, ErrNowhere)
		} else {
			s.pass(drainRound)
		}
	}
	return s.now.Sub(began)
}

func TestAnEmptyPodStopsAtOnce(t *testing.T) {
	s := newStage(t, Config{DrainFor: time.Minute})
	s.step(StopAsked{})
	s.expect("DrainBegan", "Exit")
}

func TestADrainMovesAFewRoomsAtATime(t *testing.T) {
	s := newStage(t, Config{DrainFor: time.Minute})
	for i := range movesAtOnce + 1 {
		s.withRoom(fmt.Sprint("r", i), duel)
	}
	s.step(StopAsked{})
	s.expect(append([]string{"DrainBegan"}, slices.Repeat([]string{"Export"}, movesAtOnce)...)...)
	answer[Export](s, Exported{}, nil)
	answer[ReserveTarget](s, cluster.Pod{}, errTimeout)
	s.pass(0)
	s.expect("ReserveTarget", "Export")
}

func TestRoomsThatFailSlowlyDoNotStarveTheRest(t *testing.T) {
	const rooms = 3 * movesAtOnce
	s := newStage(t, Config{DrainFor: time.Hour})
	for i := range rooms {
		s.withRoom(fmt.Sprint("r", i), duel)
	}
	s.step(StopAsked{})
	tried := map[string]bool{}
	for range rooms {
		s.pass(time.Second)
		tried[answer[Export](s, Exported{}, errTimeout).Room] = true
	}
	if len(tried) != rooms {
		t.Errorf("%d tries were of %d rooms, and should be of all %d", rooms, len(tried), rooms)
	}
}

func TestAMatchWithNowhereToGoPlaysUntilTheDeadline(t *testing.T) {
	s := newStage(t, Config{DrainFor: time.Minute}).withRoom("r", duel)
	s.step(StopAsked{})
	s.skip()
	if played := s.findNoTargets(time.Hour); played != time.Minute {
		t.Errorf("it played on for %v, and should for a minute", played)
	}
	s.expect("Close")
}

func TestAnArenaWithNowhereToGoIsWarnedAndThenClosed(t *testing.T) {
	s := newStage(t, Config{DrainFor: time.Hour}).withRoom("r", arena)
	s.step(StopAsked{})
	s.skip()
	s.findNoTargets(time.Hour)
	s.expect("Tell closing ")
	if played := s.findNoTargets(time.Hour); played != arenaWarning {
		t.Errorf("it played on for %v, and should for %v", played, arenaWarning)
	}
	s.expect("Close")
}

func TestTheScalersDrainClosesNothing(t *testing.T) {
	s := newStage(t, Config{DrainFor: time.Second}).withRoom("r", arena)
	s.orders = cluster.Orders{Drain: true, Spare: true}
	s.pass(HeartbeatEvery)
	s.skip()
	if played := s.findNoTargets(time.Minute); played < time.Minute {
		t.Errorf("after %v the pod did %q", played, s.transcript)
	}
}

func TestADrainEndsInTimeIfRedisGoesAwayInMidMove(t *testing.T) {
	s := newStage(t, Config{DrainFor: 2 * time.Second}).withRoom("r", duel)
	s.step(StopAsked{})
	s.moveToTransfer()
	answer[Transfer](s, false, errTimeout)
	s.expectState(TakingBack)
	s.skip()
	s.pass(2 * time.Second)
	s.expect("Close")
	s.endMatch()
	s.pass(ShutdownGrace)
	s.expect("Exit")
	if lost := next[Exit](s).Unrecorded; len(lost) != 1 {
		t.Errorf("the pod logs %d results as unrecorded, and should log 1", len(lost))
	}
}

func TestASuspendedPodSavesARunningRoomWithNoCrashAgainstIt(t *testing.T) {
	record := orphan()
	record.Crashes = maxCrashes - 1
	s := restoring(t, record)
	answer[Probe](s, false, nil)
	answer[Transfer](s, true, nil)
	answer[LoadCheckpoint](s, []byte("{}"), nil)
	answer[Restore](s, Done{}, nil)
	s.pass(2 * saveRound)
	s.skip()

	s.step(SuspendAsked{})
	s.expect()
	s.pass(saveRound)
	s.expect("Exit")
	if got := s.lastSaved.Crashes; got != 0 {
		t.Errorf("the last checkpoint counts %d crashes, and should count none", got)
	}
}

func TestASuspendedPodExitsInTimeIfRedisTakesNoCheckpoint(t *testing.T) {
	s := newStage(t, Config{DrainFor: time.Hour}).withRoom("r", duel)
	s.saved.Answered = false
	s.step(SuspendAsked{})
	s.pass(ShutdownGrace - time.Millisecond)
	s.expect()
	s.pass(time.Millisecond)
	s.expect("Exit")
}

func TestASuspendedPodWaitsForAResultAndReportsOneThatRedisDoesNotTake(t *testing.T) {
	s := newStage(t, Config{DrainFor: time.Hour}).withRoom("r", duel)
	s.endMatch()
	s.skip()
	s.step(SuspendAsked{})
	s.expect()
	s.pass(ShutdownGrace)
	s.expect("Exit")
	if lost := next[Exit](s).Unrecorded; len(lost) != 1 {
		t.Errorf("the pod logs %d results as unrecorded, and should log 1", len(lost))
	}
}

func TestAPodWhoseIDIsTakenFinishesItsRoomsAndFails(t *testing.T) {
	s := newStage(t, Config{}).withRoom("r", duel)
	s.freeze(time.Minute)
	s.step(s.pod.Tick(s.now)[0].(Heartbeat).Reply(cluster.Orders{}, cluster.ErrPodTaken))
	s.expect("StopAccepting")
	s.endMatch()
	answer[Reassert](s, true, nil)
	answer[RecordEnd](s, Done{}, nil)
	if err := next[Exit](s).Err; !errors.Is(err, cluster.ErrPodTaken) {
		t.Errorf("the pod exits with %v, and should say that its id is taken", err)
	}
}
