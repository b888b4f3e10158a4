package game_test

import (
	"fmt"
	"testing"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/gametest"
)

// A tug of war: each tap pulls the rope toward the player who made it.
func Example() {
	type State struct{ Rope fixed.Num }
	type Input struct{ Pull game.Press }

	tug := game.Define(game.Spec[State, Input]{
		Name: "tug", TickRate: 30, Seats: 2,
		Step: func(t *game.Tick[Input], s *State) {
			for seat, in := range t.Inputs() {
				if in.Pull {
					s.Rope += fixed.Ratio(2*seat-1, 2)
				}
			}
			if s.Rope.Abs() >= fixed.One {
				t.End()
			}
		},
	})

	m := gametest.Start[State, Input](new(testing.T), tug)
	m.Join(0)
	m.Join(1)
	for !m.Ended() {
		m.Input(1, Input{Pull: true})
		m.Step(1)
		fmt.Println(m.State().Rope.Float())
	}
	// Output:
	// 0.5
	// 1
}

func ExampleSpawn() {
	type Arrow struct {
		game.Slot
		Damage uint8
	}
	var arrows [1]Arrow // a field of the state

	first, arrow := game.Spawn(arrows[:])
	arrow.Despawn()
	second, _ := game.Spawn(arrows[:]) // in the same slot
	fmt.Println(game.Find(arrows[:], first) != nil, game.Find(arrows[:], second) != nil)
	// Output: false true
}
