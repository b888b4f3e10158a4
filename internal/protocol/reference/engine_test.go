package reference

import (
	"encoding/binary"
	"reflect"
	"slices"

	"github.com/tickyard/tickyard/internal/engine/sim"
)

// This file converts between the engine's values and lists of scalars. The tests need that to
// compare what was decoded with what the room had, and to lend the decoder a game's rules.

// typesOf returns what a reader of a game's source would know of it.
func typesOf(g *sim.Game) Game {
	types := Game{
		Seats: g.Seats, Lifecycle: g.HasLifecycle, Secrets: g.Secrets != nil,
		State: g.State.Type(), Input: g.Input.Type(), Options: g.Options.Type(), PlayerData: g.PlayerData.Type(),
	}
	for _, plan := range g.Events {
		types.Events = append(types.Events, plan.Type())
	}
	for _, plan := range g.Commands {
		types.Commands = append(types.Commands, plan.Type())
	}
	return types
}

// A memory has the bytes of each scalar of a value, in place.
type memory [][]byte

func (m memory) with(t reflect.Type, data []byte) memory {
	switch t.Kind() {
	case reflect.Array:
		for i := range t.Len() {
			m = m.with(t.Elem(), data[i*int(t.Elem().Size()):])
		}
	case reflect.Struct:
		for field := range t.Fields() {
			if field.Name != "_" {
				m = m.with(field.Type, data[field.Offset:])
			}
		}
	default:
		m = append(m, data[:t.Size()])
	}
	return m
}

func memoryOf(plan *sim.Plan, data []byte) memory { return memory{}.with(plan.Type(), data) }

func frameMemory(g *sim.Game, f sim.Frame) memory {
	m := memory{}.with(reflect.TypeFor[sim.Header](), f.Bytes)
	for seat := range g.Seats {
		m = m.with(reflect.TypeFor[sim.Seat](), sim.Bytes(&f.Seats()[seat]))
	}
	for seat := range g.Seats {
		m = m.with(g.Input.Type(), f.Input(seat))
	}
	for seat := range g.Seats {
		m = m.with(g.PlayerData.Type(), f.PlayerData(seat))
	}
	m = m.with(g.Options.Type(), f.Options()).with(g.State.Type(), f.State())
	if g.HasLifecycle {
		// Each of a frame's fields starts at a multiple of 8.
		aligned := func(offset int) int { return (offset + 7) / 8 * 8 }
		finished := aligned(cap(f.Bytes) - cap(f.State()) + len(f.State()))
		m = m.with(reflect.ArrayOf(g.Seats, reflect.TypeFor[bool]()), f.Bytes[finished:])
		m = m.with(reflect.TypeFor[bool](), f.Bytes[aligned(finished+g.Seats):])
	}
	return m
}

func (m memory) load() []uint64 {
	values := make([]uint64, len(m))
	for i, scalar := range m {
		var word [8]byte
		copy(word[:], scalar)
		values[i] = binary.LittleEndian.Uint64(word[:])
	}
	return values
}

func (m memory) store(values []uint64) {
	var word [8]byte
	for i, value := range values {
		binary.LittleEndian.PutUint64(word[:], value)
		copy(m[i], word[:])
	}
}

func sameMessage(a, b Message) bool {
	return a.Position == b.Position && slices.Equal(a.Scalars, b.Scalars)
}

// rulesOf returns a game's rules, as a decoder's Step.
func rulesOf(g *sim.Game) func([]uint64, []SeatRecord) []uint64 {
	runner, frame, record := g.NewRunner(), g.NewFrame(), g.NewRecord()
	scalars := frameMemory(g, frame)
	return func(before []uint64, seats []SeatRecord) []uint64 {
		scalars.store(before)
		record.Repeat(frame)
		for _, s := range seats {
			change := &record.Seats[s.Seat]
			*change = sim.SeatRecord{Leave: s.Leave, Join: s.Join, Team: s.Team, Bot: s.Bot, Away: s.Away}
			memoryOf(g.Input, record.Input(s.Seat)).store(s.Input)
			memoryOf(g.PlayerData, record.PlayerData(s.Seat)).store(s.PlayerData)
			if s.Command != nil {
				change.Command.Kind = uint8(s.Command.Position)
				memoryOf(g.Commands.Plan(change.Command.Kind), change.Command.Data[:]).store(s.Command.Scalars)
			}
		}
		runner.Step(frame, record)
		return scalars.load()
	}
}
