package compile

import (
	"fmt"
	"math"
	"slices"

	"github.com/tickyard/tickyard/internal/files/tiled"
	"github.com/tickyard/tickyard/internal/files/tiled/outline"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// subpixels is the number of steps in a pixel. Geometry is done in those steps.
const subpixels = 64

// The sizes that a cell may have in the rules.
const minCell, maxCell = fixed.One / 16, 256 * fixed.One

// A point is in subpixels.
type point = outline.Point

func toSubpixels(pixels float64) int64 { return int64(math.Round(pixels * subpixels)) }

func toPoint(p tiled.Point) point { return point{X: toSubpixels(p.X), Y: toSubpixels(p.Y)} }

func pixelPoint(x, y int) point { return point{X: int64(x) * subpixels, Y: int64(y) * subpixels} }

// divide rounds to the nearest integer. The divisor must be positive.
func divide(a, b int64) int64 { return outline.FloorDiv(a+b/2, b) }

// A scale converts subpixels to the rules' units.
type scale struct {
	tile point     // the size of a cell in subpixels
	cell fixed.Vec // and in units
}

func newScale(m *tiled.Map) (scale, error) {
	pixelsPerUnit := float64(m.TileWidth)
	if _, err := setting(&pixelsPerUnit, "pixelsPerUnit", m.Properties); err != nil {
		return scale{}, err
	}
	width := math.Round(float64(m.TileWidth) / pixelsPerUnit * float64(fixed.One))
	height := math.Round(float64(m.TileHeight) / pixelsPerUnit * float64(fixed.One))
	if min(width, height) < float64(minCell) || max(width, height) > float64(maxCell) {
		return scale{}, fmt.Errorf("at %g pixels to a unit, a cell's sides are not from 1/16 to 256 units; set the map's property pixelsPerUnit to about the width of a player", pixelsPerUnit)
	}

	s := scale{pixelPoint(m.TileWidth, m.TileHeight), fixed.V(fixed.Num(width), fixed.Num(height))}
	_, err := s.positions([]point{s.corner(m.Bounds.Min.X, m.Bounds.Min.Y), s.corner(m.Bounds.Max.X, m.Bounds.Max.Y)})
	return s, err
}

// corner returns the top left corner of a cell.
func (s scale) corner(column, row int) point {
	return point{X: int64(column) * s.tile.X, Y: int64(row) * s.tile.Y}
}

// position converts a point, if it is within the limits.
func (s scale) position(p point) (fixed.Vec, error) {
	if err := checkReach(p); err != nil {
		return fixed.Vec{}, err
	}
	x := divide(p.X*int64(s.cell.X), s.tile.X)
	y := divide(p.Y*int64(s.cell.Y), s.tile.Y)
	if max(x, -x, y, -y) > int64(physics.MaxCoord) {
		return fixed.Vec{}, fmt.Errorf("it reaches the pixel (%d, %d), which is beyond the limit of ±%s units; raise the map's property pixelsPerUnit",
			p.X/subpixels, p.Y/subpixels, physics.MaxCoord)
	}
	return fixed.V(fixed.Num(x), fixed.Num(y)), nil
}

func checkReach(p point) error {
	if max(p.X, -p.X, p.Y, -p.Y) > outline.MaxCoordinate {
		return fmt.Errorf("it reaches the pixel (%d, %d), which is beyond the limit of ±%d", p.X/subpixels, p.Y/subpixels, outline.MaxCoordinate/subpixels)
	}
	return nil
}

func (s scale) positions(points []point) ([]fixed.Vec, error) {
	var converted []fixed.Vec
	for _, p := range points {
		v, err := s.position(p)
		if err != nil {
			return nil, err
		}
		converted = append(converted, v)
	}
	return converted, nil
}

// outlines converts solids, and leaves out any that is too small to have a size in units.
func (s scale) outlines(solids []solid) ([]Outline, error) {
	var outlines []Outline
	for _, solid := range solids {
		points, err := s.positions(solid.points)
		if err != nil {
			return nil, fmt.Errorf("a solid: %w", err)
		}
		points = slices.Compact(points)
		if len(points) < 2 || (solid.closed && (physics.Surface{}).Outline(points...).Err() != nil) {
			continue
		}
		outlines = append(outlines, Outline{points, solid.closed, solid.surface})
	}
	return outlines, nil
}
