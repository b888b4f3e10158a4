package netcode_test

import (
	"math"
	"slices"
	"testing"

	"github.com/tickyard/tickyard/games/brawl"
	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/physics"
)

// A pawnWatch follows a client's own body from frame to frame. Both games' pawns
// are one unit wide.
type pawnWatch struct {
	corrections []float64
	longestStep float64
	lingering   float64 // the largest share of an offset left after 500 ms with no other
	settled     int     // how many offsets that covers

	last        physics.Body
	seen        int
	offset      float64
	correctedAt netcode.Time
}

func (p *pawnWatch) look(c *client, drawn sim.Frame, now netcode.Time) {
	pawn, offset := c.Pawn(drawn)
	if p.last.Present() && p.last.Teleports == pawn.Teleports {
		p.longestStep = max(p.longestStep, pawn.Pos.Dist(p.last.Pos).Float())
	}
	p.last = *pawn
	if s := c.Stats(); s.Corrections != p.seen {
		p.seen, p.offset, p.correctedAt = s.Corrections, offset.Len().Float(), now
		p.corrections = append(p.corrections, s.Correction.Float())
	} else if p.offset > 0 && now+c.frame > p.correctedAt+500*ms {
		p.lingering = max(p.lingering, offset.Len().Float()/p.offset)
		p.offset, p.settled = 0, p.settled+1
	}
}

func (p *pawnWatch) addRoughMatch(t *testing.T, g *game.Game, options map[string]any, seed uint64) {
	w, watches := newWorld(t, g, options), make([]pawnWatch, 8)
	w.seed = seed
	for i := range watches {
		c := w.join(rough)
		w.autoplay(c)
		c.onDraw = func(drawn sim.Frame) { watches[i].look(c, drawn, w.now) }
	}
	w.run(60 * second)
	for i, c := range w.clients {
		s, one := c.Stats(), watches[i]
		if s.Desyncs+s.Snaps+c.drops[netcode.ErrNoBaseline] > 0 || s.Applied < 3500 || s.Missed*100 >= s.Issued {
			t.Errorf("seed %d, seat %d: %+v, drops %v", seed, i, s, c.drops)
		}
		p.corrections, p.settled = append(p.corrections, one.corrections...), p.settled+one.settled
		p.longestStep, p.lingering = max(p.longestStep, one.longestStep), max(p.lingering, one.lingering)
	}
}

func TestEightPlayersOnARoughNetworkNeverSeeTheirPawnJump(t *testing.T) {
	for g, endless := range map[*game.Game]map[string]any{bumper.Game: {"goals": 99.0}, brawl.Game: {"score": 99.0}} {
		t.Run(testgame.Sim(g).Name, func(t *testing.T) {
			var all pawnWatch
			for seed := range uint64(3) {
				all.addRoughMatch(t, g, endless, seed)
			}
			p99 := quantile(all.corrections, 0.99)
			t.Logf("%d corrections, p50 %.3f, p99 %.3f, largest %.3f; longest step %.3f; of %d offsets, at most %.3f left",
				len(all.corrections), quantile(all.corrections, 0.5), p99, slices.Max(all.corrections), all.longestStep, all.settled, all.lingering)
			if p99 >= 1 || all.longestStep > 0.75 || all.lingering > 0.1 || all.settled < 50 {
				t.Fail()
			}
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
		var watch pawnWatch
		victim.onDraw = func(drawn sim.Frame) { watch.look(victim, drawn, w.now) }
		w.run(2 * second)
		bully.shove(victim, c.by)
		w.run(3 * second)
		jumped := watch.longestStep == c.by.Float()
		if s := victim.Stats(); s.Snaps != c.snaps || jumped != (c.snaps == 1) || (!jumped && (watch.longestStep > 0.21 || watch.settled != 1)) ||
			watch.lingering > 0.1 || watch.last.Pos.X != c.by {
			t.Errorf("%+v: %d snaps, and %+v", c, s.Snaps, watch)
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
		t.Errorf("drawn at %v, with %d snaps", places, c.Stats().Snaps)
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
		if last = x; x == newest {
			waited++
		}
	}
	w.run(20 * second)
	steady := waited
	c.direct.down.Conditions = dead
	w.run(second)
	c.direct.down.Conditions = rough
	w.run(5 * second)
	if behind := state(c.Confirmed()).Pawns[1].Pos.X - last; steady > 120 || waited < steady+30 || behind > 20*testgame.Speed {
		t.Errorf("it waited for %d frames of 1200, and %d in the outage, and is now %v behind", steady, waited-steady, behind)
	}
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
			t.Errorf("drift %d: from %.1f to %.1f ticks behind the room", drift, least, most)
		}
	}
}

func TestARemoteEffectWithinOneReplayIsHeardOfOnce(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c, other := w.join(rtt(250*ms)), w.join(rtt(20*ms))
	c.frame = second / 5
	w.run(2 * second)
	other.press(testgame.Input{X: 1, Tap: true})
	w.run(20 * ms)
	other.press(testgame.Input{})
	w.run(2 * second)
	if heard := c.heard(1); !slices.Equal(heard, []prediction.Status{prediction.Confirmed}) || !c.notices[0].First {
		t.Errorf("it heard %+v", c.notices)
	}
}
