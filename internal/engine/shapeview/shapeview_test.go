package shapeview

import (
	"slices"
	"testing"

	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/steptrace"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

const tickRate = 60

func at(x, y int) fixed.Vec { return fixed.V(fixed.Int(x), fixed.Int(y)) }

var (
	hammer = physics.Compound(physics.Capsule(at(0, 0), at(0, 2), fixed.One/8), physics.Rectangle(at(0, 2), fixed.One, fixed.Half, 0))
	lift   = physics.Rectangle(at(0, 0), 2*fixed.One, fixed.Half, 0).OneWay(at(0, 1))
	yard   = physics.New(physics.Config{
		Gravity: fixed.V(0, -fixed.One/100),
		Shapes:  []physics.Shape{hammer, lift},
		Level: []physics.Part{
			physics.Surface{Friction: fixed.One}.Box(at(0, -1), 80*fixed.One, 2*fixed.One),
			physics.Surface{OneWay: at(0, 1)}.Chain(at(20, 3), at(24, 3)),
			physics.Surface{Sensor: true}.Circle(at(30, 5), fixed.One),
		},
	})
	pitch = physics.NewWorld(fixed.Vec{}, physics.Surface{}.Chain(at(-5, 0), at(5, 0)))
)

type state struct {
	Bodies [4]physics.Body
	hidden physics.Body // The page cannot read it, but the view can.
	Joints [3]physics.Joint
	Round  uint8
}

// scene has its groups in another order than the state does, as a game's may.
func (s *state) scene() physics.Scene {
	return physics.Scene{Bodies: physics.Groups{physics.One(&s.hidden), s.Bodies[:]}, Joints: s.Joints[:]}
}

func stepYard(_ *game.Tick[struct{}], s *state) { yard.StepScene(nil, s.scene()) }

func placed(b physics.Body, pos fixed.Vec) physics.Body {
	b.Pos = pos
	return b
}

// A match is a game's true state, and a view of it.
type match struct {
	*View
	state *state
	truth sim.Frame
}

func newMatch(step func(*game.Tick[struct{}], *state)) match {
	g := testgame.Sim(game.Define(game.Spec[state, struct{}]{Name: "yard", TickRate: tickRate, Seats: 1, Step: step}))
	truth := g.NewFrame()
	return match{New(g), sim.As[state](truth.State()), truth}
}

func (m match) play(ticks int) {
	for range ticks {
		m.runner.Step(m.truth, m.record)
	}
}

// show traces the true frame and then loads it again, as the page does with each picture.
func (m match) show() (levelChanged bool) {
	m.Frame.Set(m.truth)
	levelChanged = m.Trace()
	m.Frame.Set(m.truth)
	return levelChanged
}

func expectKinds(t *testing.T, what string, shapes []Shape, want ...Kind) {
	t.Helper()
	var got []Kind
	for _, s := range shapes {
		got = append(got, s.Kind)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%s has the kinds %v, want %v", what, got, want)
	}
}

func expectPoints(t *testing.T, what string, s Shape, want ...fixed.Vec) {
	t.Helper()
	if !slices.Equal(s.Points, want) {
		t.Errorf("%s has the points %v, want %v", what, s.Points, want)
	}
}

func TestKindsOfShapeAreToldApart(t *testing.T) {
	m := newMatch(stepYard)
	m.state.Bodies = [...]physics.Body{
		placed(physics.Box(2*fixed.One, 2*fixed.One), at(0, 1)),
		{Pos: at(5, 5), Radius: fixed.One, Immovable: true},
		{Pos: at(10, 5), Radius: fixed.One, Sensor: true},
		placed(yard.Body(lift), at(15, 5)),
	}
	m.state.Bodies[3].Immovable = true
	m.state.hidden = placed(yard.Body(hammer), at(-10, 500))
	m.play(tickRate)
	m.show()

	level, bodies := m.Level(), m.Bodies()
	expectKinds(t, "the level", level, Level, OneWay, Sensor)
	expectKinds(t, "the state", bodies, Sleeping, Static, Sensor, OneWay, Awake, Awake)
	expect.Equal(t, "the side that the ledge blocks from", level[1].Direction, at(0, 1))
	expect.Equal(t, "the side that the lift blocks from", bodies[3].Direction, at(0, 1))
	expect.Equal(t, "the radius of the hammer's handle", bodies[4].Radius, fixed.One/8)
	expect.Equal(t, "whether Y is up", m.YIsUp(), true)
	expect.Equal(t, "whether steps are still observed", steptrace.Observer != nil, false)
}

func TestShapesAreThoseOfTheDrawnFrameAndNotOfTheTracedOne(t *testing.T) {
	m := newMatch(stepYard)
	m.state.Bodies[0] = placed(physics.Circle(fixed.One), at(0, 9))
	m.show()
	drawn := sim.As[state](m.Frame.State())
	drawn.Bodies[0].Pos = at(3, 7)
	drawn.Joints[0] = drawn.scene().Revolute(nil, &drawn.Bodies[0], at(3, 8))

	shapes := m.Bodies()
	expectKinds(t, "the state", shapes, Awake, Joint)
	expectPoints(t, "the ball", shapes[0], at(3, 7))
	expectPoints(t, "the hinge", shapes[1], at(3, 8), at(3, 8), at(3, 7), at(3, 8))
}

func TestJointsAreListedOnceWithTheEndsThatTheyStillHave(t *testing.T) {
	m := newMatch(func(tick *game.Tick[struct{}], s *state) {
		stepYard(tick, s)
		stepYard(tick, s)
	})
	s, scene := m.state, m.state.scene()
	s.hidden = placed(physics.Circle(fixed.One), at(0, 9))
	s.Bodies[1] = placed(physics.Circle(fixed.One), at(4, 9))
	s.Bodies[2] = placed(physics.Circle(fixed.One), at(8, 9))
	s.Joints[0] = scene.Prismatic(&s.hidden, &s.Bodies[1], at(2, 9), at(3, 0))
	s.Joints[2] = scene.Weld(&s.Bodies[1], &s.Bodies[2], at(6, 9))
	s.Joints[2].Broken = true
	s.Bodies[2] = physics.Body{}
	m.show()

	shapes := m.Bodies()
	expectKinds(t, "the state", shapes, Awake, Awake, Joint, BrokenJoint)
	expectPoints(t, "the slider", shapes[2], at(0, 9), at(2, 9), at(4, 9), at(2, 9))
	expect.Equal(t, "the slider's axis", shapes[2].Direction, at(1, 0))
	expectPoints(t, "the broken weld", shapes[3], at(4, 9), at(6, 9))
}

func TestTheLevelIsThatOfTheWorldLastStepped(t *testing.T) {
	m := newMatch(func(_ *game.Tick[struct{}], s *state) {
		switch s.Round {
		case 0:
			pitch.Step(nil, s.Bodies[:])
		case 1:
			yard.Step(nil, s.Bodies[:])
		}
	})
	expect.Equal(t, "a change at first", m.show(), true)
	expect.Equal(t, "a change in the same round", m.show(), false)
	expectKinds(t, "the first level", m.Level(), Level)
	expect.Equal(t, "whether Y is up with no gravity", m.YIsUp(), false)

	m.state.Round = 1
	expect.Equal(t, "a change in the next round", m.show(), true)
	m.state.Round = 2
	expect.Equal(t, "a change in a pause", m.show(), false)
	expectKinds(t, "the level in a pause", m.Level(), Level, OneWay, Sensor)
}

func TestTheLevelShowsDuringACountdown(t *testing.T) {
	m := newMatch(func(_ *game.Tick[struct{}], s *state) {
		if s.Round < 3*tickRate {
			s.Round++
			return
		}
		pitch.Step(nil, s.Bodies[:])
	})
	m.show()
	expectKinds(t, "the level", m.Level(), Level)
}

func TestBodiesThatNoStepIsGivenAreMarked(t *testing.T) {
	for name, step := range map[string]func(*game.Tick[struct{}], *state){
		"no physics": func(*game.Tick[struct{}], *state) {},
		"a copy is stepped": func(_ *game.Tick[struct{}], s *state) {
			copied := s.Bodies
			pitch.Step(nil, copied[:], nil)
		},
	} {
		m := newMatch(step)
		m.state.Bodies[0] = placed(physics.Circle(fixed.One), at(0, 9))
		m.show()
		expectKinds(t, "the state when "+name, m.Bodies(), Unstepped)
	}
}

func TestRulesAreNotRunAfterTheEnd(t *testing.T) {
	m := newMatch(func(*game.Tick[struct{}], *state) { t.Error("Step ran on a match that had ended") })
	m.truth.Header().Ended = true
	m.show()
	expectKinds(t, "the level", m.Level())
}

func TestEncodeWritesWhatThePageReads(t *testing.T) {
	got := Encode([]Shape{{Kind: OneWay, Radius: 7, Direction: fixed.V(1, -2), Points: []fixed.Vec{{X: 3, Y: 4}, {X: 5, Y: 6}}}, {Kind: BrokenJoint}})
	want := []int32{2, 5, 7, 1, -2, 2, 3, 4, 5, 6, 8, 0, 0, 0, 0}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
