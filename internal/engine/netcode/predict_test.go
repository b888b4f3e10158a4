package netcode_test

import (
	"testing"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/fixed"
)

func TestAloneAt250msEveryInputShowsAtOnceAndIsNeverCorrected(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c := w.join(rtt(250 * ms))
	w.run(2 * second)
	before := c.Stats()
	for i := range 100 {
		x, from, tick := int8(1-i%2*2), state(c.Present()).Pawns[0].Pos.X, c.Present().Tick()
		c.press(testgame.Input{X: x, Tap: true})
		w.until("the next tick", 40*ms, func() bool { return c.Present().Tick() != tick })
		if moved := state(c.Present()).Pawns[0].Pos.X - from; moved*fixed.Num(x) < testgame.Speed {
			t.Fatalf("input %d moved the pawn by %v", i, moved)
		}
		w.run(170 * ms)
	}
	after := c.Stats()
	if after.Replays != before.Replays || after.Missed != 0 {
		t.Errorf("%d replays and %d missed inputs, want none", after.Replays-before.Replays, after.Missed)
	}
	if after.RTT < 240*ms || after.RTT > 260*ms {
		t.Errorf("the RTT reads %d ms, want 240 to 260", after.RTT/ms)
	}
}

func TestTheSameSeedGivesTheSameMatch(t *testing.T) {
	play := func() uint32 {
		w := newWorld(t, bumper.Game)
		w.autoplay(w.join(veryLossy))
		w.autoplay(w.join(rough))
		w.run(10 * second)
		return w.room.Frame().Hash()
	}
	if a, b := play(), play(); a != b {
		t.Errorf("two runs ended in hashes %08x and %08x, want the same", a, b)
	}
}

func TestEachInputGetsItsOwnAnswer(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c := w.join(rtt(100 * ms))
	w.attach(c, 1)
	c.frameInterval = ms // so that each packet carries one input
	w.run(second)

	// The key changes with every tick, so the room's frame shows whether it had
	// that tick's own input, whatever it says in its answers.
	issued, truly := map[sim.Tick]int8{}, 0
	c.onFrame = func() {
		next := c.Present().Tick() + 1
		issued[next] = int8(next%3) - 1
		c.press(testgame.Input{X: issued[next]})
	}
	w.run(second)
	lossEvery := 0
	w.onTick = func() {
		f := w.room.Frame()
		if x, ok := issued[f.Tick()]; ok && sim.As[testgame.Input](f.Input(0)).X != x {
			truly++
		}
		// Never three in a row are lost, so the input that stands in is always wrong.
		lossEvery++
		if lossEvery%10 == 0 && lossEvery < 1000 {
			c.direct.up.Loss = 1
		} else {
			c.direct.up.Loss = 0
		}
	}
	w.run(20 * second)
	if s := c.Stats(); truly < 50 || s.Missed != truly {
		t.Errorf("the room went without %d inputs, and the client was told of %d", truly, s.Missed)
	}
}

func TestATapFiresOnceHoweverItsPacketsFare(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c, other := w.join(veryLossy), w.join(veryLossy)
	w.run(2 * second)
	const taps = 60
	for range taps {
		c.press(testgame.Input{Tap: true})
		c.press(testgame.Input{}) // let go before any tick has seen it
		w.run(450 * ms)
	}
	w.run(2 * second)
	if got := w.state().Taps[0]; got != taps {
		t.Errorf("%d taps fired %d times", taps, got)
	}
	for _, c := range []*client{c, other} {
		confirmed := 0
		for _, n := range c.notices {
			if n.Status == prediction.Confirmed {
				confirmed++
			}
		}
		if confirmed != taps {
			t.Errorf("seat %d had %d taps confirmed", c.seat, confirmed)
		}
	}
}

// expectOneEvent checks that notices are all of one event, and have the given statuses.
func expectOneEvent(t *testing.T, who string, notices []prediction.Notice, want ...prediction.Status) {
	t.Helper()
	if len(notices) != len(want) {
		t.Fatalf("%s got the notices %+v, want the statuses %v", who, notices, want)
	}
	for i, n := range notices {
		expect.Equal(t, "the status of a notice to "+who, n.Status, want[i])
		expect.Equal(t, "its First", n.First, i == 0)
		expect.Equal(t, "its ID", n.ID, notices[0].ID)
	}
}

func TestAnEventIsPredictedOnceThenConfirmedDespiteReplays(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c, restless := w.join(rtt(250*ms)), w.join(rtt(20*ms))
	restless.onFrame = func() { restless.press(testgame.Input{X: int8(restless.Present().Tick()%3) - 1}) }
	w.run(2 * second)
	replays := c.Stats().Replays
	c.press(testgame.Input{Tap: true})
	w.run(second)
	if c.Stats().Replays < replays+10 {
		t.Fatal("the tap was not replayed")
	}

	expectOneEvent(t, "the tapper", c.notices, prediction.Predicted, prediction.Confirmed)
	expectOneEvent(t, "the other player", restless.notices, prediction.Confirmed)
}

func TestAnEventThatTheRoomNeverSawIsCancelledOnce(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c := w.join(rtt(100 * ms))
	w.run(second)
	c.press(testgame.Input{Tap: true})
	w.room.Frame().Header().Ended = true
	w.run(second)
	expectOneEvent(t, "the tapper", c.notices, prediction.Predicted, prediction.Cancelled)
}

func TestCommandsArriveOnceAndInOrder(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c := w.join(veryLossy)
	w.run(2 * second)
	for digit := range uint8(9) {
		sent := c.Command(sim.Message{Kind: 1, Data: [sim.MaxMessage]byte{digit + 1}})
		if sent != (digit < 8) {
			t.Fatalf("command %d: sent = %v", digit+1, sent)
		}
	}
	w.run(200 * ms)
	if got := state(c.Present()).Said[0]; got != 12345678 {
		t.Errorf("the client predicts %d, want 12345678", got)
	}
	w.run(2 * second)
	c.Command(sim.Message{Kind: 1, Data: [sim.MaxMessage]byte{200}}) // clamped to 9
	w.run(2 * second)
	if room, client := w.state().Said[0], state(c.Present()).Said[0]; room != 123456789 || client != room {
		t.Errorf("the room has %d and the client %d, want 123456789 in both", room, client)
	}
}

func TestANewClientInASeatFiresNoPhantomPress(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c := w.join(rtt(50 * ms))
	for range 3 {
		w.run(second)
		c.press(testgame.Input{X: 1, Tap: true})
	}
	w.run(second)
	c.direct.up.Conditions = dead // what the old client sent went by the old links
	w.run(100 * ms)
	c.direct.up.Conditions = rtt(50 * ms)
	w.attach(c, 0)
	w.run(second)
	stopped := w.state().Pawns[0].Pos
	c.press(testgame.Input{Tap: true})
	w.run(second)
	expect.Equal(t, "taps", w.state().Taps[0], 4)
	expect.Equal(t, "the pawn's position", w.state().Pawns[0].Pos, stopped)
}

func TestANewEpochStartsTheClientAfresh(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c := w.join(rtt(50 * ms))
	w.run(3 * second)
	c.press(testgame.Input{Tap: true})
	w.run(second)
	c.direct.down.Conditions = dead
	w.run(100 * ms)
	c.direct.down.Conditions = rtt(50 * ms)

	w.startRoom(2)
	w.seat(c)
	w.room.Attach(c.seat)
	w.until("inputs land in the new room", second, c.inputsLand())
	expect.Equal(t, "taps", w.state().Taps[0], 0)
	expect.Between(t, "the newest snapshot's age in ticks", w.snapshotAge(c), 0, 4)
	expect.Above(t, "packets dropped for their epoch", w.drops[netcode.ErrEpoch], 0)
}
