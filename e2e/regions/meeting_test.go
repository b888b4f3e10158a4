package regions

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// noticeTime is how long a plan takes from a ticket's queue to the directory, and back to its client.
const noticeTime = 7 * time.Second

func TestTwoLonePlayersMeetAfterOneMoveWhoeverPlansFirst(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newSeededStage(t, seed)
			ada := s.connect("ada", eu, nearEU).queue("duel")
			s.Run(s.Between(0, time.Second))
			bo := s.connect("bo", us, nearUS).queue("duel")
			ada.travelTime, bo.travelTime = s.Between(0, 3*time.Second), s.Between(0, 3*time.Second)
			s.Run(4 * time.Second)
			expect.Equal(t, "moves before move_after", len(ada.moves)+len(bo.moves), 0)

			s.await("a seat", noticeTime+5*time.Second, func() bool { return ada.seat != nil })
			s.expectMatch(ada.region, time.Second, ada, bo)
			expect.Equal(t, "moves", len(ada.moves)+len(bo.moves), 1)
			expect.Equal(t, "whether it is rated", ada.seat.Rated, true)
		})
	}
}

func TestFarPlayersMeetBetweenThemOnceTheCapHasWidenedEnough(t *testing.T) {
	s := newStage(t)
	ada, kim := s.connect("ada", eu, nearEU).queue("duel"), s.connect("kim", asia, nearAsia).queue("duel")
	s.Run(6 * time.Second) // By then the cap has come from 100 ms to Kim's 160.
	kim.expectMoves()
	s.expectMatch(us, noticeTime, ada, kim)
	ada.expectMoves("us players")
	kim.expectMoves("us players")
}

func TestNobodyIsMovedBeyondTheLatencyLimit(t *testing.T) {
	s := newStage(t)
	ada, bo := s.connect("ada", eu, nearEU).queue("tight"), s.connect("bo", us, nearUS).queue("tight")
	s.Run(time.Minute)
	ada.expectMoves()
	bo.expectMoves()
}

func TestOthersComeToAPlayerWhoCannotOrWillNotMove(t *testing.T) {
	for name, queueInEU := range map[string]func(*stage) *player{
		"a released client": func(s *stage) *player { return s.connect("ada", eu, nil).queue("duel") },
		"a region chosen by hand": func(s *stage) *player {
			return s.connect("ada", eu, nearUS).ask(control.Message{Type: control.Queue, Queue: "duel", Region: eu})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			ada := queueInEU(s)
			s.Run(10 * time.Second)
			s.expectMatch(eu, 5*time.Second+noticeTime, ada, s.connect("bo", us, nearUS).queue("duel"))
		})
	}
}

func TestAPlayerWhoCannotReachTheMeetingIsVisitedInstead(t *testing.T) {
	s := newStage(t)
	bo := s.connect("bo", us, nearUS).queue("duel")
	bo.travelTime = time.Hour
	s.Run(2 * time.Second) // Bo is the first who may be moved, whichever region plans first.
	ada := s.connect("ada", eu, control.Latencies{eu: 10, us: 90}).queue("duel")
	s.await("Bo to be sent to eu", 5*time.Second+noticeTime, func() bool { return bo.region == eu })

	bo.travelTime = 0
	bo.pending.LatencyMS = control.Latencies{us: 10}
	bo.goTo(us, bo.transfer)
	s.expectMatch(us, cluster.MeetingLease+noticeTime, ada, bo)
}

func TestLonePlayersOfEveryRegionAllFindMatches(t *testing.T) {
	homes := []struct {
		region    string
		latencies control.Latencies
	}{{eu, nearEU}, {us, nearUS}, {asia, nearAsia}}
	for seed := range uint64(10) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newSeededStage(t, seed)
			var players []*player
			for i := range 8 {
				home := homes[s.Between(0, time.Second)%3]
				p := s.connect(fmt.Sprint("player", i), home.region, home.latencies).queue("quad")
				p.travelTime = s.Between(0, 2*time.Second)
				players = append(players, p)
				s.Run(s.Between(0, 4*time.Second))
			}
			s.await("everybody's seat", time.Minute, func() bool {
				return !slices.ContainsFunc(players, func(p *player) bool { return p.seat == nil })
			})
			for _, p := range players {
				expect.AtMost(t, fmt.Sprint("the moves of ", p), len(p.moves), 2)
			}
		})
	}
}

func TestALonePlayerIsMovedToARunningMatchThatHasSpace(t *testing.T) {
	s := newStage(t)
	first, second := s.connect("first", us, nearUS).queue("drop-in"), s.connect("second", us, nearUS).queue("drop-in")
	s.expectMatch(us, time.Second, first, second)
	s.expectMatch(us, 5*time.Second+noticeTime, first, s.connect("ada", eu, nearEU).queue("drop-in"))
}

func TestAPartyIsMovedWholeToMeetAnother(t *testing.T) {
	s := newStage(t)
	here := s.formParty("", s.connect("ada", eu, nearEU), s.connect("al", eu, nearEU))
	there := s.formParty("", s.connect("bo", us, nil), s.connect("bea", us, nil))
	here[0].queue("quad")
	there[0].queue("quad")
	s.expectMatch(us, 5*time.Second+noticeTime, slices.Concat(here, there)...)
	here[1].expectMoves("us players")
}

func TestNobodyIsMovedToAClosedRegion(t *testing.T) {
	s := newStage(t)
	s.close(us)
	ada, kim := s.connect("ada", eu, nearEU).queue("duel"), s.connect("kim", asia, nearAsia).queue("duel")
	s.await("a seat", 15*time.Second+noticeTime, func() bool { return ada.seat != nil })
	s.expectMatch(ada.region, time.Second, ada, kim)
	expect.Equal(t, "moves", len(ada.moves)+len(kim.moves), 1)
}
