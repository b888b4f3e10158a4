package netcode_test

import (
	"slices"
	"testing"

	"github.com/tickyard/tickyard/games/brawl"
	"github.com/tickyard/tickyard/internal/netcode"
	"github.com/tickyard/tickyard/internal/sim"
	"github.com/tickyard/tickyard/pkg/fixed"
)

const thrown = 2 // the event's kind

func bench(f sim.Frame) *brawl.State { return sim.As[brawl.State](f.State()) }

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
		s := bench(drawn)
		if d := s.Dolls[0]; d.Run != given.X || d.Aim != given.Y || d.Jump != given.Jump {
			t.Fatalf("tick %d: the keys are %+v, and the doll is drawn as %+v", drawn.Tick(), given, d)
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
			if grabBy, grabs = 0, grabs+1; bench(f).Dolls[0].Holds == 0 {
				t.Errorf("tick %d: the grab failed", f.Tick())
			}
		}
	}
	before := c.Stats()
	w.run(60 * second)

	s, throws := c.Stats(), c.heard(thrown)
	t.Logf("%d changes of input, %d jumps, %d grabs of resting items, %d throws", changes, jumps, grabs, len(throws)/2)
	if s.Corrections > 0 || s.Replays != before.Replays || s.Missed > 0 || slices.Contains(throws, netcode.Cancelled) {
		t.Errorf("%+v", s)
	}
	if jumps < 10 || grabs < 10 || len(throws) < 20 {
		t.Error("too little happened")
	}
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
			s := bench(drawn)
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
	if t.Logf("in %d frames of flight, a step was at most %.2f beyond twice the speed", flights, beyond); flights < 10_000 || beyond > 0.25 {
		t.Fail()
	}
}

// fetch has a client run to the block at -2, and stand by it.
func fetch(w *world, c *client, x int8) {
	c.keys(brawl.Input{X: x})
	w.until("the block", 3*second, func() bool {
		s := bench(c.Present())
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
	fetch(w, thrower, 1)
	thrower.keys(brawl.Input{Use: true})
	w.run(second)

	last, releases := *bench(c.Draw(w.now)), 0
	c.onDraw = func(drawn sim.Frame) {
		s := bench(drawn)
		item, hand := s.ItemBodies[0], s.Bodies[0].Pos.Add(s.Dolls[0].Hand)
		if s.Items[0].Holder != 0 && item.Pos.Dist(hand) > fixed.One/2 {
			t.Errorf("it is held at %v by a hand at %v", item.Pos, hand)
		}
		if last.Items[0].Holder != 0 && s.Items[0].Holder == 0 {
			if releases++; item.Pos.Dist(hand) > fixed.Ratio(3, 4) {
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
	if present := bench(c.Present()).ItemBodies[0]; last.ItemBodies[0].Pos.Dist(present.Pos) > 2*present.Vel.Len()+fixed.One/10 || releases != 1 {
		t.Errorf("after %d releases it is drawn at %v, and predicted at %v", releases, last.ItemBodies[0].Pos, present.Pos)
	}
}

func TestAThrowKeepsOnePathThroughRollbacks(t *testing.T) {
	w := newWorld(t, brawl.Game)
	c, restless := w.join(rtt(250*ms)), w.join(rtt(20*ms))
	restless.onFrame = func() { restless.keys(brawl.Input{X: int8(restless.Present().Tick()%3) - 1}) }
	w.run(2 * second)
	fetch(w, c, 1)
	c.keys(brawl.Input{Use: true})
	w.run(second)

	var path []fixed.Num
	c.onDraw = func(drawn sim.Frame) { path = append(path, bench(drawn).ItemBodies[0].Pos.X) }
	replays := c.Stats().Replays
	c.keys(brawl.Input{Y: 1, Use: true})
	w.run(700 * ms)
	heard := c.heard(thrown)
	if c.Stats().Replays < replays+10 || !slices.IsSorted(path) || path[len(path)-1]-path[0] < fixed.One ||
		!slices.Equal(heard, []netcode.Status{netcode.Predicted, netcode.Confirmed}) {
		t.Errorf("%d replays, notices %v, path %v", c.Stats().Replays-replays, heard, path)
	}
}

func TestAThrowOfAnItemThatAnotherGotFirstIsCancelledOnce(t *testing.T) {
	w := newWorld(t, brawl.Game)
	slow, quick := w.join(rtt(400*ms)), w.join(rtt(20*ms))
	w.run(2 * second)
	fetch(w, slow, 1)
	fetch(w, quick, -1)
	slow.keys(brawl.Input{Use: true})
	quick.keys(brawl.Input{Use: true})
	w.run(50 * ms)
	slow.keys(brawl.Input{Use: true})
	w.run(2 * second)
	holder := bench(slow.Draw(w.now)).Items[0].Holder
	if heard := slow.heard(thrown); !slices.Equal(heard, []netcode.Status{netcode.Predicted, netcode.Cancelled}) || holder != 2 {
		t.Errorf("notices %v, and the block is drawn with holder %d", heard, holder)
	}
}
