package presentation

import (
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// A view is the frame as it is drawn. The simulation takes each correction at
// once, and the view keeps the picture continuous: it shows each body at a
// moment of its own, plus an offset, and lets both converge on the present.
type view struct {
	config      prediction.Config
	timeline    prediction.Timeline
	runner      *sim.Runner
	playback    *playback
	corrections *CorrectionStats

	drawn   sim.Frame
	next    sim.Frame // the tick after the present, if the keys stay as they are
	scratch sim.Frame

	bodies         []shownBody
	showings, past []sim.Showing // as the game declares them now, and at the playback's moment
	pawn           *shownBody    // or nil
	reach          fixed.Num     // the pawn's width
	astray         bool          // some body may be
	flownTo        sim.Tick      // of those bodies' own poses

	drawnAt netcode.Time
	delayed netcode.Subticks // the playback's moment
}

type shownBody struct {
	at      int // in the frame
	manner  sim.Manner
	loose   bool             // it is free, or has been
	lag     netcode.Subticks // behind the present, unless it is interpolated
	offset  fixed.Vec
	turn    fixed.Num
	before  physics.Body // its pose before a change, without the offset
	plainly physics.Body // as last drawn, without the offset
	place   fixed.Vec    // and with it

	// A free body is astray while it flies on from a prediction that proved a
	// little wrong.
	astray       bool
	own, ownNext physics.Body
}

func newView(p *Presenter, now netcode.Time) *view {
	g := p.config.Game
	v := &view{
		config: p.config, timeline: p.timeline, runner: g.NewRunner(), playback: &p.playback, corrections: &p.corrections,
		drawn: g.NewFrame(), next: g.NewFrame(), scratch: g.NewFrame(), drawnAt: now,
		showings: make([]sim.Showing, len(g.Bodies)), past: make([]sim.Showing, len(g.Bodies)),
		delayed: p.playback.advance(now, p.timeline.Basis()),
	}
	v.declare(p.Present())
	for i, at := range g.Bodies {
		v.bodies = append(v.bodies, shownBody{at: at, manner: v.showings[i].Manner})
	}
	return v
}

// declare asks the game how to show a frame.
func (v *view) declare(f sim.Frame) {
	askedPast := false
	v.scratch.Set(f)
	v.runner.Show(v.scratch, v.config.Seat, v.showings)
	for i := range v.showings {
		if v.showings[i].Manner != sim.Free && (i >= len(v.bodies) || !v.bodies[i].loose) {
			continue
		}
		if !askedPast {
			v.scratch.Set(v.moment(v.delayed).to)
			v.runner.Show(v.scratch, v.config.Seat, v.past)
			askedPast = true
		}
		// On screen, it has not been let go yet.
		if v.past[i].Manner == sim.Interpolated && v.showings[i].Manner == sim.Free {
			v.showings[i].Manner = sim.Interpolated
		}
	}
	v.pawn = nil
	for i := range v.bodies {
		if v.showings[i].Pawn {
			v.pawn, v.reach = &v.bodies[i], width(bodyIn(f, v.bodies[i].at))
		}
	}
}

// momentOf returns the moment at which a body is shown when the present is now.
func (v *view) momentOf(b *shownBody, now netcode.Subticks) moment {
	if b.manner == sim.Interpolated {
		return v.moment(v.delayed)
	}
	return v.moment(now - b.lag)
}

// pose returns where a body is shown, but for its offset.
func (v *view) pose(b *shownBody, now netcode.Subticks) physics.Body {
	switch {
	case !b.astray:
		return v.momentOf(b, now).body(b.at)
	case now.Fraction() == 0:
		return b.own
	}
	return between(&b.own, &b.ownNext, now.Fraction())
}

// remember notes the poses before the timeline changes.
func (v *view) remember() {
	v.fly()
	for i := range v.bodies {
		v.bodies[i].before = v.pose(&v.bodies[i], netcode.Subticks(v.timeline.Present())*netcode.OneTick)
	}
}

// absorb hides what has changed since remember, if the present was this tick.
func (v *view) absorb(present sim.Tick) {
	if present != v.timeline.Present() {
		return // time itself has jumped
	}
	v.declare(v.present())
	for i := range v.bodies {
		v.mend(&v.bodies[i], &v.showings[i], netcode.Subticks(present)*netcode.OneTick)
	}
}

// present returns the newest predicted frame.
func (v *view) present() sim.Frame { return v.timeline.Frame(v.timeline.Present()) }

// draw returns the frame to show now.
func (v *view) draw(now netcode.Time) sim.Frame {
	v.next.Set(v.present())
	v.timeline.StepCopy(v.next)
	v.fly()
	v.flyNext()
	v.drawAt(v.timeline.Position(), now)
	v.timeline.SetDisplayed(v.delayed)
	return v.drawn
}

func (v *view) drawAt(at netcode.Subticks, now netcode.Time) {
	decay := newDecay(now-v.drawnAt, v.config.Game.TickRate)
	v.drawnAt, v.delayed = now, v.playback.advance(now, v.timeline.Basis())
	present := v.moment(at).to
	v.declare(present)
	v.drawn.Set(present)

	for i := range v.bodies {
		b, showing := &v.bodies[i], &v.showings[i]
		size := max(v.reach, width(&b.plainly))
		carried := v.carried(i)
		if decay.apply(b, size); carried { // a hand is quick, and an item that trails it looks wrong
			decay.apply(b, 2*size)
			decay.apply(b, 2*size)
		}
		if b.astray || b.manner != showing.Manner {
			b.before = v.pose(b, at)
			v.mend(b, showing, at)
		}
		body := v.pose(b, at)
		if b.loose = b.loose || b.manner == sim.Free; !continuous(&b.plainly, &body) {
			b.offset, b.turn = fixed.Vec{}, 0
		} else if b.loose && !carried && (moving(&b.plainly) || moving(&body)) {
			decay.pace(b, &body, size)
		}
		b.plainly, b.place = body, body.Pos.Add(b.offset)

		from := v.momentOf(b, at).to
		body.Behind = int32(present.Tick().Sub(from.Tick()))
		if showing.Manner != sim.Predicted {
			for _, d := range showing.Details {
				copy(v.drawn.Bytes[d.Start:d.End], from.Bytes[d.Start:d.End])
			}
		}
		body.Pos, body.Angle = b.place, shortWay(body.Angle+b.turn)
		*bodyIn(v.drawn, b.at) = body
	}
}

// carried reports whether a body that has been free is no longer so, on screen.
func (v *view) carried(i int) bool {
	manner := v.showings[i].Manner
	return v.bodies[i].loose && (manner == sim.Predicted || (manner == sim.Interpolated && v.past[i].Manner != sim.Free))
}
