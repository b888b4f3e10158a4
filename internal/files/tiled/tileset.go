package tiled

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"sort"
)

// A global tile id, or gid, has its flips in the top three bits. The fourth turns the tiles of
// hexagonal maps, and stays set if such a map is made orthogonal.
const (
	gidFlipShift = 32 - flipBits
	gidMask      = 1<<28 - 1
)

var anchors = map[string]Point{
	"": {0, 1}, "unspecified": {0, 1},
	"topleft": {0, 0}, "top": {0.5, 0}, "topright": {1, 0},
	"left": {0, 0.5}, "center": {0.5, 0.5}, "right": {1, 0.5},
	"bottomleft": {0, 1}, "bottom": {0.5, 1}, "bottomright": {1, 1},
}

// A tilesetSource makes the tiles of a tileset, as the map comes to use them.
type tilesetSource struct {
	*Tileset
	file    string
	element *tilesetElement
	// sheet is the image of all its tiles. A collection of images has none.
	sheet          Image
	columns, count int
	described      map[int]*tileElement
	used           map[int]Cell
}

// A tilesetRange is a tileset with the first gid that one file gives it.
type tilesetRange struct {
	firstGID uint32
	*tilesetSource
}

// A palette reads tilesets, and numbers the tiles that a map uses.
type palette struct {
	files    *fileReader
	external map[string]*tilesetSource
	tiles    []*Tile
	images   []string
	// readShape reads a collision shape of a tile in a file.
	readShape func(file string, e *objectElement) (Object, error)
}

// readTilesets returns the tilesets that a map or a template lists, in the order of their gids.
func (p *palette) readTilesets(file string, elements []tilesetElement) ([]tilesetRange, error) {
	var ranges []tilesetRange
	for i := range elements {
		e := &elements[i]
		source, err := p.readTileset(file, e)
		if err != nil {
			return nil, err
		}
		if e.FirstGID == 0 {
			return nil, fmt.Errorf("the tileset %.40q has no firstgid", source.Name)
		}
		ranges = append(ranges, tilesetRange{e.FirstGID, source})
	}
	slices.SortStableFunc(ranges, func(a, b tilesetRange) int { return cmp.Compare(a.firstGID, b.firstGID) })
	return ranges, nil
}

func (p *palette) readTileset(file string, e *tilesetElement) (*tilesetSource, error) {
	if e.Source == "" {
		source, err := p.newTileset(file, e)
		if err != nil {
			return nil, fmt.Errorf("the tileset %.40q: %w", e.Name, err)
		}
		return source, nil
	}
	name := resolve(file, e.Source)
	if source := p.external[name]; source != nil {
		return source, nil
	}
	source, err := p.readExternalTileset(name)
	if err != nil {
		return nil, fmt.Errorf("the tileset %s: %w", name, err)
	}
	p.external[name] = source
	return source, nil
}

func (p *palette) readExternalTileset(name string) (*tilesetSource, error) {
	var e tilesetElement
	if err := p.files.decode(name, &e); err != nil {
		return nil, err
	}
	if err := checkKind(e.XMLName, e.Type, "tileset"); err != nil {
		return nil, err
	}
	return p.newTileset(name, &e)
}

func (p *palette) newTileset(file string, e *tilesetElement) (*tilesetSource, error) {
	anchor, ok := anchors[e.Alignment]
	if !ok {
		return nil, fmt.Errorf("its object alignment is %.40q, which Tiled does not have", e.Alignment)
	}
	source := &tilesetSource{
		Tileset: &Tileset{
			Name:       composed(e.Name),
			Offset:     point(e.Offset.X, e.Offset.Y),
			Anchor:     anchor,
			FitGrid:    e.RenderSize == "grid",
			KeepAspect: e.FillMode == "preserve-aspect-fit",
		},
		file:      file,
		element:   e,
		sheet:     p.image(file, e.imageFields),
		described: map[int]*tileElement{},
		used:      map[int]Cell{},
	}
	for i := range e.Tiles {
		source.described[e.Tiles[i].ID] = &e.Tiles[i]
		p.image(file, e.Tiles[i].imageFields)
	}
	if source.sheet.Path == "" {
		return source, nil
	}

	if err := checkTileSize(e.TileWidth, e.TileHeight); err != nil {
		return nil, err
	}
	if min(e.Margin, e.Spacing, e.Columns, e.TileCount) < 0 || max(e.Margin, e.Spacing) > maxTileSide {
		return nil, fmt.Errorf("its margin, spacing, columns or tile count is negative, or its margin or spacing is over %d", maxTileSide)
	}
	// The size of the image gives both counts. Older files have neither, and Tiled saves too
	// low a tile count when it cannot find the image.
	size := e.size()
	source.columns = cmp.Or(e.Columns, max(0, (size.X-e.Margin+e.Spacing)/(e.TileWidth+e.Spacing)))
	rows := max(0, (size.Y-e.Margin+e.Spacing)/(e.TileHeight+e.Spacing))
	source.count = math.MaxInt
	if rows > 0 {
		source.count = max(e.TileCount, source.columns*rows)
	}
	return source, nil
}

func checkTileSize(width, height int) error {
	if min(width, height) < 1 || max(width, height) > maxTileSide {
		return fmt.Errorf("its tile size is %d by %d pixels, and a side must be from 1 to %d", width, height, maxTileSide)
	}
	return nil
}

func (f imageFields) size() image.Point {
	return image.Pt(cmp.Or(f.XML.Width, f.ImageWidth), cmp.Or(f.XML.Height, f.ImageHeight))
}

// image returns the image that a file refers to, and notes its path.
func (p *palette) image(file string, f imageFields) Image {
	reference := cmp.Or(f.XML.Source, f.Image)
	if reference == "" {
		return Image{}
	}
	name := resolve(file, reference)
	p.images = append(p.images, name)
	return Image{name, cmp.Or(f.XML.Transparent, f.TransparentColor)}
}

// cell returns the cell for a gid, in a file with these tilesets.
func (p *palette) cell(ranges []tilesetRange, gid uint32) (Cell, error) {
	flips := Cell(gid >> gidFlipShift)
	gid &= gidMask
	if gid == 0 {
		return 0, nil
	}
	after := sort.Search(len(ranges), func(i int) bool { return ranges[i].firstGID > gid })
	if after == 0 {
		return 0, fmt.Errorf("tile %d is in none of the tilesets", gid)
	}
	owner := ranges[after-1]
	cell, err := p.use(owner.tilesetSource, int(gid-owner.firstGID))
	return cell | flips, err
}

// use returns the cell for a tile of a tileset, with no flips.
func (p *palette) use(source *tilesetSource, id int) (Cell, error) {
	if cell, ok := source.used[id]; ok {
		return cell, nil
	}
	if len(p.tiles) == maxTiles {
		return 0, fmt.Errorf("the map uses more than %d different tiles, which is the limit", maxTiles)
	}
	tile := &Tile{Tileset: source.Tileset, ID: id}
	cell := CellOf(len(p.tiles))
	p.tiles = append(p.tiles, tile)
	source.used[id] = cell // This comes first, since an animation may include its own tile.
	if err := p.describe(tile, source); err != nil {
		return 0, fmt.Errorf("tile %d of the tileset %.40q: %w", id, source.Name, err)
	}
	return cell, nil
}

func (p *palette) describe(tile *Tile, source *tilesetSource) error {
	e, described := source.described[tile.ID]
	if !described {
		e = &tileElement{}
	}
	switch {
	case source.sheet.Path != "" && tile.ID >= 0 && tile.ID < source.count:
		tile.Image = source.sheet
		tile.Source = source.sheetRectangle(tile.ID)
	case source.sheet.Path == "" && described:
		tile.Image = p.image(source.file, e.imageFields)
		size := e.size()
		size.X = cmp.Or(e.Width, size.X, source.element.TileWidth)
		size.Y = cmp.Or(e.Height, size.Y, source.element.TileHeight)
		if err := checkTileSize(size.X, size.Y); err != nil {
			return err
		}
		tile.Source = image.Rectangle{Max: size}.Add(image.Pt(e.X, e.Y))
	default:
		return errors.New("the tileset has no such tile; erase it in Tiled, which shows it as a red cross")
	}

	var err error
	tile.Class = composed(cmp.Or(e.Class, e.Type))
	if tile.Properties, err = readProperties(nil, e.Properties); err != nil {
		return err
	}
	for i := range e.Collision.Objects {
		shape, err := p.readShape(source.file, &e.Collision.Objects[i])
		if err != nil {
			return err
		}
		tile.Shapes = append(tile.Shapes, shape)
	}
	for _, frame := range e.Frames {
		cell, err := p.use(source, frame.TileID)
		if err != nil {
			return err
		}
		tile.Frames = append(tile.Frames, Frame{cell, max(0, frame.Duration)})
	}
	return nil
}

func (s *tilesetSource) sheetRectangle(id int) image.Rectangle {
	e := s.element
	columns := max(1, s.columns)
	x := e.Margin + id%columns*(e.TileWidth+e.Spacing)
	y := e.Margin + id/columns*(e.TileHeight+e.Spacing)
	return image.Rect(x, y, x+e.TileWidth, y+e.TileHeight)
}
