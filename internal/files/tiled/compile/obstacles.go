package compile

import (
	"github.com/tickyard/tickyard/internal/engine/levelformat"
	"github.com/tickyard/tickyard/internal/files/tiled"
	"github.com/tickyard/tickyard/internal/files/tiled/outline"
)

// An obstacleGrid notes what stands in the way of a path in each cell. Its points are measured
// from the top left corner of the first cell.
type obstacleGrid struct {
	cell          point
	width, height int64
	flags         []uint32
	// crossings holds, for each cell, the change in the number of solids that cover a point as it
	// moves from the centre of the cell on the left to the centre of this one.
	crossings []int32
}

// markObstacles returns the obstacle flags of each cell, row by row. One-way platforms are no obstacles.
func markObstacles(m *tiled.Map, solids []solid) []uint32 {
	cells := m.Bounds.Dx() * m.Bounds.Dy()
	g := obstacleGrid{
		cell:      pixelPoint(m.TileWidth, m.TileHeight),
		width:     int64(m.Bounds.Dx()),
		height:    int64(m.Bounds.Dy()),
		flags:     make([]uint32, cells),
		crossings: make([]int32, cells),
	}
	origin := pixelPoint(m.Bounds.Min.X*m.TileWidth, m.Bounds.Min.Y*m.TileHeight)
	for _, s := range solids {
		if s.surface.OneWay {
			continue
		}
		for i, from := range s.points {
			if !s.closed && i == len(s.points)-1 {
				break
			}
			to := s.points[(i+1)%len(s.points)]
			g.markEdge(from.Sub(origin), to.Sub(origin))
			if s.closed {
				g.countCrossings(from.Sub(origin), to.Sub(origin))
			}
		}
	}
	g.markInteriors()
	return g.flags
}

func (g *obstacleGrid) mark(column, row int64, flag uint32) {
	if column >= 0 && column < g.width && row >= 0 && row < g.height {
		g.flags[row*g.width+column] |= flag
	}
}

// span returns the cells, of count, whose insides meet the interval from low to high.
func span(low, high, size, count int64) (first, last int64) {
	return max(0, outline.FloorDiv(low, size)), min(count-1, outline.FloorDiv(high-1, size))
}

// markEdge marks the cells that an edge passes through, or the borders that it runs along.
func (g *obstacleGrid) markEdge(from, to point) {
	if from.Y > to.Y {
		from, to = to, from
	}
	left, right := min(from.X, to.X), max(from.X, to.X)
	firstColumn, lastColumn := span(left, right, g.cell.X, g.width)
	firstRow, lastRow := span(from.Y, to.Y, g.cell.Y, g.height)

	switch {
	case left == right && left%g.cell.X == 0:
		for row := firstRow; row <= lastRow; row++ {
			g.mark(left/g.cell.X-1, row, levelformat.WallRight)
		}
	case from.Y == to.Y && from.Y%g.cell.Y == 0:
		for column := firstColumn; column <= lastColumn; column++ {
			g.mark(column, from.Y/g.cell.Y-1, levelformat.WallBelow)
		}
	default:
		for row := firstRow; row <= lastRow; row++ {
			if from.Y != to.Y {
				topDown, topUp := xAt(from, to, max(from.Y, row*g.cell.Y))
				bottomDown, bottomUp := xAt(from, to, min(to.Y, (row+1)*g.cell.Y))
				firstColumn, lastColumn = span(min(topDown, bottomDown), max(topUp, bottomUp), g.cell.X, g.width)
			}
			for column := firstColumn; column <= lastColumn; column++ {
				g.mark(column, row, levelformat.Blocked)
			}
		}
	}
}

// xAt returns the X of an edge at a Y, rounded down and rounded up. The edge must run down.
func xAt(from, to point, y int64) (down, up int64) {
	run, rise := (to.X-from.X)*(y-from.Y), to.Y-from.Y
	return from.X + outline.FloorDiv(run, rise), from.X - outline.FloorDiv(-run, rise)
}

// countCrossings notes where an edge of a ring crosses the line through each row's centres.
func (g *obstacleGrid) countCrossings(from, to point) {
	change := int32(-1)
	if from.Y > to.Y {
		from, to, change = to, from, 1
	}
	firstRow, lastRow := span(from.Y, to.Y, g.cell.Y, g.height)
	for row := firstRow; row <= lastRow; row++ {
		y := row*g.cell.Y + g.cell.Y/2
		if y < from.Y || y >= to.Y {
			continue
		}
		x, _ := xAt(from, to, y)
		if column := max(0, divide(x, g.cell.X)); column < g.width {
			g.crossings[row*g.width+column] += change
		}
	}
}

// markInteriors marks the cells whose centres are inside a solid.
func (g *obstacleGrid) markInteriors() {
	for row := range g.height {
		var covering int32
		for column := range g.width {
			covering += g.crossings[row*g.width+column]
			if covering != 0 {
				g.mark(column, row, levelformat.Blocked)
			}
		}
	}
}
