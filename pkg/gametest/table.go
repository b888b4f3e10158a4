package gametest

import (
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/sim"
)

// A table is a match whose players need no network: what they do is in the very
// next tick.
type table struct {
	setup
	runner *sim.Runner
	frame  sim.Frame
	chairs []*chair // by seat, and nil where it is empty
}

// A chair is a player, and what they have yet to put into a tick.
type chair struct {
	authority.Player
	joined   bool
	away     bool
	held     []byte
	commands []sim.Message
	bot      *sim.Bot
}

func newTable(s setup) *table {
	t := &table{setup: s, runner: s.game.NewRunner(), frame: s.game.NewFrame(), chairs: make([]*chair, s.game.Seats)}
	t.runner.Init(t.frame, s.seed, s.options)
	return t
}

func (t *table) join(seat int, p authority.Player) {
	c := &chair{Player: p, held: t.game.Input.New()}
	if p.Bot {
		c.bot = t.game.NewBot(seat, ^t.seed+uint64(seat)<<32)
	}
	t.chairs[seat] = c
}

func (t *table) leave(seat int) { t.chairs[seat] = nil }

// gather makes r the record of the next tick.
func (t *table) gather(r *sim.Record) {
	r.Repeat(t.frame)
	for seat, c := range t.chairs {
		change, input := &r.Seats[seat], r.Input(seat)
		*change = sim.SeatRecord{Leave: t.frame.Seats()[seat].Taken && (c == nil || !c.joined)}
		clear(input)
		if c == nil {
			continue
		}
		last := t.frame.Input(seat)
		if !c.joined {
			c.joined, last = true, t.game.Input.New()
			change.Join, change.Team, change.Bot = true, c.Team, c.Bot
			copy(r.PlayerData(seat), c.Data)
		}
		switch change.Away = c.away; {
		case c.away, c.Bot && change.Join: // a room's bot first thinks when it can see itself
		case c.Bot:
			var thought []byte
			thought, change.Command = c.bot.Think(t.frame)
			copy(input, thought)
		default:
			copy(input, c.held)
			if len(c.commands) > 0 {
				change.Command, c.commands = c.commands[0], c.commands[1:]
			}
		}
		t.game.ClearPresses(c.held)
		t.game.CountPresses(input, last)
	}
}
