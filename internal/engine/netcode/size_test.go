package netcode_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/game"
)

func TestASnapshotCostsTheSameHoweverMuchMoves(t *testing.T) {
	for _, c := range []struct {
		game    *game.Game
		length  netcode.Time
		allowed int
	}{{bumper.Game, 60 * second, 48}, {testgame.Swarm, 5 * second, 64}} {
		for _, delay := range []netcode.Time{50 * ms, 250 * ms} {
			w := newWorld(t, c.game)
			first := w.join(rtt(delay))
			w.autoplay(first)
			for seat := 1; seat < 8; seat++ { // the same bot, without the cost of seven predictions
				w.room.Join(seat, authority.Player{Team: uint8(seat % 2), Bot: true})
			}
			w.run(2 * second)
			before := first.Stats()
			w.run(c.length)
			s := first.Stats()
			mean := float64(s.ReceivedBytes-before.ReceivedBytes) / float64(s.Snapshots-before.Snapshots)
			t.Logf("%s at %d ms: %.1f bytes", w.game.Name, delay/ms, mean)
			expect.AtMost(t, "the mean bytes in a snapshot", mean, float64(c.allowed))
			expect.Equal(t, "desyncs", s.Desyncs, 0)
		}
	}
}

// fullArena has two clients, and the room's bots in all but the last seats.
func fullArena(t testing.TB) *world {
	w := newWorld(t, testgame.Arena)
	w.autoplay(w.join(rtt(250 * ms)))
	w.autoplay(w.join(rough))
	for seat := 2; seat < testgame.ArenaSeats; seat++ {
		w.room.Join(seat, authority.Player{Bot: true})
	}
	w.run(5 * second)
	return w
}

func TestAnArenaPlaysAt250msAndTakesLateJoiners(t *testing.T) {
	w := fullArena(t)
	for _, conditions := range []string{"clean", "rough"} {
		late, began := w.join(rtt(250*ms)), w.now
		w.autoplay(late)
		if conditions == "rough" {
			late.direct.set(rough)
		}
		w.until("a late joiner's inputs land", 5*second, late.inputsLand())
		t.Logf("on a %s link a late joiner played after %d ms and %d bytes", conditions, (w.now-began)/ms, late.Stats().ReceivedBytes)
	}
	w.run(second)
	before := w.clients[0].Stats()
	w.run(10 * second)

	eaten := 0
	for _, n := range sim.As[testgame.ArenaState](w.room.Frame().State()).Eaten {
		eaten += int(n)
	}
	s := w.clients[0].Stats()
	expect.AtLeast(t, "pellets eaten", eaten, 500)
	t.Logf("a frame is %d bytes and a snapshot %d; %d pellets were eaten",
		w.game.Frame.Size(), (s.ReceivedBytes-before.ReceivedBytes)/(s.Snapshots-before.Snapshots), eaten)
	for _, c := range w.clients {
		what := fmt.Sprintf("seat %d: ", c.seat)
		expect.Equal(t, what+"desyncs", c.Stats().Desyncs, 0)
		expect.AtLeast(t, what+"inputs applied", c.Stats().Applied, 600)
		expect.AtMost(t, what+"the newest snapshot's age in ticks", w.snapshotAge(c), 20)
	}
}

// BenchmarkArena has a client in every seat, each 250 ms away.
func BenchmarkArena(b *testing.B) {
	w := newWorld(b, testgame.Arena)
	for range testgame.ArenaSeats {
		w.autoplay(w.join(rtt(250 * ms)))
	}
	w.run(3 * second)
	b.Run(fmt.Sprintf("replay of %d ticks", w.clients[0].Replay()), func(b *testing.B) {
		for b.Loop() {
			w.clients[0].Replay()
		}
	})
	b.Run("room tick", func(b *testing.B) {
		var inRoom time.Duration
		before := w.clients[0].Stats()
		for b.Loop() {
			w.now += second / 60
			began := time.Now()
			w.tick()
			inRoom += time.Since(began)
			for _, c := range w.clients {
				w.runClient(c)
			}
		}
		s := w.clients[0].Stats()
		b.ReportMetric(float64(inRoom)/float64(b.N), "ns/op")
		b.ReportMetric(float64(s.ReceivedBytes-before.ReceivedBytes)/float64(s.Snapshots-before.Snapshots), "bytes/snapshot")
	})
}

// steps is a global that the game below reads in Step, which makes it nondeterministic.
var steps uint32

func TestADesyncIsRepairedWithStateAndNamesItsField(t *testing.T) {
	type State struct {
		Busy  [64]uint32 // so that records are the smaller body
		Luck  [3]uint32
		Ticks uint32
	}
	w := newWorld(t, game.Define(game.Spec[State, testgame.Input]{
		Name: "careless", TickRate: 60, Seats: 1,
		Step: func(t *game.Tick[testgame.Input], s *State) {
			for i := range s.Busy {
				s.Busy[i] += t.Now() * 977
			}
			steps++
			if t.Now() > 100 {
				s.Luck[2], s.Ticks = steps, steps
			}
		},
	}))
	c := w.join(rtt(100 * ms))
	w.run(6 * second)
	s := c.Stats()
	expect.Equal(t, "desyncs", s.Desyncs, 1)
	expect.AtMost(t, "the newest snapshot's age in ticks", w.snapshotAge(c), 6)
	expect.AtLeast(t, "inputs applied", s.Applied, 300)
	if !strings.Contains(s.Desync, "State.Luck[2]") {
		t.Errorf("the client blames %q, want State.Luck[2]", s.Desync)
	}
	if len(w.desyncs) != 1 || !strings.HasSuffix(w.desyncs[0].Field, "State.Luck[2]") {
		t.Fatalf("the room was told of %+v, want one desync in State.Luck[2]", w.desyncs)
	}
	expect.Between(t, "the desync's tick", w.desyncs[0].Tick, 101, 102)
}
