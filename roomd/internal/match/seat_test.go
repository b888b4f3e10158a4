package match

import (
	"testing"
	"time"
)

func TestASeatIsHeldForAWhileAndThenGoesToABot(t *testing.T) {
	s := begin(t, nil)
	ada := s.join(0, false)

	s.playFor(29 * time.Second)
	if s.Roster()[1].Player != "bo" || !s.Frame().Seats()[1].Away {
		t.Fatalf("after 29 s an unclaimed seat is %+v, and should be held", s.Roster()[1])
	}
	s.playFor(2 * time.Second)
	if !s.Roster()[1].Bot || !s.Frame().Seats()[1].Bot {
		t.Fatalf("after 31 s an unclaimed seat is %+v, and should be a bot's", s.Roster()[1])
	}

	ada.Closed(false)
	s.playFor(89 * time.Second)
	if s.Over() {
		t.Fatal("the seat of a player who was cut off was not held for 89 s")
	}
	s.playFor(2 * time.Second)
	if s.ending == nil || s.ending.Outcome.Reason != "everybody left" {
		t.Errorf("the match's ending is %+v, and should be that everybody left", s.ending)
	}
}

func TestNeitherATickNorACaptureAllocates(t *testing.T) {
	s := newStage(t, recordFor(nil))
	s.config.ReplayLimit = 0
	s.Begin()
	s.join(0, false).stalled = true // What is sent to it is dropped, so only the match is measured.
	s.playFor(2 * time.Second)
	capture := s.capture()
	allocations := testing.AllocsPerRun(1, func() {
		for range 3 * s.config.Game.TickRate {
			s.Tick()
			capture.CopyFrom(s.Match)
		}
	})
	if allocations != 0 {
		t.Errorf("three seconds of ticks made %v allocations, and should make none", allocations)
	}
}
