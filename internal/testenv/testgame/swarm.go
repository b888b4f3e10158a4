package testgame

import (
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

// SwarmState is a match of [Swarm].
type SwarmState struct {
	Players [Seats]physics.Body
	Motes   [300]physics.Body
}

// Stick is the input of [Swarm] and [Arena].
type Stick struct {
	X, Y int8 `net:"-7..7"`
}

func (s Stick) vec() fixed.Vec { return fixed.V(fixed.Ratio(int(s.X), 7), fixed.Ratio(int(s.Y), 7)) }

// wander holds a direction for a third of a second on average, as a person might.
func wander[S any](b *game.Bot, _ *S) Stick {
	if b.Rand().IntN(20) > 0 {
		return game.Held[Stick](b)
	}
	return Stick{int8(b.Rand().IntN(15) - 7), int8(b.Rand().IntN(15) - 7)}
}

const swarmHalf = 20 * fixed.One

var swarmWorld = physics.NewWorld(fixed.Vec{}, physics.Surface{}.Loop(
	fixed.V(-swarmHalf, -swarmHalf), fixed.V(swarmHalf, -swarmHalf), fixed.V(swarmHalf, swarmHalf), fixed.V(-swarmHalf, swarmHalf)))

// Swarm has players push through 300 circles and boxes that never rest.
var Swarm = game.Define(game.Spec[SwarmState, Stick]{
	Name: "swarm", TickRate: 60, Seats: Seats,
	Init: func(m *game.Match, s *SwarmState) {
		for i := range s.Motes {
			mote := physics.Circle(fixed.Ratio(1, 4))
			if i%10 == 0 {
				mote = physics.Box(fixed.Half, fixed.Half)
			}
			mote.Mass, mote.Restitution, mote.Friction = fixed.Half, fixed.One, fixed.Half
			mote.Pos = fixed.V(fixed.Int(i%20*2-19), fixed.Int(i/20*2-12))
			mote.Vel = fixed.Polar(m.Rand().Between(-fixed.Pi, fixed.Pi), fixed.Ratio(1, 15))
			s.Motes[i] = mote
		}
	},
	Step: func(t *game.Tick[Stick], s *SwarmState) {
		for seat := range t.Joins() {
			s.Players[seat] = physics.Body{Radius: fixed.Half, Mass: fixed.One, Drag: fixed.Ratio(1, 11), Pos: fixed.V(fixed.Int(2*seat), fixed.Int(-16))}
		}
		for seat, in := range t.Inputs() {
			s.Players[seat].Vel = s.Players[seat].Vel.Add(in.vec().Scale(fixed.Ratio(1, 100)))
		}
		for i := range s.Motes {
			s.Motes[i].Vel = s.Motes[i].Vel.Unit().Scale(fixed.Ratio(1, 15))
		}
		swarmWorld.Step(nil, s.Players[:], s.Motes[:])
	},
	Bot:  wander[SwarmState],
	Show: func(v *game.View, s *SwarmState) { v.Pawn(&s.Players[v.Seat()]) },
})
