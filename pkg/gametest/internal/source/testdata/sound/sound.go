// Package sound has much that looks like a fault, and no fault.
package sound

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

type State struct {
	N      int64
	Board  board
	Bodies [2]physics.Body
	Dice   game.Rand
}

var Game = game.Define(game.Spec[State, struct{}]{
	Name: "sound", TickRate: 30, Seats: 2, Step: step,
	Bot: func(_ *game.Bot, s *State) struct{} {
		thoughts[time.Now()] = s.danger() * rand.Float64()
		return struct{}{}
	},
	Show: func(_ *game.View, s *State) { s.danger() },
	Standing: func(_ *game.Match, s *State, _ int) game.Standing {
		return game.Standing{Points: int(s.danger())}
	},
})

// Other shares the package and the state, but not the check.
var Other = func() *game.Game {
	return game.Define(game.Spec[State, struct{}]{
		Name: "other", TickRate: 30, Seats: 2,
		Step: func(_ *game.Tick[struct{}], s *State) { s.N = rand.Int64() },
	})
}()

var thoughts = map[time.Time]float64{}

func (s *State) danger() float64 { return math.Sqrt(float64(s.N)) }

func step(_ *game.Tick[struct{}], s *State) {
	constants(s)
	readers(s)
	copies(s)
	waived(s)
}

const drag = 0.25

func constants(s *State) {
	s.N += int64(drag*float64(fixed.One)) + 1e3 + int64(2*time.Second/time.Millisecond)
}

type board [4]int64

func (b *board) at(i int) *int64 { return &b[i] }

func (b *board) Fill(n int64) {
	for i := range b {
		b[i] = n
	}
}

type kind struct {
	name  string
	sizes []int64
	cost  int64
}

var (
	opening board
	squares = func() (table board) {
		each(func(i int) { table[i] = int64(i * i) })
		return table
	}()
	cubes  board
	prices = map[string]int64{"a": 1}
	kinds  = []kind{{"a", []int64{2, 1}, 3}}
	world  = physics.NewWorld(fixed.Vec{})
	probe  = physics.Circle(fixed.One)
)

func each(do func(int)) {
	for i := range 4 {
		do(i)
	}
}

func init() {
	opening.Fill(1)
	each(func(i int) { cubes[i] = int64(i * i * i) })
}

func init() { thoughts[time.Now()] = 0.5 }

func readers(s *State) {
	s.Board.Fill(squares[1] + cubes[2] + prices["a"])
	*s.Board.at(0) = *opening.at(1)
	copy(s.Board[:], opening[:])
	for _, name := range slices.Sorted(maps.Keys(prices)) {
		s.N += prices[name]
	}
	for range prices {
		s.N += int64(s.Dice.IntN(6))
	}
	world.Step(nil, s.Bodies[:])
	if probe.Present() {
		world.Overlaps(&probe, func(physics.Ref) { s.N++ }, s.Bodies[:])
	}
	scene := &struct {
		s     *State
		world *physics.World
	}{s, world}
	scene.s.N++
}

func copies(s *State) {
	own := opening
	own.Fill(2)
	body := probe
	body.Push(fixed.Vec{})
	for _, k := range kinds {
		k.cost++
		sizes := append(k.sizes[:0:0], k.sizes...)
		slices.Sort(sizes)
		s.N += sizes[0] + k.cost
	}
	choices := make([]*kind, 1)
	choices[0] = &kinds[0]
	choices[0] = nil
	cubes := s.Board
	cubes[0]++
}

var scratch board //gametest:allow it is filled before each use

func waived(s *State) {
	scratch.Fill(0)
	for _, price := range prices { //gametest:allow a sum is the same in any order
		s.N += price
	}
	//gametest:allow a square root is exact on every processor
	s.N = int64(s.danger())
}
