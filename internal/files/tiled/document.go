package tiled

import "encoding/xml"

// The types here mirror the files. The two formats are so alike that each type decodes both,
// and a field with one tag set to "-" belongs to the other format alone. A pointer tells a
// missing value from a zero.

type mapDocument struct {
	XMLName         xml.Name         `json:"-"`
	Type            string           `xml:"-" json:"type"`
	Orientation     string           `xml:"orientation,attr" json:"orientation"`
	RenderOrder     string           `xml:"renderorder,attr" json:"renderorder"`
	Width           int              `xml:"width,attr" json:"width"`
	Height          int              `xml:"height,attr" json:"height"`
	TileWidth       int              `xml:"tilewidth,attr" json:"tilewidth"`
	TileHeight      int              `xml:"tileheight,attr" json:"tileheight"`
	Infinite        bool             `xml:"infinite,attr" json:"infinite"`
	Background      Color            `xml:"backgroundcolor,attr" json:"backgroundcolor"`
	ParallaxOriginX number           `xml:"parallaxoriginx,attr" json:"parallaxoriginx"`
	ParallaxOriginY number           `xml:"parallaxoriginy,attr" json:"parallaxoriginy"`
	Properties      []propertyEntry  `xml:"properties>property" json:"properties"`
	Tilesets        []tilesetElement `xml:"tileset" json:"tilesets"`
	Layers          []layerElement   `xml:",any" json:"layers"`
}

type layerElement struct {
	XMLName    xml.Name        `json:"-"`
	Type       string          `xml:"-" json:"type"`
	Name       string          `xml:"name,attr" json:"name"`
	Class      string          `xml:"class,attr" json:"class"`
	OffsetX    number          `xml:"offsetx,attr" json:"offsetx"`
	OffsetY    number          `xml:"offsety,attr" json:"offsety"`
	ParallaxX  *number         `xml:"parallaxx,attr" json:"parallaxx"`
	ParallaxY  *number         `xml:"parallaxy,attr" json:"parallaxy"`
	Opacity    *number         `xml:"opacity,attr" json:"opacity"`
	Visible    *bool           `xml:"visible,attr" json:"visible"`
	Tint       *Color          `xml:"tintcolor,attr" json:"tintcolor"`
	BlendMode  string          `xml:"mode,attr" json:"mode"`
	Properties []propertyEntry `xml:"properties>property" json:"properties"`

	// Of a tile layer.
	X           number         `xml:"x,attr" json:"x"`
	Y           number         `xml:"y,attr" json:"y"`
	Width       int            `xml:"width,attr" json:"width"`
	Height      int            `xml:"height,attr" json:"height"`
	Data        dataElement    `xml:"data" json:"-"`
	JSONData    jsonCells      `xml:"-" json:"data"`
	Chunks      []chunkElement `xml:"-" json:"chunks"`
	Encoding    string         `xml:"-" json:"encoding"`
	Compression string         `xml:"-" json:"compression"`

	// Of an object layer.
	DrawOrder string          `xml:"draworder,attr" json:"draworder"`
	Objects   []objectElement `xml:"object" json:"objects"`

	// Of an image layer.
	imageFields
	RepeatX bool `xml:"repeatx,attr" json:"repeatx"`
	RepeatY bool `xml:"repeaty,attr" json:"repeaty"`

	// Of a group.
	Layers []layerElement `xml:",any" json:"layers"`
}

// dataElement holds the cells of a tile layer in XML.
type dataElement struct {
	Encoding    string         `xml:"encoding,attr"`
	Compression string         `xml:"compression,attr"`
	Chunks      []chunkElement `xml:"chunk"`
	xmlCells
}

type chunkElement struct {
	X      int       `xml:"x,attr" json:"x"`
	Y      int       `xml:"y,attr" json:"y"`
	Width  int       `xml:"width,attr" json:"width"`
	Height int       `xml:"height,attr" json:"height"`
	Data   jsonCells `xml:"-" json:"data"`
	xmlCells
}

type xmlCells struct {
	Text  string `xml:",chardata" json:"-"`
	Tiles []struct {
		GID uint32 `xml:"gid,attr"`
	} `xml:"tile" json:"-"`
}

type imageFields struct {
	XML struct {
		Source      string `xml:"source,attr"`
		Width       int    `xml:"width,attr"`
		Height      int    `xml:"height,attr"`
		Transparent Color  `xml:"trans,attr"`
	} `xml:"image" json:"-"`
	Image            string `xml:"-" json:"image"`
	ImageWidth       int    `xml:"-" json:"imagewidth"`
	ImageHeight      int    `xml:"-" json:"imageheight"`
	TransparentColor Color  `xml:"-" json:"transparentcolor"`
}

// tilesetElement is a tileset, in a map or in a file of its own, or a reference to such a file.
type tilesetElement struct {
	XMLName    xml.Name      `json:"-"`
	Type       string        `xml:"-" json:"type"`
	FirstGID   uint32        `xml:"firstgid,attr" json:"firstgid"`
	Source     string        `xml:"source,attr" json:"source"`
	Name       string        `xml:"name,attr" json:"name"`
	TileWidth  int           `xml:"tilewidth,attr" json:"tilewidth"`
	TileHeight int           `xml:"tileheight,attr" json:"tileheight"`
	Spacing    int           `xml:"spacing,attr" json:"spacing"`
	Margin     int           `xml:"margin,attr" json:"margin"`
	TileCount  int           `xml:"tilecount,attr" json:"tilecount"`
	Columns    int           `xml:"columns,attr" json:"columns"`
	Alignment  string        `xml:"objectalignment,attr" json:"objectalignment"`
	RenderSize string        `xml:"tilerendersize,attr" json:"tilerendersize"`
	FillMode   string        `xml:"fillmode,attr" json:"fillmode"`
	Offset     pointElement  `xml:"tileoffset" json:"tileoffset"`
	Tiles      []tileElement `xml:"tile" json:"tiles"`
	imageFields
}

type pointElement struct {
	X number `xml:"x,attr" json:"x"`
	Y number `xml:"y,attr" json:"y"`
}

type tileElement struct {
	ID         int             `xml:"id,attr" json:"id"`
	Type       string          `xml:"type,attr" json:"type"`
	Class      string          `xml:"class,attr" json:"class"` // Tiled 1.9 writes this in place of Type.
	X          int             `xml:"x,attr" json:"x"`
	Y          int             `xml:"y,attr" json:"y"`
	Width      int             `xml:"width,attr" json:"width"`
	Height     int             `xml:"height,attr" json:"height"`
	Properties []propertyEntry `xml:"properties>property" json:"properties"`
	Collision  struct {
		Objects []objectElement `xml:"object" json:"objects"`
	} `xml:"objectgroup" json:"objectgroup"`
	Frames []struct {
		TileID   int `xml:"tileid,attr" json:"tileid"`
		Duration int `xml:"duration,attr" json:"duration"`
	} `xml:"animation>frame" json:"animation"`
	imageFields
}

type objectElement struct {
	ID         int             `xml:"id,attr" json:"id"`
	Template   string          `xml:"template,attr" json:"template"`
	Name       *string         `xml:"name,attr" json:"name"`
	Type       string          `xml:"type,attr" json:"type"`
	Class      string          `xml:"class,attr" json:"class"` // Tiled 1.9 writes this in place of Type.
	X          number          `xml:"x,attr" json:"x"`
	Y          number          `xml:"y,attr" json:"y"`
	Width      *number         `xml:"width,attr" json:"width"`
	Height     *number         `xml:"height,attr" json:"height"`
	Rotation   *number         `xml:"rotation,attr" json:"rotation"`
	Opacity    *number         `xml:"opacity,attr" json:"opacity"`
	Visible    *bool           `xml:"visible,attr" json:"visible"`
	GID        uint32          `xml:"gid,attr" json:"gid"`
	Properties []propertyEntry `xml:"properties>property" json:"properties"`
	Ellipse    marker          `xml:"ellipse" json:"ellipse"`
	Capsule    marker          `xml:"capsule" json:"capsule"`
	Point      marker          `xml:"point" json:"point"`
	Polygon    *pointList      `xml:"polygon" json:"polygon"`
	Polyline   *pointList      `xml:"polyline" json:"polyline"`
	Text       *struct {
		Text string `xml:",chardata" json:"text"`
	} `xml:"text" json:"text"`
}

type templateDocument struct {
	XMLName xml.Name        `json:"-"`
	Type    string          `xml:"-" json:"type"`
	Tileset *tilesetElement `xml:"tileset" json:"tileset"`
	Object  *objectElement  `xml:"object" json:"object"`
}
