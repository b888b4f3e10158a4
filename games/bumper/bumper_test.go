package bumper

import (
	"testing"

	"github.com/tickyard/tickyard/internal/netcode"
	"github.com/tickyard/tickyard/internal/sim"
	"github.com/tickyard/tickyard/internal/testgame"
	"github.com/tickyard/tickyard/pkg/fixed"
)

// newMatch seats so many players in alternate teams, as bots unless idle says so.
func newMatch(seed uint64, players int, o options, idle func(seat int) bool) (*netcode.Room, *State) {
	room := netcode.NewRoom(netcode.RoomConfig{Game: testgame.Sim(Game), Seed: seed, Options: sim.Bytes(&o), SnapshotEvery: 2})
	for seat := range players {
		room.Join(seat, netcode.Player{Team: uint8(seat % 2), Bot: idle == nil || !idle(seat)})
	}
	return room, sim.As[State](room.Frame().State())
}

func everybody(int) bool { return true }

func ended(room *netcode.Room) bool { return room.Frame().Header().Ended }

func TestBotsPlayAMatchWithGoalsAndNothingLeavesThePitch(t *testing.T) {
	for _, players := range []int{2, 8} {
		var goals [2]int
		for seed := range uint64(6) {
			room, s := newMatch(seed, players, options{120, 99}, nil)
			for !ended(room) {
				room.Tick()
				for _, b := range append(s.Players[:players:players], s.Ball) {
					if b.Pos.X.Abs() > thePitch.Half.X+thePitch.GoalDepth || b.Pos.Y.Abs() > thePitch.Half.Y {
						t.Fatalf("seed %d: a body is at %v", seed, b.Pos)
					}
				}
			}
			if ticks := room.Frame().Tick(); ticks > countdown+120*second {
				t.Errorf("seed %d: the match took %d ticks", seed, ticks)
			}
			t.Logf("%d players, seed %d: %v", players, seed, s.Score)
			goals[0], goals[1] = goals[0]+int(s.Score[0]), goals[1]+int(s.Score[1])
		}
		if min(goals[0], goals[1]) < 6 {
			t.Errorf("%d players scored %v in six matches", players, goals)
		}
	}
}

func TestABotBeatsAnIdlePlayerAndIsRankedFirst(t *testing.T) {
	room, s := newMatch(1, 2, options{120, 3}, func(seat int) bool { return seat == 0 })
	for !ended(room) {
		room.Tick()
	}
	standings := room.Standings()
	if s.Score != [2]uint8{0, 3} || s.Clock == 0 || standings[0].Rank != 2 || standings[1].Rank != 1 || standings[1].Figures["goals"] == 0 {
		t.Errorf("score %v, clock %d, standings %v", s.Score, s.Clock, standings)
	}
}

func TestAnOwnGoalCountsForTheOtherTeamAndPlayRestarts(t *testing.T) {
	room, s := newMatch(1, 2, options{120, 3}, everybody)
	for s.Phase != playing {
		room.Tick()
	}
	s.Ball.Pos, s.Ball.Vel, s.LastTouch = fixed.V(fixed.Int(-11), 0), fixed.V(-fixed.Half, 0), 0
	for range celebration + 10 {
		room.Tick()
	}
	if s.Score != [2]uint8{0, 1} || s.Goals != [seats]uint8{} || s.Phase != kickOff || !s.Ball.Pos.IsZero() {
		t.Errorf("score %v, goals %v, phase %d, ball at %v", s.Score, s.Goals, s.Phase, s.Ball.Pos)
	}
}

func TestAKickNeedsReachAndARecharge(t *testing.T) {
	g := testgame.Sim(Game)
	room, s := newMatch(1, 2, options{120, 3}, everybody)
	for s.Phase != playing {
		room.Tick()
	}
	runner, record := g.NewRunner(), g.NewRecord()
	tap := func() {
		record.Repeat(room.Frame())
		copy(record.Input(0), sim.Bytes(&Input{Kick: true}))
		g.CountPresses(record.Input(0), room.Frame().Input(0))
		runner.Step(room.Frame(), record)
	}
	tap()
	s.Players[0].Pos = fixed.V(-fixed.One, 0)
	for range kickRecharge - 1 {
		if tap(); !s.Ball.Vel.IsZero() {
			t.Fatal("the ball was kicked from afar, or before the recharge")
		}
	}
	if tap(); s.Ball.Vel.X < kickSpeed*9/10 || s.Ball.Vel.Y != 0 {
		t.Errorf("the ball left at %v", s.Ball.Vel)
	}
}

func TestAMatchEndsWhenATeamHasLeft(t *testing.T) {
	room, _ := newMatch(1, 3, options{120, 3}, everybody)
	for _, seat := range []int{0, 2} {
		room.Tick()
		if ended(room) {
			t.Fatal("it ended with both teams present")
		}
		room.Leave(seat)
	}
	if room.Tick(); !ended(room) {
		t.Error("it goes on")
	}
}

func BenchmarkTickWithEightBots(b *testing.B) {
	room, s := newMatch(1, 8, options{120, 99}, nil)
	for b.Loop() {
		s.Clock, s.Score = second, [2]uint8{}
		room.Tick()
	}
}
