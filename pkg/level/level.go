// Package level gives a game's rules and bots a map that was drawn in the Tiled editor.
//
//	//go:embed *.go maps
//	var source embed.FS
//
//	var arena = level.Load(source, "maps/arena.tmx")
//	var world = physics.New(physics.Config{Level: arena.Parts(physics.Surface{})})
//
// A map is compiled to integers before any match, so a level is the same on the server and in
// every browser. It never changes, and any number of goroutines may use it at once.
//
// Lengths are in units. A cell is one unit wide, unless the map has the custom property
// pixelsPerUnit. Y points down, and the origin is the map's own, as in Tiled.
package level

import (
	"slices"

	"github.com/tickyard/tickyard/internal/engine/tinyfmt"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// A Level is a map. Nothing in it may be changed.
type Level struct {
	Grid
	Properties Properties
	// Layers are the tile layers and object layers, from the back, including those in groups.
	Layers []*Layer
	// Outlines are all that is solid.
	Outlines []Outline

	name      string
	byClass   map[string][]*Object
	obstacles []uint8 // the flags of each cell
	walls     *physics.World
}

// Layer returns the first layer with a name. It panics if there is none.
func (l *Level) Layer(name string) *Layer {
	for _, layer := range l.Layers {
		if layer.Name == name {
			return layer
		}
	}
	panic(tinyfmt.Format("level: %v has no layer named %q", l.name, name))
}

// Object returns the first object with a name. It panics if there is none.
func (l *Level) Object(name string) *Object {
	if o := l.findObject(func(o *Object) bool { return o.Name == name }); o != nil {
		return o
	}
	panic(tinyfmt.Format("level: %v has no object named %q", l.name, name))
}

// ObjectByID returns the object with an id, or nil. The value of a property that refers to an
// object is its id.
func (l *Level) ObjectByID(id int) *Object {
	return l.findObject(func(o *Object) bool { return o.ID == id && id != 0 })
}

// Objects returns the objects of a class, in the order of the map.
func (l *Level) Objects(class string) []*Object { return l.byClass[class] }

func (l *Level) findObject(matches func(*Object) bool) *Object {
	for _, layer := range l.Layers {
		if i := slices.IndexFunc(layer.Objects, matches); i >= 0 {
			return layer.Objects[i]
		}
	}
	return nil
}

// A Layer holds tiles or objects.
type Layer struct {
	Name, Class string
	// Properties include those of the groups around the layer.
	Properties Properties
	// Offset is how far the layer is moved. The positions of its objects include it.
	Offset  fixed.Vec
	Objects []*Object

	grid  Grid
	cells []uint32
	tiles []Tile
}

// Tile returns the tile in a cell, and how it is flipped. The tile is nil if the cell is empty
// or outside the map.
func (l *Layer) Tile(c Cell) (*Tile, Flip) {
	if len(l.cells) == 0 || !l.grid.Contains(c) {
		return nil, 0
	}
	return unpackCell(l.cells[l.grid.index(c)], l.tiles)
}

// TileAt returns the tile in the cell that the layer shows at a point, or nil.
func (l *Layer) TileAt(p fixed.Vec) *Tile {
	tile, _ := l.Tile(l.grid.CellAt(p.Sub(l.Offset)))
	return tile
}

// A Tile is one tile of a tileset.
type Tile struct {
	// Tileset is the tileset's name, and ID is the tile's number in it.
	Tileset    string
	ID         int
	Class      string
	Properties Properties
}

// A Flip says how a tile is mirrored or turned.
type Flip uint8

// FlipDiagonal swaps a tile's axes, before the other flips apply. With FlipX, that is a quarter
// turn clockwise.
const (
	FlipDiagonal Flip = 1 << iota
	FlipY
	FlipX

	flipBits = iota
)

func unpackCell(cell uint32, tiles []Tile) (*Tile, Flip) {
	if cell == 0 {
		return nil, 0
	}
	return &tiles[cell>>flipBits-1], Flip(cell & (1<<flipBits - 1))
}
