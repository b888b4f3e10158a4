package gametest

import (
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/pkg/game"
)

// A fuzzer does at random whatever a client is able to.
type fuzzer struct {
	setup
	rand game.Rand
}

func newFuzzer(s setup) *fuzzer { return &fuzzer{s, game.Rand(s.seed)} }

// nextMatch returns the setup with a new seed.
func (m *fuzzer) nextMatch() setup {
	s := m.setup
	s.seed = m.rand.Uint64()
	return s
}

// perSecond, asked once in each tick, is true so many times a second on average.
func (m *fuzzer) perSecond(times int) bool { return m.rand.IntN(m.game.TickRate) < times }

// randomValue returns a value within the plan's ranges.
func (m *fuzzer) randomValue(plan *sim.Plan) []byte {
	value, noise := plan.New(), plan.New()
	for i := range noise {
		noise[i] = byte(m.rand.Uint64())
	}
	r := bitio.NewReader(noise)
	plan.Read(&r, value)
	// Uniform noise would press nearly every button, and seldom give a small number.
	for i := range value {
		if m.rand.IntN(3) == 0 {
			value[i] = 0
		}
	}
	plan.Clamp(value)
	return value
}

// randomAction returns a new input or nil, and a command, whose Kind is 0 if there is none.
func (m *fuzzer) randomAction() (input []byte, command sim.Message) {
	if m.perSecond(5) {
		input = m.randomValue(m.game.Input)
	}
	if commands := m.game.Commands; len(commands) > 0 && m.perSecond(1) {
		command.Kind = uint8(1 + m.rand.IntN(len(commands)))
		copy(command.Data[:], m.randomValue(commands.Plan(command.Kind)))
	}
	return input, command
}

// randomPlayer returns a person with random player data.
func (m *fuzzer) randomPlayer(seat int) authority.Player {
	return authority.Player{Team: m.team(seat), Data: m.randomValue(m.game.PlayerData)}
}
