package lab

import (
	"testing"

	"github.com/tickyard/tickyard/games/brawl"
	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/fixed"
	"github.com/tickyard/tickyard/pkg/game"
)

func (l *Lab) run(ticks int) Figures {
	for range ticks {
		l.Step()
	}
	return l.Figures()
}

func start(g *game.Game, s Settings) *Lab { return New(testgame.Sim(g), s) }

var tenth = fixed.Ratio(1, 10)

func TestEightPlayersOnARoughNetwork(t *testing.T) {
	for _, g := range []*game.Game{bumper.Game, brawl.Game} {
		for seed := range uint64(3) {
			f := start(g, Settings{Seed: seed, Players: 8, RTT: fixed.Int(250), Jitter: fixed.Int(30), Loss: tenth}).run(3600)
			t.Logf("%s: %+v", testgame.Sim(g).Name, f)
			expect.Equal(t, "desyncs", f.Desyncs, 0)
			expect.Equal(t, "misconfirmed inputs", f.Misconfirmed, 0)
			expect.Equal(t, "snaps", f.Snaps, 0)
			expect.AtLeast(t, "acknowledged inputs", f.Acked, 3400)
			expect.Below(t, "missed inputs, times 100", f.Missed*100, f.Issued)
			expect.AtMost(t, "the margin in ticks", f.Margin, fixed.Int(5))
			expect.Equal(t, "the input delay", f.InputDelay, 0)
		}
	}
}

func TestHighWaterMisconfirmsAndPerKeyNeverDoes(t *testing.T) {
	for _, highWater := range []bool{false, true} {
		f := start(bumper.Game, Settings{Players: 2, RTT: fixed.Int(100), Loss: tenth, Redundancy: 1, HighWater: highWater}).run(3600)
		expect.AtLeast(t, "missed inputs", f.Missed, 250)
		expect.AtLeast(t, "acknowledged and missed inputs", f.Acked+f.Missed, f.Issued-12)
		if highWater {
			expect.AtLeast(t, "inputs misconfirmed by high water", f.Misconfirmed, f.Missed-2)
		} else {
			expect.Equal(t, "inputs misconfirmed per key", f.Misconfirmed, 0)
		}
	}
}

func TestWithoutReconcilingItDriftsAndWithoutPredictingItLags(t *testing.T) {
	in := func(mode Mode) Figures {
		return start(bumper.Game, Settings{Players: 8, RTT: fixed.Int(250), Mode: mode}).run(3600)
	}
	honest, drifting, lagging := in(Real), in(NoReconcile), in(NoPredict)
	expect.Above(t, "corrections in the real mode", honest.Corrections, 0)
	expect.Equal(t, "corrections without reconciling", drifting.Corrections, 0)
	expect.AtMost(t, "the input delay without reconciling", drifting.InputDelay, 0)
	expect.AtLeast(t, "the divergence without reconciling", drifting.Divergence.Avg, 10*honest.Divergence.Avg)
	expect.Between(t, "the input delay without predicting", lagging.InputDelay, fixed.Int(15), fixed.Int(20))
}

func TestARunGoesOnThroughNewMatches(t *testing.T) {
	l, scene := start(brawl.Game, Settings{Players: 8, RTT: fixed.Int(50)}), &Scene{}
	f := l.run(10_000)
	l.Describe(scene)
	expect.AtMost(t, "the current match's tick", scene.RoomTick, 9000)
	expect.AtLeast(t, "acknowledged inputs", f.Acked, 9900)
}

func TestOneBitChangesTheHash(t *testing.T) {
	a, b := start(bumper.Game, Settings{Players: 2}), start(bumper.Game, Settings{Players: 2})
	if a.run(100) != b.run(100) {
		t.Fatal("two runs differ by themselves")
	}
	// A scalar that no rule reads, and only for one tick.
	pitch := &sim.As[bumper.State](b.match.room.Frame().State()).Pitch
	pitch.Corner ^= 1
	b.Step()
	pitch.Corner ^= 1
	if a.run(100).Hash == b.run(99).Hash {
		t.Error("the hashes are equal")
	}
}

func TestTheSceneFollowsTheKeysAndTheNetwork(t *testing.T) {
	settings := Settings{Players: 1, RTT: fixed.Int(200), Manual: true}
	l, s := start(testgame.Game, settings), &Scene{}
	l.run(60)
	l.Predictor().SetInput(sim.Bytes(&testgame.Input{X: 1}))
	l.run(30)
	l.Describe(s)
	expect.Above(t, "the drawn pawn's position", s.Shown.Pos.X, s.Server.Pos.X)
	expect.Above(t, "the room's pawn's position", s.Server.Pos.X, s.Ghost.Pos.X)
	expect.AtLeast(t, "inputs in flight", s.InFlight, 12)
	expect.AtLeast(t, "packets in flight", s.PacketCount, 8)
	expect.Equal(t, "the newest input's fate", s.Keys[127].Fate, InFlight)
	expect.Equal(t, "the input that changed", s.Keys[98], Key{Tick: s.ClientTick - 29, Fate: Acked, Changed: true})
	settings.Loss = fixed.One
	l.Tune(settings)
	l.run(20)
	l.Describe(s)
	expect.Equal(t, "with total loss, the first packet is lost", s.Packets[0].Lost, true)
	expect.Above(t, "with total loss, missed inputs", s.Missed, 0)
}
