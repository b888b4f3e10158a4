package netcode_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
)

func TestCodedRecordsLeadToTheSameFrames(t *testing.T) {
	g := testgame.Sim(testgame.Game)
	testenv.Property(t, func(t *rapid.T) {
		runner, there, here := g.NewRunner(), g.NewFrame(), g.NewFrame()
		sent, heard := g.NewRecord(), g.NewRecord()
		for range 20 {
			sent.Repeat(there)
			for _, seat := range rapid.SliceOfN(rapid.IntRange(0, 7), 0, 4).Draw(t, "seats") {
				news := rapid.Uint8().Draw(t, "news")
				change := sim.SeatRecord{Leave: news&3 == 3, Join: news&12 == 4, Away: news&16 != 0}
				if change.Join {
					change.Team, change.Bot, sent.PlayerData(seat)[0] = news, news&32 != 0, news%10
				}
				if news&64 != 0 {
					change.Command = sayOne
				}
				sent.Seats[seat] = change
				copy(sent.Input(seat), []byte{byte(rapid.Int8Range(-1, 1).Draw(t, "x")), rapid.Uint8Range(0, 15).Draw(t, "taps")})
			}
			var w bitio.Writer
			sent.WriteChanges(&w, there)
			r := bitio.NewReader(w.Bytes())
			heard.ReadChanges(&r)
			runner.Step(there, sent)
			runner.Step(here, heard)
			if r.End() != nil || !here.Equal(there) {
				t.Fatalf("%v: %s", r.Err(), g.Frame.Difference(there.Bytes, here.Bytes))
			}
		}
	})
}

func FuzzReadRecords(f *testing.F) {
	g := testgame.Sim(testgame.Game)
	f.Add([]byte{0b0101_0001, 0xff, 0x13, 0x77, 0x01})
	f.Fuzz(func(t *testing.T, coded []byte) {
		runner, frame, record, r := g.NewRunner(), g.NewFrame(), g.NewRecord(), bitio.NewReader(coded)
		for range 16 {
			record.ReadChanges(&r)
			if r.Err() != nil {
				return
			}
			runner.Step(frame, record)
			for seat := range g.Seats {
				if x, skin := sim.As[testgame.Input](frame.Input(seat)).X, state(frame).Skins[seat]; x < -1 || x > 1 || skin > 9 {
					t.Fatalf("Step was given a stick at %d and skin %d", x, skin)
				}
			}
		}
	})
}
