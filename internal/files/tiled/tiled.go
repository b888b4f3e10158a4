// Package tiled reads the maps of the Tiled editor, in its XML and JSON formats.
//
// A [Map] is the same whichever way it was saved. Its external tilesets and templates are
// resolved, its groups are flattened, and the chunks of an infinite map are joined. Lengths
// are in pixels, with Y pointing down, as they are in the editor.
package tiled

import "image"

// The limits of a map.
const (
	// MaxBytes is the most that a map, its tilesets and its templates may take together.
	MaxBytes = 32 << 20
	// MaxSide is the most cells across a map or down it.
	MaxSide = 4096
	// MaxCells is the most cells in all of a map's tile layers together.
	MaxCells = 4 << 20

	maxElements   = 500_000 // objects, properties and the like, in one file
	maxDepth      = 32      // of groups in groups, and of properties in properties
	maxLayers     = 1024
	maxTiles      = 65_535  // that a map uses
	maxTileSide   = 8192    // pixels
	maxCoordinate = 1 << 22 // pixels
)

// A Map is an orthogonal map.
type Map struct {
	// Bounds are in cells. Those of an infinite map enclose its tiles, and may start anywhere.
	Bounds                image.Rectangle
	TileWidth, TileHeight int
	// RenderOrder is the order in which tiles overlap, such as "right-down".
	RenderOrder    string
	Background     Color
	ParallaxOrigin Point
	Properties     Properties
	// Layers are in the order of drawing, from the back.
	Layers []Layer
	// Tiles are those that the map uses. A [Cell] refers to one.
	Tiles []*Tile
	// Files names the map, and each tileset and template that it uses.
	Files []string
	// Images names the image files of every tileset and image layer, used or not.
	Images []string
}

// A Point is a position or a size.
type Point struct{ X, Y float64 }

// A Color is red, green, blue and alpha. The zero Color is clear.
type Color [4]uint8

// White is the tint that changes nothing.
var White = Color{255, 255, 255, 255}

// A LayerKind says what a layer holds.
type LayerKind string

// The kinds of layer.
const (
	TileLayer   LayerKind = "tiles"
	ObjectLayer LayerKind = "objects"
	ImageLayer  LayerKind = "image"
)

// A Layer has the offset, opacity, visibility, tint, parallax and properties of the groups
// around it combined with its own.
type Layer struct {
	Kind        LayerKind
	Name, Class string
	Properties  Properties
	Offset      Point
	Parallax    Point
	Opacity     float64
	Visible     bool
	Tint        Color
	BlendMode   string

	// Cells cover the map's bounds, row by row.
	Cells []Cell

	Objects []Object
	// TopDown says that the objects are drawn in the order of their Y.
	TopDown bool

	Image            Image
	RepeatX, RepeatY bool
}

// CountTiles returns the number of cells that are not empty.
func (l *Layer) CountTiles() int {
	count := 0
	for _, cell := range l.Cells {
		if cell != 0 {
			count++
		}
	}
	return count
}

// A Cell is a tile and its flips. The zero Cell is empty.
//
//	| 1 + the tile's index in Map.Tiles (29 bits) | FlipX | FlipY | FlipDiagonal |
type Cell uint32

// The flips of a cell. The diagonal flip swaps the axes, and comes before the other two.
const (
	FlipDiagonal Cell = 1 << iota
	FlipY
	FlipX

	flipBits = iota
)

// CellOf returns the cell, with no flips, for an index in [Map.Tiles].
func CellOf(tileIndex int) Cell { return Cell(tileIndex+1) << flipBits }

// TileIndex returns the index in [Map.Tiles] of a cell that is not empty.
func (c Cell) TileIndex() int { return int(c>>flipBits) - 1 }

// An Image is a file of pixels. Its path is empty if there is none.
type Image struct {
	// Path is relative to the same folder as the name of the map.
	Path string
	// Transparent is a colour that is not drawn.
	Transparent Color
}

// A Tile is one tile of a tileset.
type Tile struct {
	Tileset    *Tileset
	ID         int
	Class      string
	Properties Properties
	Image      Image
	// Source is the part of the image that shows the tile.
	Source image.Rectangle
	// Shapes are its collision shapes, placed from its top left corner.
	Shapes []Object
	Frames []Frame
}

// A Frame is one step of a tile's animation.
type Frame struct {
	Cell         Cell
	Milliseconds int
}

// A Tileset has what its tiles share.
type Tileset struct {
	Name string
	// Offset moves each tile from its place.
	Offset Point
	// Anchor is the point of a tile object that its position gives, from (0, 0) at its top
	// left to (1, 1) at its bottom right.
	Anchor Point
	// FitGrid scales the tiles of a tile layer to the size of a cell.
	FitGrid bool
	// KeepAspect keeps a tile's proportions when it is scaled.
	KeepAspect bool
}

// A Shape is the form of an object.
type Shape string

// The shapes. A tile object is a rectangle with a Cell, and a text object is one with a Text.
const (
	Rectangle Shape = "rectangle"
	Ellipse   Shape = "ellipse"
	Capsule   Shape = "capsule"
	Dot       Shape = "point"
	Polygon   Shape = "polygon"
	Polyline  Shape = "polyline"
)

// An Object has whatever it inherits from its template and from its tile.
type Object struct {
	ID          int
	Name, Class string
	Properties  Properties
	Shape       Shape
	// Position is the point that the object turns around. It is the top left corner of a
	// rectangle, an ellipse or a capsule, and the anchor of a tile object.
	Position Point
	Size     Point
	// Rotation is in degrees, clockwise.
	Rotation float64
	// Points are relative to Position.
	Points  []Point
	Cell    Cell
	Text    string
	Visible bool
	Opacity float64
}

// Properties are custom properties, each a bool, a float64 or a string. A member of a class
// or an item of a list has a name such as "loot.gold" or "route.0".
type Properties map[string]any
