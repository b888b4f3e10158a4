package tiled

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"
)

const bytesPerCell = 4

// A block is a rectangle of global tile ids, row by row. A finite layer is one block, and an
// infinite layer has one for each chunk.
type block struct {
	bounds image.Rectangle
	gids   []uint32
}

// chunks returns the parts of a tile layer that hold cells, still encoded.
func (e *layerElement) chunks(infinite bool) ([]chunkElement, error) {
	whole := chunkElement{X: int(e.X), Y: int(e.Y), Width: e.Width, Height: e.Height, Data: e.JSONData, xmlCells: e.Data.xmlCells}
	chunks := slices.Concat(e.Data.Chunks, e.Chunks) // One of the two is empty.
	hasOwnCells := strings.TrimSpace(whole.text()) != "" || len(whole.Tiles) > 0
	switch {
	case len(chunks) > 0 && hasOwnCells:
		return nil, errors.New("it has cells outside its chunks")
	case len(chunks) > 0 || (infinite && !hasOwnCells):
		return chunks, nil
	default:
		return []chunkElement{whole}, nil
	}
}

func (c *chunkElement) text() string { return cmp.Or(c.Text, string(c.Data)) }

func (c *chunkElement) checkSize() error {
	if c.Width < 1 || c.Height < 1 || c.Width > MaxSide || c.Height > MaxSide {
		return fmt.Errorf("it has a block of %d by %d cells, and a side must be from 1 to %d", c.Width, c.Height, MaxSide)
	}
	if min(c.X, c.Y) < -maxCoordinate || max(c.X, c.Y) > maxCoordinate {
		return fmt.Errorf("it has cells at (%d, %d), beyond the limit of ±%d", c.X, c.Y, maxCoordinate)
	}
	return nil
}

// decode returns the cells of a chunk of the layer.
func (c *chunkElement) decode(layer *layerElement) (block, error) {
	encoding := cmp.Or(layer.Data.Encoding, layer.Encoding)
	compression := cmp.Or(layer.Data.Compression, layer.Compression)
	count := c.Width * c.Height

	var gids []uint32
	var err error
	switch {
	case encoding == "base64":
		gids, err = decodeBase64(c.text(), compression, count)
	case encoding != "csv" && encoding != "":
		err = fmt.Errorf("its encoding is %.40q; choose CSV or Base64 as the map's Tile Layer Format", encoding)
	case len(c.Tiles) > 0:
		for _, tile := range c.Tiles {
			gids = append(gids, tile.GID)
		}
	default:
		gids, err = decodeCSV(c.text(), count)
	}

	switch {
	case err != nil:
		return block{}, err
	case len(gids) > count:
		return block{}, fmt.Errorf("its data has more than the %d cells of %d by %d", count, c.Width, c.Height)
	case len(gids) < count:
		return block{}, fmt.Errorf("its data has %d cells, and %d by %d takes %d", len(gids), c.Width, c.Height, count)
	}
	return block{image.Rect(c.X, c.Y, c.X+c.Width, c.Y+c.Height), gids}, nil
}

// decodeCSV stops at one cell more than count.
func decodeCSV(text string, count int) ([]uint32, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var gids []uint32
	for field := range strings.SplitSeq(text, ",") {
		field = strings.TrimSpace(field)
		gid, err := strconv.ParseUint(field, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("cell %d of its data is %.20q, which is not a tile's number", len(gids)+1, field)
		}
		gids = append(gids, uint32(gid))
		if len(gids) > count {
			break
		}
	}
	return gids, nil
}

// decodeBase64 stops at one cell more than count.
func decodeBase64(text, compression string, count int) ([]uint32, error) {
	packed, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	if err != nil {
		return nil, fmt.Errorf("its Base64 data is damaged: %w", err)
	}
	data, err := decompress(packed, compression, (count+1)*bytesPerCell)
	if err != nil {
		return nil, err
	}
	if len(data)%bytesPerCell != 0 {
		return nil, errors.New("its data ends in the middle of a cell")
	}
	gids := make([]uint32, len(data)/bytesPerCell)
	for i := range gids {
		gids[i] = binary.LittleEndian.Uint32(data[i*bytesPerCell:])
	}
	return gids, nil
}

// decompress returns at most limit bytes.
func decompress(packed []byte, compression string, limit int) ([]byte, error) {
	var stream io.Reader = bytes.NewReader(packed)
	var err error
	switch compression {
	case "":
	case "zlib":
		stream, err = zlib.NewReader(stream)
	case "gzip":
		stream, err = gzip.NewReader(stream)
	case "zstd":
		var decoder *zstd.Decoder
		// With a concurrency of 1, the decoder has no goroutines, and nothing to close.
		decoder, err = zstd.NewReader(stream, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(2*MaxCells*bytesPerCell))
		stream = decoder
	default:
		return nil, fmt.Errorf("its compression is %.40q; choose zlib, gzip or Zstandard", compression)
	}
	var data []byte
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(stream, int64(limit)))
	}
	if err != nil {
		return nil, fmt.Errorf("its %s data is damaged: %w", compression, err)
	}
	return data, nil
}

// occupied returns the least rectangle around the block's tiles.
func (b block) occupied() image.Rectangle {
	var bounds image.Rectangle
	for i, gid := range b.gids {
		if gid&gidMask != 0 {
			at := b.position(i)
			bounds = bounds.Union(image.Rect(at.X, at.Y, at.X+1, at.Y+1))
		}
	}
	return bounds
}

func (b block) position(index int) image.Point {
	return b.bounds.Min.Add(image.Pt(index%b.bounds.Dx(), index/b.bounds.Dx()))
}

// joinBlocks returns the global tile ids within bounds, row by row.
func joinBlocks(blocks []block, bounds image.Rectangle) ([]uint32, error) {
	gids := make([]uint32, bounds.Dx()*bounds.Dy())
	for _, b := range blocks {
		for i, gid := range b.gids {
			if gid&gidMask == 0 {
				continue
			}
			at := b.position(i)
			if !at.In(bounds) {
				return nil, fmt.Errorf("it has a tile at (%d, %d), outside the map's %d by %d cells", at.X, at.Y, bounds.Dx(), bounds.Dy())
			}
			at = at.Sub(bounds.Min)
			gids[at.Y*bounds.Dx()+at.X] = gid
		}
	}
	return gids, nil
}
