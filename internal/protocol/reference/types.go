package reference

import (
	"math"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A Game is what a decoder must know of a game's Spec.
type Game struct {
	Seats                             int
	State, Input, Options, PlayerData reflect.Type
	Events, Commands                  []reflect.Type
	Lifecycle, Secrets                bool
}

type kind int

const (
	kindBool kind = iota
	kindInteger
	kindPress
	kindComposite // a struct or an array
)

// A value is a scalar, or a struct or an array with all the values in it.
type value struct {
	kind     kind
	children []value
	isArray  bool
	secret   bool

	bytes int    // of a scalar
	low   int64  // the low end of its range
	span  uint64 // the high end minus the low end
}

// describe returns the value of a Go type. The range is that of the nearest tag, or empty.
func describe(t reflect.Type, tagRange string, inInput bool) value {
	switch t.Kind() {
	case reflect.Array:
		return arrayOf(t.Len(), describe(t.Elem(), tagRange, inInput))
	case reflect.Struct:
		return describeStruct(t, tagRange, inInput)
	case reflect.Bool:
		if inInput && t.String() == "game.Press" {
			return value{kind: kindPress, bytes: 1, span: 15}
		}
		return value{kind: kindBool, bytes: 1, span: 1}
	default:
		return describeInteger(t, tagRange)
	}
}

func describeStruct(t reflect.Type, tagRange string, inInput bool) value {
	v := value{kind: kindComposite, secret: t.String() == "game.Trail"}
	for field := range t.Fields() {
		if field.Name == "_" {
			continue
		}
		fieldRange, secret := tagRange, false
		for word := range strings.SplitSeq(field.Tag.Get("net"), ",") {
			if word == "secret" {
				secret = true
			} else if word != "" {
				fieldRange = word
			}
		}
		child := describe(field.Type, fieldRange, inInput)
		child.secret = child.secret || secret
		v.children = append(v.children, child)
	}
	return v
}

func describeInteger(t reflect.Type, tagRange string) value {
	v := value{kind: kindInteger, bytes: int(t.Size()), span: 1<<t.Bits() - 1}
	zero := reflect.Zero(t)
	if zero.CanInt() {
		v.low = -1 << (t.Bits() - 1)
	}
	if method := zero.MethodByName("Names"); method.IsValid() && method.Type().String() == "func() game.Names" {
		v.low, v.span = 0, uint64(method.Call(nil)[0].Len()-1)
	}
	if low, high, ok := strings.Cut(tagRange, ".."); ok {
		v.low = rangeEnd(t, low)
		v.span = uint64(rangeEnd(t, high) - v.low)
	}
	return v
}

func rangeEnd(t reflect.Type, text string) int64 {
	number, _ := strconv.ParseFloat(text, 64) // game.Define has refused any malformed tag.
	if t.String() == "fixed.Num" {
		number *= 65536
	}
	return int64(math.Round(number))
}

func arrayOf(length int, element value) value {
	return value{kind: kindComposite, isArray: true, children: slices.Repeat([]value{element}, length)}
}

func describeAs[T any]() value { return describe(reflect.TypeFor[T](), "", false) }

func asSecret(v value) value {
	v.secret = true
	return v
}

// These say where the engine's own scalars are in a frame.
const (
	tickScalar      = 1
	firstSeatScalar = 4
	scalarsPerSeat  = 5
)

// frame returns the value of the game's frames. Its secret flags matter only if the game has secrets.
func (g Game) frame() value {
	type seat struct {
		Taken, Bot, Away bool
		Team             uint8
		Commands         uint8 `net:"secret"`
	}
	fields := []value{
		describeAs[uint64](),           // Rand
		describeAs[uint32](),           // Tick
		asSecret(describeAs[uint32]()), // Events
		describeAs[bool](),             // Ended
		arrayOf(g.Seats, describeAs[seat]()),
		asSecret(arrayOf(g.Seats, describe(g.Input, "", true))),
		asSecret(arrayOf(g.Seats, describe(g.PlayerData, "", false))),
		describe(g.Options, "", false),
		describe(g.State, "", false),
	}
	if g.Lifecycle {
		fields = append(fields, arrayOf(g.Seats, describeAs[bool]()), describeAs[bool]())
	}
	return value{kind: kindComposite, children: fields}
}

// scalars lists the scalars in a value, in order.
func (v value) scalars() []value {
	if v.kind != kindComposite {
		return []value{v}
	}
	var list []value
	for _, child := range v.children {
		list = append(list, child.scalars()...)
	}
	return list
}

// wrap cuts a number to the scalar's size. Every scalar is held so, as an unsigned number.
func (v value) wrap(n uint64) uint64 { return n & (1<<(8*v.bytes) - 1) }

// packedBits returns how many bits the scalar takes in an input, an event or a command.
func (v value) packedBits() int { return bits.Len64(v.span) }
