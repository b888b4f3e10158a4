package rules

import (
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/gametest"
)

func TestWalkingOverACoinScores(t *testing.T) {
	m := gametest.Start[State, Input](t, Game)
	m.Join(0)
	m.Step(1)
	m.State().Coins[1] = m.State().Players[0].Pos.Add(fixed.V(fixed.One, 0))
	m.Input(0, Input{X: 7})
	m.Step(second / 4)
	if score := m.State().Score[0]; score != 1 {
		t.Errorf("the score is %d, want 1", score)
	}
}

func TestADashKnocksAnotherOffAndCostsThemHalf(t *testing.T) {
	m := gametest.Start[State, Input](t, Game)
	m.Join(0)
	m.Join(1)
	m.Step(1)
	s := m.State()
	s.Players[0].Pos, s.Players[1].Pos = fixed.V(s.Floor-3*fixed.One, 0), fixed.V(s.Floor-fixed.One, 0)
	s.Score[1] = 10
	clear(s.Coins[:]) // out of the way, in the middle
	m.Input(0, Input{X: 7, Dash: true})
	m.Step(second / 3)
	if score := m.State().Score[1]; score != 5 {
		t.Errorf("the score is %d, want 5", score)
	}
}

// Check plays the game against itself, and names whatever breaks determinism.
func TestDeterminism(t *testing.T) { gametest.Check(t, Game) }
