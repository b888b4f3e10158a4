package netcode_test

import (
	"testing"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/sim"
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
		t.Errorf("%d replays and %d missed inputs", after.Replays-before.Replays, after.Missed)
	}
	if after.RTT < 240*ms || after.RTT > 260*ms {
		t.Errorf("the RTT reads %d ms", after.RTT/ms)
	}
}

func TestTheSameSeedGivesTheSameMatch(t *testing.T) {
	play := func() uint32 {
		w := newWorld(t, bumper.Game)
		w.autoplay(w.join(nasty))
		w.autoplay(w.join(rough))
		w.run(10 * second)
		return w.room.Frame().Hash()
	}
	if a, b := play(), play(); a != b {
		t.Errorf("hashes %08x and %08x", a, b)
	}
}

func TestEachInputGetsItsOwnAnswer(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c := w.join(rtt(100 * ms))
	w.attach(c, 1)
	c.frame = ms // so that each packet carries one input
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
		if lossEvery++; lossEvery%10 == 0 && lossEvery < 1000 {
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
	c, other := w.join(nasty), w.join(nasty)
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
	n := c.notices
	if len(n) != 2 || n[0].Status != prediction.Predicted || !n[0].First || n[1].Status != prediction.Confirmed || n[1].First || n[0].ID != n[1].ID {
		t.Errorf("the tapper heard %+v", n)
	}
	if n := restless.notices; len(n) != 1 || n[0].Status != prediction.Confirmed || !n[0].First {
		t.Errorf("the other heard %+v", n)
	}
}

func TestAnEventThatTheRoomNeverSawIsCancelledOnce(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c := w.join(rtt(100 * ms))
	w.run(second)
	c.press(testgame.Input{Tap: true})
	w.room.Frame().Header().Ended = true
	w.run(second)
	if n := c.notices; len(n) != 2 || n[0].Status != prediction.Predicted || n[1].Status != prediction.Cancelled || n[0].ID != n[1].ID {
		t.Errorf("the tapper heard %+v", n)
	}
}

func TestCommandsArriveOnceAndInOrder(t *testing.T) {
	w := newWorld(t, testgame.Game)
	c := w.join(nasty)
	w.run(2 * second)
	for digit := range uint8(9) {
		sent := c.Command(sim.Message{Kind: 1, Data: [sim.MaxMessage]byte{digit + 1}})
		if sent != (digit < 8) {
			t.Fatalf("command %d: sent = %v", digit+1, sent)
		}
	}
	w.run(200 * ms)
	if got := state(c.Present()).Said[0]; got != 12345678 {
		t.Errorf("the client predicts %d", got)
	}
	w.run(2 * second)
	c.Command(sim.Message{Kind: 1, Data: [sim.MaxMessage]byte{200}}) // clamped to 9
	w.run(2 * second)
	if room, client := w.state().Said[0], state(c.Present()).Said[0]; room != 123456789 || client != room {
		t.Errorf("the room has %d and the client %d", room, client)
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
	if s := w.state(); s.Taps[0] != 4 || s.Pawns[0].Pos != stopped {
		t.Errorf("%d taps, and the pawn went from %v to %v", s.Taps[0], stopped, s.Pawns[0].Pos)
	}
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
	w.until("inputs land in the new room", second, c.landing())
	if taps := w.state().Taps[0]; taps != 0 || w.age(c) > 4 || w.age(c) < 0 || w.drops[netcode.ErrEpoch] == 0 {
		t.Errorf("%d taps, a snapshot %d ticks old, drops %v", taps, w.age(c), w.drops)
	}
}
