// Package rules is derby: six carts race over hills, a see-saw and a rope bridge. A driver whose
// head touches the ground is thrown out, and starts again from the last checkpoint.
//
// Carts pass through each other, but they all weigh on the same see-saw and the same bridge.
// Y points down, as it does in Tiled, so a positive angle dips a cart's nose.
package rules

import (
	"embed"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

//go:embed *.go maps
var source embed.FS

// Game is what the server and every browser run.
var Game = game.Define(game.Spec[State, Input]{
	Name: "derby", TickRate: second, Seats: seats, Source: source,
	Init: start, Step: step, Bot: play, Show: show, Standing: standing,
	Events: []any{crashed{}, flipped{}},
})

const seats = 6

// Times are in ticks.
const (
	second = 60

	countdown = 3 * second
	timeLimit = 120 * second
	// The race ends graceTime after the winner finishes, or coolDownTime after the last cart does.
	graceTime    = 20 * second
	coolDownTime = 2 * second
)

// State is all that changes.
type State struct {
	Racers [seats]Racer
	// Parts holds partsPerCart bodies for each seat in turn.
	Parts  [seats * partsPerCart]physics.Body
	SeeSaw physics.Body
	Planks [planks]physics.Body
	// Joints holds jointsPerCart joints for each seat in turn, and then those of the course.
	Joints [seats*jointsPerCart + courseJoints]physics.Joint

	StartsAt, EndsAt uint32
}

// Input is two axes and a button.
type Input struct {
	Drive int8 `net:"-1..1"` // 1 is forward
	Lean  int8 `net:"-1..1"` // 1 dips the nose
	Boost bool
}

type (
	crashed struct {
		Seat uint8
		At   fixed.Vec
	}
	flipped struct{ Seat uint8 }
)

// The scene's groups of bodies.
const (
	partsGroup = iota
	seeSawGroup
	planksGroup
)

func (s *State) scene() physics.Scene {
	return physics.Scene{
		Bodies: physics.Groups{partsGroup: s.Parts[:], seeSawGroup: physics.One(&s.SeeSaw), planksGroup: s.Planks[:]},
		Joints: s.Joints[:],
	}
}

func start(_ *game.Match, s *State) {
	s.StartsAt = countdown
	s.EndsAt = countdown + timeLimit
	buildCourse(s)
}

func step(t *game.Tick[Input], s *State) {
	for seat := range t.Leaves() {
		s.cart(seat).remove()
	}
	for seat := range t.Joins() {
		s.Racers[seat] = Racer{Fuel: fullTank / 2}
		s.cart(seat).place(s.scene(), checkpoints[0].Pos.Sub(fixed.V(fixed.Ratio(seat, 2), 0)))
	}
	for seat, in := range t.Inputs() {
		if t.Now() < s.StartsAt {
			s.cart(seat).brake()
		} else {
			race(t, s, seat, in)
		}
		s.Racers[seat].AirTime++
	}

	world.StepScene(func(c physics.Contact) {
		// A contact's first body is the earlier one in the scene, so a cart's part is always A.
		if c.A.Group == partsGroup {
			touch(t, s, c.A.Index/partsPerCart, c.A.Index%partsPerCart)
		}
	}, s.scene())

	if allFinished(t, s) {
		s.EndsAt = min(s.EndsAt, t.Now()+coolDownTime)
	}
	if t.Now() >= s.EndsAt {
		t.End()
	}
}

func allFinished(t *game.Tick[Input], s *State) bool {
	for seat := range t.Seats() {
		if s.Racers[seat].Time == 0 {
			return false
		}
	}
	return true
}

// show leaves every cart predicted, since they share the see-saw and the bridge.
func show(v *game.View, s *State) {
	v.Pawn(&s.cart(v.Seat()).parts[chassis])
	// By default a body jumps when it is off by twice its own width, so a head would jump before its cart.
	for i := range s.Parts {
		v.SnapBeyond(&s.Parts[i], 2*cartLength, 0)
	}
}

// standing ranks those who finished by their time, and the rest by how far they came.
func standing(_ *game.Match, s *State, seat int) game.Standing {
	r := &s.Racers[seat]
	points := r.Furthest.Floor()
	if r.Time > 0 {
		points = finish.Pos.X.Floor() + 1 + timeLimit - int(r.Time)
	}
	return game.Standing{Points: points, Figures: map[string]int{"flips": int(r.Flips), "crashes": int(r.Crashes)}}
}
