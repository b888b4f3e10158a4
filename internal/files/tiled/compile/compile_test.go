package compile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/pkg/fixed"
)

var samples = os.DirFS("../testdata/maps")

// tileset has a plain tile, a slope that was drawn by hand, a line, a tall tile, and a tile with two surfaces.
const tileset = `<tileset firstgid="1" name="set" tilewidth="16" tileheight="16">
<tile id="0"><image source="a.png" width="16" height="16"/></tile>
<tile id="1"><image source="a.png" width="16" height="16"/><objectgroup><object x="0.2" y="15.9"><polygon points="0,0 15.7,-7.8 15.9,0.3"/></object></objectgroup></tile>
<tile id="2"><image source="a.png" width="16" height="16"/><objectgroup><object y="4"><polyline points="0,0 16,0"/></object></objectgroup></tile>
<tile id="3"><image source="b.png" width="16" height="32"/><objectgroup><object width="8" height="32"/></objectgroup></tile>
<tile id="4"><image source="a.png" width="16" height="16"/><objectgroup>
 <object width="16" height="4"><properties><property name="oneway" type="bool" value="true"/></properties></object>
 <object y="8" width="16" height="8"><properties><property name="solid" type="bool" value="false"/></properties></object>
</objectgroup></tile>
</tileset>`

func property(name, kind, value string) string {
	return fmt.Sprintf(`<properties><property name=%q type=%q value=%q/></properties>`, name, kind, value)
}

var isSolid = property("solid", "bool", "true")

// row returns a tile layer for a map of 4 by 1 cells.
func row(attributes, properties string, gids ...uint32) string {
	csv := strings.Join(strings.Fields(strings.Trim(fmt.Sprint(append(gids, 0, 0, 0, 0)[:4]), "[]")), ",")
	return `<layer name="row" width="4" height="1" ` + attributes + `>` + properties + `<data encoding="csv">` + csv + `</data></layer>`
}

func solidObjects(objects string) string {
	return `<objectgroup name="walls">` + isSolid + objects + `</objectgroup>`
}

func compileText(content string) (*Level, error) {
	text := `<map orientation="orthogonal" width="4" height="1" tilewidth="16" tileheight="16">` + tileset + content + `</map>`
	return Read(fstest.MapFS{"map.tmx": {Data: []byte(text)}}.Open, "map.tmx")
}

// describe returns outlines as text, with each ring starting from its least point.
func describe(outlines []Outline) string {
	var described []string
	for _, o := range outlines {
		kind, points := "line", o.Points
		if o.OneWay {
			kind = "one-way"
		}
		if o.Closed {
			least := slices.MinFunc(points, func(a, b fixed.Vec) int { return slices.Compare([]fixed.Num{a.X, a.Y}, []fixed.Num{b.X, b.Y}) })
			first := slices.Index(points, least)
			kind, points = "ring", slices.Concat(points[first:], points[:first])
		}
		described = append(described, fmt.Sprint(kind, " ", points))
	}
	return strings.Join(described, "; ")
}

func TestSolidsBecomeOutlines(t *testing.T) {
	const flipX, flipY, flipDiagonal = 1 << 31, 1 << 30, 1 << 29
	for name, c := range map[string]struct{ content, want string }{
		"plain tiles":              {row("", "", 1, 1), ""},
		"a solid layer":            {row("", isSolid, 1, 1, 1), "ring [(0, 0) (3, 0) (3, 1) (0, 1)]"},
		"a hidden solid group":     {`<group visible="0" offsetx="8">` + isSolid + row("", "", 1) + `</group>`, "ring [(0.5, 0) (1.5, 0) (1.5, 1) (0.5, 1)]"},
		"two layers":               {row("", isSolid, 1, 1) + row(`offsetx="8"`, isSolid, 0, 1), "ring [(0, 0) (2.5, 0) (2.5, 1) (0, 1)]"},
		"a slope and its mirror":   {row("", "", 2, 2|flipX), "ring [(0, 1) (1, 0.5) (2, 1)]"},
		"a slope upside down":      {row("", "", 2|flipY), "ring [(0, 0) (1, 0) (1, 0.5)]"},
		"a slope turned clockwise": {row("", "", 2|flipDiagonal|flipX), "ring [(0, 0) (0.5, 1) (0, 1)]"},
		"shapes turned off":        {row("", property("solid", "bool", "false"), 2), ""},
		"shapes with parallax":     {row(`parallaxx="0.5"`, "", 2), ""},
		"solid with parallax":      {row(`parallaxx="0.5"`, isSolid, 2, 2|flipX), "ring [(0, 1) (1, 0.5) (2, 1)]"},
		"lines in a row":           {row("", "", 3, 3|flipX, 3), "line [(0, 0.25) (3, 0.25)]"},
		"a tall tile":              {row("", "", 4), "ring [(0, -1) (0.5, -1) (0.5, 1) (0, 1)]"},
		"a tall tile on its side":  {row("", "", 4|flipDiagonal), "ring [(0, 0) (2, 0) (2, 0.5) (0, 0.5)]"},
		"one-way shapes":           {row("", "", 5, 5, 0, 5), "one-way [(0, 0) (2, 0)]; one-way [(3, 0) (4, 0)]"},
		"another scale":            {property("pixelsPerUnit", "int", "32") + row("", isSolid, 1), "ring [(0, 0) (0.5, 0) (0.5, 0.5) (0, 0.5)]"},

		"a tile object that is not marked": {`<objectgroup><object gid="2" y="16"/></objectgroup>`, ""},
		"a stretched tile object":          {solidObjects(`<object gid="2" y="16" width="64" height="32"/>`), "ring [(0, 1) (4, 0) (4, 1)]"},
		"a turned rectangle":               {solidObjects(`<object x="16" width="4000" height="16" rotation="90"/>`), "ring [(0, 0) (1, 0) (1, 250) (0, 250)]"},
		"a flat rectangle and a point":     {solidObjects(`<object width="32"/><object><point/></object><object/>`), "line [(0, 0) (2, 0)]"},
		"an object over tiles": {
			row("", isSolid, 1, 1) + solidObjects(`<object x="24" y="8"><polygon points="0,0 16,0 0,-16"/></object>`),
			"ring [(0, 0) (1.5, 0) (1.5, -0.5) (2.5, 0.5) (2, 0.5) (2, 1) (0, 1)]",
		},
	} {
		l, err := compileText(c.content)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		expect.Equal(t, name, describe(l.Outlines), c.want)
	}
}

func TestAnEllipseStaysCloseToItsCurve(t *testing.T) {
	l, err := compileText(solidObjects(`<object x="-160" y="-160" width="320" height="320"><ellipse/></object>`))
	if err != nil {
		t.Fatal(err)
	}
	points := l.Outlines[0].Points
	expect.Equal(t, "its corners", len(points), 4*sidesPerQuarter)
	for i, p := range points {
		expect.Between(t, "a corner's radius", p.Len().Float(), 9.99, 10.01)
		expect.AtLeast(t, "an edge's radius", p.Lerp(points[(i+1)%len(points)], fixed.Half).Len().Float(), 9.9)
	}
}

func TestAMapThatCannotBeCompiledSaysWhy(t *testing.T) {
	var zigzag strings.Builder
	for i := range MaxCorners + 1 {
		fmt.Fprintf(&zigzag, "%d,%d ", i, i%2)
	}
	for content, want := range map[string]string{
		row("", property("solid", "string", "yes"), 1):                                `the layer "row": tile 0 of the tileset "set": the property solid has the wrong type; in Tiled, convert it to bool`,
		row("", property("friction", "float", "-1"), 2):                               "the property friction is -1, and must be from 0 to 16",
		property("pixelsPerUnit", "int", "0"):                                         "at 0 pixels to a unit",
		`<objectgroup><object id="3" x="300000"/></objectgroup>`:                      "object 3: it reaches the pixel (300000, 0), which is beyond the limit of ±16000 units",
		solidObjects(`<object><polyline points="` + zigzag.String() + `"/></object>`): "its solids have more than 50000 corners",
	} {
		_, err := compileText(content)
		if err == nil || !strings.HasPrefix(err.Error(), "map.tmx: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one for map.tmx with %q", err, want)
		}
	}
}

// The bytes are part of a game's build id. If this hash changes, so does the id of every game with a level.
func TestGoldenHash(t *testing.T) {
	sampler, err := Read(samples.Open, "sampler.tmx")
	if err != nil {
		t.Fatal(err)
	}
	turned, err := compileText(solidObjects(`<object x="3.3" width="50.7" height="9" rotation="-10.4469"/>
<object y="1.1" width="31" height="17" rotation="133"><ellipse/></object><object gid="2" x="9" y="7" width="33" height="21" rotation="7"/>`))
	if err != nil {
		t.Fatal(err)
	}
	hash := fnv.New64a()
	hash.Write(sampler.Rules)
	hash.Write(turned.Rules)
	expect.Equal(t, "the hash", fmt.Sprintf("%016x", hash.Sum64()), "46ac118dd485d691")
}

func TestHowAMapLooksIsNotPartOfItsRules(t *testing.T) {
	plain, err := compileText(row("", "", 1, 2))
	if err != nil {
		t.Fatal(err)
	}
	restyled, err := compileText(`<imagelayer><image source="sky.png"/></imagelayer>` + row(`opacity="0.5" tintcolor="#ff0000"`, "", 1, 2))
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(plain.Rules, restyled.Rules) {
		t.Errorf("the rules get %q, and then %q", plain.Rules, restyled.Rules)
	}
	_, images := restyled.Page()
	expect.Equal(t, "the images that the page needs", strings.Join(images, " "), "a.png sky.png")
}

func FuzzCompile(f *testing.F) {
	f.Add(row("", isSolid, 1, 2, 3, 4) + row(`offsetx="3.5"`, "", 5, 2|1<<29))
	f.Add(solidObjects(`<object x="3" width="50" height="9" rotation="10"><ellipse/></object><object gid="2" width="33" height="21" rotation="7"/>`))
	f.Add(property("pixelsPerUnit", "float", "3") + solidObjects(`<object><polygon points="0,0 30,30 30,0 0,30"/></object><object width="9" height="30"><capsule/></object>`))
	f.Fuzz(func(t *testing.T, content string) {
		l, err := compileText(content)
		if err != nil {
			return
		}
		if description, _ := l.Page(); !json.Valid(description) {
			t.Errorf("the page gets %q, which is not JSON", description)
		}
		again, err := compileText(content)
		if err != nil || !bytes.Equal(again.Rules, l.Rules) {
			t.Errorf("compiling it again gave other bytes, or the error %v", err)
		}
	})
}
