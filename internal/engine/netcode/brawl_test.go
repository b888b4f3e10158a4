package netcode_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/tickyard/tickyard/games/brawl"
	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/pkg/fixed"
)

const thrownEvent = 2 // the event's kind

func brawlState(f sim.Frame) *brawl.State { return sim.As[brawl.State](f.State()) }

func (c *client) keys(in brawl.Input) { c.SetInput(sim.Bytes(&in)) }

// restingInReach reports whether a doll with an empty hand is at an item that lies still.
func restingInReach(s *brawl.State, seat int) bool {
	for i, body := range s.ItemBodies {
		if s.Items[i].Holder == 0 && body.Vel.Len() < fixed.One/256 && body.Pos.Dist(s.Bodies[seat].Pos) < fixed.Ratio(11, 10) {
			return s.Dolls[seat].Holds == 0 && s.Dolls[seat].Ghost == 0
		}
	}
	return false
}

func TestAloneInBrawlAt250msNothingIsEverCorrected(t *testing.T) {
	w := newWorld(t, brawl.Game)
	c, bot := w.join(rtt(250*ms)), w.game.NewBot(0, 1)
	c.onDraw = func(sim.Frame) {}
	w.run(second)

	var given brawl.Input
	var changes, jumps, grabs int
	var grabBy sim.Tick
	c.onDraw = func(drawn sim.Frame) {
		s := brawlState(drawn)
		if d := s.Dolls[0]; d.Run != given.X || d.Aim != given.Y || d.Jump != given.Jump {
			t.Fatalf("tick %d: the keys are %+v, and the doll is drawn as %+v", drawn.Tick(), given, d)
		}
		// The body is part of the way into the tick that those keys make.
		body, present := s.Bodies[0], brawlState(c.Present()).Bodies[0]
		if step := body.Pos.X - present.Pos.X; body.Teleports == present.Teleports &&
			(body.Vel.X-s.Dolls[0].Pace).Abs()+(step-step.Clamp(min(body.Vel.X, 0), max(body.Vel.X, 0))).Abs() > fixed.One/100 {
			t.Fatalf("tick %d: the doll is at %v with a pace of %v, and its body is drawn as %+v", drawn.Tick(), present.Pos, s.Dolls[0].Pace, body)
		}
		input, _ := bot.Think(drawn)
		next := *sim.As[brawl.Input](input)
		if grabBy == 0 && restingInReach(s, 0) {
			next.Use, grabBy = true, c.Present().Tick()+3
		} else if grabBy != 0 {
			next.Use = false
		}
		if next != given {
			changes++
		}
		if next.Jump && !given.Jump {
			jumps++
		}
		given = next
		c.keys(next)
	}
	w.onTick = func() {
		if f := w.room.Frame(); f.Tick() == grabBy {
			grabBy, grabs = 0, grabs+1
			if brawlState(f).Dolls[0].Holds == 0 {
				t.Errorf("tick %d: the grab failed", f.Tick())
			}
		}
	}
	before := c.Stats()
	w.run(60 * second)

	s, throws := c.Stats(), c.statusesOf(thrownEvent)
	t.Logf("%d changes of input, %d jumps, %d grabs of resting items, %d throws", changes, jumps, grabs, len(throws)/2)
	expect.Equal(t, "corrections", s.Corrections, 0)
	expect.Equal(t, "replays", s.Replays-before.Replays, 0)
	expect.Equal(t, "missed inputs", s.Missed, 0)
	expect.Equal(t, "a throw was cancelled", slices.Contains(throws, prediction.Cancelled), false)
	expect.AtLeast(t, "jumps", jumps, 10)
	expect.AtLeast(t, "grabs", grabs, 10)
	expect.AtLeast(t, "notices of throws", len(throws), 20)
}

func TestNoItemJumpsInFlightOnARoughNetwork(t *testing.T) {
	w := newWorld(t, brawl.Game, map[string]any{"score": 99.0})
	var flights int
	var beyond float64
	for range 8 {
		c := w.join(rough)
		w.autoplay(c)
		var last brawl.State
		c.onDraw = func(drawn sim.Frame) {
			s := brawlState(drawn)
			for i, body := range s.ItemBodies {
				was := last.ItemBodies[i]
				speed := max(body.Vel.Len(), was.Vel.Len()).Float()
				if w.now > second && speed > 0.01 && was.Teleports == body.Teleports && s.Items[i].Holder+last.Items[i].Holder == 0 {
					beyond, flights = max(beyond, body.Pos.Dist(was.Pos).Float()-2*speed), flights+1
				}
			}
			last = *s
		}
	}
	w.run(60 * second)
	// An item that is catching up goes at under twice its speed. Anything more is
	// an offset fading, by about a fifth of a doll's width in a frame.
	t.Logf("in %d frames of flight, a step was at most %.2f beyond twice the speed", flights, beyond)
	expect.AtLeast(t, "frames of flight", flights, 10_000)
	expect.AtMost(t, "the most that a step exceeded twice the speed", beyond, 0.25)
}

// hitMeter measures, on one screen, how far a hit's item is drawn from its doll
// when the view plays the hit: as game.js does, once the item is drawn at its tick.
type hitMeter struct {
	waiting  []prediction.Notice
	gaps     map[string][]float64
	handGaps []float64 // from each held item to its hand
}

func (h *hitMeter) observe(c *client, drawn sim.Frame) {
	const hit = 4 // the event's kind; it starts with the seat, the thrower and the item
	s := brawlState(drawn)
	for _, n := range c.notices {
		if n.Event.Kind == hit && n.First {
			h.waiting = append(h.waiting, n)
		} else if n.Status == prediction.Cancelled {
			h.waiting = slices.DeleteFunc(h.waiting, func(other prediction.Notice) bool { return other.ID == n.ID })
		}
	}
	c.notices = nil
	h.waiting = slices.DeleteFunc(h.waiting, func(n prediction.Notice) bool {
		seat, by, item := int(n.Event.Data[0]), int(n.Event.Data[1]), s.ItemBodies[n.Event.Data[2]]
		if drawn.Tick().Sub(n.Event.Tick) < int(item.Behind) {
			return false
		}
		way, role := item.Pos.Sub(s.Bodies[seat].Pos), map[int]string{seat: "victim", by: "thrower"}[c.seat]
		gap := fixed.V(max(way.X.Abs()-fixed.Half, 0), max(way.Y.Abs()-fixed.Ratio(3, 4), 0)).Len() - max(item.Radius, item.Size.X/2)
		h.gaps[cmp.Or(role, "onlooker")] = append(h.gaps[cmp.Or(role, "onlooker")], max(gap, 0).Float())
		return true
	})
	for i, item := range s.Items {
		if item.Holder != 0 {
			h.handGaps = append(h.handGaps, s.ItemBodies[i].Pos.Dist(s.Bodies[item.Holder-1].Pos.Add(s.Dolls[item.Holder-1].Hand)).Float())
		}
	}
}

func TestItemsAreDrawnInTheirHandsAndAtTheDollsTheyHit(t *testing.T) {
	w, gaps := newWorld(t, brawl.Game, map[string]any{"score": 99.0}), map[string][]float64{}
	var handGaps []float64
	watches := make([]hitMeter, 8)
	for i := range watches {
		c := w.join(rtt(250 * ms))
		w.autoplay(c)
		watches[i].gaps, c.onDraw = gaps, func(drawn sim.Frame) { watches[i].observe(c, drawn) }
	}
	w.run(60 * second)
	for role, g := range gaps {
		t.Logf("%d hits seen as %s: gap p50 %.2f, p95 %.2f", len(g), role, quantile(g, 0.5), quantile(g, 0.95))
		expect.AtMost(t, "the median gap of hits seen as "+role, quantile(g, 0.5), 1)
	}
	for _, h := range watches {
		handGaps = append(handGaps, h.handGaps...)
	}
	t.Logf("held items: p95 %.2f, p99 %.2f from the hand", quantile(handGaps, 0.95), quantile(handGaps, 0.99))
	expect.Equal(t, "the roles in which hits were seen", len(gaps), 3)
	expect.AtMost(t, "the p95 distance from a held item to its hand", quantile(handGaps, 0.95), 0.5)
}

// runToBlock has a client run to the block at -2, and stand by it.
func runToBlock(w *world, c *client, x int8) {
	c.keys(brawl.Input{X: x})
	w.until("the block", 3*second, func() bool {
		s := brawlState(c.Present())
		return (s.Bodies[c.seat].Pos.X - s.ItemBodies[0].Pos.X).Abs() < fixed.Half
	})
	c.keys(brawl.Input{})
	w.run(second)
}

func TestARemoteThrowLeavesTheDrawnHandAndCatchesUp(t *testing.T) {
	w := newWorld(t, brawl.Game)
	thrower, c := w.join(rtt(250*ms)), w.join(rtt(250*ms))
	c.onDraw = func(sim.Frame) {}
	w.run(2 * second)
	runToBlock(w, thrower, 1)
	thrower.keys(brawl.Input{Use: true})
	w.run(second)

	last, releases := *brawlState(c.Draw(w.now)), 0
	c.onDraw = func(drawn sim.Frame) {
		s := brawlState(drawn)
		item, hand := s.ItemBodies[0], s.Bodies[0].Pos.Add(s.Dolls[0].Hand)
		if s.Items[0].Holder != 0 && item.Pos.Dist(hand) > fixed.One/2 {
			t.Errorf("it is held at %v by a hand at %v", item.Pos, hand)
		}
		if last.Items[0].Holder != 0 && s.Items[0].Holder == 0 {
			releases++
			if item.Pos.Dist(hand) > fixed.Ratio(3, 4) {
				t.Errorf("it is first seen free at %v, and the hand is at %v", item.Pos, hand)
			}
		}
		if step := item.Pos.Dist(last.ItemBodies[0].Pos); step > fixed.Ratio(3, 4) {
			t.Errorf("it moved by %v in a frame", step)
		}
		last = *s
	}
	thrower.keys(brawl.Input{Y: 1, Use: true})
	w.until("the throw", second, func() bool { return releases == 1 })
	w.run(900 * ms)
	if present := brawlState(c.Present()).ItemBodies[0]; last.ItemBodies[0].Pos.Dist(present.Pos) > 2*present.Vel.Len()+fixed.One/10 || releases != 1 {
		t.Errorf("after %d releases it is drawn at %v, and predicted at %v", releases, last.ItemBodies[0].Pos, present.Pos)
	}
}

func TestAThrowKeepsOnePathThroughRollbacks(t *testing.T) {
	w := newWorld(t, brawl.Game)
	c, restless := w.join(rtt(250*ms)), w.join(rtt(20*ms))
	restless.onFrame = func() { restless.keys(brawl.Input{X: int8(restless.Present().Tick()%3) - 1}) }
	w.run(2 * second)
	runToBlock(w, c, 1)
	c.keys(brawl.Input{Use: true})
	w.run(second)

	var path []fixed.Num
	c.onDraw = func(drawn sim.Frame) { path = append(path, brawlState(drawn).ItemBodies[0].Pos.X) }
	replays := c.Stats().Replays
	c.keys(brawl.Input{Y: 1, Use: true})
	w.run(700 * ms)
	heard := c.statusesOf(thrownEvent)
	expect.AtLeast(t, "replays", c.Stats().Replays-replays, 10)
	expect.AtLeast(t, "the distance that the item flew", path[len(path)-1]-path[0], fixed.One)
	if !slices.IsSorted(path) {
		t.Errorf("the item was drawn at %v, want it never to move backwards", path)
	}
	if want := []prediction.Status{prediction.Predicted, prediction.Confirmed}; !slices.Equal(heard, want) {
		t.Errorf("the throw's notices are %v, want %v", heard, want)
	}
}

func TestAThrowOfAnItemThatAnotherGotFirstIsCancelledOnce(t *testing.T) {
	w := newWorld(t, brawl.Game)
	slow, quick := w.join(rtt(400*ms)), w.join(rtt(20*ms))
	w.run(2 * second)
	runToBlock(w, slow, 1)
	runToBlock(w, quick, -1)
	slow.keys(brawl.Input{Use: true})
	quick.keys(brawl.Input{Use: true})
	w.run(50 * ms)
	slow.keys(brawl.Input{Use: true})
	w.run(2 * second)
	holder := brawlState(slow.Draw(w.now)).Items[0].Holder
	if heard := slow.statusesOf(thrownEvent); !slices.Equal(heard, []prediction.Status{prediction.Predicted, prediction.Cancelled}) || holder != 2 {
		t.Errorf("got notices %v and holder %d, want predicted then cancelled, and holder 2", heard, holder)
	}
}
