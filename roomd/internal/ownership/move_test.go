package ownership

import (
	"slices"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/roomd/internal/match"
)

func moving(t *testing.T) *stage {
	s := newStage(t, Config{}).withRoom("r", duel)
	s.step(MoveAsked{Room: "r", Token: "first", Caller: s.caller})
	return s
}

func TestAMoveFromItsSource(t *testing.T) {
	s := moving(t)
	s.expect("Export")
	s.expectState(MovingOut)
	answer[Export](s, Exported{Export: &match.Export{}}, nil)
	s.expect("ReserveTarget")
	answer[ReserveTarget](s, there, nil)
	s.expect("CallPrepare")
	answer[CallPrepare](s, Done{}, nil)
	s.expect("Tell moving there-1", "CallGather")
	answer[CallGather](s, Done{}, nil)
	s.expect("Transfer")
	answer[Transfer](s, true, nil)
	s.expect("Pause")
	answer[Export](s, Exported{Export: &match.Export{}}, nil)
	s.expect("CallHandOver")
	answer[CallHandOver](s, Done{}, nil)
	s.expect("Drop", "RoomMoved", "Release", "Answer <nil>")
	answer[Release](s, Done{}, nil)
	s.expectState(Gone)
}

func TestAMoveReservesNothingWhileAPlayerCouldNotBeTold(t *testing.T) {
	s := moving(t)
	answer[Export](s, Exported{Status: match.Status{OutOfReach: true}}, nil)
	s.expect("Export", "Answer "+errOutOfReach.Error())
	s.expectState(Running)
}

func TestAFailedHandOverIsTakenBackFromBothOwnersInANewEpoch(t *testing.T) {
	s := moving(t)
	s.moveToTransfer()
	away := answer[Transfer](s, true, nil)
	answer[Export](s, Exported{Export: &match.Export{}}, nil)
	s.skip()
	answer[CallHandOver](s, Done{}, errTimeout)
	s.expect("Resume", "Tell moved here-1", "MoveUndone", "Transfer", "Answer pod there: timeout")
	s.expectState(TakingBack)

	saves := s.saves
	answer[Transfer](s, false, errTimeout)
	s.pass(2 * saveEvery)
	if s.saves != saves {
		t.Error("the room was saved while its owner was in doubt")
	}
	back := answer[Transfer](s, true, nil)
	s.expectState(Running)
	if want := []cluster.Owner{away.From[0], away.Next.Owner}; !slices.Equal(back.From, want) {
		t.Errorf("it is taken back from %v, and should be from %v", back.From, want)
	}
	if back.Next.Restores != 1 {
		t.Errorf("it counts %d restores, and should count 1", back.Next.Restores)
	}
}

func TestARoomThatWasNeverPausedKeepsItsEpoch(t *testing.T) {
	s := moving(t)
	s.moveToTransfer()
	answer[Transfer](s, false, errTimeout)
	s.expect("Tell moved here-1", "MoveUndone", "Transfer", "Answer timeout")
	if restores := next[Transfer](s).Next.Restores; restores != 0 {
		t.Errorf("it counts %d restores, and should count none", restores)
	}
}

func TestAMatchThatEndsWhileItIsTakenBackIsRecordedUnderItsNewOwner(t *testing.T) {
	s := moving(t)
	s.moveToTransfer()
	answer[Transfer](s, false, errTimeout)
	s.skip()
	s.endMatch()
	s.expect()
	back := answer[Transfer](s, true, nil)
	answer[Reassert](s, true, nil)
	if got := next[RecordEnd](s).Record.Owner; got != back.Next.Owner {
		t.Errorf("the outcome is written as %v, and should be as %v", got, back.Next.Owner)
	}
}

func TestARoomThatAThirdOwnerHasIsNotTakenBack(t *testing.T) {
	s := moving(t)
	s.moveToTransfer()
	answer[Transfer](s, false, errTimeout)
	answer[Transfer](s, false, nil)
	if claim := answer[Reassert](s, false, nil); claim.Record.Epoch != 1 {
		t.Errorf("it was claimed in epoch %d, which could outrank a restore", claim.Record.Epoch)
	}
	s.expectState(Gone)
}

func TestAMatchThatEndsEarlyInAMoveIsRecordedAtOnce(t *testing.T) {
	s := moving(t)
	answer[Export](s, Exported{Export: &match.Export{}}, nil)
	answer[ReserveTarget](s, there, nil)
	s.skip()
	s.endMatch()
	s.expect("ReleaseTarget", "Reassert", "Answer "+ErrEnded.Error())
	answer[CallPrepare](s, Done{}, nil)
	s.expect()
}

func onStandby(t *testing.T) (*stage, *match.Arrival) {
	s, arrival := newStage(t, Config{}), &match.Arrival{Room: recordOn(there, "r", duel, cluster.Running).Next(here)}
	s.step(PrepareAsked{Arrival: arrival, Caller: s.caller})
	answer[Expect](s, Done{}, nil)
	s.expect("Open", "Expect", "Answer <nil>")
	s.expectState(Standby)
	return s, arrival
}

func TestAMoveAtItsTarget(t *testing.T) {
	s, arrival := onStandby(t)
	s.step(GatherAsked{Room: "r", Caller: s.caller})
	answer[CheckGathering](s, match.Gathering{}, nil)
	s.pass(gatherEvery)
	answer[CheckGathering](s, match.Gathering{Complete: true}, nil)
	s.expect("CheckGathering", "CheckGathering", "Answer <nil>")
	s.step(HandOverAsked{Arrival: arrival, Caller: s.caller})
	answer[TakeOver](s, Done{}, nil)
	s.expect("TakeOver", "Answer <nil>", "RoomArrived")
	s.expectState(Running)
}

func TestOnlyAnUrgentMoveLeavesBehindAPlayerWhoHasNotHeardOfIt(t *testing.T) {
	for urgent, want := range map[bool]string{true: "Answer <nil>", false: "Answer " + errOutOfReach.Error()} {
		s, _ := onStandby(t)
		s.step(GatherAsked{Room: "r", Urgent: urgent, Caller: s.caller})
		s.pass(GatherFor)
		answer[CheckGathering](s, match.Gathering{}, nil)
		s.expect("CheckGathering", want)
	}
}

func TestACopyWhoseSourceFallsSilentIsDiscarded(t *testing.T) {
	s, _ := onStandby(t)
	s.pass(callWithin)
	s.expect("Drop", "Forget")
}

func TestATargetThatWakesLateRefusesTheHandOver(t *testing.T) {
	s, arrival := onStandby(t)
	s.freeze(time.Hour)
	s.step(HandOverAsked{Arrival: arrival, Caller: s.caller})
	s.expect("Answer " + errNoStandby.Error())
}

func TestACopyMakesWayForARestoreIfItsSourceHasDied(t *testing.T) {
	s, _ := onStandby(t)
	s.step(RestoreAsked{Room: "r", Caller: s.caller})
	answer[ReadRoom](s, recordOn(there, "r", duel, cluster.Running), nil)
	s.expect("ReadRoom", "Answer "+errOnItsWay.Error())
	s.step(RestoreAsked{Room: "r", Caller: s.caller})
	answer[ReadRoom](s, orphan(), nil)
	s.expect("ReadRoom", "Drop", "Forget", "ReadRoom")
	s.expectState(Starting)
}
