package rules

import (
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/gametest"
)

// meeting has two blobs of some weights, with the first heading for the second.
func meeting(t *testing.T, first, other uint16) *gametest.Match[State, Input] {
	m := gametest.Start[State, Input](t, Game)
	m.Join(0)
	m.Join(1)
	m.Step(shieldTime)
	s := m.State()
	for y := range s.Crumbs {
		for x := range s.Crumbs[y] {
			s.Crumbs[y][x].Ripe = 1000 * second
		}
	}
	s.Blobs[0].Weight, s.Blobs[1].Weight = first, other
	s.Bodies[0].Pos, s.Bodies[1].Pos = fixed.V(cell, cell), fixed.V(2*cell, cell)
	m.Input(0, Input{X: 7})
	return m
}

func TestTheHeavierSwallowsTheLighterWhoHatchesAgain(t *testing.T) {
	m := meeting(t, 30, 20)
	m.Step(second)
	if got, b := gametest.Events[swallowed](m), m.State().Blobs; len(got) != 1 || got[0].Seat != 1 || b[0].Weight != 40 || b[1].Dead == 0 {
		t.Fatalf("the events are %v, and the blobs %+v", got, b[:2])
	}
	m.Step(deadTime)
	if b := m.State().Blobs[1]; b.Weight != newborn || b.Shield == 0 || m.Standing(1).Points != 20 || m.Standing(0).Figures["swallowed"] != 1 {
		t.Errorf("it came back as %+v", b)
	}
}

func TestNearEqualsAndThoseWhoAreAwayAreOnlyPushed(t *testing.T) {
	away := meeting(t, 90, 20)
	away.Away(1, true)
	for _, m := range []*gametest.Match[State, Input]{meeting(t, 29, 20), away} {
		m.Step(second)
		if s := m.State(); s.Blobs[1].Weight != 20 || s.Bodies[1].Pos.X <= 2*cell {
			t.Errorf("it is %+v at %v", s.Blobs[1], s.Bodies[1].Pos)
		}
	}
}

func TestAnUpgradeMustBeEarned(t *testing.T) {
	m := meeting(t, 10, 10)
	for range 2 { // it hatched with one pick
		m.Command(0, upgrade{magnet})
		m.Step(1)
	}
	s := m.State()
	s.Blobs[0].Growth, s.Crumbs[1][1] = crumbsALevel-1, Crumb{Pos: s.Bodies[0].Pos}
	for _, kind := range []uint8{swift, swift, spring} {
		m.Step(1)
		m.Command(0, upgrade{kind})
	}
	m.Step(1)
	if b := m.State().Blobs[0]; b.Ranks != [upgrades]uint8{swift: 1, magnet: 1} || b.Picks != 0 || b.Weight != 11 {
		t.Errorf("it is %+v", b)
	}
}

func TestDeterminism(t *testing.T) { gametest.Check(t, Game) }
