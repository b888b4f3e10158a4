package lab

import (
	"testing"

	"github.com/tickyard/tickyard/games/brawl"
	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/engine/sim"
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
			if f.Desyncs+f.Misconfirmed+f.Snaps > 0 || f.Acked < 3400 || f.Missed*100 >= f.Issued || f.Margin > fixed.Int(5) || f.InputDelay != 0 {
				t.Fail()
			}
		}
	}
}

func TestHighWaterMisconfirmsAndPerKeyNeverDoes(t *testing.T) {
	for _, highWater := range []bool{false, true} {
		f := start(bumper.Game, Settings{Players: 2, RTT: fixed.Int(100), Loss: tenth, Redundancy: 1, HighWater: highWater}).run(3600)
		if f.Missed < 250 || (highWater && f.Misconfirmed < f.Missed-2) || (!highWater && f.Misconfirmed > 0) || f.Acked+f.Missed < f.Issued-12 {
			t.Errorf("with high water %v: %+v", highWater, f)
		}
	}
}

func TestWithoutReconcilingItDriftsAndWithoutPredictingItLags(t *testing.T) {
	in := func(mode Mode) Figures {
		return start(bumper.Game, Settings{Players: 8, RTT: fixed.Int(250), Mode: mode}).run(3600)
	}
	honest, drifting, lagging := in(Real), in(NoReconcile), in(NoPredict)
	if honest.Corrections == 0 || drifting.Corrections > 0 || drifting.InputDelay > 0 || drifting.Divergence.Avg < 10*honest.Divergence.Avg {
		t.Errorf("%+v, and without reconciling %+v", honest, drifting)
	}
	if lagging.InputDelay < fixed.Int(15) || lagging.InputDelay > fixed.Int(20) {
		t.Errorf("without predicting, %+v", lagging)
	}
}

func TestARunGoesOnThroughNewMatches(t *testing.T) {
	l, scene := start(brawl.Game, Settings{Players: 8, RTT: fixed.Int(50)}), &Scene{}
	f := l.run(10_000)
	if l.Describe(scene); scene.RoomTick > 9000 || f.Acked < 9900 {
		t.Errorf("at tick %d of a match: %+v", scene.RoomTick, f)
	}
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
	if s.Shown.Pos.X <= s.Server.Pos.X || s.Server.Pos.X <= s.Ghost.Pos.X || s.InFlight < 12 || s.PacketCount < 8 ||
		s.Keys[127].Fate != InFlight || s.Keys[98] != (Key{Tick: s.ClientTick - 29, Fate: Acked, Changed: true}) {
		t.Errorf("%+v", s)
	}
	settings.Loss = fixed.One
	l.Tune(settings)
	l.run(20)
	if l.Describe(s); !s.Packets[0].Lost || s.Missed == 0 {
		t.Errorf("with every packet lost: %+v", s)
	}
}
