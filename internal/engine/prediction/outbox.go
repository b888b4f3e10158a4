package prediction

import (
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// A key is one issued input. It is known by its tick, and stays pending until
// a snapshot answers for that very tick: a later input that arrived says
// nothing about this one.
type key struct {
	tick     sim.Tick
	state    KeyState
	received bool // the room has it, so it need not be repeated
	input    []byte
}

// A KeyState is what a client knows of one tick's input.
type KeyState uint8

// A key is pending until the room says whether it had the input in time.
const (
	Unissued KeyState = iota
	Pending
	Applied
	Missed
)

// An outbox holds a client's inputs and commands until the room answers for them.
type outbox struct {
	game *sim.Game

	held   []byte           // what the player is doing, with presses not yet issued
	last   []byte           // the last input issued, whose counters the next goes on from
	seen   netcode.Subticks // the moment that interpolated bodies showed, as the player gave held
	sees   bool             // false until something is drawn, and for a bot
	keys   [netcode.History]key
	newest sim.Tick
	// carried remembers which keys each packet held, by sequence number.
	carried [256]struct {
		first sim.Tick
		count int
	}

	commands     []wire.Command // not yet seen to have run
	firstCommand uint8          // the number of commands[0]

	inputs [wire.MaxInputs][]byte // scratch for a packet
}

func newOutbox(g *sim.Game) *outbox {
	b := &outbox{game: g, held: g.Input.New(), last: g.Input.New()}
	for i := range b.keys {
		b.keys[i].input = g.Input.New()
	}
	return b
}

// rebase forgets all that was issued, and goes on from the counters in the
// room's frame, so that no press fires that the player did not make.
func (b *outbox) rebase(f sim.Frame, seat int) {
	for i := range b.keys {
		b.keys[i].state = Unissued
	}
	copy(b.last, f.Input(seat))
	b.game.ClearPresses(b.held)
	b.sees = false
	b.commands, b.firstCommand = b.commands[:0], f.Seats()[seat].Commands
}

// find returns the key of a tick, or nil if the client issued none for it.
func (b *outbox) find(tick sim.Tick) *key {
	if k := &b.keys[tick%netcode.History]; k.state != Unissued && k.tick == tick {
		return k
	}
	return nil
}

// issue makes what the player is doing the input of a tick.
func (b *outbox) issue(tick sim.Tick) {
	k := &b.keys[tick%netcode.History]
	k.tick, k.state, k.received, b.newest = tick, Pending, false, tick
	b.peek(tick, k.input)
	b.game.ClearPresses(b.held)
	copy(b.last, k.input)
}

// peek writes the input that would be issued next, for a tick.
func (b *outbox) peek(tick sim.Tick, input []byte) {
	if copy(input, b.held); b.game.MaxLag > 0 {
		*b.game.Lag(input) = b.lag(tick)
	}
	b.game.CountPresses(input, b.last)
}

// show notes the moment on screen, unless a press is waiting that was aimed by an
// earlier one.
func (b *outbox) show(moment netcode.Subticks) {
	if !b.sees || !b.game.Pressed(b.held) {
		b.seen, b.sees = moment, true
	}
}

// lag returns how long before a tick the moment on screen was. Between presses it
// overlooks the flicker of rounding, since every change of input is sent to everybody.
func (b *outbox) lag(tick sim.Tick) uint8 {
	if !b.sees {
		return 0
	}
	lag, last := min(max(tick.Sub((b.seen+netcode.OneTick/2).Tick()), 0), b.game.MaxLag), *b.game.Lag(b.last)
	if drift := lag - int(last); drift*drift <= 1 && !b.game.Pressed(b.held) {
		return last
	}
	return uint8(lag)
}

// fill puts the seat's input and command for the tick after f into its record.
func (b *outbox) fill(rec *sim.Record, f sim.Frame, seat int) {
	tick := f.Tick().Add(1)
	if k := b.find(tick); k != nil {
		copy(rec.Input(seat), k.input)
	}
	next := int(f.Seats()[seat].Commands - b.firstCommand)
	if next < len(b.commands) && b.commands[next].Tick.Sub(tick) <= 0 {
		rec.Seats[seat].Command = b.commands[next].Message
	}
}

// load puts the commands and the newest inputs that the room may lack, up to
// limit of them, into a packet.
func (b *outbox) load(p *wire.Input, limit int) {
	count := 0
	for ; count < limit; count++ {
		if k := b.find(b.newest.Add(-count)); k == nil || k.received || k.state != Pending {
			break
		}
	}
	p.FirstTick, p.Inputs = b.newest.Add(1-count), b.inputs[:count]
	for i := range p.Inputs {
		p.Inputs[i] = b.find(p.FirstTick.Add(i)).input
	}
	carried := &b.carried[int(p.Seq)%len(b.carried)]
	carried.first, carried.count = p.FirstTick, count
	p.FirstCommand, p.Commands = b.firstCommand, b.commands
}

// delivered notes that a packet reached the room just in time for a tick.
func (b *outbox) delivered(seq wire.Seq, inTimeFor sim.Tick) {
	carried := b.carried[int(seq)%len(b.carried)]
	if carried.first.Add(carried.count).Sub(inTimeFor) > netcode.InputWindow {
		return // so early that the room refused it
	}
	for i := range carried.count {
		if k := b.find(carried.first.Add(i)); k != nil {
			k.received = true
		}
	}
}

// ran drops the commands that the room's frame shows to have run.
func (b *outbox) ran(count uint8) {
	done := min(int(count-b.firstCommand), len(b.commands))
	b.commands, b.firstCommand = b.commands[:copy(b.commands, b.commands[done:])], count
}
