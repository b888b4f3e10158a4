package reference

import (
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
)

// The two games here have what the stock games lack: every size of scalar, every way to give a
// range, and a state that meets each rule for dividing a frame into parts.

type colour uint8

func (colour) Names() game.Names { return game.Names{"red", "green", "blue"} }

type oddInput struct {
	Hold  bool
	Fire  game.Press
	Stick fixed.Vec `net:"-0.3..1.5"`
	Paint colour
	_     uint8
	wide  int16
}

type oddEvent struct {
	Paint colour    `net:"1..2"`
	One   uint8     `net:"3..3"`
	Stick fixed.Vec `net:"-0.3..1.5"`
	Wide  int64
}

type oddState struct {
	Small int8
	_     uint16
	wide  int64
	Fired game.Press // Outside an input, a press is a bool.
}

func stepOdd(t *game.Tick[oddInput], s *oddState) {
	s.Small -= 100
	s.wide = int64(t.Rand().Uint64())
	for _, in := range t.Inputs() {
		s.Fired = in.Fire
		if in.Fire {
			game.Emit(t, oddEvent{max(in.Paint, 1), 3, in.Stick, s.wide + int64(in.wide)})
		}
	}
}

var oddGame = game.Define(game.Spec[oddState, oddInput]{
	Name: "odd", TickRate: 60, Seats: 5, Lifecycle: true, Step: stepOdd,
	Bot:    func(b *game.Bot, _ *oddState) oddInput { return oddInput{Hold: b.Now()%7 == 0, wide: -1} },
	Events: []any{oddEvent{}}, Commands: []any{oddEvent{}},
})

const crowdSeats = 4

type crowdState struct {
	Odd    oddState
	Board  [150]uint32 // a large public array
	Rows   [3][40]int8 // Its elements do not share parts.
	Deck   [70]uint8   `net:"secret"`
	Trails [crowdSeats]game.Trail
	Hands  [crowdSeats]struct {
		Count uint8
		Cards [2][3]int8 `net:"secret"`
	}
	Units [20 * crowdSeats]struct {
		Noise  [6]uint32
		Ammo   int16 `net:"secret"`
		Health int8
	} `net:"secret"`
	// A part's seat comes from the outer of these arrays.
	Pacts [crowdSeats][crowdSeats]struct {
		Signed bool `net:"secret"`
	}
	Wide struct{ A, B [50]uint8 } `net:"secret"`
	Last uint8
}

// crowdGame changes more of a view in each tick than one packet can hold.
var crowdGame = game.Define(game.Spec[crowdState, oddInput]{
	Name: "crowd", TickRate: 60, Seats: crowdSeats, Events: []any{oddEvent{}},
	Bot: func(*game.Bot, *crowdState) oddInput { return oddInput{} },
	Step: func(t *game.Tick[oddInput], s *crowdState) {
		stepOdd(t, &s.Odd)
		for i := range s.Board {
			s.Board[i] += uint32(t.Rand().IntN(1 << 20))
		}
		for i := range s.Units {
			unit := &s.Units[i]
			for n := range unit.Noise {
				unit.Noise[n] = uint32(t.Rand().Uint64())
			}
			unit.Ammo--
			unit.Health--
		}
		now := int(t.Now())
		s.Rows[now%3][now%40]--
		s.Deck[now%70]++
		s.Hands[now%crowdSeats].Cards[now%2][now%3]--
		s.Wide.B[now%50]++
		s.Pacts[1][2].Signed = true
		s.Last++
		for range 30 {
			game.EmitTo(t, game.Only(now%crowdSeats), oddEvent{Paint: 1, One: 3, Wide: int64(t.Rand().Uint64())})
		}
	},
	Reveal: func(v *game.Viewer, s *crowdState) {
		phase := int(s.Last) / 40
		v.Reveal(s.Deck[phase:66], &s.Hands[0].Cards[phase%2], &s.Wide.B, &s.Units[3].Ammo, &s.Pacts[1][2].Signed)
		v.Reveal(s.Units[5*phase : 5*phase+40])
	},
})
