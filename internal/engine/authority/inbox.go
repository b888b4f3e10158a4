package authority

import (
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// holdInput is how long the last input stands in for missing ones.
const holdInput = 250 * netcode.Millisecond

// An inbox holds one seat's inputs and commands until their ticks.
type inbox struct {
	game *sim.Game
	hold int // holdInput, in ticks

	waiting [netcode.InputWindow]bool // by tick: an input is stored
	stored  []byte

	held    []byte // the newest input that is not in the future
	heldAge int    // ticks since held's own tick, counting no further than hold+1

	applied  [wire.MaxAnswers]bool // by tick: the input came in time
	commands []wire.Command        // at most wire.MaxCommands
}

func newInbox(g *sim.Game) inbox {
	b := inbox{
		game: g, hold: holdInput.Ticks(g.TickRate),
		stored: make([]byte, netcode.InputWindow*g.Input.Size()), held: g.Input.New(),
		commands: make([]wire.Command, 0, wire.MaxCommands),
	}
	b.forget()
	return b
}

// forget drops all that a client sent. The press counters stay, so that the
// next client can go on from them without firing one.
func (b *inbox) forget() {
	b.waiting, b.applied = [netcode.InputWindow]bool{}, [wire.MaxAnswers]bool{}
	b.heldAge, b.commands = b.hold+1, b.commands[:0]
	b.game.Release(b.held)
}

func (b *inbox) slot(tick sim.Tick) []byte {
	size := b.game.Input.Size()
	return b.stored[int(tick%netcode.InputWindow)*size:][:size]
}

// storeInputs keeps a packet's inputs for a room whose last tick was now. The
// first input to arrive for a tick stands, so repeats change nothing.
func (b *inbox) storeInputs(p *wire.Input, now sim.Tick) error {
	if len(p.Inputs) == 0 {
		return nil
	}
	if ahead := p.FirstTick.Add(len(p.Inputs) - 1).Sub(now); ahead > netcode.InputWindow || ahead < -b.hold {
		return netcode.ErrTick
	}
	for i, input := range p.Inputs {
		tick := p.FirstTick.Add(i)
		switch age := now.Sub(tick); {
		case age < 0 && !b.waiting[tick%netcode.InputWindow]:
			b.waiting[tick%netcode.InputWindow] = true
			copy(b.slot(tick), input)
		case age >= 0 && age < b.heldAge:
			// Too late for its own tick, but a better guess than an older input.
			b.heldAge = age
			copy(b.held, input)
		}
	}
	return nil
}

// storeCommands queues the commands that are next in line, given how many of
// the seat's commands have run.
func (b *inbox) storeCommands(p *wire.Input, ran uint8) {
	for i, command := range p.Commands {
		if p.FirstCommand+uint8(i) == ran+uint8(len(b.commands)) && len(b.commands) < wire.MaxCommands {
			b.commands = append(b.commands, command)
		}
	}
}

// takeInput returns the input to apply at tick: the one sent for it, or else
// the last one, or after a while none.
func (b *inbox) takeInput(tick sim.Tick) []byte {
	came := b.waiting[tick%netcode.InputWindow]
	b.waiting[tick%netcode.InputWindow], b.applied[tick%wire.MaxAnswers] = false, came
	if came {
		b.heldAge = 0
		copy(b.held, b.slot(tick))
	} else if b.heldAge = min(b.heldAge+1, b.hold+1); b.heldAge > b.hold {
		b.game.Release(b.held)
	}
	return b.held
}

// takeCommand returns the command to run at tick, if there is one.
func (b *inbox) takeCommand(tick sim.Tick) sim.Message {
	if len(b.commands) == 0 || b.commands[0].Tick.Sub(tick) > 0 {
		return sim.Message{}
	}
	command := b.commands[0].Message
	b.commands = b.commands[:copy(b.commands, b.commands[1:])]
	return command
}

// answer says which of the inputs that a snapshot of tick speaks for were missed.
func (b *inbox) answer(s *wire.Snapshot, tick sim.Tick) {
	for ago := range s.Answers() {
		if !b.applied[tick.Add(-ago)%wire.MaxAnswers] {
			s.Missed.Add(ago)
		}
	}
}
