package netcode_test

import (
	"testing"

	"github.com/tickyard/tickyard/games/brawl"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/netsim"
	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/presentation"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/pkg/fixed"
)

// watch adds a spectator to a full room. Its client takes itself for a seat's.
func (w *world) watch(conditions netsim.Conditions, as int) *client {
	c := w.connect(w.room.Watch(), conditions)
	c.Presenter = presentation.New(prediction.Config{Game: w.game, Seat: as, Epoch: 1})
	return c
}

func fullBrawl(t *testing.T) *world {
	w := newWorld(t, brawl.Game)
	for range w.game.Seats {
		w.autoplay(w.join(rtt(50 * ms)))
	}
	w.run(2 * second)
	return w
}

func TestASpectatorSeesTheTruePastAndHearsEachEventAsItIsDrawn(t *testing.T) {
	w, places := fullBrawl(t), map[sim.Tick]brawl.State{}
	w.onTick = func() { places[w.room.Frame().Tick()] = *bench(w.room.Frame()) }
	c := w.watch(rough, prediction.Spectator)
	w.run(2 * second)

	var last sim.Tick
	var frames, stills, heard int
	var errs []float64
	c.notices, c.onDraw = nil, func(drawn sim.Frame) {
		if frames++; drawn.Tick() == last {
			stills++
		} else if drawn.Tick() < last {
			t.Fatalf("tick %d was drawn after %d", drawn.Tick(), last)
		}
		for _, n := range c.notices {
			if heard++; n.Status != prediction.Confirmed || !n.First || n.Event.Tick > drawn.Tick() || (last > 0 && n.Event.Tick <= last) {
				t.Errorf("between ticks %d and %d it heard %+v", last, drawn.Tick(), n)
			}
		}
		last, c.notices = drawn.Tick(), nil
		errs = append(errs, bench(drawn).Bodies[0].Pos.Dist(places[last].Bodies[0].Pos).Float())
	}
	w.run(20 * second)
	if s := c.Stats(); s.Issued+s.Desyncs+s.Replays > 0 || heard < 100 || stills > frames/20 || quantile(errs, 0.99) > fixed.Half.Float() || c.Command(sim.Message{}) {
		t.Errorf("%d of %d frames stood still, it heard %d events, and p99 was %.2f off; %+v", stills, frames, heard, quantile(errs, 0.99), s)
	}
}

func TestASpectatorWhoSendsInputsChangesNothing(t *testing.T) {
	alone, watched := fullBrawl(t), fullBrawl(t)
	watched.watch(rtt(0), 0).keys(brawl.Input{X: 1, Jump: true})
	alone.run(5 * second)
	watched.run(5 * second)
	if !watched.room.Frame().Equal(alone.room.Frame()) || watched.drops[netcode.ErrWatching] < 200 {
		t.Errorf("the match went otherwise, or too few inputs were refused: %v", watched.drops)
	}
}
