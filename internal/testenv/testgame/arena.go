package testgame

import (
	"math/bits"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

// ArenaSeats is the size of [Arena].
const ArenaSeats = 64

// ArenaState is a match of [Arena].
type ArenaState struct {
	Players [ArenaSeats]physics.Body
	Eaten   [ArenaSeats]uint32
	Pellets [2000]Pellet
}

// A Pellet lies still until it is eaten, so it need not be a body.
type Pellet struct {
	game.Slot
	Pos fixed.Vec
}

const (
	arenaHalf = 64 * fixed.One
	arenaCell = 4 * fixed.One
	arenaSide = int(2*arenaHalf/arenaCell) + 1
)

var arenaWorld = physics.NewWorld(fixed.Vec{}, physics.Surface{}.Loop(
	fixed.V(-arenaHalf, -arenaHalf), fixed.V(arenaHalf, -arenaHalf), fixed.V(arenaHalf, arenaHalf), fixed.V(-arenaHalf, arenaHalf)))

// Arena is the size of an .io game: 64 players who jostle, and eat 2,000 pellets
// that keep coming.
var Arena = game.Define(game.Spec[ArenaState, Stick]{
	Name: "arena", TickRate: 60, Seats: ArenaSeats,
	Init: func(m *game.Match, s *ArenaState) {
		for range s.Pellets {
			sow(m, s)
		}
	},
	Step: func(t *game.Tick[Stick], s *ArenaState) {
		for seat := range t.Leaves() {
			s.Players[seat], s.Eaten[seat] = physics.Body{}, 0
		}
		for seat := range t.Joins() {
			s.Players[seat] = physics.Body{Radius: fixed.One, Mass: fixed.One, Drag: fixed.Ratio(1, 11), Upright: true, Pos: anywhere(&t.Match)}
		}
		for seat, in := range t.Inputs() {
			s.Players[seat].Vel = s.Players[seat].Vel.Add(in.vec().Scale(fixed.Ratio(1, 60)))
		}
		arenaWorld.Step(nil, s.Players[:])
		eat(&t.Match, s)
		sow(&t.Match, s)
	},
	Bot:  wander[ArenaState],
	Show: func(v *game.View, s *ArenaState) { v.Pawn(&s.Players[v.Seat()]) },
})

func anywhere(m *game.Match) fixed.Vec {
	const most = arenaHalf - 2*fixed.One
	return fixed.V(m.Rand().Between(-most, most), m.Rand().Between(-most, most))
}

func sow(m *game.Match, s *ArenaState) {
	if _, pellet := game.Spawn(s.Pellets[:]); pellet != nil {
		pellet.Pos = anywhere(m)
	}
}

// eat has each player mark the columns and rows that it covers, so that a pellet
// is tested against only those that mark both of its own.
func eat(m *game.Match, s *ArenaState) {
	cell := func(at fixed.Num) int { return min(max(int((at+arenaHalf)/arenaCell), 0), arenaSide-1) }
	var columns, rows [arenaSide]uint64
	for seat := range m.Seats() {
		p := &s.Players[seat]
		for _, edge := range [...]fixed.Num{-p.Radius, p.Radius} {
			columns[cell(p.Pos.X+edge)] |= 1 << seat
			rows[cell(p.Pos.Y+edge)] |= 1 << seat
		}
	}
	for _, pellet := range game.Live(s.Pellets[:]) {
		for near := columns[cell(pellet.Pos.X)] & rows[cell(pellet.Pos.Y)]; near != 0 && pellet.Alive; near &= near - 1 {
			if seat := bits.TrailingZeros64(near); s.Players[seat].Pos.Dist(pellet.Pos) < s.Players[seat].Radius {
				pellet.Despawn()
				s.Eaten[seat]++
			}
		}
	}
}
