package rules

import (
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/gametest"
)

type match = gametest.Match[State, Input]

// solo returns a match with one cart, which is about to start from a point of the ground.
func solo(t *testing.T, ground fixed.Vec) *match {
	m := gametest.Start[State, Input](t, Game)
	m.Join(0)
	m.Step(countdown - 1)
	m.State().cart(0).place(m.State().scene(), ground)
	return m
}

// stepUntil fails the test if a condition does not come true within a minute.
func stepUntil(t *testing.T, m *match, what string, done func() bool) {
	t.Helper()
	for tick := 0; !done(); tick++ {
		if tick == 60*second || m.Ended() {
			t.Fatalf("gave up waiting for %s, with the racer at %+v", what, m.State().Racers[0])
		}
		m.Step(1)
	}
}

func TestNobodyStartsBeforeTheCountdownEnds(t *testing.T) {
	m := gametest.Start[State, Input](t, Game)
	m.Join(0)
	m.Input(0, Input{Drive: 1, Boost: true})
	m.Step(countdown - 1)
	if moved := m.State().Parts[chassis].Pos.X - checkpoints[0].Pos.X; moved.Abs() > fixed.One/10 {
		t.Errorf("the cart has moved by %v, want it on the line", moved)
	}
}

func TestBotsFinishAndAreRankedByTime(t *testing.T) {
	for seed := range uint64(4) {
		m := gametest.Start[State, Input](t, Game, gametest.Seed(seed))
		for seat := range seats {
			m.Join(seat, gametest.Bot())
		}
		stepUntil(t, m, "the end", m.Ended)
		racers := m.State().Racers
		for seat, r := range racers {
			if r.Time == 0 {
				t.Errorf("seed %d: seat %d did not finish: %+v", seed, seat, r)
			}
			if ahead := m.Standing(seat).Rank < m.Standing(0).Rank; ahead != (r.Time < racers[0].Time) {
				t.Errorf("seed %d: seat %d took %d ticks and seat 0 took %d, but they rank the other way", seed, seat, r.Time, racers[0].Time)
			}
		}
	}
}

func TestTheRaceDoesNotWaitForACartThatStandsStill(t *testing.T) {
	m := solo(t, checkpoints[len(checkpoints)-1].Pos)
	m.Join(1)
	m.Input(0, Input{Drive: 1})
	stepUntil(t, m, "the end", m.Ended)
	if want := countdown + m.State().Racers[0].Time + graceTime; m.Now() != want {
		t.Errorf("it ended in tick %d, want %d", m.Now(), want)
	}
	if rank := m.Standing(1).Rank; rank != 2 {
		t.Errorf("the cart that stood still has the rank %d, want 2", rank)
	}
}

// A cart that could not clear the next obstacle from a checkpoint would be stuck there for the rest of the race.
func TestEveryCheckpointLeadsOnWithNoBoost(t *testing.T) {
	for i, checkpoint := range checkpoints {
		m := solo(t, checkpoint.Pos)
		r := &m.State().Racers[0]
		r.Checkpoint = uint8(i)
		m.Input(0, Input{Drive: 1})
		stepUntil(t, m, "the next checkpoint", func() bool { return int(r.Checkpoint) > i || r.Time > 0 })
	}
}

func TestACartTipsTheSeeSawWhichThenComesBack(t *testing.T) {
	m := solo(t, checkpoints[1].Pos)
	s := m.State()
	m.Input(0, Input{Drive: 1})
	stepUntil(t, m, "the far end to go down", func() bool { return s.SeeSaw.Angle > 0 })
	stepUntil(t, m, "the near end to go down", func() bool { return s.SeeSaw.Angle < seeSaw.Angle+fixed.One/50 })
}

func TestTheBridgeBendsUnderSixCartsAndHoldsThem(t *testing.T) {
	m := gametest.Start[State, Input](t, Game)
	for seat := range seats {
		m.Join(seat)
	}
	m.Step(1)
	s := m.State()
	unloaded := s.Planks[1].Pos
	for seat := range seats {
		s.cart(seat).place(s.scene(), unloaded.Sub(fixed.V(0, fixed.Half)))
	}
	var sag fixed.Num
	for range 10 * second {
		m.Step(1)
		sag = max(sag, s.Planks[1].Pos.Y-unloaded.Y)
	}
	if sag < fixed.One/10 {
		t.Errorf("the plank went down by %v, want at least 0.1", sag)
	}
	for seat, r := range s.Racers {
		if r.Crashes > 0 {
			t.Errorf("seat %d has crashed", seat)
		}
	}
}

func TestADriverWhoCrashesIsThrownOutAndStartsAgain(t *testing.T) {
	for name, scene := range map[string]struct {
		ground fixed.Vec
		input  Input
	}{
		"on their head": {checkpoints[0].Pos, Input{Drive: 1, Lean: -1}},
		"in the water":  {waters[1].Pos, Input{}},
	} {
		m := solo(t, scene.ground)
		r, c := &m.State().Racers[0], m.State().cart(0)
		m.Input(0, scene.input)
		stepUntil(t, m, "a crash "+name, func() bool { return len(gametest.Events[crashed](m)) > 0 })
		if c.joint(torso).Present() {
			t.Errorf("%s: the driver is still in the seat", name)
		}
		m.Input(0, Input{})
		m.Step(tumbleTime)
		if distance := c.parts[chassis].Pos.Dist(checkpoints[r.Checkpoint].Pos); distance > fixed.One {
			t.Errorf("%s: the cart is %v from its checkpoint, want it there", name, distance)
		}
		if !c.joint(torso).Present() {
			t.Errorf("%s: the driver is not back in the seat", name)
		}
	}
}

func TestAFlipOffTheLastRampFillsTheTank(t *testing.T) {
	m := solo(t, checkpoints[len(checkpoints)-1].Pos)
	r := &m.State().Racers[0]
	ramp := waters[len(waters)-1]
	m.Input(0, Input{Drive: 1})
	stepUntil(t, m, "the jump", func() bool { return r.Furthest > ramp.Pos.X-ramp.Size.X/2 })
	m.Input(0, Input{Drive: 1, Lean: -1})
	stepUntil(t, m, "most of a turn", func() bool { return r.Turned < -4*fixed.One })
	m.Input(0, Input{Drive: 1})
	r.Fuel = 0
	stepUntil(t, m, "the flip", func() bool { return len(gametest.Events[flipped](m)) > 0 })
	if r.Fuel != fullTank {
		t.Errorf("the tank holds %d, want %d", r.Fuel, fullTank)
	}
	stepUntil(t, m, "the finish", func() bool { return r.Time > 0 })
	if r.Crashes > 0 {
		t.Errorf("the driver crashed %d times, want a clean landing", r.Crashes)
	}
}

func TestDeterminism(t *testing.T) { gametest.Check(t, Game) }
