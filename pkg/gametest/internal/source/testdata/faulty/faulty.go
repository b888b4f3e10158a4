// Package faulty has a comment on each line that should be named, with a part of
// what should be said.
package faulty

import (
	crypto "crypto/rand"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/gametest/internal/source/testdata/faulty/level"
	"github.com/tickyard/tickyard/pkg/physics"
)

type State struct {
	N int64
	X fixed.Num
}

var Game = game.Define(game.Spec[State, struct{}]{
	Name: "faulty", TickRate: 30, Seats: 2, Step: step,
	Init: func(_ *game.Match, s *State) {
		s.N = time.Now().Unix() // want: uses time.Now, which depends on the clock
	},
	Bot: func(*game.Bot, *State) struct{} {
		mood++ // want: writes the package variable mood
		return struct{}{}
	},
})

func step(_ *game.Tick[struct{}], s *State) {
	variables(s)
	pointers()
	order(s)
	outside(s)
	floats(s)
	concurrent(s)
	indirect(s)
	s.N += mood + speed + level.Width()
}

var (
	count, mood, speed int64
	grid               [4][4]struct{ hits int }
	names              = map[string]int64{}
	scratch            = make([]int64, 8)
	dice               game.Rand
	calls              atomic.Int64
	crate              physics.Body
	tally              = &counter{}
	tallies            = []*counter{{}}
)

func SetSpeed(n int64) {
	speed = n // want: writes the package variable speed
}

func variables(s *State) {
	count++                    // want: variable count
	grid[1][2].hits = 3        // want: variable grid
	names["a"] = 1             // want: variable names
	delete(names, "a")         // want: variable names
	copy(scratch[1:], scratch) // want: variable scratch
	slices.Sort(scratch)       // want: variable scratch
	dice.IntN(6)               // want: variable dice
	calls.Add(1)               // want: variable calls
	crate.Push(fixed.Vec{})    // want: variable crate
	level.Depth = 2            // want: variable Depth
	for count = range s.N {    // want: variable count
	}
}

type counter struct{ n int }

func (c *counter) add() {
	c.n++ // want: variable tally
}

func reset(n *int64) {
	*n = 0 // want: variable count
}

func row(i int) *[4]struct{ hits int } { return &grid[i] }

func pointers() {
	cell := &grid[0][0]
	cell.hits++ // want: variable grid
	tally.add()
	reset(&count)
	row(1)[0].hits = 0 // want: variable grid
	list := scratch[:0]
	_ = append(list, 1) // want: variable scratch
	for _, c := range tallies {
		c.n = 0 // want: variable tallies
	}
	holder := struct{ n *int64 }{&count}
	*holder.n = 1 // want: variable count
}

func order(s *State) {
	for _, n := range names { // want: ranges over a map
		s.N = n
	}
	for name := range maps.Keys(names) { // want: uses maps.Keys, whose order differs
		s.N = int64(len(name))
	}
}

var started = time.Now() // want: uses time.Now

func outside(s *State) {
	s.N += int64(time.Since(started))    // want: uses time.Since
	s.N += rand.Int64()                  // want: uses math/rand/v2.Int64, whose chance is not the match's
	s.N += int64(len(crypto.Text()))     // want: uses crypto/rand.Text
	s.N += int64(len(os.Getenv("HARD"))) // want: uses os.Getenv, which depends on the machine
}

var sines [8]fixed.Num

func init() {
	for i := range sines {
		sines[i] = fixed.Num(65536 * math.Sin(float64(i))) // want: uses floats
	}
}

func floats(s *State) {
	s.X = fixed.Num(float32(s.X)*0.9) + sines[1] // want: uses floats
	if s.X.Float() > 2 {                         // want: uses floats
		s.X = 0
	}
	// want below: a waiver with no reason
	//gametest:allow
}

func concurrent(s *State) {
	done := make(chan bool)
	go close(done) // want: starts a goroutine
	select {       // want: uses select
	case <-done:
		s.N++
	default:
	}
	var group sync.WaitGroup
	group.Go(func() {}) // want: uses (*sync.WaitGroup).Go
}

type mover interface{ move(*State) }

type drifter struct{}

func (drifter) move(s *State) {
	s.N = rand.Int64() // want: math/rand
}

type byLuck struct{ sort.IntSlice }

func (byLuck) Less(int, int) bool {
	return rand.Int() > 0 // want: math/rand
}

func larger[T int64 | int32](n T) T {
	return T(float64(n) * 1.5) // want: uses floats
}

var moves = []func(){func() {
	count = 1 // want: variable count
}}

func init() { moves = append(moves, registered) }

func registered() {
	count = 2 // want: variable count
}

func indirect(s *State) {
	mover(drifter{}).move(s)
	sort.Sort(byLuck{})
	s.N = larger(s.N)
	moves[0]()
}
