package gametest

import (
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/pkg/game"
)

// A monkey does at random whatever a client is able to.
type monkey struct {
	setup
	rand game.Rand
}

func newMonkey(s setup) *monkey { return &monkey{s, game.Rand(s.seed)} }

// nextMatch returns the setup with a new seed.
func (m *monkey) nextMatch() setup {
	s := m.setup
	s.seed = m.rand.Uint64()
	return s
}

// perSecond, asked once in each tick, is true so many times a second on average.
func (m *monkey) perSecond(times int) bool { return m.rand.IntN(m.game.TickRate) < times }

// value returns a value within the plan's ranges.
func (m *monkey) value(plan *sim.Plan) []byte {
	value, noise := plan.New(), plan.New()
	for i := range noise {
		noise[i] = byte(m.rand.Uint64())
	}
	r := bitio.NewReader(noise)
	plan.Read(&r, value)
	// Even noise would press nearly every button, and seldom give a small number.
	for i := range value {
		if m.rand.IntN(3) == 0 {
			value[i] = 0
		}
	}
	plan.Clamp(value)
	return value
}

// act returns a new input or nil, and a command, whose Kind is 0 if there is none.
func (m *monkey) act() (input []byte, command sim.Message) {
	if m.perSecond(5) {
		input = m.value(m.game.Input)
	}
	if commands := m.game.Commands; len(commands) > 0 && m.perSecond(1) {
		command.Kind = uint8(1 + m.rand.IntN(len(commands)))
		copy(command.Data[:], m.value(commands.Plan(command.Kind)))
	}
	return input, command
}

// newcomer returns a person with any data.
func (m *monkey) newcomer(seat int) authority.Player {
	return authority.Player{Team: m.team(seat), Data: m.value(m.game.PlayerData)}
}
