package sim

import (
	"math/bits"

	"github.com/tickyard/tickyard/internal/engine/bitio"
)

// A record is encoded as what changed since the tick before:
//
//	record:  {1  seat  has change:1 [change]  input}  0
//	change:  leave:1  join:1 [team:8  bot:1  player data]  away:1  has command:1 [command]
//	input:   for each scalar, changed:1 [value]
//
// A bool that changed needs no value, and a press gives count(presses - 1). A
// seat that changes hands starts from the zero input.

// WriteChanges encodes r as the record of the tick after f.
func (r *Record) WriteChanges(w *bitio.Writer, f Frame) {
	g := r.game
	for i, seat := range f.Seats() {
		change, last := &r.Seats[i], f.Input(i)
		if change.Leave || change.Join {
			last = g.noInput
		} else if !seat.Taken {
			continue
		}
		seatChanged := *change != SeatRecord{Away: seat.Away}
		if f.Header().Ended || (!seatChanged && g.Input.Equal(last, r.Input(i))) {
			continue
		}
		w.Bool(true)
		w.Uint(uint64(i), g.seatWidth())
		w.Bool(seatChanged)
		if seatChanged {
			r.writeSeatChange(w, i)
		}
		g.Input.writeInput(w, last, r.Input(i))
	}
	w.Bool(false)
}

// ReadChanges turns r, the record of one tick, into that of the next. To go on
// from a frame, call [Record.Repeat] first.
func (r *Record) ReadChanges(in *bitio.Reader) {
	g := r.game
	for i, change := range r.Seats {
		r.Seats[i] = SeatRecord{Away: change.Away}
	}
	for in.Bool() {
		i := int(in.Uint(g.seatWidth()))
		if i >= g.Seats {
			in.Fail()
			return
		}
		if in.Bool() {
			r.readSeatChange(in, i)
		}
		g.Input.readInput(in, r.Input(i))
	}
}

func (g *Game) seatWidth() int { return bits.Len(uint(g.Seats - 1)) }

func (r *Record) writeSeatChange(w *bitio.Writer, i int) {
	change := &r.Seats[i]
	w.Bool(change.Leave)
	w.Bool(change.Join)
	if change.Join {
		w.Uint(uint64(change.Team), 8)
		w.Bool(change.Bot)
		r.game.PlayerData.Write(w, r.PlayerData(i))
	}
	w.Bool(change.Away)
	w.Bool(change.Command.Kind != 0)
	if change.Command.Kind != 0 {
		r.game.Commands.Write(w, &change.Command)
	}
}

func (r *Record) readSeatChange(in *bitio.Reader, i int) {
	change := &r.Seats[i]
	change.Leave = in.Bool()
	change.Join = in.Bool()
	if change.Join {
		change.Team, change.Bot = uint8(in.Uint(8)), in.Bool()
		r.game.PlayerData.Read(in, r.PlayerData(i))
	}
	if change.Leave || change.Join {
		clear(r.Input(i))
	}
	change.Away = in.Bool()
	if in.Bool() {
		r.game.Commands.Read(in, &change.Command)
	}
}

func (p *Plan) writeInput(w *bitio.Writer, last, input []byte) {
	for _, l := range p.leaves {
		before, v := l.load(last[l.at:]), l.load(input[l.at:])
		w.Bool(v != before)
		switch {
		case v == before, l.kind == kindBool:
		case l.kind == kindPress:
			w.Count(int((v - before - 1) & pressMask))
		default:
			w.Uint(uint64(v-l.min), l.width())
		}
	}
}

func (p *Plan) readInput(r *bitio.Reader, input []byte) {
	for _, l := range p.leaves {
		switch {
		case !r.Bool():
		case l.kind == kindBool:
			input[l.at] ^= 1
		case l.kind == kindPress:
			input[l.at] = (input[l.at] + 1 + byte(r.Count(pressMask))) & pressMask
		default:
			l.store(input[l.at:], l.min+int64(min(r.Uint(l.width()), l.span)))
		}
	}
}
