package level

import "github.com/tickyard/tickyard/pkg/fixed"

// A Cell is a column and a row of a map, as Tiled numbers them.
type Cell struct{ X, Y int }

// A Grid is the cells of a map.
type Grid struct {
	// TopLeft is the first cell. It is (0, 0) unless the map is infinite, whose grid is the
	// least one that holds its tiles.
	TopLeft Cell
	// Width and Height are in cells.
	Width, Height int
	// CellSize is in units.
	CellSize fixed.Vec
}

// Contains reports whether a cell is in the grid.
func (g Grid) Contains(c Cell) bool {
	return c.X >= g.TopLeft.X && c.X < g.TopLeft.X+g.Width && c.Y >= g.TopLeft.Y && c.Y < g.TopLeft.Y+g.Height
}

// CellAt returns the cell around a point, which may be outside the grid.
func (g Grid) CellAt(p fixed.Vec) Cell {
	return Cell{floorDiv(p.X, g.CellSize.X), floorDiv(p.Y, g.CellSize.Y)}
}

// Centre returns the middle of a cell of the grid.
func (g Grid) Centre(c Cell) fixed.Vec {
	return fixed.V(fixed.Num(c.X)*g.CellSize.X+g.CellSize.X/2, fixed.Num(c.Y)*g.CellSize.Y+g.CellSize.Y/2)
}

func (g Grid) index(c Cell) int { return (c.Y-g.TopLeft.Y)*g.Width + c.X - g.TopLeft.X }

func floorDiv(a, b fixed.Num) int {
	quotient := int(a / b)
	if a%b < 0 {
		quotient--
	}
	return quotient
}
