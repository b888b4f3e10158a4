package lab

import (
	"bytes"

	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/presentation"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// kept is how many ticks a watch remembers. A client predicts no further ahead
// than half of that.
const kept = 256

// A watch sees both ends of the first player's link, and so can tell what the
// client believes from what is true.
type watch struct {
	lab       *Lab
	room      *authority.Room
	predictor *presentation.Presenter
	screen    screen
	reader    wire.InputReader

	entries [kept]entry
	present sim.Tick           // the newest with an entry
	seen    presentation.Stats // as of the last look
	input   []byte             // the newest that was issued
}

// An entry is the story of one tick's input.
type entry struct {
	Key
	pawn     physics.Body // where the client had it on reaching the tick
	issuedAt netcode.Time
	shown    bool
	arrived  bool
	applied  bool // in truth
}

func newWatch(l *Lab, room *authority.Room, p *presentation.Presenter) *watch {
	return &watch{lab: l, room: room, predictor: p, screen: newScreen(l.game, p), input: l.game.Input.New()}
}

// find returns the entry of a tick, or nil if no input was issued for it.
func (w *watch) find(tick sim.Tick) *entry {
	if e := &w.entries[tick%kept]; e.Fate != Unissued && e.Tick == uint32(tick) {
		return e
	}
	return nil
}

// look draws the client's frame, and notes all that is new in it.
func (w *watch) look(now netcode.Time) {
	p, mode, totals := w.predictor, w.lab.settings.Mode, &w.lab.totals
	confirmed := p.Confirmed().Tick()
	w.screen.draw(now, mode)
	stats := p.Stats()
	totals.count(&w.seen, &stats, mode)
	for tick := confirmed.Add(1); stats.Replays != w.seen.Replays && mode == Real && w.present.Sub(tick) >= 0; tick++ {
		w.entries[tick%kept].Replays++
	}
	w.seen = stats

	if w.present.Sub(confirmed) < 0 {
		w.present = confirmed
	}
	for p.Present().Tick().Sub(w.present) > 0 {
		w.present++
		w.enter(w.present, now)
	}
	if mode == NoReconcile {
		*w.screen.pawn(w.screen.drawn) = w.screen.stubborn
	}
	totals.mix(w.screen.drawn.Hash())

	shown := w.screen.drawn.Tick().Add(-int(w.screen.pawn(w.screen.drawn).Behind))
	for i := range w.entries {
		if e := &w.entries[i]; e.Fate != Unissued {
			w.judge(e, stats.Acknowledged)
			if !e.shown && shown.Sub(sim.Tick(e.Tick)) >= 0 {
				e.shown = true
				totals.inputDelay.add(w.ticks(now - e.issuedAt))
			}
		}
	}
}

func (w *watch) enter(tick sim.Tick, now netcode.Time) {
	e := &w.entries[tick%kept]
	*e = entry{Key: Key{Tick: uint32(tick)}, pawn: w.screen.believe(tick, w.lab.settings.Mode), issuedAt: now}
	if input, state := w.predictor.Key(tick); state != prediction.Unissued {
		e.Fate, e.Changed = InFlight, !bytes.Equal(input, w.input)
		copy(w.input, input)
	}
}

// judge settles an input's fate, once the client thinks that it knows it.
func (w *watch) judge(e *entry, highest sim.Tick) {
	if e.Fate != InFlight {
		return
	}
	_, state := w.predictor.Key(sim.Tick(e.Tick))
	believed := state == prediction.Applied
	if w.lab.settings.HighWater {
		believed, state = highest.Sub(sim.Tick(e.Tick)) >= 0, prediction.Pending
	}
	switch {
	case believed && e.applied:
		e.Fate = Acked
		w.lab.totals.Acked++
	case believed:
		e.Fate = Misconfirmed
		w.lab.totals.Misconfirmed++
	case state != prediction.Pending:
		e.Fate = Missed
	}
}

// arrived takes a packet that reached the room some time before its next tick.
func (w *watch) arrived(packet []byte, early netcode.Time) {
	p, _ := w.reader.Read(packet, w.lab.game) // the room has read it
	for i := range p.Inputs {
		tick := p.FirstTick.Add(i)
		if e := w.find(tick); e != nil && !e.arrived {
			e.arrived = true
			w.lab.totals.margin.add(w.ticks(early) + fixed.Int(tick.Sub(w.room.Frame().Tick())-1))
		}
	}
}

// ticked takes the truth about the tick that the room has just stepped.
func (w *watch) ticked() {
	frame, totals := w.room.Frame(), &w.lab.totals
	totals.mix(frame.Hash())
	e := w.find(frame.Tick())
	if e == nil {
		return
	}
	if e.applied = w.room.Applied(0); !e.applied {
		totals.Missed++
	}
	// A respawn that the client has yet to hear of is no distance travelled.
	if pawn := w.screen.pawn(frame); pawn.Present() && pawn.Teleports == e.pawn.Teleports {
		totals.divergence.add(pawn.Pos.Dist(e.pawn.Pos))
	}
}

func (w *watch) ticks(t netcode.Time) fixed.Num {
	return fixed.Num(t * netcode.Time(w.lab.game.TickRate) * netcode.Time(fixed.One) / netcode.Second)
}
