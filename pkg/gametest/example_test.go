package gametest_test

import (
	"fmt"
	"testing"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/gametest"
)

type (
	State    struct{ Steps [2]uint8 }
	Input    struct{ Step game.Press }
	Finished struct{ Seat uint8 }
)

// Game is a race: the first to tap three times wins.
var Game = game.Define(game.Spec[State, Input]{
	Name: "race", TickRate: 30, Seats: 2, Events: []any{Finished{}},
	Step: func(t *game.Tick[Input], s *State) {
		for seat, in := range t.Inputs() {
			if in.Step {
				s.Steps[seat]++
			}
			if s.Steps[seat] == 3 {
				game.Emit(t, Finished{uint8(seat)})
				t.End()
			}
		}
	},
	Standing: func(_ *game.Match, s *State, seat int) game.Standing {
		return game.Standing{Points: int(s.Steps[seat])}
	},
})

func Example() {
	t := new(testing.T) // a test has its own

	m := gametest.Start[State, Input](t, Game)
	m.Join(0)
	m.Join(1)
	m.Input(1, Input{Step: true})
	m.Step(10)
	fmt.Println("a press fires once:", m.State().Steps)

	m.State().Steps[0] = 2
	m.Input(0, Input{Step: true})
	m.Step(10)
	fmt.Println("ended:", m.Ended(), "in tick", m.Now())
	fmt.Printf("events: %+v\n", gametest.Events[Finished](m))
	fmt.Println("ranks:", m.Standing(0).Rank, m.Standing(1).Rank)
	// Output:
	// a press fires once: [0 1]
	// ended: true in tick 11
	// events: [{Seat:0}]
	// ranks: 1 2
}

func ExampleCheck() {
	t := new(testing.T) // a test has its own

	gametest.Check(t, bumper.Game, gametest.Teams(2))
	fmt.Println("failed:", t.Failed())
	// Output: failed: false
}
