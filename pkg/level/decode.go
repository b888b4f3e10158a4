package level

import (
	"encoding/binary"

	"github.com/tickyard/tickyard/internal/engine/levelformat"
	"github.com/tickyard/tickyard/pkg/fixed"
)

// decode reads a compiled level. It trusts the data, which the same program has compiled.
func decode(name string, data []byte) *Level {
	r := &reader{data[len(levelformat.Magic):]}
	l := &Level{name: name, byClass: map[string][]*Object{}}
	l.TopLeft.X = r.int()
	l.TopLeft.Y = r.int()
	l.Width = r.int()
	l.Height = r.int()
	l.CellSize = r.vec()
	l.Properties = r.properties()

	tiles := make([]Tile, r.int())
	for i := range tiles {
		tiles[i] = Tile{Tileset: r.string(), ID: r.int(), Class: r.string(), Properties: r.properties()}
	}
	l.Layers = make([]*Layer, r.int())
	for i := range l.Layers {
		l.Layers[i] = r.layer(l.Grid, tiles)
		for _, o := range l.Layers[i].Objects {
			l.byClass[o.Class] = append(l.byClass[o.Class], o)
		}
	}
	l.Outlines = make([]Outline, r.int())
	for i := range l.Outlines {
		l.Outlines[i] = Outline{Points: r.points(), Closed: r.bool(), OneWay: r.bool(), friction: r.num(), restitution: r.num(), tag: r.int()}
	}
	l.obstacles = readRuns[uint8](r)
	l.walls = newWalls(l.Outlines)
	return l
}

type reader struct{ data []byte }

func (r *reader) layer(grid Grid, tiles []Tile) *Layer {
	layer := &Layer{Name: r.string(), Class: r.string(), Properties: r.properties(), Offset: r.vec(), grid: grid, tiles: tiles}
	layer.cells = readRuns[uint32](r)
	layer.Objects = make([]*Object, r.int())
	for i := range layer.Objects {
		o := &Object{ID: r.int(), Name: r.string(), Class: r.string(), Properties: r.properties()}
		o.Shape = Shape(r.int())
		o.Pos = r.vec()
		o.Size = r.vec()
		o.Angle = r.num()
		o.Points = r.points()
		o.Tile, o.Flip = unpackCell(uint32(r.int()), tiles)
		o.Text = r.string()
		layer.Objects[i] = o
	}
	return layer
}

func (r *reader) int64() int64 {
	n, size := binary.Varint(r.data)
	r.data = r.data[size:]
	return n
}

func (r *reader) int() int { return int(r.int64()) }

func (r *reader) bool() bool { return r.int64() != 0 }

func (r *reader) num() fixed.Num { return fixed.Num(r.int64()) }

func (r *reader) vec() fixed.Vec { return fixed.V(r.num(), r.num()) }

func (r *reader) string() string {
	length := r.int()
	s := string(r.data[:length])
	r.data = r.data[length:]
	return s
}

func (r *reader) points() []fixed.Vec {
	points := make([]fixed.Vec, r.int())
	var p fixed.Vec
	for i := range points {
		p = p.Add(r.vec())
		points[i] = p
	}
	return points
}

func (r *reader) properties() Properties {
	list := make([]property, r.int())
	for i := range list {
		p := &list[i]
		p.name = r.string()
		p.kind = r.int()
		if p.kind == levelformat.Text {
			p.text = r.string()
		} else {
			p.number = r.int64()
		}
	}
	return Properties{list}
}

func readRuns[T uint8 | uint32](r *reader) []T {
	values := make([]T, 0, r.int())
	for len(values) < cap(values) {
		length, value := r.int(), T(r.int())
		for range length {
			values = append(values, value)
		}
	}
	return values
}
