// Package rules is a race for a coin through a level, seen from above.
package rules

import (
	"embed"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/level"
	"github.com/tickyard/tickyard/pkg/physics"
)

//go:embed *.go maps
var source embed.FS

// Game comes before the level on purpose: the order must not matter to rules that use it.
var Game = game.Define(game.Spec[State, Input]{
	Name: "cave", TickRate: 60, Seats: seats, Source: source,
	Init: start, Step: step, Bot: play,
})

const seats = 4

var (
	cave  = level.Load(source, "maps/sampler.tmx")
	world = physics.New(physics.Config{Level: cave.Parts(physics.Surface{})})
)

// State is all that changes.
type State struct {
	Players [seats]physics.Body
	Coin    fixed.Vec
	Taken   uint16
	Laps    uint8
	// InSight and Turns make each browser compute what the server does from the level.
	InSight [seats]bool
	Turns   [seats]uint8
}

// Input is a stick.
type Input struct {
	X, Y int8 `net:"-7..7"`
}

func start(_ *game.Match, s *State) {
	s.Coin = cave.Object("pond").Pos
	s.Laps = uint8(cave.Properties.Int("laps"))
}

func step(t *game.Tick[Input], s *State) {
	spawns := cave.Objects("spawn")
	for seat := range t.Joins() {
		s.Players[seat] = physics.Body{Radius: fixed.One * 2 / 5, Drag: fixed.One / 6, Upright: true}
		s.Players[seat].Teleport(spawns[seat%len(spawns)].Pos.Add(fixed.V(0, fixed.Int(seat/len(spawns)))))
	}
	for seat, in := range t.Inputs() {
		me := &s.Players[seat]
		me.Vel = me.Vel.Add(fixed.V(fixed.Ratio(int(in.X), 300), fixed.Ratio(int(in.Y), 300)))
		var room [8]fixed.Vec
		path, _ := cave.Path(room[:0], me.Pos, s.Coin, 50)
		s.Turns[seat] = uint8(len(path))
		s.InSight[seat] = cave.LineOfSight(me.Pos, s.Coin)
		if me.Pos.Dist(s.Coin) < fixed.One {
			s.Taken++
			s.Coin = spawns[int(s.Taken)%len(spawns)].Pos
		}
	}
	world.Step(nil, s.Players[:])
}

func play(b *game.Bot, s *State) Input {
	me := &s.Players[b.Seat()]
	path, _ := cave.Path(nil, me.Pos, s.Coin, 500)
	if len(path) == 0 {
		return Input{}
	}
	stick := path[0].Sub(me.Pos).Unit().Scale(7 * fixed.One)
	return Input{int8(stick.X.Round()), int8(stick.Y.Round())}
}
