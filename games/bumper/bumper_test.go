package bumper

import (
	"slices"
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/gametest"
)

func TestTheRulesAreDeterministic(t *testing.T) { gametest.Check(t, Game, gametest.Teams(2)) }

// botMatch seats so many bots, who play for two minutes whatever the score.
func botMatch(t testing.TB, seed uint64, bots int) *gametest.Match[State, Input] {
	m := gametest.Start[State, Input](t, Game, gametest.Seed(seed), gametest.Options(options{Seconds: 120, Goals: 99}))
	for seat := range bots {
		m.Join(seat, gametest.Bot())
	}
	return m
}

// kickedOff returns a match of two players, just after the countdown.
func kickedOff(t *testing.T) (*gametest.Match[State, Input], *State) {
	m := gametest.Start[State, Input](t, Game)
	m.Join(0)
	m.Join(1)
	m.Step(countdown)
	return m, m.State()
}

func TestBotsPlayAMatchWithGoalsAndNothingLeavesThePitch(t *testing.T) {
	for _, players := range []int{2, 8} {
		var goals [2]int
		for seed := range uint64(6) {
			m := botMatch(t, seed, players)
			s := m.State()
			for !m.Ended() {
				m.Step(1)
				for _, b := range append(s.Players[:players:players], s.Ball) {
					if b.Pos.X.Abs() > thePitch.Half.X+thePitch.GoalDepth || b.Pos.Y.Abs() > thePitch.Half.Y {
						t.Fatalf("seed %d: a body is at %v", seed, b.Pos)
					}
				}
			}
			if m.Now() > countdown+120*second {
				t.Errorf("seed %d: the match took %d ticks", seed, m.Now())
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
	m := gametest.Start[State, Input](t, Game, gametest.Options(options{Seconds: 120, Goals: 3}))
	m.Join(0)
	m.Join(1, gametest.Bot())
	m.Step(120 * second)
	s, idle, bot := m.State(), m.Standing(0), m.Standing(1)
	if !m.Ended() || s.Score != [2]uint8{0, 3} || idle.Rank != 2 || bot.Rank != 1 || bot.Figures["goals"] == 0 {
		t.Errorf("score %v, clock %d, standings %v and %v", s.Score, s.Clock, idle, bot)
	}
}

func TestAnOwnGoalCountsForTheOtherTeamAndPlayRestarts(t *testing.T) {
	m, s := kickedOff(t)
	s.Ball.Pos, s.Ball.Vel, s.LastTouch = fixed.V(fixed.Int(-11), 0), fixed.V(-fixed.Half, 0), 0
	m.Step(celebration + 10)
	if s.Score != [2]uint8{0, 1} || s.Goals != [seats]uint8{} || s.Phase != kickOff || !s.Ball.Pos.IsZero() {
		t.Errorf("score %v, goals %v, phase %d, ball at %v", s.Score, s.Goals, s.Phase, s.Ball.Pos)
	}
	if goals := gametest.Events[goal](m); !slices.Equal(goals, []goal{{Team: 1, Seat: 0, Own: true}}) {
		t.Errorf("the view heard of %+v", goals)
	}
}

func TestAKickNeedsReachAndARecharge(t *testing.T) {
	m, s := kickedOff(t)
	tap := func() {
		m.Input(0, Input{Kick: true})
		m.Step(1)
	}
	tap()
	s.Players[0].Pos = fixed.V(-fixed.One, 0)
	for range kickRecharge - 1 {
		tap()
		if !s.Ball.Vel.IsZero() {
			t.Fatal("the ball was kicked from afar, or before the recharge")
		}
	}
	tap()
	if s.Ball.Vel.X < kickSpeed*9/10 || s.Ball.Vel.Y != 0 {
		t.Errorf("the ball left at %v", s.Ball.Vel)
	}
}

func TestAPlayerCheersAtMostOnceASecond(t *testing.T) {
	m, _ := kickedOff(t)
	m.Command(1, cheer{Mood: 2})
	m.Command(1, cheer{Mood: 3})
	m.Step(second)
	if cheers := gametest.Events[cheered](m); !slices.Equal(cheers, []cheered{{Seat: 1, Mood: 2}}) {
		t.Errorf("the view heard of %+v", cheers)
	}
}

func TestAMatchEndsWhenATeamHasLeft(t *testing.T) {
	m, _ := kickedOff(t)
	m.Join(2, gametest.Team(0))
	for _, seat := range []int{0, 2} {
		m.Step(1)
		if m.Ended() {
			t.Fatal("it ended with both teams present")
		}
		m.Leave(seat)
	}
	m.Step(1)
	if !m.Ended() {
		t.Error("it goes on")
	}
}

func BenchmarkTickWithEightBots(b *testing.B) {
	m := botMatch(b, 1, 8)
	for s := m.State(); b.Loop(); m.Step(1) {
		s.Clock, s.Score = second, [2]uint8{}
	}
}
