package ownership

import (
	"testing"

	"github.com/tickyard/tickyard/internal/cluster"
)

func orphan() *cluster.Room {
	record := recordOn(there, "r", duel, cluster.Running)
	record.Heir = here.ID
	return record
}

func restoring(t *testing.T, record *cluster.Room) *stage {
	s := newStage(t, Config{})
	s.step(RestoreAsked{Room: "r", Caller: s.caller})
	s.skip()
	answer[ReadRoom](s, record, nil)
	return s
}

func TestARestoreOwnsTheRoomBeforeItLoadsTheCheckpoint(t *testing.T) {
	s := restoring(t, orphan())
	s.expect("Probe")
	answer[Probe](s, false, nil)
	s.expect("Transfer")
	transfer := answer[Transfer](s, true, nil)
	s.expect("LoadCheckpoint")
	answer[LoadCheckpoint](s, []byte("{}"), nil)
	s.expect("Open", "Restore")
	answer[Restore](s, Done{}, nil)
	s.expect("RoomRestored", "Answer <nil>")
	s.expectState(Running)

	if from := transfer.From; len(from) != 1 || from[0] != orphan().Owner {
		t.Errorf("the transfer is from %v, and should be from the owner that was read", from)
	}
	if got := transfer.Next.Restores; got != 1 {
		t.Errorf("the room counts %d restores, and should count 1", got)
	}
}

func TestARoomWhosePodStillAnswersIsLeftAlone(t *testing.T) {
	s := restoring(t, orphan())
	answer[Probe](s, true, nil)
	s.expect("Probe", "Answer "+errOwnerAlive.Error())
	s.expectState(Gone)
}

func TestOnlyTheHeirRestoresARoom(t *testing.T) {
	restoring(t, recordOn(there, "r", duel, cluster.Running)).expect("Answer " + errNotHeir.Error())
}

func TestARestoreGoesOnThroughLostReplies(t *testing.T) {
	s := restoring(t, orphan())
	answer[Probe](s, false, nil)
	first := answer[Transfer](s, false, errTimeout)
	s.pass(retryEvery)
	answer[ReadRoom](s, (*cluster.Room)(nil), errTimeout)
	s.pass(retryEvery)
	answer[ReadRoom](s, first.Next, nil)
	answer[LoadCheckpoint](s, []byte(nil), errTimeout)
	s.pass(retryEvery)
	answer[LoadCheckpoint](s, []byte("{}"), nil)
	answer[Restore](s, Done{}, nil)
	s.expectState(Running)
}

func TestATransferThatFailedIsNotRepeatedOnAnOldProbe(t *testing.T) {
	s := restoring(t, orphan())
	answer[Probe](s, false, nil)
	answer[Transfer](s, false, errTimeout)
	s.pass(retryEvery)
	answer[ReadRoom](s, orphan(), nil)
	s.expect("Probe", "Transfer", "Answer timeout", "ReadRoom")
	s.expectState(Gone)
}

func TestARoomThatKeepsCrashingItsPodsIsGivenUp(t *testing.T) {
	record := orphan()
	record.Crashes = maxCrashes
	s := restoring(t, record)
	answer[Probe](s, false, nil)
	answer[Transfer](s, true, nil)
	s.skip()
	answer[LoadCheckpoint](s, []byte("{}"), nil)
	s.expect("Open", "Close", "Answer <nil>")
	if !next[Close](s).Fault {
		t.Error("the room was not closed for a fault")
	}
}
