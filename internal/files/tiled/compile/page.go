package compile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tickyard/tickyard/internal/files/tiled"
	"github.com/tickyard/tickyard/pkg/fixed"
)

// The types here are the JSON that web/sdk/level.js reads. Lengths are in the rules' units.

type pageLevel struct {
	Format         int              `json:"v"`
	Left           int              `json:"left"`
	Top            int              `json:"top"`
	Width          int              `json:"width"`
	Height         int              `json:"height"`
	CellSize       pageVec          `json:"cellSize"`
	PixelSize      pageVec          `json:"pixelSize"`
	RenderOrder    string           `json:"renderOrder"`
	Background     string           `json:"background"`
	ParallaxOrigin pageVec          `json:"parallaxOrigin"`
	Properties     tiled.Properties `json:"properties"`
	Images         []pageImage      `json:"images"`
	Tiles          []pageTile       `json:"tiles"`
	Layers         []pageLayer      `json:"layers"`
	Outlines       []pageOutline    `json:"outlines"`

	imageIndexes map[tiled.Image]int
}

const pageFormat = 1

type pageVec struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

type pageImage struct {
	Path        string      `json:"path"`
	Transparent tiled.Color `json:"transparent"`
}

type pageTile struct {
	Image  int    `json:"image"`  // an index in Images, or -1
	Source [4]int `json:"source"` // left, top, width and height, in pixels
	// Box is where a tile layer draws it, from its cell's corner, and Turned is the same for a diagonal flip.
	Box    [4]float64 `json:"box"`
	Turned [4]float64 `json:"turned"`
	Frames [][2]int   `json:"frames,omitempty"` // each a cell and its milliseconds
}

type pageLayer struct {
	Kind       tiled.LayerKind  `json:"kind"`
	Name       string           `json:"name"`
	Class      string           `json:"class"`
	Properties tiled.Properties `json:"properties"`
	Visible    bool             `json:"visible"`
	Opacity    float64          `json:"opacity"`
	Tint       tiled.Color      `json:"tint"`
	BlendMode  string           `json:"blendMode"`
	Offset     pageVec          `json:"offset"`
	Parallax   pageVec          `json:"parallax"`
	Cells      []tiled.Cell     `json:"cells"`
	Objects    []pageObject     `json:"objects"`
	// DrawOrder has the indexes of the tile objects, from the back.
	DrawOrder []int `json:"drawOrder"`
	Image     int   `json:"image"`
	RepeatX   bool  `json:"repeatX"`
	RepeatY   bool  `json:"repeatY"`
}

type pageObject struct {
	ID         int              `json:"id"`
	Name       string           `json:"name"`
	Class      string           `json:"class"`
	Properties tiled.Properties `json:"properties"`
	Shape      tiled.Shape      `json:"shape"`
	Pos        pageVec          `json:"pos"`
	Size       pageVec          `json:"size"`
	Angle      float64          `json:"angle"`
	Points     []pageVec        `json:"points"`
	Cell       tiled.Cell       `json:"cell"`
	Text       string           `json:"text"`
	Visible    bool             `json:"visible"`
	Opacity    float64          `json:"opacity"`
}

type pageOutline struct {
	Points []pageVec `json:"points"`
	Closed bool      `json:"closed"`
	OneWay bool      `json:"oneWay"`
	Tag    int       `json:"tag"`
}

// Page returns the JSON that a page draws the level from, and the paths of the images that it names.
func (l *Level) Page() (description []byte, images []string) {
	m := l.Map
	pixel := pageVec{l.scale.cell.X.Float() / float64(m.TileWidth), l.scale.cell.Y.Float() / float64(m.TileHeight)}
	p := &pageLevel{
		Format:      pageFormat,
		Left:        m.Bounds.Min.X,
		Top:         m.Bounds.Min.Y,
		Width:       m.Bounds.Dx(),
		Height:      m.Bounds.Dy(),
		CellSize:    toPageVec(l.scale.cell),
		PixelSize:   pixel,
		RenderOrder: m.RenderOrder,
		Properties:  neverNull(m.Properties),
		Images:      []pageImage{},
		Tiles:       []pageTile{},
		Layers:      []pageLayer{},
		Outlines:    []pageOutline{},

		imageIndexes: map[tiled.Image]int{},
	}
	p.ParallaxOrigin = p.units(m.ParallaxOrigin)
	p.Background = fmt.Sprintf("#%x", m.Background[:])
	for i, tile := range m.Tiles {
		p.addTile(m, tile, tiled.CellOf(i))
	}
	for i := range m.Layers {
		p.addLayer(&m.Layers[i], l.objects[i])
	}
	for _, o := range l.Outlines {
		p.Outlines = append(p.Outlines, pageOutline{toPageVecs(o.Points), o.Closed, o.OneWay, max(0, o.Tag)})
	}

	for _, image := range p.Images {
		images = append(images, image.Path)
	}
	description, _ = json.Marshal(p) // Every number is finite, so it cannot fail.
	return description, images
}

func (p *pageLevel) addTile(m *tiled.Map, tile *tiled.Tile, cell tiled.Cell) {
	source := tile.Source
	described := pageTile{
		Image:  p.image(tile.Image),
		Source: [4]int{source.Min.X, source.Min.Y, source.Dx(), source.Dy()},
		Box:    p.box(cellBox(m, cell)),
		Turned: p.box(cellBox(m, cell|tiled.FlipDiagonal)),
	}
	for _, frame := range tile.Frames {
		described.Frames = append(described.Frames, [2]int{int(frame.Cell), frame.Milliseconds})
	}
	p.Tiles = append(p.Tiles, described)
}

func (p *pageLevel) addLayer(layer *tiled.Layer, objects []object) {
	described := pageLayer{
		Kind:       layer.Kind,
		Name:       layer.Name,
		Class:      layer.Class,
		Properties: neverNull(layer.Properties),
		Visible:    layer.Visible,
		Opacity:    layer.Opacity,
		Tint:       layer.Tint,
		BlendMode:  layer.BlendMode,
		Offset:     p.units(layer.Offset),
		Parallax:   pageVec(layer.Parallax),
		Cells:      append([]tiled.Cell{}, layer.Cells...),
		Objects:    []pageObject{},
		DrawOrder:  []int{},
		Image:      p.image(layer.Image),
		RepeatX:    layer.RepeatX,
		RepeatY:    layer.RepeatY,
	}
	for i, o := range objects {
		described.Objects = append(described.Objects, pageObject{
			ID: o.ID, Name: o.Name, Class: o.Class, Properties: neverNull(o.Properties), Shape: o.Shape,
			Pos: toPageVec(o.pos), Size: toPageVec(o.size), Angle: o.angle.Float(), Points: toPageVecs(o.points),
			Cell: o.Cell, Text: o.Text, Visible: o.Visible, Opacity: o.Opacity,
		})
		if o.Cell != 0 {
			described.DrawOrder = append(described.DrawOrder, i)
		}
	}
	if layer.TopDown {
		slices.SortStableFunc(described.DrawOrder, func(a, b int) int { return cmp.Compare(objects[a].Position.Y, objects[b].Position.Y) })
	}
	p.Layers = append(p.Layers, described)
}

// image returns an image's index, and lists the image if it is new.
func (p *pageLevel) image(image tiled.Image) int {
	if image.Path == "" {
		return -1
	}
	index, listed := p.imageIndexes[image]
	if !listed {
		index = len(p.Images)
		p.imageIndexes[image] = index
		p.Images = append(p.Images, pageImage{image.Path, image.Transparent})
	}
	return index
}

func (p *pageLevel) units(pixels tiled.Point) pageVec {
	return pageVec{pixels.X * p.PixelSize.X, pixels.Y * p.PixelSize.Y}
}

func (p *pageLevel) box(b tileBox) [4]float64 {
	corner := p.units(tiled.Point{X: float64(b.corner.X) / subpixels, Y: float64(b.corner.Y) / subpixels})
	size := p.units(tiled.Point{X: float64(b.extent().X) / subpixels, Y: float64(b.extent().Y) / subpixels})
	return [4]float64{corner.X, corner.Y, size.X, size.Y}
}

func toPageVec(v fixed.Vec) pageVec { return pageVec{v.X.Float(), v.Y.Float()} }

func toPageVecs(points []fixed.Vec) []pageVec {
	converted := make([]pageVec, len(points))
	for i, v := range points {
		converted[i] = toPageVec(v)
	}
	return converted
}

func neverNull(properties tiled.Properties) tiled.Properties {
	if properties == nil {
		return tiled.Properties{}
	}
	return properties
}
