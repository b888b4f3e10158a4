package rules

import (
	"flag"
	"fmt"
	"testing"

	"github.com/tickyard/tickyard/internal/engine/lab"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/physics"
)

// This file tests Tickyard's netcode with derby, and so uses its internals. For a game of your
// own, the lab command prints the same figures.

var seeds = flag.Uint64("seeds", 1, "how many races to play over the rough network")

// The furthest that a cart may be drawn from where it was a frame before. That is its top speed
// and spin, with room for a correction to glide.
const (
	longestStep = fixed.One
	widestTurn  = fixed.Half
)

// A watcher follows the first player's cart on their screen.
type watcher struct {
	last       physics.Body
	step, turn fixed.Num // the largest between two frames
	respawns   int
}

func (w *watcher) see(cart physics.Body) {
	switch {
	case !w.last.Present():
	case cart.Teleports != w.last.Teleports:
		w.respawns++
	default:
		w.step = max(w.step, cart.Pos.Dist(w.last.Pos))
		w.turn = max(w.turn, fixed.Polar(cart.Angle-w.last.Angle, fixed.One).Angle().Abs())
	}
	w.last = cart
}

func TestAPlayersCartNeverSnapsOnARoughNetwork(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("bot/", seed+1), func(t *testing.T) { raceOnARoughNetwork(t, seed+1, false) })
		t.Run(fmt.Sprint("reckless/", seed+1), func(t *testing.T) { raceOnARoughNetwork(t, seed+1, true) })
	}
}

// raceOnARoughNetwork has six clients play until the first finishes. A reckless one instead
// leans back for one second in three, until it has crashed three times.
func raceOnARoughNetwork(t *testing.T, seed uint64, reckless bool) {
	t.Parallel()
	l := lab.New(testgame.Sim(Game), lab.Settings{
		Seed: seed, Players: seats, RTT: fixed.Int(250), Jitter: fixed.Int(30), Loss: fixed.One / 10, Manual: reckless,
	})
	var w watcher
	var racer Racer
	for tick := 0; racer.Time == 0 && (!reckless || w.respawns < 3); tick++ {
		if tick == timeLimit {
			t.Fatalf("the time ran out, with the racer at %+v", racer)
		}
		if reckless {
			in := Input{Drive: 1, Boost: true}
			if tick/second%3 == 0 {
				in.Lean = -1
			}
			l.Predictor().SetInput(sim.Bytes(&in))
		}
		l.Step()
		if frame, ok := l.Drawn(); ok {
			s := sim.As[State](frame.State())
			racer = s.Racers[0]
			w.see(s.Parts[chassis])
		}
	}

	f := l.Figures()
	t.Logf("%d ticks, %d corrections, peak divergence %v, longest step %v, widest turn %v, %d crashes, snapshots of %v bytes",
		f.Ticks, f.Corrections, f.Divergence.Peak, w.step, w.turn, racer.Crashes, f.SnapshotBytes)
	expect.Above(t, "the replays", f.Replays, 0)
	expect.Equal(t, "the desyncs", f.Desyncs, 0)
	expect.Equal(t, "the snaps", f.Snaps, 0)
	expect.AtMost(t, "the longest step", w.step, longestStep)
	expect.AtMost(t, "the widest turn", w.turn, widestTurn)
	expect.Equal(t, "the jumps to a checkpoint", w.respawns, int(racer.Crashes))
}
