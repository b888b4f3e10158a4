package tiled

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/tickyard/tickyard/internal/testenv/expect"
)

var samples = os.DirFS("testdata/maps")

func readSample(t *testing.T, name string) *Map {
	t.Helper()
	m, err := Read(samples.Open, name)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// readText reads a map named map.tmx, beside the samples. More files follow it, each a name and a text.
func readText(text string, more ...string) (*Map, error) {
	files := fstest.MapFS{"map.tmx": {Data: []byte(text)}}
	for pair := range slices.Chunk(more, 2) {
		files[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return Read(func(name string) (fs.File, error) {
		if files[name] != nil {
			return files.Open(name)
		}
		return samples.Open(name)
	}, "map.tmx")
}

func mustReadText(t *testing.T, text string, more ...string) *Map {
	t.Helper()
	m, err := readText(text, more...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// inXML and inJSON return a map of 3 by 2 cells with some layers.
func inXML(layers string) string {
	return `<map orientation="orthogonal" width="3" height="2" tilewidth="16" tileheight="16">
<tileset firstgid="1" source="tilesets/ground.tsx"/>
` + layers + `</map>`
}

func inJSON(layers string) string {
	return `{"orientation": "orthogonal", "width": 3, "height": 2, "tilewidth": 16, "tileheight": 16,
"tilesets": [{"firstgid": 1, "source": "tilesets/ground.tsx"}],
"layers": [` + layers + `]}`
}

func tileLayer(attributes, data string) string {
	return inXML(`<layer name="ground" width="3" height="2"><data ` + attributes + `>` + data + `</data></layer>`)
}

func expectSame(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func expectSameMap(t *testing.T, what string, got, want *Map) {
	t.Helper()
	a, b := *got, *want
	a.Files, b.Files = nil, nil
	expectSame(t, what, a, b)
}

func TestAMapReadsTheSameAsTiledsExportsOfIt(t *testing.T) {
	for export, original := range map[string]string{
		"sampler.tmj": "sampler.tmx", "sampler-embedded.tmj": "sampler.tmx", "infinite.tmj": "infinite.tmx",
	} {
		expectSameMap(t, export, readSample(t, export), readSample(t, original))
	}
}

func TestAMapReadsTheSameAfterATextEditorHasSavedIt(t *testing.T) {
	for _, name := range []string{"sampler.tmx", "sampler.tmj"} {
		clean, err := fs.ReadFile(samples, name)
		if err != nil {
			t.Fatal(err)
		}
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(string(clean), "UTF-8", "UTF-16", 1))
		if err != nil {
			t.Fatal(err)
		}
		for form, text := range map[string]string{
			"a byte order mark": "\ufeff" + string(clean),
			"UTF-16":            utf16,
			"CRLF":              strings.ReplaceAll(string(clean), "\n", "\r\n"),
			"separate accents":  strings.NewReplacer("é", "e\u0301", `\u00e9`, `e\u0301`).Replace(string(clean)),
			"empty lines":       "\n\n" + string(clean) + "\n\n",
		} {
			expectSameMap(t, name+" with "+form, mustReadText(t, text), readSample(t, name))
		}
	}
}

func TestTheSamplerHasWhatTiledShows(t *testing.T) {
	m := readSample(t, "sampler.tmx")
	expect.Equal(t, "the bounds", m.Bounds, image.Rect(0, 0, 20, 12))
	expect.Equal(t, "the background", m.Background, Color{0x1d, 0x28, 0x50, 0xff})
	expectSame(t, "the files", m.Files, []string{"sampler.tmx", "tilesets/ground.tsx", "tilesets/things.tsx", "templates/crate.tx"})
	expectSame(t, "the images", m.Images, []string{"hills.png", "tilesets/crate.png", "tilesets/ground.png", "tilesets/tree.png"})
	expectSame(t, "the properties", m.Properties, Properties{
		"dark": true, "fog": "#80102030", "laps": 3.0, "music": "theme.ogg", "story": "One line.\nAnother.", "title": "Café & cave", "wind": -0.45,
	})

	flags := m.Layers[2]
	expect.Equal(t, "the offset in a group", flags.Offset, Point{4, 0})
	expect.Equal(t, "the opacity in a group", flags.Opacity, 0.75)
	expectSame(t, "the properties in a group", flags.Properties, Properties{"depth": 2.0})
	for i, flips := range []Cell{0, FlipX, FlipY, FlipX | FlipY, FlipDiagonal, FlipDiagonal | FlipX} {
		cell := flags.Cells[2*20+2+i]
		expect.Equal(t, "the flips of a flag", cell-CellOf(cell.TileIndex()), flips)
		expect.Equal(t, "its place in the image", m.Tiles[cell.TileIndex()].Source, image.Rect(19, 19, 35, 35))
	}

	light, heavy, plain := m.Layers[3].Objects[0], m.Layers[3].Objects[1], m.Layers[3].Objects[2]
	expect.Equal(t, "the name from a template", light.Name, "light")
	expect.Equal(t, "the class from a tile", light.Class, "crate")
	expect.Equal(t, "the tile from a template", light.Cell|FlipX, plain.Cell)
	expect.Equal(t, "an overridden size", heavy.Size, Point{32, 32})
	expectSame(t, "a tile's properties", plain.Properties, Properties{"mass": 1.0, "breaks": true})
	expectSame(t, "a template's, over those", light.Properties, Properties{"mass": 2.0, "breaks": true})
	expectSame(t, "an object's, over both", heavy.Properties, Properties{"mass": 8.0, "breaks": true})
}

func TestAnInfiniteMapIsAsLargeAsItsTiles(t *testing.T) {
	m := readSample(t, "infinite.tmx")
	expect.Equal(t, "the bounds", m.Bounds, image.Rect(-2, -3, 18, 5))
	ground := m.Layers[0]
	expectSame(t, "the first cells", ground.Cells[:4], []Cell{CellOf(0), CellOf(0), CellOf(0), 0})
	expect.Equal(t, "the last cell", ground.Cells[len(ground.Cells)-1], CellOf(1)|FlipY)
	expect.Equal(t, "the tiles", ground.CountTiles(), 4)
	expect.Equal(t, "the tiles of an empty layer", m.Layers[1].CountTiles(), 0)
}

// pack returns gids in Base64.
func pack(compression string, gids []uint32) string {
	var packed bytes.Buffer
	var w io.Writer = &packed
	switch compression {
	case "zlib":
		w = zlib.NewWriter(w)
	case "gzip":
		w = gzip.NewWriter(w)
	case "zstd":
		w, _ = zstd.NewWriter(w)
	}
	_ = binary.Write(w, binary.LittleEndian, gids)
	if closer, ok := w.(io.Closer); ok {
		closer.Close()
	}
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

// encodings returns one map in every encoding.
func encodings() map[string]string {
	// The last gid has the flag of hexagonal maps, which means nothing here.
	gids := []uint32{1, 0, 2 | 1<<31, 0, 2 | 1<<30 | 1<<29, 1 | 1<<28}
	csv := strings.ReplaceAll(strings.Trim(fmt.Sprint(gids), "[]"), " ", ",\n")
	var elements strings.Builder
	for _, gid := range gids {
		elements.WriteString(strings.Replace(fmt.Sprintf(`<tile gid="%d"/>`, gid), ` gid="0"`, "", 1))
	}
	const jsonLayer = `{"type": "tilelayer", "name": "ground", "width": 3, "height": 2, `
	texts := map[string]string{
		"XML elements": tileLayer("", elements.String()),
		"XML csv":      tileLayer(`encoding="csv"`, csv),
		"JSON array":   inJSON(jsonLayer + `"data": [` + csv + `]}`),
	}
	for _, compression := range []string{"", "zlib", "gzip", "zstd"} {
		data := pack(compression, gids)
		texts["XML base64 "+compression] = tileLayer(`encoding="base64" compression="`+compression+`"`, "\n   "+data+"\n  ")
		texts["JSON base64 "+compression] = inJSON(jsonLayer + `"encoding": "base64", "compression": "` + compression + `", "data": "` + data + `"}`)
	}
	return texts
}

func TestEveryEncodingGivesTheSameCells(t *testing.T) {
	want := []Cell{CellOf(0), 0, CellOf(1) | FlipX, 0, CellOf(1) | FlipY | FlipDiagonal, CellOf(0)}
	for name, text := range encodings() {
		expectSame(t, name, mustReadText(t, text).Layers[0].Cells, want)
	}
}

// newerXML and newerJSON have what Tiled has gained since 1.8, and a tileset and a template in JSON.
var (
	newerXML = inXML(`<editorsettings><export format="json"/></editorsettings>
<objectgroup name="things" class="Loot" mode="multiply"><object id="1" class="chest" x="1" y="2" width="3" height="4" opacity="0.5"><capsule/>
<properties>
 <property name="loot" type="class" propertytype="Loot"><properties>
  <property name="gold" type="int" value="5"/>
  <property name="key" type="class"><properties><property name="door" value="north"/></properties></property>
 </properties></property>
 <property name="route" type="list"><item type="int" value="4"/><item type="bool" value="true"/></property>
</properties></object></objectgroup>`)
	newerJSON = inJSON(`{"type": "objectgroup", "name": "things", "class": "Loot", "mode": "multiply", "objects": [
{"id": 1, "template": "chest.tj", "x": 1, "y": 2, "opacity": 0.5, "properties": [
 {"name": "loot", "type": "class", "propertytype": "Loot", "value": {"key": {"door": "north"}}},
 {"name": "route", "type": "list", "value": [{"type": "int", "value": 4}, {"type": "bool", "value": true}]}]}]}`)
)

func TestClassesListsAndCapsulesReadTheSameInBothFormats(t *testing.T) {
	const template = `{"type": "template", "object": {"class": "chest", "capsule": true, "width": 3, "height": 4, "properties": [
 {"name": "loot", "type": "class", "value": {"gold": 5}},
 {"name": "route", "type": "list", "value": [{"value": "a"}, {"value": "b"}, {"value": "c"}]}]}}`
	want := Object{
		ID: 1, Class: "chest", Shape: Capsule, Position: Point{1, 2}, Size: Point{3, 4}, Visible: true, Opacity: 0.5,
		Properties: Properties{"loot.gold": 5.0, "loot.key.door": "north", "route.0": 4.0, "route.1": true},
	}
	fromXML := mustReadText(t, newerXML)
	expectSame(t, "the objects", fromXML.Layers[0].Objects, []Object{want})
	expectSameMap(t, "the JSON", mustReadText(t, newerJSON, "chest.tj", template), fromXML)
}

func TestATilesetThatWasSavedWithoutItsImageKeepsItsTiles(t *testing.T) {
	const tileset = `{"type": "tileset", "image": "lost.png", "imagewidth": 64, "imageheight": 32, "tilewidth": 16, "tileheight": 16, "columns": 4, "tilecount": 1}`
	text := strings.Replace(tileLayer(`encoding="csv"`, "8,0,0,0,0,0"), "tilesets/ground.tsx", `art\lost.tsj`, 1)
	tile := mustReadText(t, text, "art/lost.tsj", tileset).Tiles[0]
	expect.Equal(t, "the tile's image", tile.Image.Path, "art/lost.png")
	expect.Equal(t, "its place there", tile.Source, image.Rect(48, 16, 64, 32))
}

func TestAnErrorNamesTheFileAndTheCause(t *testing.T) {
	valid := tileLayer(`encoding="csv"`, "1,1,1,1,1,1")
	edited := func(old, replacement string) string { return strings.Replace(valid, old, replacement, 1) }
	object := func(text string) string { return inXML(`<objectgroup name="things">` + text + `</objectgroup>`) }
	const chunk = `<chunk x="%d" y="0" width="1" height="1">1</chunk>`
	infinite := strings.Replace(tileLayer(`encoding="csv"`, fmt.Sprintf(chunk+chunk, -3000, 3000)), "<map", `<map infinite="1"`, 1)
	const wide = `width="2048" height="2048"`
	zlibData := pack("zlib", make([]uint32, 6))

	for _, c := range []struct{ text, want string }{
		{"", "it is empty"},
		{"\x89PNG", "it is not text in UTF-8"},
		{"version https://git-lfs", `it is neither XML nor JSON: it starts with "version https`},
		{valid[:len(valid)-9], "line 3: the XML is damaged: unexpected EOF"},
		{valid + valid, "line 3: the XML is damaged: it goes on after its root element"},
		{"<!-- -->", "the XML ends before its first element"},
		{inJSON("{,}"), "line 3: the JSON is damaged"},
		{inJSON(`{"name": 5}`), `line 3: "name" cannot be a JSON number`},
		{inJSON(`{"objects": [{"x": "8"}]}`), `layers.objects.x is "8", and must be a number`},
		{inJSON(`{"name": "odd", "type": "voxels"}`), `the layer "odd": its type is "voxels"`},
		{`{"name": "a package"}`, "it has no orientation, so it is not a Tiled map"},
		{`<tileset name="ground"/>`, `it holds a "tileset", and not a Tiled map`},
		{edited("orthogonal", "isometric"), "its orientation is isometric, and only orthogonal maps can be read"},
		{edited(`width="3"`, `width="3.5"`), `line 1: "3.5" is not a whole number`},
		{edited(`width="3"`, `width="0"`), "its size is 0 by 2 cells"},
		{edited(`tilewidth="16"`, ""), "its tile size is 0 by 16 pixels"},
		{edited("ground.tsx", "lost.tsx"), "the tileset tilesets/lost.tsx: file does not exist"},
		{edited("tilesets/", "../"), "the tileset ../ground.tsx: file does not exist, or lies outside"},
		{edited("tilesets/ground.tsx", "sampler.tmx"), `the tileset sampler.tmx: it holds a "map", and not a Tiled tileset`},
		{edited(`firstgid="1"`, `firstgid="2"`), `the layer "ground": the cell at (0, 0): tile 1 is in none of the tilesets`},
		{edited("1,1<", "1,9<"), `the cell at (2, 1): tile 8 of the tileset "ground": the tileset has no such tile`},
		{edited("1,1<", "1<"), "its data has 5 cells, and 3 by 2 takes 6"},
		{edited("1,1<", "1,1,1<"), "its data has more than the 6 cells"},
		{edited("1,1<", "1,x<"), `cell 6 of its data is "x"`},
		{edited(`"ground" width="3" height="2"`, `"ground" width="6" height="1"`), "it has a tile at (3, 0), outside the map's 3 by 2 cells"},
		{edited("csv", "hex"), `its encoding is "hex"`},
		{tileLayer(`encoding="base64"`, "!"), "its Base64 data is damaged"},
		{tileLayer(`encoding="base64"`, "AAA="), "its data ends in the middle of a cell"},
		{tileLayer(`encoding="base64" compression="lzma"`, ""), `its compression is "lzma"`},
		{tileLayer(`encoding="base64" compression="zlib"`, zlibData[:len(zlibData)-8]+"AAAAAAAA"), "its zlib data is damaged"},
		{tileLayer(`encoding="base64" compression="zstd"`, pack("zstd", make([]uint32, 1<<20))), "its data has more than the 6 cells"},
		{object(`<object id="4" template="lost.tx"/>`), `the layer "things": object 4: the template lost.tx: file does not exist`},
		{object(`<object x="1,5"/>`), `line 3: x: "1,5" is not a number`},
		{object(`<object x="NaN"/>`), `"NaN" is not a number`},
		{object(`<object x="1e30"/>`), "1e30 is beyond the limit"},
		{object(`<object width="-1"/>`), "cannot be negative"},
		{object(`<object visible="no"/>`), `"no" is not 0 or 1`},
		{object(`<object><polygon points="0,0 4"/></object>`), `"4" is not a point`},
		{object(`<object><properties><property name="hp" type="int" value="many"/></properties></object>`), `the property "hp": "many" is not a number`},
		{edited("<map", `<map backgroundcolor="red"`), `"red" is not a colour`},

		{edited(`width="3"`, `width="4097"`), "it is 4097 by 2 cells, and the limit of a side is 4096"},
		{edited(`width="3" height="2"`, `width="4096" height="4096"`), "the limit is 4194304"},
		{strings.Replace(inXML(`<layer `+wide+`/><layer `+wide+`/>`), `width="3" height="2"`, wide, 1), "8388608 in all its tile layers"},
		{infinite, "it is 6001 by 1 cells"},
		{inXML(strings.Repeat("<group>", 40) + strings.Repeat("</group>", 40)), "nested more than 32 deep"},
		{inXML(strings.Repeat("<objectgroup/>", maxLayers+1)), "more than 1024 layers"},
		{inJSON(strings.Repeat("{},", maxElements) + "{}"), "more than 500000 layers, objects"},
		{valid + strings.Repeat(" ", MaxBytes), "may take 32 MiB"},
	} {
		_, err := readText(c.text)
		if err == nil || !strings.HasPrefix(err.Error(), "map.tmx: ") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got the error %v, want one for map.tmx with %q", err, c.want)
		}
	}
}

// FuzzRead feeds the reader a map, and a file that stands for each tileset and template of it.
func FuzzRead(f *testing.F) {
	sample := func(name string) string {
		text, err := fs.ReadFile(samples, name)
		if err != nil {
			f.Fatal(err)
		}
		return string(text)
	}
	tileset := sample("tilesets/ground.tsx")
	for _, text := range encodings() {
		f.Add(text, tileset)
	}
	for _, text := range []string{newerXML, newerJSON, sample("infinite.tmx"), sample("infinite.tmj"), sample("sampler-embedded.tmj")} {
		f.Add(text, tileset)
	}
	f.Add(`<map orientation="orthogonal" width="1" height="1" tilewidth="1" tileheight="1"><objectgroup><object template="a"/></objectgroup></map>`,
		`<template><object name="a"><polygon points="0,0 1,0 1,1"/></object></template>`)

	f.Fuzz(func(t *testing.T, text, other string) {
		files := fstest.MapFS{"map": {Data: []byte(text)}, "other": {Data: []byte(other)}}
		m, err := Read(func(name string) (fs.File, error) {
			if name != "map" {
				name = "other"
			}
			return files.Open(name)
		}, "map")
		if err != nil {
			if !strings.HasPrefix(err.Error(), "map: ") {
				t.Errorf("the error %q does not name the map", err)
			}
			return
		}
		for _, layer := range m.Layers {
			if layer.Kind == TileLayer {
				expect.Equal(t, "the cells of a layer", len(layer.Cells), m.Bounds.Dx()*m.Bounds.Dy())
			}
			for _, cell := range layer.Cells {
				if cell != 0 && (cell.TileIndex() < 0 || cell.TileIndex() >= len(m.Tiles)) {
					t.Fatalf("a cell has tile %d of %d", cell.TileIndex(), len(m.Tiles))
				}
			}
		}
	})
}
