package gametest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tickyard/tickyard/internal/engine/sim"
)

const (
	repeatSeconds = 120
	// window is how many ticks are kept, to be stepped again out of order.
	window = 32
	advice = "the rules may depend only on their arguments: look for a variable outside the state, map order, the clock or another random generator"
)

// A pastTick is a tick as it first went.
type pastTick struct {
	before, after sim.Frame
	record        *sim.Record
	events        []sim.Event
}

// A repeater plays matches, and steps every tick three times.
type repeater struct {
	*monkey
	runner  *sim.Runner // not the table's, as a client's is not the room's
	scratch sim.Frame
	past    [window]pastTick
	when    string // what is going on, for a panic
}

func checkRepeats(s setup) (err error) {
	g := s.game
	r := &repeater{monkey: newMonkey(s), runner: g.NewRunner(), scratch: g.NewFrame()}
	for i := range r.past {
		r.past[i] = pastTick{before: g.NewFrame(), after: g.NewFrame(), record: g.NewRecord()}
	}
	defer catch(&err, func() string { return r.when })
	// The first match is full and steady, since in many games leaving ends it early.
	left := repeatSeconds * g.TickRate
	for steady := true; left > 0 && err == nil; steady = false {
		limit, played := left, 0
		if steady {
			limit = left * 3 / 4
		}
		played, err = r.play(limit, steady)
		left -= played
	}
	return err
}

// play plays one match for at most limit ticks, and returns how many it took.
func (r *repeater) play(limit int, steady bool) (int, error) {
	r.when = "in Init"
	t := newTable(r.nextMatch())
	r.runner.Init(r.scratch, t.seed, t.options)
	if d := r.difference(t.frame, r.scratch); d != "" {
		return 0, fmt.Errorf("two runs of Init with one seed differ in %s; %s", d, advice)
	}
	players := r.game.Seats
	if !steady {
		players = 1 + r.rand.IntN(players)
	}
	for seat := range players {
		r.seat(t, seat)
	}
	ticks := 0
	for over := false; !over; {
		if !steady && ticks > 0 && r.perSecond(1) {
			r.comeOrGo(t)
		}
		p := &r.past[ticks%window]
		r.step(t, p)
		if d := r.again(p); d != "" {
			return 0, fmt.Errorf("tick %d, stepped twice from the same state, differs in %s; %s", p.after.Tick(), d, advice)
		}
		ticks++
		if over = ticks == limit || t.frame.Header().Ended; over || ticks%window == 0 {
			if err := r.shuffle(r.past[:(ticks-1)%window+1]); err != nil {
				return 0, err
			}
		}
	}
	r.when = fmt.Sprintf("in Standing, after tick %d", ticks)
	t.runner.Standings(t.frame)
	return ticks, nil
}

// seat mostly picks the game's bot, which gets further than chance does.
func (r *repeater) seat(t *table, seat int) {
	p := r.newcomer(seat)
	p.Bot = r.game.HasBot && r.rand.IntN(4) > 0
	t.join(seat, p)
}

// comeOrGo changes one seat. It leaves at least one player, as a room has.
func (r *repeater) comeOrGo(t *table) {
	seat := r.rand.IntN(len(t.chairs))
	c := t.chairs[seat]
	others := slices.ContainsFunc(t.chairs, func(other *chair) bool { return other != nil && other != c })
	switch choice := r.rand.IntN(3); {
	case c != nil && choice == 0 && others:
		t.leave(seat)
	case c != nil && choice == 1 && !c.Bot:
		c.away = !c.away
	default:
		r.seat(t, seat)
	}
}

// step plays the table's next tick, and keeps it in p.
func (r *repeater) step(t *table, p *pastTick) {
	r.when = fmt.Sprintf("in tick %d", t.frame.Tick()+1)
	for _, c := range t.chairs {
		if c == nil || c.Bot || c.away {
			continue
		}
		input, command := r.act()
		if input != nil {
			r.game.Hold(c.held, input)
		}
		if command.Kind != 0 {
			c.commands = append(c.commands, command)
		}
	}
	t.gather(p.record)
	p.before.Set(t.frame)
	p.events = append(p.events[:0], t.runner.Step(t.frame, p.record)...)
	p.after.Set(t.frame)
}

// shuffle steps ticks again in any order, after the start of another match, as
// happens on a server. It reports the earliest that differs.
func (r *repeater) shuffle(ticks []pastTick) error {
	r.when = "in Init"
	r.runner.Init(r.scratch, r.rand.Uint64(), r.options)
	order, differences := make([]int, len(ticks)), make([]string, len(ticks))
	for i := range order {
		j := r.rand.IntN(i + 1)
		order[i] = order[j]
		order[j] = i
	}
	for _, i := range order {
		differences[i] = r.again(&ticks[i])
	}
	for i, d := range differences {
		if d != "" {
			return fmt.Errorf("tick %d, stepped again after other ticks and another match's Init, differs in %s; %s", ticks[i].after.Tick(), d, advice)
		}
	}
	return nil
}

// again steps a past tick, and names what came out differently, if anything did.
func (r *repeater) again(p *pastTick) string {
	r.when = fmt.Sprintf("in tick %d, when it was stepped again", p.after.Tick())
	r.scratch.Set(p.before)
	events := r.runner.Step(r.scratch, p.record)
	if d := r.difference(p.after, r.scratch); d != "" {
		return d
	}
	for i, e := range events { // as many as before, since the frames count them
		plan := r.game.Events.Plan(p.events[i].Kind)
		if e.Kind != p.events[i].Kind {
			return fmt.Sprintf("the type of an event: %v and %v", plan.Type(), r.game.Events.Plan(e.Kind).Type())
		}
		if d := plan.Difference(p.events[i].Data[:], e.Data[:]); d != "" {
			return "the event " + d
		}
	}
	return ""
}

// difference names a field with both its values, preferring the game's own.
func (r *repeater) difference(a, b sim.Frame) string {
	if a.Equal(b) {
		return ""
	}
	if d := r.game.State.Difference(a.State(), b.State()); d != "" {
		return d
	}
	return fieldName(r.game.Frame.Difference(a.Bytes, b.Bytes))
}

// fieldName puts the name of a frame's field in an author's terms.
var fieldName = strings.NewReplacer(
	"Frame.Rand", "its use of Rand", "Frame.Events", "the count of events", "Frame.Ended", "whether the match ends", "Frame.", "",
).Replace
