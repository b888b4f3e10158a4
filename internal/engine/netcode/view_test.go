package netcode_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tickyard/tickyard/games/brawl"
	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

// A pawnMeter follows a client's own body from frame to frame. Both games' pawns
// are one unit wide.
type pawnMeter struct {
	corrections []float64
	longestStep float64
	lingering   float64 // the largest share of an offset left after 500 ms with no other
	settled     int     // how many offsets that covers

	last        physics.Body
	seen        int
	offset      float64
	correctedAt netcode.Time
}

func (p *pawnMeter) observe(c *client, drawn sim.Frame, now netcode.Time) {
	pawn, offset := c.Pawn(drawn)
	if p.last.Present() && p.last.Teleports == pawn.Teleports {
		p.longestStep = max(p.longestStep, pawn.Pos.Dist(p.last.Pos).Float())
	}
	p.last = *pawn
	if s := c.Stats(); s.Corrections != p.seen {
		p.seen, p.offset, p.correctedAt = s.Corrections, offset.Len().Float(), now
		p.corrections = append(p.corrections, s.Correction.Float())
	} else if p.offset > 0 && now+c.frameInterval > p.correctedAt+500*ms {
		p.lingering = max(p.lingering, offset.Len().Float()/p.offset)
		p.offset, p.settled = 0, p.settled+1
	}
}

func (p *pawnMeter) addRoughMatch(t *testing.T, g *game.Game, options map[string]any, seed uint64) {
	w, watches := newWorld(t, g, options), make([]pawnMeter, 8)
	w.seed = seed
	for i := range watches {
		c := w.join(rough)
		w.autoplay(c)
		c.onDraw = func(drawn sim.Frame) { watches[i].observe(c, drawn, w.now) }
	}
	w.run(60 * second)
	for i, c := range w.clients {
		s, one := c.Stats(), watches[i]
		what := fmt.Sprintf("seed %d, seat %d: ", seed, i)
		expect.Equal(t, what+"desyncs", s.Desyncs, 0)
		expect.Equal(t, what+"snaps", s.Snaps, 0)
		expect.Equal(t, what+"snapshots with an unknown baseline", c.drops[netcode.ErrNoBaseline], 0)
		expect.AtLeast(t, what+"inputs applied", s.Applied, 3500)
		expect.Below(t, what+"missed inputs, times 100", s.Missed*100, s.Issued)
		p.corrections, p.settled = append(p.corrections, one.corrections...), p.settled+one.settled
		p.longestStep, p.lingering = max(p.longestStep, one.longestStep), max(p.lingering, one.lingering)
	}
}

func TestEightPlayersOnARoughNetworkNeverSeeTheirPawnJump(t *testing.T) {
	for g, endless := range map[*game.Game]map[string]any{bumper.Game: {"goals": 99.0}, brawl.Game: {"score": 99.0}} {
		t.Run(testgame.Sim(g).Name, func(t *testing.T) {
			var all pawnMeter
			for seed := range uint64(3) {
				all.addRoughMatch(t, g, endless, seed)
			}
			p99 := quantile(all.corrections, 0.99)
			t.Logf("%d corrections, p50 %.3f, p99 %.3f, largest %.3f; longest step %.3f; of %d offsets, at most %.3f left",
				len(all.corrections), quantile(all.corrections, 0.5), p99, slices.Max(all.corrections), all.longestStep, all.settled, all.lingering)
			expect.Below(t, "the p99 correction", p99, 1)
			expect.AtMost(t, "the longest step", all.longestStep, 0.75)
			expect.AtMost(t, "the share of an offset left after 500 ms", all.lingering, 0.1)
			expect.AtLeast(t, "the offsets measured", all.settled, 50)
		})
	}
}

func TestAnErrorUnderThreeWidthsGlidesAndOneOverSnaps(t *testing.T) {
	for _, c := range []struct {
		rtt   netcode.Time
		by    fixed.Num
		snaps int
	}{{250 * ms, fixed.Ratio(26, 10), 0}, {250 * ms, fixed.Int(3), 1}, {250 * ms, fixed.Int(20), 1}, {20 * ms, fixed.Ratio(26, 10), 1}} {
		w := newWorld(t, testgame.Game)
		victim, bully := w.join(rtt(c.rtt)), w.join(rtt(20*ms))
		var watch pawnMeter
		victim.onDraw = func(drawn sim.Frame) { watch.observe(victim, drawn, w.now) }
		w.run(2 * second)
		bully.shove(victim, c.by)
		w.run(3 * second)
		jumped := watch.longestStep == c.by.Float()
		what := fmt.Sprintf("a shove of %v at %d ms: ", c.by, c.rtt/ms)
		expect.Equal(t, what+"snaps", victim.Stats().Snaps, c.snaps)
		expect.Equal(t, what+"drawn as one jump", jumped, c.snaps == 1)
		expect.AtMost(t, what+"the share of the offset left after 500 ms", watch.lingering, 0.1)
		expect.Equal(t, what+"the last position", watch.last.Pos.X, c.by)
		if !jumped {
			expect.AtMost(t, what+"the longest step", watch.longestStep, 0.21)
			expect.Equal(t, what+"the offsets measured", watch.settled, 1)
		}
	}
}

func TestATeleportIsDrawnAtOnceAndIsNoSnap(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c, places := w.join(rtt(100*ms)), map[fixed.Num]bool{}
	c.onDraw = func(drawn sim.Frame) { places[state(drawn).Pawns[0].Pos.X] = true }
	w.run(second)
	w.state().Pawns[0].Teleport(fixed.V(fixed.One, 0))
	w.run(second)
	if len(places) != 2 || !places[fixed.One] || c.Stats().Snaps != 0 {
		t.Errorf("drawn at %v, with %d snaps; want only 0 and 1, and no snap", places, c.Stats().Snaps)
	}
}

var interpolate = map[string]any{"interpolate": true}

func TestAnInterpolatedPawnNeverPassesItsNewestSnapshot(t *testing.T) {
	w := newWorld(t, testgame.Game, interpolate)
	c, runner := w.join(rough), w.join(rtt(20*ms))
	runner.press(testgame.Input{X: 1})
	var last fixed.Num
	waited := 0
	c.onDraw = func(drawn sim.Frame) {
		x, newest := state(drawn).Pawns[1].Pos.X, state(c.Confirmed()).Pawns[1].Pos.X
		if x > newest || x < last {
			t.Fatalf("drawn at %v after %v, and the newest snapshot has %v", x, last, newest)
		}
		last = x
		if x == newest {
			waited++
		}
	}
	w.run(20 * second)
	steady := waited
	c.direct.down.Conditions = dead
	w.run(second)
	c.direct.down.Conditions = rough
	w.run(5 * second)
	expect.AtMost(t, "frames of 1,200 that waited for a snapshot", steady, 120)
	expect.AtLeast(t, "frames that waited in the outage", waited-steady, 30)
	expect.AtMost(t, "the distance behind the newest snapshot", state(c.Confirmed()).Pawns[1].Pos.X-last, 20*testgame.Speed)
}

func TestTheDisplayDelayHoldsWhileTheClockDrifts(t *testing.T) {
	for _, drift := range []netcode.Time{-5 * ms, 5 * ms} {
		w := newWorld(t, testgame.Game, interpolate)
		c := w.join(rtt(80 * ms))
		c.drift, c.onDraw = drift, func(sim.Frame) {}
		w.join(rtt(20 * ms)).press(testgame.Input{X: 1})
		w.run(3 * second)
		least, most, last := math.Inf(1), 0.0, fixed.Num(0)
		c.onDraw = func(drawn sim.Frame) {
			x := state(drawn).Pawns[1].Pos.X
			if x <= last {
				t.Fatalf("drift %d: drawn at %v after %v", drift, x, last)
			}
			delay := (w.state().Pawns[1].Pos.X - x).Div(testgame.Speed).Float()
			least, most, last = min(least, delay), max(most, delay), x
		}
		w.run(60 * second) // in which it drifts by 18 ticks
		if most-least > 1.5 || most > 8 {
			t.Errorf("drift %d: from %.1f to %.1f ticks behind the room; want at most 8, within a range of 1.5", drift, least, most)
		}
	}
}

func TestARemoteEffectWithinOneReplayIsHeardOfOnce(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c, other := w.join(rtt(250*ms)), w.join(rtt(20*ms))
	c.frameInterval = second / 5
	w.run(2 * second)
	other.press(testgame.Input{X: 1, Tap: true})
	w.run(20 * ms)
	other.press(testgame.Input{})
	w.run(2 * second)
	if heard := c.statusesOf(1); !slices.Equal(heard, []prediction.Status{prediction.Confirmed}) || !c.notices[0].First {
		t.Errorf("got the notices %+v, want one that is first and confirmed", c.notices)
	}
}
