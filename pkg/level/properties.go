package level

import (
	"math"

	"github.com/tickyard/tickyard/internal/engine/levelformat"
	"github.com/tickyard/tickyard/internal/engine/tinyfmt"
	"github.com/tickyard/tickyard/pkg/fixed"
)

// Properties are the custom properties of a map, a layer, a tile or an object. A member of a
// class or an item of a list has a name such as "loot.gold" or "route.0".
//
// A missing property reads as zero. Reading one as the wrong type panics.
type Properties struct{ list []property }

type property struct {
	name   string
	kind   int
	number int64 // 0 or 1 for a bool
	text   string
}

var kindNames = [...]string{levelformat.Bool: "a bool", levelformat.Number: "a number", levelformat.Text: "a string"}

// Has reports whether there is a property with a name.
func (p Properties) Has(name string) bool { return p.find(name) != nil }

// Bool returns a property of the type bool.
func (p Properties) Bool(name string) bool { return p.get(name, levelformat.Bool).number != 0 }

// Int returns a property of the type int or object, or a float without its fraction. It
// saturates at 32 bits, as Tiled's own integers do.
func (p Properties) Int(name string) int {
	whole := p.get(name, levelformat.Number).number / int64(fixed.One)
	return int(min(max(whole, math.MinInt32), math.MaxInt32))
}

// Num returns a property of the type float or int. It saturates at [fixed.MaxNum].
func (p Properties) Num(name string) fixed.Num {
	return fixed.Num(min(max(p.get(name, levelformat.Number).number, int64(fixed.MinNum)), int64(fixed.MaxNum)))
}

// Text returns a property of the type string, color or file.
func (p Properties) Text(name string) string { return p.get(name, levelformat.Text).text }

func (p Properties) find(name string) *property {
	for i := range p.list {
		if p.list[i].name == name {
			return &p.list[i]
		}
	}
	return nil
}

func (p Properties) get(name string, kind int) property {
	found := p.find(name)
	if found == nil {
		return property{}
	}
	if found.kind != kind {
		panic(tinyfmt.Format("level: the property %q is %v, and the game reads it as %v; convert it in Tiled", name, kindNames[found.kind], kindNames[kind]))
	}
	return *found
}
