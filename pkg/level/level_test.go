package level

import (
	"embed"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

type testingT interface {
	expect.T
	Fatal(args ...any)
}

func readSample(t testingT, name string) *Level {
	t.Helper()
	l, err := Read(os.DirFS("../../internal/files/tiled/testdata/maps"), name)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// drawn returns a level of rows in which # is solid, with some solid objects.
func drawn(t testingT, objects string, rows ...string) *Level {
	t.Helper()
	cells := strings.NewReplacer("#", ",1", ".", ",0").Replace(strings.Join(rows, ""))[1:]
	text := fmt.Sprintf(`<map orientation="orthogonal" width="%d" height="%d" tilewidth="16" tileheight="16">
<tileset firstgid="1" tilewidth="16" tileheight="16"><image source="a.png"/></tileset>
<group><properties><property name="solid" type="bool" value="true"/></properties>
<layer width="%[1]d" height="%[2]d"><data encoding="csv">%s</data></layer><objectgroup>%s</objectgroup></group></map>`, len(rows[0]), len(rows), cells, objects)
	l, err := Read(fstest.MapFS{"map.tmx": {Data: []byte(text)}}, "map.tmx")
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func at(x, y float64) fixed.Vec {
	return fixed.V(fixed.Num(x*float64(fixed.One)), fixed.Num(y*float64(fixed.One)))
}

func expectPanic(t *testing.T, want string, f func()) {
	t.Helper()
	defer func() {
		t.Helper()
		if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
			t.Errorf("got the panic %q, want %q", got, want)
		}
	}()
	f()
}

func TestLayersHaveTheirTiles(t *testing.T) {
	l := readSample(t, "sampler.tmx")
	expect.Equal(t, "the grid", l.Grid, Grid{Width: 20, Height: 12, CellSize: at(1, 1)})
	expect.Equal(t, "the layers, without the image", len(l.Layers), 4)

	flags := l.Layer("flags")
	tile, flip := flags.Tile(Cell{7, 2})
	expect.Equal(t, "a tile", fmt.Sprintf("%s %d %s", tile.Tileset, tile.ID, tile.Class), "ground 5 flag")
	expect.Equal(t, "its flip", flip, FlipDiagonal|FlipX)
	expect.Equal(t, "the tile just within the layer's offset", flags.TileAt(at(10.2, 2.5)), tile)
	expect.Equal(t, "the tile just before it", flags.TileAt(at(2.2, 2.5)), nil)
	expect.Equal(t, "a tile outside the map", l.Layer("ground").TileAt(at(-0.1, 0)), nil)
	expect.Equal(t, "a tile of an object layer", l.Layer("crates").TileAt(at(1, 1)), nil)
	expect.Equal(t, "a tile's property", l.Layer("ground").TileAt(at(15.5, 10.5)).Properties.Int("tag"), 7)
	expectPanic(t, `sampler.tmx has no layer named "Ground"`, func() { l.Layer("Ground") })
}

func TestAnInfiniteMapKeepsTiledsCoordinates(t *testing.T) {
	l := readSample(t, "infinite.tmx")
	expect.Equal(t, "the grid", l.Grid, Grid{Cell{-2, -3}, 20, 8, at(1, 1)})
	expect.Equal(t, "the cell at a point", l.CellAt(at(-1.5, -3)), Cell{-2, -3})
	expect.Equal(t, "its centre", l.Centre(Cell{-2, -3}), at(-1.5, -2.5))
	expect.Equal(t, "whether it is blocked", l.Blocked(Cell{-2, -3}), true)
	expect.Equal(t, "whether the one below is", l.Blocked(Cell{-2, -2}), false)
	expect.Equal(t, "the outline across two chunks", fmt.Sprint(l.Outlines[0].Points), "[(1, -3) (1, -2) (-2, -2) (-2, -3)]")
}

func TestObjectsArePlacedByTheirCentres(t *testing.T) {
	l := readSample(t, "sampler.tmx")
	crates := l.Objects("crate")
	expect.Equal(t, "the crates", len(crates), 3)
	// Their tileset draws them an eighth of their height lower.
	expect.Equal(t, "a tile object", crates[0].Pos, at(3.5, 9.625))
	expect.Equal(t, "a stretched one", crates[1].Pos, at(17, 7.25))
	expect.Equal(t, "its size", crates[1].Size, at(2, 2))
	expect.Equal(t, "a turned one", crates[2].Pos, at(13.375, 2.5))
	expect.Equal(t, "its angle", crates[2].Angle, (fixed.Pi+1)/2)
	expect.Equal(t, "its flip", crates[2].Flip, FlipX)
	expect.Equal(t, "its tile", crates[2].Tile.ID, 3)

	expect.Equal(t, "a point in a layer with an offset", l.Object("west").Pos, at(2.5, 7.5))
	expect.Equal(t, "a text", l.Object("sign").Text, "Keep out")
	route := l.ObjectByID(l.Object("east").Properties.Int("route"))
	expect.Equal(t, "a turned polyline", fmt.Sprint(route.Shape == Polyline, route.Points), "true [(10, 1.5) (10, 2.5) (12, 2.5)]")
	expect.Equal(t, "a reference to nothing", l.ObjectByID(0), nil)
	expectPanic(t, `sampler.tmx has no object named "north"`, func() { l.Object("north") })
}

func TestAnObjectContainsThePointsInItsShape(t *testing.T) {
	l := drawn(t, `<object name="rectangle" x="16" width="64" height="16" rotation="90"/>
<object name="ellipse" width="64" height="32"><ellipse/></object>
<object name="capsule" width="64" height="32"><capsule/></object>
<object name="polygon"><polygon points="0,0 32,0 16,16 32,32 0,32"/></object>`, ".")
	for name, c := range map[string]struct{ inside, outside fixed.Vec }{
		"rectangle": {at(0.5, 3.9), at(1.1, 0.5)},
		"ellipse":   {at(3.9, 1), at(1, 0.05)},
		"capsule":   {at(1, 0.05), at(0.2, 0.2)},
		"polygon":   {at(0.9, 1), at(1.1, 1)},
	} {
		expect.Equal(t, "a point inside the "+name, l.Object(name).Contains(c.inside), true)
		expect.Equal(t, "a point outside the "+name, l.Object(name).Contains(c.outside), false)
	}
}

func TestPropertiesHaveTypes(t *testing.T) {
	p := readSample(t, "sampler.tmx").Properties
	expect.Equal(t, "a bool", p.Bool("dark"), true)
	expect.Equal(t, "an int", p.Int("laps"), 3)
	expect.Equal(t, "an int as a Num", p.Num("laps"), 3*fixed.One)
	expect.Equal(t, "a float", p.Num("wind"), fixed.Ratio(-45, 100))
	expect.Equal(t, "a string", p.Text("title"), "Café & cave")
	expect.Equal(t, "a missing one", p.Int("lives"), 0)
	expect.Equal(t, "whether it has that", p.Has("lives"), false)
	expectPanic(t, `the property "title" is a string, and the game reads it as a number`, func() { p.Int("title") })
}

func TestPartsHaveTheMapsSurfacesOverTheGames(t *testing.T) {
	l := readSample(t, "sampler.tmx")
	base := physics.Surface{Friction: fixed.Half, Restitution: fixed.One / 4, Tag: 1}
	var got []physics.Surface
	for _, o := range l.Outlines {
		got = append(got, o.surface(base))
	}
	ice := physics.Surface{Restitution: base.Restitution, Tag: 7}
	platform := base
	platform.OneWay = at(0, -1)
	if want := []physics.Surface{base, base, ice, platform}; !slices.Equal(got, want) {
		t.Errorf("got the surfaces %v, want %v", got, want)
	}

	world := physics.New(physics.Config{Level: l.Parts(base)})
	hit, _ := world.Ray(at(16.5, 5), at(16.5, 12), 0)
	expect.Equal(t, "where a ray meets the ice", hit.Point, at(16.5, 10))
	expect.Equal(t, "its tag", hit.Tag, 7)
}

// patch is a solid object of 5 by 1 cells in the second row, with a property.
func patch(column int, name, kind, value string) string {
	const object = `<object x="%d" y="16" width="80" height="16"><properties><property name=%q type=%q value=%q/></properties></object>`
	return fmt.Sprintf(object, column*16, name, kind, value)
}

func TestABodySlidesOverTilesAndOtherSurfacesWithoutCatching(t *testing.T) {
	l := drawn(t, patch(10, "tag", "int", "2")+patch(20, "oneWay", "bool", "true"),
		"........................................",
		"##########.....#####.....###############")
	world := physics.New(physics.Config{Gravity: at(0, 0.01), Level: l.Parts(physics.Surface{})})
	for name, body := range map[string]physics.Body{"box": physics.Box(fixed.One, fixed.One), "circle": physics.Circle(fixed.Half)} {
		body.Pos, body.Vel = at(1, 0.5), at(0.125, 0)
		for range 280 {
			world.Step(nil, physics.One(&body))
		}
		expect.Between(t, "how far the "+name+" slid", body.Pos.X.Float(), 35.95, 36.05)
		expect.Between(t, "its height", body.Pos.Y.Float(), 0.49, 0.51)
	}
}

func TestABodyJumpsThroughAOneWayPlatformAndLandsOnIt(t *testing.T) {
	l := drawn(t, patch(0, "oneWay", "bool", "true"), ".....")
	world := physics.New(physics.Config{Gravity: at(0, 0.01), Level: l.Parts(physics.Surface{})})
	ball := physics.Circle(fixed.Half)
	ball.Pos, ball.Vel = at(2, 3), at(0, -0.3)
	for range 120 {
		world.Step(nil, physics.One(&ball))
	}
	expect.Between(t, "its height", ball.Pos.Y.Float(), 0.49, 0.51)
}

func TestLineOfSight(t *testing.T) {
	l := drawn(t, `<object x="64" width="16" height="16"><properties><property name="oneWay" type="bool" value="true"/></properties></object>
<object x="96"><polyline points="0,0 0,16"/></object>`,
		"..#.....",
		".#......")
	for name, c := range map[string]struct {
		from, to fixed.Vec
		want     bool
	}{
		"across open ground":           {at(2.5, 1.5), at(7.5, 1.5), true},
		"through a tile":               {at(0.5, 1.5), at(2.5, 1.5), false},
		"between tiles at a corner":    {at(1.5, 0.5), at(2.5, 1.5), false},
		"through a one-way platform":   {at(4.5, -1), at(4.5, 1.5), true},
		"through a line":               {at(5.5, 0.5), at(7.5, 0.5), false},
		"from a point to itself":       {at(0.5, 0.5), at(0.5, 0.5), true},
		"from far outside, to outside": {at(-9000, 0.5), at(9000, 0.5), false},
	} {
		expect.Equal(t, name, l.LineOfSight(c.from, c.to), c.want)
		expect.Equal(t, name+", backward", l.LineOfSight(c.to, c.from), c.want)
	}
}

func TestAnyNumbersGiveAnErrorOrALevelThatPhysicsAccepts(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		size := rapid.SampledFrom([]any{16, 16, 16, 1, 3, 8192})
		lengths := []any{0, 0.001, 0.02, 1, 7.3, 16, 16, 33, 100, 100, 250, 16000, 1 << 22}
		if rapid.Bool().Draw(t, "moderate") {
			lengths = lengths[:len(lengths)-2]
		}
		length := rapid.SampledFrom(lengths)
		shape := rapid.SampledFrom([]string{`>`, `><ellipse/>`, `><capsule/>`, `><polygon points="0,0 9,9 9,0 0,9"/>`, `><polyline points="0,0 0,0 0.01,0"/>`})
		object := func(attributes string) string {
			numbers := rapid.SliceOfN(length, 5, 5).Draw(t, "numbers")
			return fmt.Sprintf(`<object x="%v" y="-%v" width="%v" height="%v" rotation="%v" `, numbers...) + attributes + shape.Draw(t, "shape") + `</object>`
		}
		text := fmt.Sprintf(`<map orientation="orthogonal" width="2" height="1" tilewidth="%v" tileheight="%v">
<properties><property name="pixelsPerUnit" type="int" value="%v"/></properties>
<tileset firstgid="1" fillmode="preserve-aspect-fit"><tile id="0"><image source="a.png" width="%v" height="%v"/>`, rapid.SliceOfN(size, 5, 5).Draw(t, "sizes")...) +
			`<objectgroup>` + object("") + `</objectgroup></tile></tileset>
<layer width="2" height="1"><data encoding="csv">1,2684354561</data></layer>
<objectgroup><properties><property name="solid" type="bool" value="true"/></properties>` + object("") + object(`gid="1"`) + `</objectgroup></map>`

		l, err := Read(fstest.MapFS{"map.tmx": {Data: []byte(text)}}, "map.tmx")
		if err != nil {
			if !regexp.MustCompile(`it reaches|pixels to a unit`).MatchString(err.Error()) {
				t.Errorf("got the error %q, want one about a limit", err)
			}
			return
		}
		expect.Equal(t, "the error of its parts", physics.Config{Level: l.Parts(physics.Surface{})}.Check(), nil)
		path, _ := l.Path(nil, l.Centre(Cell{}), fixed.V(fixed.MaxNum, fixed.MinNum), 10)
		expect.AtMost(t, "the waypoints in two cells", len(path), 1)
	})
}

func TestLoadSaysHowToEmbedAMissingMap(t *testing.T) {
	expectPanic(t, "level: maps/arena.tmx: file does not exist; it must be in a folder that the rules embed", func() { Load(embed.FS{}, "maps/arena.tmx") })
}
