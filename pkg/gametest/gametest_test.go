package gametest

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
)

type (
	input = testgame.Input
	tally = Match[testgame.State, input]
)

func start(t testing.TB, options ...Option) *tally {
	return Start[testgame.State, input](t, testgame.Game, options...)
}

// A failureRecorder is a test that only notes how it failed.
type failureRecorder struct {
	testing.TB
	failures []string
}

func (w *failureRecorder) Errorf(format string, args ...any) {
	w.failures = append(w.failures, fmt.Sprintf(format, args...))
}

func (w *failureRecorder) Fatalf(format string, args ...any) {
	w.Errorf(format, args...)
	runtime.Goexit()
}

func failures(t *testing.T, test func(testing.TB)) string {
	w, done := &failureRecorder{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(w)
	}()
	<-done
	return strings.Join(w.failures, "\n")
}

func TestAnInputHoldsAndItsPressFiresOnce(t *testing.T) {
	m := start(t)
	m.Join(2)
	m.Input(2, input{Tap: true})
	m.Input(2, input{X: 100}) // keeps the press, and is clamped to 1
	m.Step(5)
	s := m.State()
	expect.Equal(t, "taps", s.Taps[2], 1)
	expect.Equal(t, "the position", s.Pawns[2].Pos.X, 5*testgame.Speed)
	expect.Equal(t, "the tick", m.Now(), 5)
	for range 40 { // past the wrap of the press counter
		m.Input(2, input{Tap: true})
		m.Step(1)
	}
	expect.Equal(t, "taps after 40 more", s.Taps[2], 41)
	expect.Equal(t, "the position after letting go", s.Pawns[2].Pos.X, 5*testgame.Speed)
}

func TestASeatChangesHandsWithNothingLeftOver(t *testing.T) {
	m := start(t)
	s := m.State()
	m.Join(0, PlayerData(testgame.Look{Skin: 7}))
	m.Join(1)
	m.Leave(1) // No tick has passed, so the rules never see this player.
	m.Input(0, input{X: 1, Tap: true})
	m.Step(1)
	expect.Equal(t, "the first player's skin", s.Skins[0], 7)
	expect.Equal(t, "the second seat has a pawn", s.Pawns[1].Present(), false)
	expect.Equal(t, "leavers at first", s.Leavers, 0)
	m.Command(0, testgame.Say{Digit: 1})
	m.Join(0)
	m.Step(2)
	expect.Equal(t, "the next player's skin", s.Skins[0], 1)
	expect.Equal(t, "leavers after the change", s.Leavers, 1)
	expect.Equal(t, "taps", s.Taps[0], 1)
	expect.Equal(t, "the digits said by the player who left", s.Said[0], 0)
	expect.Equal(t, "the new pawn is at the origin", s.Pawns[0].Pos.IsZero(), true)
	m.Leave(0)
	m.Step(2)
	expect.Equal(t, "leavers at the end", s.Leavers, 2)
	expect.Equal(t, "the first seat has a pawn", s.Pawns[0].Present(), false)
}

func TestCommandsArriveInOrderAndWaitWhileAway(t *testing.T) {
	m := start(t)
	s := m.State()
	m.Join(0)
	for _, digit := range []uint8{4, 2, 200} {
		m.Command(0, testgame.Say{Digit: digit})
	}
	m.Step(2)
	m.Input(0, input{X: 1})
	m.Away(0, true)
	m.Step(3)
	expect.Equal(t, "the digits said before going away", s.Said[0], 42)
	expect.Equal(t, "away", s.Away[0], true)
	expect.Equal(t, "the pawn stood still while away", s.Pawns[0].Pos.IsZero(), true)
	m.Away(0, false)
	m.Step(1)
	expect.Equal(t, "the digits said after coming back", s.Said[0], 429)
	expect.Equal(t, "away", s.Away[0], false)
	expect.Equal(t, "the pawn stood still after coming back", s.Pawns[0].Pos.IsZero(), false)
}

func TestEventsAreThoseOfTheLastStep(t *testing.T) {
	m := start(t)
	for seat := range 2 {
		m.Join(seat)
		m.Input(seat, input{Tap: true})
	}
	m.Step(3)
	if got, want := Events[testgame.Tapped](m), []testgame.Tapped{{Seat: 0}, {Seat: 1}}; !slices.Equal(got, want) {
		t.Errorf("got the events %v, want %v", got, want)
	}
	m.Step(1)
	if Events[testgame.Tapped](m) != nil {
		t.Errorf("after a quiet step, got the events %v, want none", Events[testgame.Tapped](m))
	}
}

func TestABotPlaysToTheEndAsItsSeedSays(t *testing.T) {
	play := func(seed uint64) int {
		m := start(t, Seed(seed), Options(testgame.Options{EndAt: 6000}))
		m.Join(0)
		m.Join(5, Bot())
		m.Step(10_000)
		idle, bot := m.Standing(0), m.Standing(5)
		expect.Equal(t, "ended", m.Ended(), true)
		expect.Equal(t, "the last tick", m.Now(), 6000)
		expect.Equal(t, "the idle player's rank", idle.Rank, 2)
		expect.Equal(t, "the bot's rank", bot.Rank, 1)
		expect.Equal(t, "the bot's skin", bot.Figures["skin"], 1)
		return bot.Points
	}
	if a, b, c := play(1), play(1), play(2); a != b || a == c {
		t.Errorf("seeds 1, 1 and 2 gave %d, %d and %d, want only the first two equal", a, b, c)
	}
}

func TestTeams(t *testing.T) {
	for want, options := range map[string][]Option{"0 1 2 9": nil, "0 1 0 9": {Teams(2)}} {
		m := start(t, options...)
		m.Join(0)
		m.Join(1)
		m.Join(2)
		m.Join(3, Team(9))
		m.Step(1)
		seats := m.local.frame.Seats()
		if got := fmt.Sprint(seats[0].Team, seats[1].Team, seats[2].Team, seats[3].Team); got != want {
			t.Errorf("teams %s, want %s", got, want)
		}
	}
}

func TestAMistakeInATestIsExplained(t *testing.T) {
	for want, mistake := range map[string]func(testing.TB, *tally){
		"call Start[testgame.State, testgame.Input]":               func(t testing.TB, _ *tally) { Start[int, input](t, testgame.Game) },
		"Options was given a int, but Spec.Options is a testgame.": func(t testing.TB, _ *tally) { start(t, Options(3)) },
		"there cannot be 0 teams":                                  func(t testing.TB, _ *tally) { start(t, Teams(0)) },
		"big has no bot":                                           func(t testing.TB, _ *tally) { Start[testgame.BigState, input](t, testgame.Big).Join(0, Bot()) },
		"there is no seat 8; tally has seats 0 to 7":               func(_ testing.TB, m *tally) { m.Join(8) },
		"there is no seat -1":                                      func(_ testing.TB, m *tally) { m.Leave(-1) },
		"there is no team 256":                                     func(_ testing.TB, m *tally) { m.Join(2, Team(256)) },
		"data.Skin is outside the range":                           func(_ testing.TB, m *tally) { m.Join(2, PlayerData(testgame.Look{Skin: 10})) },
		"seat 2 is empty; call Join(2) first":                      func(_ testing.TB, m *tally) { m.Input(2, input{}) },
		"a bot plays seat 1":                                       func(_ testing.TB, m *tally) { m.Input(1, input{}) },
		"*testgame.Say is not listed in Spec.Comm":                 func(_ testing.TB, m *tally) { m.Command(0, &testgame.Say{}) },
		"testgame.Say is not listed in Spec.Events":                func(_ testing.TB, m *tally) { Events[testgame.Say](m) },
		"seat 0 had no player in tick 0":                           func(_ testing.TB, m *tally) { m.Standing(0) },
	} {
		got := failures(t, func(t testing.TB) {
			m := start(t)
			m.Join(0)
			m.Join(1, Bot())
			mistake(t, m)
		})
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
