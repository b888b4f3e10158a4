package compile

import (
	"fmt"
	"math"

	"github.com/tickyard/tickyard/internal/files/tiled"
	"github.com/tickyard/tickyard/pkg/fixed"
)

const (
	// sidesPerQuarter is the number of edges that stand for a quarter of an ellipse.
	sidesPerQuarter = 6
	// maxShapeReach bounds a collision shape, from its tile's corner, so that scaling it cannot overflow.
	maxShapeReach = 1 << 14 * subpixels
)

// A figure is a polygon, or a line if it is not closed.
type figure struct {
	points []point
	closed bool
}

// transform returns a figure with each point moved.
func (f figure) transform(move func(point) point) figure {
	moved := figure{make([]point, len(f.points)), f.closed}
	for i, p := range f.points {
		moved.points[i] = move(p)
	}
	return moved
}

// A pose is an origin, and a turn around it.
type pose struct {
	origin   point
	sin, cos int64 // as fixed.Nums
	angle    fixed.Num
}

func poseOf(o *tiled.Object, offset point) pose {
	const quarter = 90 * int64(fixed.One)
	turn := int64(math.Round(math.Remainder(o.Rotation, 360) * float64(fixed.One)))
	radians := func(degrees int64) fixed.Num { return fixed.Num(divide(degrees*int64(fixed.Pi), 2*quarter)) }

	// Whole quarters are turned exactly, so that upright walls stay flush.
	rest := radians((turn + 4*quarter) % quarter)
	sin, cos := int64(fixed.Sin(rest)), int64(fixed.Cos(rest))
	for range (turn + 4*quarter) / quarter {
		sin, cos = cos, -sin
	}
	return pose{toPoint(o.Position).Add(offset), sin, cos, radians(turn)}
}

func (p pose) apply(local point) point {
	return p.origin.Add(point{
		X: divide(local.X*p.cos-local.Y*p.sin, int64(fixed.One)),
		Y: divide(local.X*p.sin+local.Y*p.cos, int64(fixed.One)),
	})
}

// figureOf returns an object's shape, from its position and before it is turned. A point has none.
func figureOf(o *tiled.Object) figure {
	size := toPoint(o.Size)
	switch {
	case o.Shape == tiled.Polygon || o.Shape == tiled.Polyline:
		f := figure{closed: o.Shape == tiled.Polygon && len(o.Points) > 2}
		for _, p := range o.Points {
			f.points = append(f.points, toPoint(p))
		}
		return f
	case o.Shape == tiled.Dot:
		return figure{}
	case size.X == 0 || size.Y == 0:
		return figure{points: []point{{}, size}}
	case o.Shape == tiled.Ellipse:
		return roundedRectangle(size, point{X: size.X / 2, Y: size.Y / 2})
	case o.Shape == tiled.Capsule:
		radius := min(size.X, size.Y) / 2
		return roundedRectangle(size, point{X: radius, Y: radius})
	default:
		return rectangle(size)
	}
}

func rectangle(size point) figure {
	return figure{[]point{{}, {X: size.X}, size, {Y: size.Y}}, true}
}

func roundedRectangle(size, radius point) figure {
	far := size.Sub(radius)
	f := figure{closed: true}
	for quarter, centre := range []point{far, {X: radius.X, Y: far.Y}, radius, {X: far.X, Y: radius.Y}} {
		for side := range sidesPerQuarter + 1 {
			angle := fixed.Pi * fixed.Num(quarter*sidesPerQuarter+side) / (2 * sidesPerQuarter)
			f.points = append(f.points, centre.Add(point{
				X: divide(radius.X*int64(fixed.Cos(angle)), int64(fixed.One)),
				Y: divide(radius.Y*int64(fixed.Sin(angle)), int64(fixed.One)),
			}))
		}
	}
	return f
}

// collisionFigure returns a collision shape, from its tile's top left corner.
//
// Corners are rounded to whole pixels. A shape that was drawn by hand misses its tile's border
// by a fraction of a pixel, which would leave a crack or a step between every two tiles.
func collisionFigure(shape *tiled.Object) (figure, error) {
	f := figureOf(shape).transform(poseOf(shape, point{}).apply)
	for i, p := range f.points {
		if max(p.X, -p.X, p.Y, -p.Y) > maxShapeReach {
			return figure{}, fmt.Errorf("it reaches more than %d pixels from its tile", maxShapeReach/subpixels)
		}
		if shape.Shape != tiled.Ellipse && shape.Shape != tiled.Capsule {
			f.points[i] = point{X: divide(p.X, subpixels) * subpixels, Y: divide(p.Y, subpixels) * subpixels}
		}
	}
	return f, nil
}

// A tileBox is where a tile is drawn.
type tileBox struct {
	native point // the size of the tile's image
	corner point // at the top left
	size   point // before a diagonal flip
	flips  tiled.Cell
}

// newTileBox fits a tile to a frame, whose bottom left corner is at a point.
func newTileBox(tile *tiled.Tile, cell tiled.Cell, bottomLeft, frame point) tileBox {
	b := tileBox{native: nativeSize(tile), size: frame, flips: cell}
	if tile.Tileset.KeepAspect {
		b.size.X = min(frame.X, divide(b.native.X*frame.Y, b.native.Y))
		b.size.Y = min(frame.Y, divide(b.native.Y*frame.X, b.native.X))
	}
	margin := point{X: (frame.X - b.size.X) / 2, Y: (frame.Y - b.size.Y) / 2}
	if cell&tiled.FlipDiagonal != 0 {
		frame = point{X: frame.Y, Y: frame.X}
		margin = point{X: margin.Y, Y: margin.X}
	}
	topLeft := bottomLeft.Sub(point{Y: frame.Y})
	b.corner = topLeft.Add(margin).Add(b.stretch(toPoint(tile.Tileset.Offset)))
	return b
}

// cellBox returns where a tile layer draws a tile, from the top left corner of its cell.
func cellBox(m *tiled.Map, cell tiled.Cell) tileBox {
	tile := m.Tiles[cell.TileIndex()]
	grid := pixelPoint(m.TileWidth, m.TileHeight)
	frame := nativeSize(tile)
	if tile.Tileset.FitGrid {
		frame = grid
	}
	return newTileBox(tile, cell, point{Y: grid.Y}, frame)
}

// objectBox returns where a tile object is drawn, from its position and before it is turned.
func objectBox(m *tiled.Map, o *tiled.Object) tileBox {
	tile := m.Tiles[o.Cell.TileIndex()]
	size := toPoint(o.Size)
	anchor := toPoint(tile.Tileset.Anchor)
	bottomLeft := point{X: -size.X * anchor.X / subpixels, Y: size.Y - size.Y*anchor.Y/subpixels}
	return newTileBox(tile, o.Cell, bottomLeft, size)
}

func nativeSize(tile *tiled.Tile) point { return pixelPoint(tile.Source.Dx(), tile.Source.Dy()) }

func (b tileBox) stretch(p point) point {
	return point{X: divide(p.X*b.size.X, b.native.X), Y: divide(p.Y*b.size.Y, b.native.Y)}
}

// extent returns the box's size as it is drawn.
func (b tileBox) extent() point {
	if b.flips&tiled.FlipDiagonal != 0 {
		return point{X: b.size.Y, Y: b.size.X}
	}
	return b.size
}

// apply returns where a point of the tile's image is drawn.
func (b tileBox) apply(p point) point {
	p = b.stretch(p)
	if b.flips&tiled.FlipDiagonal != 0 {
		p.X, p.Y = p.Y, p.X
	}
	if b.flips&tiled.FlipX != 0 {
		p.X = b.extent().X - p.X
	}
	if b.flips&tiled.FlipY != 0 {
		p.Y = b.extent().Y - p.Y
	}
	return b.corner.Add(p)
}
