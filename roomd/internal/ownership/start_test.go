package ownership

import (
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
)

func TestARoomStartsOnceHoweverOftenItIsAskedFor(t *testing.T) {
	s := newStage(t, Config{})
	s.step(StartAsked{Room: "r", Caller: s.caller})
	s.step(StartAsked{Room: "r", Caller: s.caller})
	s.expect("ReadRoom")
	s.expectState(Starting)
	answer[ReadRoom](s, recordOn(here, "r", duel, cluster.Placed), nil)
	s.expect("MarkRunning")
	answer[MarkRunning](s, true, nil)
	s.expect("Open", "Begin", "RoomStarted", "Answer <nil>", "Answer <nil>")
	s.expectState(Running)
	s.step(StartAsked{Room: "r", Caller: s.caller})
	s.expect("Answer <nil>")
}

func TestAStartWhoseReplyWasLostIsTriedUntilItIsCertain(t *testing.T) {
	s := newStage(t, Config{})
	s.step(StartAsked{Room: "r", Caller: s.caller})
	answer[ReadRoom](s, recordOn(here, "r", duel, cluster.Placed), nil)
	answer[MarkRunning](s, false, errTimeout)
	s.pass(retryEvery)
	s.expect("ReadRoom", "MarkRunning", "Answer timeout", "MarkRunning")
	answer[MarkRunning](s, true, nil)
	s.expectState(Running)
}

func TestARoomThatIsPlacedElsewhereIsNotStarted(t *testing.T) {
	s := newStage(t, Config{})
	s.step(StartAsked{Room: "r", Caller: s.caller})
	answer[ReadRoom](s, recordOn(there, "r", duel, cluster.Placed), nil)
	s.expect("ReadRoom", "Answer "+errNotPlacedHere.Error())
	s.expectState(Gone)
}

func TestAPodDeclinesARoomThatItHasNoMemoryFor(t *testing.T) {
	s := newStage(t, Config{MemoryBudget: 2_500_000}).withRoom("a", duel).withRoom("b", duel)
	s.step(StartAsked{Room: "c", Caller: s.caller})
	answer[ReadRoom](s, recordOn(here, "c", duel, cluster.Placed), nil)
	s.expect("ReadRoom", "Warning", "Answer the room needs 1000 kB of memory, and this pod has 500 kB left for rooms")
}

func TestTheLedgerStartsARoomWhoseRequestWasLost(t *testing.T) {
	s := newStage(t, Config{})
	s.orders.Ledger = []string{"r"}
	s.pass(HeartbeatEvery)
	answer[ReadRoom](s, recordOn(here, "r", duel, cluster.Placed), nil)
	s.expect("ReadRoom", "MarkRunning")
}

// watchStray answers each reading of a stray for a while, until the pod does something else.
func (s *stage) watchStray(record *cluster.Room, limit time.Duration) (waited time.Duration) {
	s.orders.Ledger = []string{record.Room}
	for ; len(s.transcript) == 0 && waited < limit; waited += HeartbeatEvery {
		s.pass(HeartbeatEvery)
		s.skip()
		answer[ReadRoom](s, record, nil)
	}
	return waited
}

func TestSeatsThatNoRoomComesForAreFreedWithAFence(t *testing.T) {
	s, record := newStage(t, Config{}), recordOn(there, "r", duel, cluster.Running)
	if waited := s.watchStray(record, time.Minute); waited < strayAfter || waited > strayAfter+2*HeartbeatEvery {
		t.Errorf("the pod waited %v, and should wait about %v", waited, strayAfter)
	}
	s.expect("Abandon")
	if seen := next[Abandon](s).Seen; seen != record.Site {
		t.Errorf("the write is fenced by %+v, and should be by %+v", seen, record.Site)
	}
}

func TestARestartedPodWindsUpAnArenaThatNobodyCameBackTo(t *testing.T) {
	s, record := newStage(t, Config{}), recordOn(here, "r", arena, cluster.Running)
	record.Instance = "here-0"
	if waited := s.watchStray(record, time.Hour); waited < cluster.OrphanHold {
		t.Errorf("the pod waited %v for the players, and should wait %v", waited, cluster.OrphanHold)
	}
	answer[ReadRoom](s, record, nil)
	answer[Probe](s, false, nil)
	answer[Transfer](s, true, nil)
	answer[LoadCheckpoint](s, []byte("{}"), nil)
	answer[Restore](s, Done{}, nil)
	s.expect("ReadRoom", "Probe", "Transfer", "LoadCheckpoint", "Open", "Restore", "Close")
}

func TestARestartedPodThatIsItsOwnRoomsHeirStillGivesItUp(t *testing.T) {
	s, record := newStage(t, Config{}), recordOn(here, "r", duel, cluster.Running)
	record.Instance, record.Heir = "here-0", here.ID
	s.watchStray(record, 2*cluster.OrphanHold)
	s.expect("Abandon")
}
