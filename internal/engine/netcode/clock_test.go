package netcode_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/fixed"
)

func TestCadenceKeepsItsRateAndBoundsItsCatchUp(t *testing.T) {
	c, ticks := authority.NewCadence(60, 5*ms), 0
	for c.Next() <= 10*second {
		if early, _ := c.Due(c.Next() - 1); early != 0 {
			t.Fatal("a tick came early")
		}
		step, _ := c.Due(c.Next())
		ticks += step
	}
	if ticks != 600 {
		t.Errorf("%d ticks in 10 s, want 600", ticks)
	}
	if step, skipped := c.Due(12 * second); step != 6 || skipped != 114 {
		t.Errorf("after a stall of 2 s: step %d and skip %d, want 6 and 114", step, skipped)
	}
}

func TestInputsLandAgainSoonAfterTheRTTChanges(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c, bystander := w.join(rtt(20*ms)), w.join(rtt(20*ms))
	w.run(3 * second)
	sent := func() int { return c.direct.up.Sent + c.direct.down.Sent + bystander.direct.down.Sent }
	before := sent()
	c.direct.set(rtt(400 * ms))
	w.run(1500 * ms)
	missed := c.Stats().Missed
	w.run(8500 * ms)
	if got := c.Stats().Missed - missed; got > 0 {
		t.Errorf("%d inputs were missed later than 1.5 s after the rise", got)
	}
	if got := sent() - before; got > 10*(60+30+30)+2 {
		t.Errorf("%d packets in 10 s, want no more than the usual 1,200", got)
	}

	snapshots := c.Stats().Snapshots
	w.run(second)
	if got := c.Stats().Snapshots - snapshots; got != 30 {
		t.Errorf("%d snapshots a second on the slower path, want 30", got)
	}
	c.direct.set(rtt(20 * ms))
	w.run(8 * second)
	if lead := c.Present().Tick().Sub(w.room.Frame().Tick()); lead > 5 || c.Stats().Missed != missed {
		t.Errorf("after the fall: %d ticks ahead, %d more missed; want at most 5, and none", lead, c.Stats().Missed-missed)
	}
}

func TestADriftingClockIsSteeredAndNeverRunsBackwards(t *testing.T) {
	for _, drift := range []netcode.Time{-5 * ms, 5 * ms} {
		w := newWorld(t, testgame.Game)
		c := w.join(rtt(80 * ms))
		c.drift = drift
		w.run(second)
		last := c.Present().Tick()
		c.onFrame = func() {
			step, lead := c.Present().Tick().Sub(last), c.Present().Tick().Sub(w.room.Frame().Tick())
			last = c.Present().Tick()
			if step < 0 || step > 2 || lead < 3 || lead > 7 {
				t.Fatalf("drift %d: stepped by %d to %d ticks ahead, want 0 to 2, and 3 to 7", drift, step, lead)
			}
		}
		w.run(60 * second)
		if missed := c.Stats().Missed; missed > 0 {
			t.Errorf("drift %d: %d inputs missed", drift, missed)
		}
	}
}

func TestAnyFrameRateGetsItsInputsInAndDrawsSmoothly(t *testing.T) {
	for _, fps := range []int{10, 30, 144} {
		t.Run(fmt.Sprint(fps), func(t *testing.T) {
			w := newWorld(t, testgame.Game)
			c := w.join(rtt(100 * ms))
			w.autoplay(w.join(rtt(20 * ms)))
			c.frameInterval = second / netcode.Time(fps)
			c.press(testgame.Input{X: 1})
			w.run(6 * second)

			before, frames := c.Stats(), 0
			x, at := state(c.Draw(w.now)).Pawns[0].Pos.X, w.now
			c.onFrame = func() {
				now := state(c.Draw(w.now)).Pawns[0].Pos.X
				speed := (now - x).Float() / (float64(w.now-at) / float64(second) * 60)
				frames++
				if frames > 1 && math.Abs(speed/testgame.Speed.Float()-1) > 0.06 {
					t.Fatalf("frame %d was drawn at a speed of %v", frames, fixed.Num(speed*65536))
				}
				x, at = now, w.now
			}
			w.run(10 * second)
			s := c.Stats()
			expect.Equal(t, "missed inputs", s.Missed-before.Missed, 0)
			expect.AtMost(t, "replays", s.Replays-before.Replays, frames)
			expect.AtMost(t, "the margin in microseconds", s.Margin, 60*ms+c.frameInterval)
		})
	}
}

func TestAClientThatStopsGoesNeutralAndIsBackWithinASecond(t *testing.T) {
	for _, pause := range []netcode.Time{5 * second, 60 * second} {
		w := newWorld(t, testgame.Game)
		c := w.join(rtt(100 * ms))
		c.press(testgame.Input{X: 1})
		w.run(2 * second)
		c.frozen = true
		w.run(500 * ms)
		stopped := w.state().Pawns[0].Pos
		w.run(pause)
		if pos := w.state().Pawns[0].Pos; pos != stopped {
			t.Errorf("the key stayed down: the pawn went from %v to %v", stopped, pos)
		}
		c.frozen = false
		w.until("inputs land again", second, c.inputsLand())
	}
}

func TestARoomThatStallsIsFollowed(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c := w.join(rtt(50 * ms))
	w.run(2 * second)
	w.cadence = authority.NewCadence(60, w.now+3*second)
	w.run(3 * second)
	w.run(3 * second)
	w.until("inputs land again", second, c.inputsLand())
	w.run(12 * second)
	if lead := c.Present().Tick().Sub(w.room.Frame().Tick()); lead > 8 {
		t.Errorf("the client stays %d ticks ahead, want at most 8", lead)
	}
}

func TestAfterALongStallOfTheRoomInputsLandWithinThreeSeconds(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c := w.join(rtt(50 * ms))
	w.run(2 * second)
	w.cadence = authority.NewCadence(60, w.now+20*second)
	w.run(20 * second)
	w.run(2500 * ms) // The room first applies the inputs that were sent as the stall began.
	w.until("new inputs land", 500*ms, c.inputsLand())
}

func TestEveryCounterWraps(t *testing.T) {
	w := newWorld(t, testgame.Game)
	header := w.room.Frame().Header()
	header.Tick, header.Events = math.MaxUint32-200, math.MaxUint32-5
	c, idle := w.join(rough), w.join(rtt(50*ms))
	w.run(second)
	c.frameInterval = second / 240
	const taps = 300 // This is enough to wrap press counters, command numbers and snapshot counts.
	for range taps {
		c.press(testgame.Input{Tap: true})
		c.Command(sayOne)
		w.run(4 * second) // In all, this is long enough to wrap sequence numbers.
	}
	s := c.Stats()
	expect.AtLeast(t, "inputs issued", s.Issued, math.MaxUint16)
	expect.Equal(t, "taps", w.state().Taps[0], taps)
	expect.Equal(t, "the count of commands", w.room.Frame().Seats()[0].Commands, taps%256)
	expect.AtMost(t, "missed inputs", s.Missed, s.Issued/100)
	idle.press(testgame.Input{X: 1})
	w.until("a pawn that was idle throughout moves", second, func() bool { return state(c.Confirmed()).Pawns[1].Pos.X > 0 })
}
