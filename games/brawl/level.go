package brawl

import (
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

const (
	dollHeight = 3 * fixed.One / 2
	storey     = 3 * fixed.One  // from one row of shelves to the next
	pit        = -6 * fixed.One // whatever falls below this is out
)

// A ledge is something to stand on.
type ledge struct{ Left, Right, Top, Depth fixed.Num }

// ledges are the bench, whose middle is the origin, and the shelves above it.
var ledges = [...]ledge{
	{Left: fixed.Int(-13), Right: fixed.Int(13), Depth: fixed.One},
	shelf(-10, -4, 1), shelf(4, 10, 1),
	shelf(-12, -8, 2), shelf(-3, 3, 2), shelf(8, 12, 2),
	shelf(-7, -3, 3), shelf(3, 7, 3),
}

func shelf(left, right int, row fixed.Num) ledge {
	return ledge{fixed.Int(left), fixed.Int(right), row * storey, percent(30)}
}

// spawns are where each seat's doll appears. Neither they nor the items' homes
// are left to chance, which a client would often predict wrongly.
var spawns = [seats]struct {
	x     int
	ledge uint8
}{{-5, 0}, {5, 0}, {-9, 1}, {9, 2}, {-11, 3}, {11, 5}, {-6, 6}, {6, 7}}

// homes are where the items drop from, at the start and after falling out.
var homes = [items]struct {
	kind uint8
	at   fixed.Vec
}{
	{block, above(-2, 0)}, {block, above(2, 0)},
	{book, above(-6, 1)}, {book, above(6, 1)},
	{ball, above(-9, 2)}, {ball, above(9, 2)},
	{marble, above(-4, 3)}, {marble, above(4, 3)},
}

func above(x int, row fixed.Num) fixed.Vec { return fixed.V(fixed.Int(x), row*storey+fixed.One) }

// Each seat has a layer, so that an item can pass through its thrower alone. So
// has each row of ledges, so that a body can pass through those above it.
const (
	dollLayers uint16 = 1<<seats - 1
	itemLayer  uint16 = 1 << seats
	benchLayer uint16 = itemLayer << 1
	rows              = 3
)

var world = physics.NewWorld(fixed.V(0, -gravity), level()...)

func level() (parts []physics.Part) {
	for _, l := range ledges {
		wood := physics.Surface{Friction: fixed.One, Layer: benchLayer << (l.Top / storey)}
		parts = append(parts, wood.Box(fixed.V((l.Left+l.Right)/2, l.Top-l.Depth/2), l.Right-l.Left, l.Depth))
	}
	return parts
}

// dollBody is heavy, so that an item moves it only as the rules say.
func dollBody(seat int) physics.Body {
	return physics.Body{Size: fixed.V(fixed.One, dollHeight), Mass: fixed.Int(40), Upright: true, Layer: 1 << seat}
}

// setLayers says what each body passes through in this tick.
func setLayers(s *State) {
	for seat := range s.Bodies {
		body, d := &s.Bodies[seat], &s.Dolls[seat]
		if !body.Present() {
			continue
		}
		feet := body.Pos.Y - dollHeight/2
		if d.Aim < 0 {
			feet -= fixed.One
		}
		body.Ignore = dollLayers | shelvesAbove(feet)
		if d.Ghost > 0 || d.Shield > 0 {
			body.Ignore |= itemLayer
		}
	}
	for i, item := range s.Items {
		body := &s.ItemBodies[i]
		body.Immovable = item.Holder != 0
		body.Ignore = shelvesAbove(body.Pos.Y - body.Radius - body.Size.Y/2)
		switch {
		case item.Holder != 0:
			body.Ignore = ^uint16(0)
		case item.Thrower != 0:
			body.Ignore |= 1 << (item.Thrower - 1)
		default:
			body.Ignore |= dollLayers
		}
	}
}

// shelvesAbove returns the layers of the shelves that are higher than y.
func shelvesAbove(y fixed.Num) (layers uint16) {
	const sag = fixed.One / 32
	for row := fixed.Num(rows); row > 0 && y < row*storey-sag; row-- {
		layers |= benchLayer << row
	}
	return layers
}

func percent(n int) fixed.Num { return fixed.Ratio(n, 100) }
