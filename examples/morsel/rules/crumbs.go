package rules

import (
	"iter"

	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
)

// The floor is a grid with one crumb in each cell, so a blob looks only at the
// cells that it covers. Crumbs are not bodies, and cost nothing until they are eaten.
const (
	cells  = 36
	cell   = 3 * fixed.One
	side   = cells * cell
	regrow = 8 * second
)

// A Crumb grows back where it was.
type Crumb struct {
	Pos  fixed.Vec
	Ripe uint32 // the tick from which it is there; a countdown would change in every tick
}

func scatter(m *game.Match, s *State) {
	within := func(i int) fixed.Num { return fixed.Num(i)*cell + m.Rand().Between(cell/10, cell*9/10) }
	for y := range s.Crumbs {
		for x := range s.Crumbs[y] {
			s.Crumbs[y][x].Pos = fixed.V(within(x), within(y))
		}
	}
}

// near yields the ripe crumbs in the cells within some distance of a point.
func near(now uint32, s *State, at fixed.Vec, distance fixed.Num) iter.Seq[*Crumb] {
	index := func(n fixed.Num) int { return int(n.Clamp(0, side-1) / cell) }
	return func(yield func(*Crumb) bool) {
		for y := index(at.Y - distance); y <= index(at.Y+distance); y++ {
			for x := index(at.X - distance); x <= index(at.X+distance); x++ {
				if c := &s.Crumbs[y][x]; c.Ripe <= now && !yield(c) {
					return
				}
			}
		}
	}
}

// graze takes the crumbs within reach, and counts them.
func graze(now uint32, s *State, at fixed.Vec, reach fixed.Num) (eaten int) {
	for c := range near(now, s, at, reach) {
		if c.Pos.Dist(at) < reach {
			c.Ripe = now + regrow
			eaten++
		}
	}
	return eaten
}
