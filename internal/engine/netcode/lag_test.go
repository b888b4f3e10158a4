package netcode_test

import (
	"testing"

	"github.com/tickyard/tickyard/games/brawl"
	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/netsim"
	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
)

const zappedEvent = 6 // the event's kind; it starts with the seat, and the victim plus one

// A shootingRange has a shooter who stands on the bench, and a target in front of them who
// keeps jumping in and out of the line of fire.
type shootingRange struct {
	*world
	shooter *client
}

func newRange(t *testing.T, network netsim.Conditions) shootingRange {
	w := newWorld(t, brawl.Game, map[string]any{"seconds": 180.0, "score": 99.0})
	shooter, target := w.join(network), w.join(rtt(50*ms))
	target.onFrame = func() {
		s, tick := brawlState(target.Present()), target.Present().Tick()
		in := brawl.Input{Jump: tick%64 < 40}
		if s.Bodies[1].Pos.X > fixed.Int(2) { // out from under the shelf
			in.X = -1
		}
		target.keys(in)
	}
	shooter.onDraw = func(sim.Frame) {}
	w.run(3 * second)
	return shootingRange{w, shooter}
}

// depth returns how far inside the target a level ray passes, or less than 0 for a miss.
func depth(f sim.Frame) float64 {
	s := brawlState(f)
	return 0.75 - (s.Bodies[1].Pos.Y - s.Bodies[0].Pos.Y).Abs().Float()
}

// shoot fires whenever the picture is right, and returns how many shots the room took
// for hits, and how many would have hit the target where it really was.
func (r shootingRange) shoot(right func(depth float64) bool) (shots, hits, uncompensated int) {
	r.shooter.notices = nil
	r.shooter.onDraw = func(drawn sim.Frame) {
		now, seen := brawlState(r.shooter.Present()), brawlState(drawn)
		fit := now.Dolls[0].Charging == 0 && seen.Dolls[0].Charging == 0 && seen.Dolls[1].Ghost+seen.Dolls[1].Shield+now.Dolls[1].Ghost+now.Dolls[1].Shield == 0
		r.shooter.keys(brawl.Input{Zap: game.Press(fit && right(depth(drawn)))})
	}
	charging := uint8(0)
	r.onTick = func() {
		before := charging
		charging = brawlState(r.room.Frame()).Dolls[0].Charging
		if charging > before && depth(r.room.Frame()) > 0 {
			uncompensated++
		}
	}
	r.run(80 * second)
	r.shooter.onDraw = nil
	r.run(second)
	for _, n := range r.shooter.notices {
		if n.Event.Kind == zappedEvent && n.Status == prediction.Confirmed {
			shots, hits = shots+1, hits+int(n.Event.Data[1]/2)
		}
	}
	return shots, hits, uncompensated
}

func TestShotsAreJudgedByWhatWasDrawnAt250ms(t *testing.T) {
	r := newRange(t, rtt(250*ms))
	shots, hits, uncompensated := r.shoot(func(depth float64) bool { return depth > 0.2 && depth < 0.6 })
	t.Logf("%d of %d shots at the drawn target hit; %d were in line with the real one", hits, shots, uncompensated)
	expect.AtLeast(t, "shots at the drawn target", shots, 20)
	expect.Equal(t, "those that hit", hits, shots)
	expect.AtMost(t, "those in line with the real target", uncompensated, shots/2)
	shots, hits, uncompensated = r.shoot(func(depth float64) bool {
		return depth < -1.5 && brawlState(r.shooter.Present()).Bodies[1].Pos.Y < fixed.One
	})
	t.Logf("%d of %d shots past the drawn target hit; %d were in line with the real one", hits, shots, uncompensated)
	expect.AtLeast(t, "shots past the drawn target", shots, 20)
	expect.Equal(t, "those that hit", hits, 0)
	expect.AtLeast(t, "those in line with the real target", uncompensated, shots/2)
}

func TestAShooterBeyondTheCapIsJudgedAtTheCap(t *testing.T) {
	r := newRange(t, rtt(900*ms))
	if lag := *r.game.Lag(r.room.Frame().Input(0)); lag != 30 {
		t.Errorf("the lag is %d ticks, want the cap of 30", lag)
	}
	if shots, hits, _ := r.shoot(func(depth float64) bool { return depth > 0.7 }); shots < 20 || hits > 0 {
		t.Errorf("%d of %d shots hit a target that had jumped half a second before the cap", hits, shots)
	}
}

func TestAForgedPacketCannotClaimMoreLagThanTheCap(t *testing.T) {
	w := newWorld(t, brawl.Game)
	w.join(dead)
	w.run(100 * ms)
	var forged bitio.Writer
	forged.Uint(uint64(wire.KindInput), 8)
	forged.Uint(1, 8+16+8+2) // the epoch, and nothing to report
	forged.Count(0)
	forged.Count(1)
	forged.Uint(uint64(w.room.Frame().Tick()+1), 32)
	forged.Uint(1<<18-1, 18) // an input with every bit set
	forged.Count(0)
	if err := w.room.Receive(0, netcode.Direct, forged.Bytes()); err != nil {
		t.Fatal(err)
	}
	w.tick()
	if sim.As[brawl.Input](w.room.Frame().Input(0)).Lag != 30 {
		t.Errorf("the room applied %+v, want a Lag of 30", sim.As[brawl.Input](w.room.Frame().Input(0)))
	}
}
