package compile

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tickyard/tickyard/internal/files/tiled"
	"github.com/tickyard/tickyard/pkg/fixed"
)

// Unset is the friction, restitution or tag of a surface for which the map gives none.
const Unset = -1

// A Surface is what a solid is made of. Solids merge only if their surfaces are equal.
type Surface struct {
	OneWay                bool
	Friction, Restitution fixed.Num
	Tag                   int
}

// setting sets a value from the first of the sources that has a property. The case of its name
// does not matter.
func setting[T bool | float64](value *T, name string, sources ...tiled.Properties) (found bool, err error) {
	for _, properties := range sources {
		var spellings []string
		for key := range maps.Keys(properties) {
			if strings.EqualFold(key, name) {
				spellings = append(spellings, key)
			}
		}
		if len(spellings) == 0 {
			continue
		}
		key := slices.Min(spellings)
		typed, ok := properties[key].(T)
		if !ok {
			want := "float or int"
			if _, isBool := any(typed).(bool); isBool {
				want = "bool"
			}
			return false, fmt.Errorf("the property %s has the wrong type; in Tiled, convert it to %s", key, want)
		}
		*value = typed
		return true, nil
	}
	return false, nil
}

// surfaceOf reads the properties of a shape, and then of each thing that holds it. If they do
// not say whether it is solid, byDefault does.
func surfaceOf(byDefault bool, sources ...tiled.Properties) (surface Surface, isSolid bool, err error) {
	if _, err := setting(&surface.OneWay, "oneWay", sources...); err != nil {
		return Surface{}, false, err
	}
	isSolid = byDefault || surface.OneWay
	if _, err := setting(&isSolid, "solid", sources...); err != nil || !isSolid {
		return Surface{}, false, err
	}

	friction, err := quantity("friction", 16, float64(fixed.One), sources)
	if err != nil {
		return Surface{}, false, err
	}
	restitution, err := quantity("restitution", 1, float64(fixed.One), sources)
	if err != nil {
		return Surface{}, false, err
	}
	surface.Friction, surface.Restitution = fixed.Num(friction), fixed.Num(restitution)
	surface.Tag, err = quantity("tag", math.MaxInt32, 1, sources)
	return surface, true, err
}

// quantity returns a property from 0 to most, multiplied by a factor, or Unset.
func quantity(name string, most, factor float64, sources []tiled.Properties) (int, error) {
	var value float64
	found, err := setting(&value, name, sources...)
	switch {
	case err != nil || !found:
		return Unset, err
	case value < 0 || value > most:
		return Unset, fmt.Errorf("the property %s is %g, and must be from 0 to %.0f", name, value, most)
	}
	return int(math.Round(value * factor)), nil
}
