package compile

import (
	"fmt"
	"slices"

	"github.com/tickyard/tickyard/internal/files/tiled"
	"github.com/tickyard/tickyard/internal/files/tiled/outline"
)

const (
	// MaxCorners is the most points that a map's outlines may have together.
	MaxCorners = 50_000

	maxSurfaces = 256
	// maxPlacedPoints bounds the points of all solids before they are merged. It allows six for
	// every cell of the largest map.
	maxPlacedPoints = 6 * tiled.MaxCells
)

var errTooManyCorners = fmt.Errorf("its solids have more than %d corners, which is the limit", MaxCorners)

// A solid is a figure that bodies collide with.
type solid struct {
	figure
	surface Surface
}

// solids collects what is solid in a map.
type solids struct {
	m          *tiled.Map
	surfaces   []Surface // in the order of their first use
	areas      map[Surface]*outline.Union
	lines      []solid
	linePoints int
	placed     int
}

func newSolids(m *tiled.Map) *solids {
	return &solids{m: m, areas: map[Surface]*outline.Union{}}
}

func (s *solids) addLayer(layer *tiled.Layer) error {
	if err := s.addCells(layer); err != nil {
		return err
	}
	for i := range layer.Objects {
		if err := s.addObject(layer, &layer.Objects[i]); err != nil {
			return fmt.Errorf("object %d: %w", layer.Objects[i].ID, err)
		}
	}
	return nil
}

func (s *solids) addCells(layer *tiled.Layer) error {
	// A layer with parallax is scenery, and is not where it is drawn.
	isScenery := layer.Parallax != tiled.Point{X: 1, Y: 1}
	bounds := s.m.Bounds
	byCell := map[tiled.Cell][]solid{}
	for i, cell := range layer.Cells {
		if cell == 0 {
			continue
		}
		inCell, known := byCell[cell]
		if !known {
			tile := s.m.Tiles[cell.TileIndex()]
			var err error
			if inCell, err = tileSolids(tile, cellBox(s.m, cell), !isScenery, layer.Properties, tile.Properties); err != nil {
				return err
			}
			byCell[cell] = inCell
		}
		corner := pixelPoint((bounds.Min.X+i%bounds.Dx())*s.m.TileWidth, (bounds.Min.Y+i/bounds.Dx())*s.m.TileHeight)
		for _, one := range inCell {
			if err := s.add(one, corner.Add(toPoint(layer.Offset))); err != nil {
				return err
			}
		}
	}
	return nil
}

// tileSolids returns the solids of a tile that is drawn in a box. The properties of where it is
// used come before the tile's own.
func tileSolids(tile *tiled.Tile, box tileBox, shapesAreSolid bool, use, own tiled.Properties) ([]solid, error) {
	explain := func(err error) error {
		return fmt.Errorf("tile %d of the tileset %.40q: %w", tile.ID, tile.Tileset.Name, err)
	}
	shapes := slices.DeleteFunc(slices.Clone(tile.Shapes), func(o tiled.Object) bool { return o.Shape == tiled.Dot })
	if len(shapes) == 0 {
		surface, isSolid, err := surfaceOf(false, use, own)
		if err != nil {
			return nil, explain(err)
		}
		if !isSolid {
			return nil, nil
		}
		return []solid{{rectangle(box.native).transform(box.apply), surface}}, nil
	}

	var found []solid
	for i := range shapes {
		surface, isSolid, err := surfaceOf(shapesAreSolid, use, shapes[i].Properties, own)
		if err != nil {
			return nil, explain(err)
		}
		if !isSolid {
			continue
		}
		f, err := collisionFigure(&shapes[i])
		if err != nil {
			return nil, explain(fmt.Errorf("collision shape %d: %w", shapes[i].ID, err))
		}
		found = append(found, solid{f.transform(box.apply), surface})
	}
	return found, nil
}

func (s *solids) addObject(layer *tiled.Layer, o *tiled.Object) error {
	surface, isSolid, err := surfaceOf(false, o.Properties, layer.Properties)
	if err != nil || !isSolid {
		return err
	}
	parts := []solid{{figureOf(o), surface}}
	if o.Cell != 0 {
		tile := s.m.Tiles[o.Cell.TileIndex()]
		if parts, err = tileSolids(tile, objectBox(s.m, o), true, o.Properties, layer.Properties); err != nil {
			return err
		}
	}
	at := poseOf(o, toPoint(layer.Offset))
	for _, part := range parts {
		if err := s.add(solid{part.transform(at.apply), part.surface}, point{}); err != nil {
			return err
		}
	}
	return nil
}

func (s *solids) add(one solid, offset point) error {
	s.placed += len(one.points)
	if s.placed > maxPlacedPoints {
		return errTooManyCorners
	}
	for _, p := range one.points {
		if err := checkReach(p.Add(offset)); err != nil {
			return err
		}
	}
	if !one.closed {
		return s.addLine(solid{one.transform(offset.Add), one.surface})
	}

	area := s.areas[one.surface]
	if area == nil {
		if len(s.surfaces) == maxSurfaces {
			return fmt.Errorf("its solids have more than %d combinations of friction, restitution and tag, which is the limit", maxSurfaces)
		}
		area = new(outline.Union)
		s.areas[one.surface] = area
		s.surfaces = append(s.surfaces, one.surface)
	}
	if area.Add(one.points, offset) != nil {
		return errTooManyCorners
	}
	return nil
}

func (s *solids) addLine(line solid) error {
	if len(line.points) < 2 {
		return nil
	}
	s.lines = append(s.lines, line)
	s.linePoints += len(line.points)
	if s.linePoints > 4*MaxCorners {
		return errTooManyCorners
	}
	return nil
}

// merge returns the outline of each surface's area, and the lines.
func (s *solids) merge() ([]solid, error) {
	var merged []solid
	lines := slices.Clone(s.lines)
	for _, surface := range s.surfaces {
		rings, err := s.areas[surface].Rings()
		if err != nil {
			return nil, fmt.Errorf("merging its solids: %w", err)
		}
		for _, ring := range rings {
			if surface.OneWay {
				lines = append(lines, topEdges(ring, surface)...)
			} else {
				merged = append(merged, solid{figure{ring, true}, surface})
			}
		}
	}
	merged = append(merged, joinLines(lines)...)

	corners := 0
	for _, one := range merged {
		corners += len(one.points)
	}
	if corners > MaxCorners {
		return nil, errTooManyCorners
	}
	return merged, nil
}

// topEdges returns the edges of a ring that face up.
func topEdges(ring []point, surface Surface) []solid {
	var edges []solid
	for i, from := range ring {
		if to := ring[(i+1)%len(ring)]; to.X > from.X {
			edges = append(edges, solid{figure{points: []point{from, to}}, surface})
		}
	}
	return edges
}
