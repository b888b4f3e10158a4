package presentation

import (
	"cmp"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

const (
	// Unless the game says otherwise, a body snaps when it is off by more than
	// snapWidths of its own width, and its angle when off by more than snapAngle.
	// A second of round trip adds snapGrowth times as much again.
	snapWidths = 2
	snapAngle  = fixed.Pi / 2
	snapGrowth = 3 * fixed.One / 2

	// An offset loses this share of itself in a millisecond, which is nine
	// tenths in 300 ms, but no more than maxGlide widths or radians a second.
	fadePerMillisecond = fixed.One / 128
	maxGlide           = 12

	// A body that lags would be level after catchUp at the pace it is making,
	// which is from 1/8 to 3/4 faster than time itself.
	catchUp = 200 * netcode.Millisecond

	// stillBelow is the speed of a body that is as good as at rest.
	stillBelow = fixed.One / 256
)

func width(b *physics.Body) fixed.Num { return max(2*b.Radius, b.Size.X) }

func moving(b *physics.Body) bool { return max(b.Vel.X.Abs(), b.Vel.Y.Abs()) > stillBelow }

// mend carries a body over a change in the timeline, or in its manner, so that
// it is drawn where it was before unless it is better that it snaps.
func (v *view) mend(b *shownBody, s *sim.Showing, now netcode.Subticks) {
	was, wasAstray, restyled := &b.before, b.astray, b.manner != s.Manner
	switch {
	case restyled && s.Manner == sim.Predicted:
		b.lag = 0
	case restyled && b.manner == sim.Interpolated:
		b.lag = (now - v.delayed).Wrapped()
	}
	b.manner, b.astray = s.Manner, false
	is := v.pose(b, now)
	if *was == is {
		return
	}
	stats, miss := v.corrections, was.Pos.Sub(is.Pos)
	if s.Pawn && !restyled && !miss.IsZero() {
		stats.Corrections++
		stats.Correction = 0
	}
	if !continuous(was, &is) {
		b.offset, b.turn = fixed.Vec{}, 0
		return
	}

	growth := fixed.One + fixed.Ratio(int(min(v.timeline.RTT(), netcode.Second)/netcode.Millisecond), 1000).Mul(snapGrowth)
	distance, angle := cmp.Or(s.Distance, snapWidths*width(&is)).Mul(growth), cmp.Or(s.Angle, snapAngle).Mul(growth)
	free := s.Manner == sim.Free
	if free && !restyled && b.lag == 0 && moving(was) && miss.Len() <= distance {
		if b.astray, v.astray = true, true; !wasAstray {
			b.own = *was
		}
		return
	}

	b.offset, b.turn = b.offset.Add(miss), shortWay(b.turn+was.Angle-is.Angle)
	switch {
	case s.Pawn && !miss.IsZero():
		stats.Correction = miss.Len()
	case !s.Pawn && !restyled && s.Manner != sim.Interpolated && b.offset.Len() > snapWidths*width(&is):
		v.rejoin(b, &is, now)
	}
	if restyled || (free && (moving(was) || moving(&is) || b.lag > 0)) {
		return
	}
	// The pawn must stay near its true place. Another body may still be gliding
	// off a change of manner, which is no error.
	if !miss.IsZero() && b.offset.Len() > distance && (s.Pawn || miss.Len() > distance) {
		if b.offset = (fixed.Vec{}); s.Pawn {
			stats.Snaps++
		}
	}
	if b.turn.Abs() > angle {
		b.turn = 0
	}
}

// rejoin moves a body back along its true path, to where that comes nearest to
// the drawn place. A ball whose kick was heard of late then leaves from where it
// lay, and follows its real bounces as it catches up.
func (v *view) rejoin(b *shownBody, is *physics.Body, now netcode.Subticks) {
	drawn := is.Pos.Add(b.offset)
	oldest := (now - v.delayed).Wrapped()
	for lag, next := b.lag+netcode.OneTick, *is; lag <= min(oldest, netcode.History*netcode.OneTick); lag += netcode.OneTick {
		then := v.moment(now - lag).body(b.at)
		if !continuous(&then, is) || (!b.loose && placed(&then, &next)) {
			return
		}
		next = then
		if offset := drawn.Sub(then.Pos); offset.Len() < b.offset.Len() {
			b.lag, b.offset = lag, offset
		}
	}
}

// A decay is how far offsets and lags shrink between two drawn frames.
type decay struct {
	keep             fixed.Num // of an offset
	glide            fixed.Num // the most widths or radians that one loses
	elapsed, catchUp netcode.Subticks
}

func newDecay(elapsed netcode.Time, tickRate int) decay {
	elapsed = min(max(elapsed, 0), netcode.Second)
	d := decay{fixed.One, fixed.Ratio(maxGlide*int(elapsed), int(netcode.Second)), elapsed.Subticks(tickRate), catchUp.Subticks(tickRate)}
	for ; elapsed > 0; elapsed -= netcode.Millisecond {
		d.keep -= d.keep.Mul(fadePerMillisecond * fixed.Num(min(elapsed, netcode.Millisecond)) / fixed.Num(netcode.Millisecond))
	}
	return d
}

func (d decay) apply(b *shownBody, width fixed.Num) {
	if b.lag > 0 {
		gain := min(max(d.elapsed*b.lag/d.catchUp, d.elapsed/8), d.elapsed*3/4)
		b.lag = max(0, b.lag-gain)
	}
	if !b.offset.IsZero() {
		loss := b.offset.Sub(fixed.V(d.fade(b.offset.X), d.fade(b.offset.Y)))
		b.offset = b.offset.Sub(loss.Limit(d.glide.Mul(width)))
	}
	b.turn -= (b.turn - d.fade(b.turn)).Clamp(-d.glide, d.glide)
}

// pace holds a body to twice its speed and a glide since it was last drawn,
// whatever has happened to it, and leaves the rest of the way as an offset.
func (d decay) pace(b *shownBody, next *physics.Body, width fixed.Num) {
	step := next.Pos.Add(b.offset).Sub(b.place)
	most := max(b.plainly.Vel.Len(), next.Vel.Len()).Mul(2*fixed.Num(d.elapsed)) + d.glide.Mul(width)
	b.offset = b.offset.Sub(step.Sub(step.Limit(most)))
}

// fade rounds toward zero, so that it gets there.
func (d decay) fade(n fixed.Num) fixed.Num {
	return fixed.Num(int64(n) * int64(d.keep) / int64(fixed.One))
}
