package netcode_test

import (
	"math"
	"testing"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/pkg/fixed"
)

func bumperState(f sim.Frame) *bumper.State { return sim.As[bumper.State](f.State()) }

func (c *client) steer(x, y int8) { c.SetInput(sim.Bytes(&bumper.Input{X: x, Y: y})) }

// gap returns the distance between two players' edges, in diameters.
func gap(f sim.Frame, a, b int) float64 {
	return bumperState(f).Players[a].Pos.Dist(bumperState(f).Players[b].Pos).Float() - 1
}

// lineUp brings two players onto one line, clear of the ball.
func lineUp(w *world) {
	w.run(4 * second)
	w.clients[0].steer(0, 7)
	w.clients[1].steer(0, 7)
	w.run(3 * second) // to the wall
	w.clients[0].steer(0, 0)
	w.clients[1].steer(0, 0)
	w.run(2 * second)
}

func TestAHeadOnBounceIsDrawnWhereTheEdgesTouchOnEveryScreen(t *testing.T) {
	var widest float64
	for headStart := netcode.Time(0); headStart < 200*ms; headStart += 7 * ms {
		w := newWorld(t, bumper.Game)
		var closest [3]float64
		var bouncedAt [3]netcode.Time
		for seat := range closest {
			closest[seat] = math.Inf(1)
			w.join(rtt(200 * ms)).onDraw = func(drawn sim.Frame) {
				if g := gap(drawn, 0, 1); bouncedAt[seat] == 0 && g < closest[seat] && w.now > 9*second {
					closest[seat] = g
				} else if bouncedAt[seat] == 0 && closest[seat] < 1 {
					bouncedAt[seat] = w.now
				}
			}
		}
		lineUp(w)
		w.clients[0].steer(7, 0)
		w.run(headStart)
		w.clients[1].steer(-7, 0)
		w.run(2 * second)
		for seat, g := range closest {
			widest = max(widest, math.Abs(g))
			if math.Abs(g) > 0.1 || bouncedAt[seat] == 0 {
				t.Errorf("with a head start of %d ms, seat %d saw a gap of %.3f, want a bounce within 0.1", headStart/ms, seat, g)
			}
		}
		if apart := bouncedAt[0] - bouncedAt[1]; max(apart, -apart) > 2*second/60 {
			t.Errorf("with a head start of %d ms, they saw it %d ms apart, want at most two frames", headStart/ms, apart/ms)
		}
	}
	t.Logf("the widest gap was %.3f diameters", widest)
}

// In free play the other player is often turning, which no prediction foresees.
func TestMostBouncesInFreePlayAreDrawnWithinAThirdOfADiameter(t *testing.T) {
	const bump = 2 // the event's kind; it starts with the two seats
	w := newWorld(t, bumper.Game)
	var gaps []float64
	for range 8 {
		c := w.join(rtt(200 * ms))
		w.autoplay(c)
		var before [8][8]float64
		c.onDraw = func(drawn sim.Frame) {
			for _, n := range c.notices {
				if a, b := int(n.Event.Data[0]), int(n.Event.Data[1]); n.First && n.Event.Kind == bump && a < 8 && b < 8 {
					gaps = append(gaps, min(math.Abs(gap(drawn, a, b)), math.Abs(before[a][b])))
				}
			}
			c.notices = nil
			for pair := range 64 {
				before[pair/8][pair%8] = gap(drawn, pair/8, pair%8)
			}
		}
	}
	w.run(120 * second)
	p50, p95 := quantile(gaps, 0.5), quantile(gaps, 0.95)
	t.Logf("%d bounces: p50 %.3f, p95 %.3f diameters", len(gaps), p50, p95)
	expect.AtLeast(t, "bounces", len(gaps), 200)
	expect.AtMost(t, "the median gap in diameters", p50, 0.33)
}

func TestAShoveStandsEverywhereThoughTheShovedPlayersInputsAreLate(t *testing.T) {
	w := newWorld(t, bumper.Game)
	a, b := w.join(rtt(100*ms)), w.join(rtt(100*ms))
	lineUp(w)
	start := bumperState(w.room.Frame()).Players[1].Pos
	b.direct.up.Delay = 2 * second
	a.steer(7, 0)
	w.run(1800 * ms)
	a.steer(0, 0)
	b.direct.up.Delay = 50 * ms
	w.run(6 * second)
	end := bumperState(w.room.Frame()).Players[1].Pos
	if end.X-start.X < fixed.Half || b.Stats().Missed == 0 {
		t.Fatalf("shoved from %v to %v, with %d inputs missed; want a shove of 0.5 or more, and some missed", start, end, b.Stats().Missed)
	}
	for _, c := range w.clients {
		if drawn := bumperState(c.Draw(w.now)).Players[1].Pos; drawn.Dist(end) > fixed.One/100 {
			t.Errorf("seat %d draws it at %v, and the room has %v", c.seat, drawn, end)
		}
	}
}
