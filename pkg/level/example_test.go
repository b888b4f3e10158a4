package level_test

import (
	"embed"
	"fmt"

	"github.com/tickyard/tickyard/pkg/level"
	"github.com/tickyard/tickyard/pkg/physics"
)

// A game's rules embed their own code too, as in "*.go maps".
//
//go:embed testdata
var source embed.FS

var yard = level.Load(source, "testdata/yard.tmx")

func Example() {
	start, chest := yard.Object("start"), yard.Object("chest")
	fmt.Println("gold:", chest.Properties.Int("gold"))
	fmt.Println("in sight:", yard.LineOfSight(start.Pos, chest.Pos))

	world := physics.New(physics.Config{Level: yard.Parts(physics.Surface{})})
	hit, _ := world.Ray(start.Pos, chest.Pos, 0)
	fmt.Println("the wall is at", hit.Point)

	fmt.Println(yard.Path(nil, start.Pos, chest.Pos, 100))
	// Output:
	// gold: 25
	// in sight: false
	// the wall is at (2, 0.5)
	// [(1.5, 1.5) (1.5, 2.5) (3.5, 2.5) (4.5, 1.5) (4.5, 0.5)] true
}
