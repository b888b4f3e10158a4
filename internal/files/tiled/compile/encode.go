package compile

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/tickyard/tickyard/internal/engine/levelformat"
	"github.com/tickyard/tickyard/internal/files/tiled"
	"github.com/tickyard/tickyard/pkg/fixed"
)

// shapes are in the order of the constants of level.Shape.
var shapes = []tiled.Shape{tiled.Rectangle, tiled.Ellipse, tiled.Capsule, tiled.Dot, tiled.Polygon, tiled.Polyline}

// encode writes what the rules need, in the layout that package levelformat describes. How the
// map looks is left out, so a change to that does not make a new build.
func (l *Level) encode(obstacles []uint32) []byte {
	m := l.Map
	w := &writer{[]byte(levelformat.Magic)}
	w.int(m.Bounds.Min.X)
	w.int(m.Bounds.Min.Y)
	w.int(m.Bounds.Dx())
	w.int(m.Bounds.Dy())
	w.vec(l.scale.cell)
	w.properties(m.Properties)

	w.int(len(m.Tiles))
	for _, tile := range m.Tiles {
		w.string(tile.Tileset.Name)
		w.int(tile.ID)
		w.string(tile.Class)
		w.properties(tile.Properties)
	}

	var layers []int
	for i, layer := range m.Layers {
		if layer.Kind != tiled.ImageLayer {
			layers = append(layers, i)
		}
	}
	w.int(len(layers))
	for _, i := range layers {
		l.encodeLayer(w, &m.Layers[i], l.objects[i])
	}

	w.int(len(l.Outlines))
	for _, o := range l.Outlines {
		w.points(o.Points)
		w.bool(o.Closed)
		w.bool(o.OneWay)
		w.int(int(o.Friction))
		w.int(int(o.Restitution))
		w.int(o.Tag)
	}
	writeRuns(w, obstacles)
	return w.data
}

func (l *Level) encodeLayer(w *writer, layer *tiled.Layer, objects []object) {
	w.string(layer.Name)
	w.string(layer.Class)
	w.properties(layer.Properties)
	offset, _ := l.scale.position(toPoint(layer.Offset)) // placeObjects has checked it.
	w.vec(offset)
	writeRuns(w, layer.Cells)

	w.int(len(objects))
	for _, o := range objects {
		w.int(o.ID)
		w.string(o.Name)
		w.string(o.Class)
		w.properties(o.Properties)
		w.int(slices.Index(shapes, o.Shape))
		w.vec(o.pos)
		w.vec(o.size)
		w.int(int(o.angle))
		w.points(o.points)
		w.int(int(o.Cell))
		w.string(o.Text)
	}
}

type writer struct{ data []byte }

func (w *writer) int64(n int64) { w.data = binary.AppendVarint(w.data, n) }

func (w *writer) int(n int) { w.int64(int64(n)) }

func (w *writer) bool(b bool) {
	if b {
		w.int(1)
	} else {
		w.int(0)
	}
}

func (w *writer) string(s string) {
	w.int(len(s))
	w.data = append(w.data, s...)
}

func (w *writer) vec(v fixed.Vec) {
	w.int(int(v.X))
	w.int(int(v.Y))
}

func (w *writer) points(points []fixed.Vec) {
	w.int(len(points))
	var previous fixed.Vec
	for _, p := range points {
		w.vec(p.Sub(previous))
		previous = p
	}
}

func (w *writer) properties(properties tiled.Properties) {
	w.int(len(properties))
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		w.string(name)
		switch value := properties[name].(type) {
		case bool:
			w.int(levelformat.Bool)
			w.bool(value)
		case float64:
			w.int(levelformat.Number)
			w.int64(int64(math.Round(value * float64(fixed.One))))
		case string:
			w.int(levelformat.Text)
			w.string(value)
		}
	}
}

func writeRuns[T ~uint32](w *writer, values []T) {
	w.int(len(values))
	for len(values) > 0 {
		length := 1
		for length < len(values) && values[length] == values[0] {
			length++
		}
		w.int(length)
		w.int(int(values[0]))
		values = values[length:]
	}
}
