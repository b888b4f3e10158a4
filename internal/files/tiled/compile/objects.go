package compile

import (
	"fmt"

	"github.com/tickyard/tickyard/internal/files/tiled"
	"github.com/tickyard/tickyard/pkg/fixed"
)

// An object is placed as a body is: by its centre, in units.
type object struct {
	*tiled.Object
	pos, size fixed.Vec
	angle     fixed.Num
	points    []fixed.Vec
}

func placeObjects(m *tiled.Map, layer *tiled.Layer, s scale) ([]object, error) {
	offset := toPoint(layer.Offset)
	if _, err := s.position(offset); err != nil {
		return nil, fmt.Errorf("its offset: %w", err)
	}
	var placed []object
	for i := range layer.Objects {
		o, err := placeObject(m, &layer.Objects[i], offset, s)
		if err != nil {
			return nil, fmt.Errorf("object %d: %w", layer.Objects[i].ID, err)
		}
		placed = append(placed, o)
	}
	return placed, nil
}

func placeObject(m *tiled.Map, o *tiled.Object, offset point, s scale) (object, error) {
	at := poseOf(o, offset)
	var corner, size point
	var points []point
	switch {
	case o.Cell != 0:
		box := objectBox(m, o)
		corner, size = box.corner, box.extent()
		if err := checkReach(corner); err != nil {
			return object{}, err
		}
	case o.Shape == tiled.Polygon || o.Shape == tiled.Polyline:
		points = figureOf(o).transform(at.apply).points
	case o.Shape != tiled.Dot:
		size = toPoint(o.Size)
	}

	centre := at.apply(corner.Add(point{X: size.X / 2, Y: size.Y / 2}))
	units, err := s.positions(append([]point{centre, size}, points...))
	if err != nil {
		return object{}, err
	}
	return object{Object: o, pos: units[0], size: units[1], angle: at.angle, points: units[2:]}, nil
}
