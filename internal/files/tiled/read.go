package tiled

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"
)

// Read reads a map with its tilesets and templates. It opens no images. An error starts with
// the map's name.
func Read(open Opener, name string) (*Map, error) {
	files := &fileReader{open: open, remaining: MaxBytes}
	tiles := &palette{files: files, external: map[string]*tilesetSource{}}
	objects := &objectReader{files: files, palette: tiles, templates: map[string]*template{}}
	tiles.readShape = objects.readShape

	r := mapReader{name: name, files: files, palette: tiles, objects: objects}
	m, err := r.read()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

type mapReader struct {
	name    string
	files   *fileReader
	palette *palette
	objects *objectReader

	document mapDocument
	tilesets []tilesetRange
	layers   []pendingLayer
	// objectDetails counts the points and properties of the objects so far. A template or a tile
	// can lend many to each object, so the size of the files does not bound them.
	objectDetails int
}

// A pendingLayer is a layer whose cells or objects have yet to be read.
type pendingLayer struct {
	Layer
	element *layerElement
	blocks  []block
}

func (l *pendingLayer) explain(err error) error {
	return fmt.Errorf("the layer %.40q: %w", l.Name, err)
}

func (r *mapReader) read() (*Map, error) {
	d := &r.document
	if err := r.files.decode(r.name, d); err != nil {
		return nil, err
	}
	if err := d.check(); err != nil {
		return nil, err
	}
	m := &Map{
		TileWidth:      d.TileWidth,
		TileHeight:     d.TileHeight,
		RenderOrder:    cmp.Or(d.RenderOrder, "right-down"),
		Background:     d.Background,
		ParallaxOrigin: point(d.ParallaxOriginX, d.ParallaxOriginY),
	}

	var err error
	if m.Properties, err = readProperties(nil, d.Properties); err != nil {
		return nil, err
	}
	top := Layer{Parallax: Point{1, 1}, Opacity: 1, Visible: true, Tint: White, BlendMode: "normal"}
	if err := r.flatten(d.Layers, top, 0); err != nil {
		return nil, err
	}
	if m.Bounds, err = r.decodeTileLayers(); err != nil {
		return nil, err
	}
	if r.tilesets, err = r.palette.readTilesets(r.name, d.Tilesets); err != nil {
		return nil, err
	}
	for i := range r.layers {
		layer := &r.layers[i]
		if err := r.fill(layer, m.Bounds); err != nil {
			return nil, layer.explain(err)
		}
		m.Layers = append(m.Layers, layer.Layer)
	}

	m.Tiles = r.palette.tiles
	m.Files = r.files.names
	m.Images = slices.Compact(slices.Sorted(slices.Values(r.palette.images)))
	return m, nil
}

func (d *mapDocument) check() error {
	if err := checkKind(d.XMLName, d.Type, "map"); err != nil {
		return err
	}
	if d.Orientation == "" {
		return errors.New("it has no orientation, so it is not a Tiled map")
	}
	if d.Orientation != "orthogonal" {
		return fmt.Errorf("its orientation is %.40s, and only orthogonal maps can be read", d.Orientation)
	}
	if err := checkTileSize(d.TileWidth, d.TileHeight); err != nil {
		return err
	}
	if d.Infinite {
		return nil
	}
	if d.Width < 1 || d.Height < 1 {
		return fmt.Errorf("its size is %d by %d cells, and a side must be at least 1", d.Width, d.Height)
	}
	return checkMapSize(d.Width, d.Height, 1)
}

func checkMapSize(width, height, tileLayers int) error {
	if width > MaxSide || height > MaxSide {
		return fmt.Errorf("it is %d by %d cells, and the limit of a side is %d", width, height, MaxSide)
	}
	if cells := int64(width*height) * int64(tileLayers); cells > MaxCells {
		return fmt.Errorf("it is %d by %d cells, which makes %d in all its tile layers, and the limit is %d", width, height, cells, MaxCells)
	}
	return nil
}

// flatten lists the layers within a group.
func (r *mapReader) flatten(elements []layerElement, group Layer, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("its groups are nested more than %d deep", maxDepth)
	}
	for i := range elements {
		e := &elements[i]
		layer := pendingLayer{Layer: e.within(group), element: e}
		var err error
		if layer.Properties, err = readProperties(group.Properties, e.Properties); err != nil {
			return layer.explain(err)
		}
		switch cmp.Or(e.XMLName.Local, e.Type) {
		case "layer", "tilelayer":
			layer.Kind = TileLayer
		case "objectgroup":
			layer.Kind = ObjectLayer
		case "imagelayer":
			layer.Kind = ImageLayer
		case "group":
			if err := r.flatten(e.Layers, layer.Layer, depth+1); err != nil {
				return err
			}
			continue
		default:
			if e.XMLName.Local == "" {
				return layer.explain(fmt.Errorf("its type is %.40q, which Tiled does not have", e.Type))
			}
			continue // The format asks readers to ignore other elements, such as the editor's settings.
		}
		if len(r.layers) == maxLayers {
			return fmt.Errorf("it has more than %d layers, which is the limit", maxLayers)
		}
		r.layers = append(r.layers, layer)
	}
	return nil
}

// within returns how a layer is shown inside a group.
func (e *layerElement) within(group Layer) Layer {
	layer := Layer{
		Name:      composed(e.Name),
		Class:     composed(e.Class),
		Offset:    Point{group.Offset.X + float64(e.OffsetX), group.Offset.Y + float64(e.OffsetY)},
		Parallax:  Point{group.Parallax.X * e.ParallaxX.or(1), group.Parallax.Y * e.ParallaxY.or(1)},
		Opacity:   group.Opacity * min(1, max(0, e.Opacity.or(1))),
		Visible:   group.Visible && (e.Visible == nil || *e.Visible),
		Tint:      group.Tint,
		BlendMode: group.BlendMode,
	}
	if e.Tint != nil {
		layer.Tint = layer.Tint.multiply(*e.Tint)
	}
	if e.BlendMode != "" && e.BlendMode != "normal" {
		layer.BlendMode = e.BlendMode
	}
	return layer
}

// decodeTileLayers sets the blocks of each tile layer, and returns the map's bounds.
func (r *mapReader) decodeTileLayers() (image.Rectangle, error) {
	var tileLayers []*pendingLayer
	for i := range r.layers {
		if r.layers[i].Kind == TileLayer {
			tileLayers = append(tileLayers, &r.layers[i])
		}
	}
	var bounds image.Rectangle
	if !r.document.Infinite {
		bounds = image.Rect(0, 0, r.document.Width, r.document.Height)
		if err := checkMapSize(bounds.Dx(), bounds.Dy(), len(tileLayers)); err != nil {
			return bounds, err
		}
	}

	remaining := MaxCells
	for _, layer := range tileLayers {
		if err := layer.decodeBlocks(r.document.Infinite, &remaining); err != nil {
			return bounds, layer.explain(err)
		}
		if r.document.Infinite {
			for _, b := range layer.blocks {
				bounds = bounds.Union(b.occupied())
			}
		}
	}
	return bounds, checkMapSize(bounds.Dx(), bounds.Dy(), max(1, len(tileLayers)))
}

// decodeBlocks takes the layer's cells from those that remain of the limit.
func (l *pendingLayer) decodeBlocks(infinite bool, remaining *int) error {
	chunks, err := l.element.chunks(infinite)
	if err != nil {
		return err
	}
	for _, chunk := range chunks {
		if err := chunk.checkSize(); err != nil {
			return err
		}
		*remaining -= chunk.Width * chunk.Height
		if *remaining < 0 {
			return fmt.Errorf("with it the tile layers have more than %d cells, which is the limit", MaxCells)
		}
		b, err := chunk.decode(l.element)
		if err != nil {
			return err
		}
		l.blocks = append(l.blocks, b)
	}
	return nil
}

// fill sets what a layer holds.
func (r *mapReader) fill(layer *pendingLayer, bounds image.Rectangle) error {
	e := layer.element
	switch layer.Kind {
	case TileLayer:
		return r.fillCells(layer, bounds)
	case ObjectLayer:
		return r.fillObjects(layer)
	default:
		layer.Image = r.palette.image(r.name, e.imageFields)
		layer.RepeatX, layer.RepeatY = e.RepeatX, e.RepeatY
		// Before Tiled 0.15, these were an image layer's offset.
		layer.Offset.X += float64(e.X)
		layer.Offset.Y += float64(e.Y)
		return nil
	}
}

func (r *mapReader) fillCells(layer *pendingLayer, bounds image.Rectangle) error {
	gids, err := joinBlocks(layer.blocks, bounds)
	if err != nil {
		return err
	}
	layer.Cells = make([]Cell, len(gids))
	for i, gid := range gids {
		if layer.Cells[i], err = r.palette.cell(r.tilesets, gid); err != nil {
			at := block{bounds: bounds}.position(i)
			return fmt.Errorf("the cell at (%d, %d): %w", at.X, at.Y, err)
		}
	}
	return nil
}

func (r *mapReader) fillObjects(layer *pendingLayer) error {
	e := layer.element
	layer.TopDown = e.DrawOrder != "index"
	for i := range e.Objects {
		object, err := r.objects.read(r.name, r.tilesets, &e.Objects[i])
		if err != nil {
			return err
		}
		r.objectDetails += len(object.Points) + len(object.Properties)
		if r.objectDetails > maxElements {
			return fmt.Errorf("with it the objects have more than %d points and properties, which is the limit", maxElements)
		}
		layer.Objects = append(layer.Objects, object)
	}
	return nil
}
