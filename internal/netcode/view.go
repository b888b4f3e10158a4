package netcode

import (
	"github.com/tickyard/tickyard/internal/sim"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

const (
	// An offset loses this share of itself in a millisecond, which is nine
	// tenths of it in about 300 ms.
	fadePerMillisecond = fixed.One / 128
	// A body snaps when it is off by more than snapWidths of its own width,
	// and by snapGrowth more for each second of round trip.
	snapWidths = 2
	snapGrowth = 4
)

// A view is the frame as it is drawn. The simulation takes each correction at
// once; the view turns the jump into an offset, and lets that fade.
type view struct {
	drawn   sim.Frame
	bodies  []shownBody
	drawnAt Time
}

type shownBody struct {
	at     int          // in the frame
	before physics.Body // as predicted before a rewind
	offset fixed.Vec
	turn   fixed.Num
}

func newView(g *sim.Game, now Time) *view {
	v := &view{drawn: g.NewFrame(), drawnAt: now}
	for _, at := range g.Bodies {
		v.bodies = append(v.bodies, shownBody{at: at})
	}
	return v
}

func (b *shownBody) in(f sim.Frame) *physics.Body { return sim.As[physics.Body](f.Bytes[b.at:]) }

// continuous reports whether a body went from one place to the other by moving.
func continuous(from, to *physics.Body) bool {
	return from.Present() && to.Present() && from.Teleports == to.Teleports
}

// remember notes the present before a rewind. A nil view does nothing.
func (v *view) remember(present sim.Frame) {
	if v == nil {
		return
	}
	for i := range v.bodies {
		v.bodies[i].before = *v.bodies[i].in(present)
	}
}

// absorb offsets each body by how far the replay moved it.
func (v *view) absorb(present sim.Frame, rtt Time) {
	if v == nil {
		return
	}
	widths := fixed.Int(snapWidths) + fixed.Ratio(snapGrowth*int(min(rtt, Second)/Millisecond), 1000)
	for i := range v.bodies {
		b := &v.bodies[i]
		after := b.in(present)
		b.offset = b.offset.Add(b.before.Pos.Sub(after.Pos))
		b.turn = shortWay(b.turn + b.before.Angle - after.Angle)
		width := max(2*after.Radius, after.Size.X, after.Size.Y)
		if !continuous(&b.before, after) || b.offset.Len() > width.Mul(widths) {
			b.offset, b.turn = fixed.Vec{}, 0
		}
	}
}

// draw shows the bodies a share of the way from one tick to the next.
func (v *view) draw(previous, present sim.Frame, share fixed.Num, now Time) sim.Frame {
	keep := fixed.One
	for v.drawnAt = max(v.drawnAt, now-Second); now-v.drawnAt >= Millisecond; v.drawnAt += Millisecond {
		keep -= keep.Mul(fadePerMillisecond)
	}
	v.drawn.Set(present)
	for i := range v.bodies {
		b := &v.bodies[i]
		from, body := b.in(previous), b.in(v.drawn)
		if !continuous(from, body) {
			b.offset, b.turn = fixed.Vec{}, 0
			continue
		}
		b.offset, b.turn = fixed.V(fade(b.offset.X, keep), fade(b.offset.Y, keep)), fade(b.turn, keep)
		body.Pos = from.Pos.Lerp(body.Pos, share).Add(b.offset)
		body.Angle = shortWay(from.Angle + shortWay(body.Angle-from.Angle).Mul(share) + b.turn)
	}
	return v.drawn
}

// fade scales n, rounding toward zero so that it gets there.
func fade(n, keep fixed.Num) fixed.Num { return fixed.Num(int64(n) * int64(keep) / int64(fixed.One)) }

// shortWay returns the same angle between -Pi and Pi.
func shortWay(angle fixed.Num) fixed.Num {
	switch angle %= 2 * fixed.Pi; {
	case angle > fixed.Pi:
		return angle - 2*fixed.Pi
	case angle < -fixed.Pi:
		return angle + 2*fixed.Pi
	}
	return angle
}

// Draw returns the frame to show after an Update: the present, with its bodies
// placed between ticks and their corrections smoothed. It needs a predictor
// that is Ready, and the frame is valid until the next call.
func (p *Predictor) Draw(now Time) sim.Frame {
	if p.view == nil {
		p.view = newView(p.config.Game, now)
	}
	previous, share := p.Present(), fixed.One
	if before := p.predicted[p.present.Add(-1)%history]; before.Tick() == p.present.Add(-1) && p.clock.position.tick() == p.present {
		previous, share = before, fixed.Num(p.clock.position&(oneTick-1))
	}
	return p.view.draw(previous, p.Present(), share, now)
}
