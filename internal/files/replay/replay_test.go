package replay

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/crc32"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/tape"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/fixtures"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
	"github.com/tickyard/tickyard/pkg/game"
)

// sample has every kind of record, and every field of a header.
func sample() *File {
	m := newMatch(fixtures.Game, MaxFile, 2, nil)
	m.play(100)
	m.seat(ada)
	m.SetAway(ada.Seat, true)
	m.play(100)
	m.SetAway(ada.Seat, false)
	m.play(400)

	// Only a client can send a room a command, so this tick is stepped here.
	var encoded bitio.Writer
	record := fixtures.Game.NewRecord()
	record.Repeat(m.Frame())
	record.Seats[ada.Seat].Command = sim.Message{Kind: 1, Data: [sim.MaxMessage]byte{42}}
	record.WriteChanges(&encoded, m.Frame())
	m.recorder.Add(&encoded, m.Frame())
	fixtures.Game.NewRunner().Step(m.Frame(), record)

	m.seat(control.Occupant{Seat: 0})
	file := m.play(599)
	file.Resumed, file.Capped = AfterCrash, true
	file.Close("everybody left")
	return file
}

func TestAReplayOfEachFormatStillPlays(t *testing.T) {
	fixtures.Open(t, "format%d.replay", Format, func(*testing.T) []byte { return sample().Encode() }, func(t *testing.T, data []byte) {
		file, want := must(Parse(data)), sampleHeader
		file.Build = fixtures.Game.Build // which changes with the physics too
		want.Game, want.Build, want.TickRate, want.Ticks = "relic", file.Build, 60, 1200
		want.Resumed, want.Capped, want.Closed = AfterCrash, true, "everybody left"
		want.Seats = []Seating{
			{1, control.Occupant{Name: "Bolt", Bot: true}}, {1, control.Occupant{Seat: 1, Team: 1, Name: "Bolt", Bot: true}}, {101, ada}, {602, control.Occupant{}},
		}
		if !reflect.DeepEqual(file.Header, want) {
			t.Errorf("its header is\n%+v, not\n%+v", file.Header, want)
		}
		last := must(file.Verify(t.Context(), fixtures.Game))
		if state := sim.As[fixtures.State](last.State()); last.Tick() != 1200 || state.Said != 42 || state.Taps != [4]uint16{11, 22} {
			t.Errorf("it ends at tick %d with %+v", last.Tick(), state)
		}
	})
}

func TestACutFileIsToldFromACorruptOneWhereverTheFaultIs(t *testing.T) {
	data := sample().Encode()
	for at := 1; at < len(data); at++ {
		if _, err := Parse(data[:at]); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("cut at %d: got %v, want \"cut short\"", at, err)
		}
		spoilt, want := bytes.Clone(data), "corrupt"
		spoilt[at] ^= 1 << (at % 8)
		if at < len(Magic) {
			want = "not a Tickyard replay"
		}
		if _, err := Parse(spoilt); err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("changed at %d: got %v, want %q", at, err, want)
		}
	}
}

// reseal gives a file the checksums that a forger would.
func reseal(data []byte) []byte {
	if len(data) >= preambleSize {
		binary.LittleEndian.PutUint32(data[20:], crc32.ChecksumIEEE(data[preambleSize:]))
		binary.LittleEndian.PutUint32(data[24:], crc32.ChecksumIEEE(data[:24]))
	}
	return data
}

func verify(ctx context.Context, data []byte, g *sim.Game) error {
	file, err := Parse(data)
	if err == nil {
		_, err = file.Verify(ctx, g)
	}
	return err
}

func TestAFileWithGoodChecksumsIsStillRefusedForItsFaults(t *testing.T) {
	word := func(at int, value uint32) []byte {
		data := sample().Encode()
		binary.LittleEndian.PutUint32(data[at:], value)
		return reseal(data)
	}
	changed := func(change func(*File, []tape.Block)) []byte {
		file := sample()
		change(file, file.Tape.Blocks)
		return file.Encode()
	}
	for want, data := range map[string][]byte{
		"is empty":                     nil,
		"more after its end":           append(sample().Encode(), 0),
		"has format 2":                 word(8, 2),
		"larger than a replay can be":  word(16, 1<<32-1),
		"header cannot be read":        word(preambleSize, 0),
		`needs build "x" of relic`:     changed(func(f *File, _ []tape.Block) { f.Build = "x" }),
		"not that of its ticks":        changed(func(f *File, _ []tape.Block) { f.Ticks-- }),
		"not that of its first frame":  changed(func(f *File, _ []tape.Block) { f.FirstTick++ }),
		"seed does not give":           changed(func(f *File, _ []tape.Block) { f.Seed++ }),
		"its frame is corrupt":         changed(func(f *File, _ []tape.Block) { f.Tape.First = nil }),
		"from tick 101 to 200":         changed(func(_ *File, b []tape.Block) { b[1].Hash++ }),
		"record of tick 101 cannot be": changed(func(_ *File, b []tape.Block) { b[1].Records = nil }),
		"record of tick 200 cannot be": changed(func(_ *File, b []tape.Block) { b[1].Records = append(b[1].Records, 0) }),
		"not laid out":                 changed(func(f *File, b []tape.Block) { b[0].Ticks, f.Ticks = b[0].Ticks+tape.MaxTicks, f.Ticks+tape.MaxTicks }),
	} {
		if err := verify(t.Context(), data, fixtures.Game); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAMatchThatPanickedPlaysUpToThePanic(t *testing.T) {
	m := newMatch(testgame.Sim(testgame.Game), MaxFile, 2, map[string]any{"panic_at": 30.0})
	func() {
		defer func() { _ = recover() }()
		m.play(30)
	}()
	file := m.play(0)
	const want = "panics at tick 30: as the options asked"
	if err := verify(t.Context(), file.Encode(), m.game); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
	player := must(tape.NewPlayer(m.game, file.Tape, 1<<20))
	if player.Seek(30) == nil {
		t.Error("seeking to the tick that panicked succeeded")
	}
	expect.Equal(t, "the ticks verified", player.Verified(), 29)
	expect.Equal(t, "the error of seeking to the tick before", player.Seek(29), nil)
	expect.Equal(t, "that tick's hash", player.Frame().Hash(), m.hashes[29])
}

func TestVerifyGivesUpOnAStepThatNeverReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stuck chan struct{}
		m := newMatch(testgame.Sim(game.Define(game.Spec[fixtures.State, fixtures.Input]{
			Name: "stuck", TickRate: 60, Seats: 1,
			Step: func(t *game.Tick[fixtures.Input], _ *fixtures.State) {
				if stuck != nil && t.Now() == 5 {
					<-stuck
				}
			},
		})), MaxFile, 0, nil)
		file := m.play(9)
		stuck = make(chan struct{})
		defer close(stuck)
		const want = "has not finished tick 5"
		if _, err := file.Verify(t.Context(), m.game); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	})
}

func FuzzReplay(f *testing.F) {
	f.Add(sample().Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse(reseal(bytes.Clone(data)))
		if err != nil {
			return
		}
		if again, err := Parse(file.Encode()); err != nil || !reflect.DeepEqual(again.Tape, file.Tape) {
			t.Errorf("it cannot be written again: %v", err)
		}
		// This game never panics, so a panic is the reader's own.
		last, err := file.Verify(t.Context(), fixtures.Game)
		if err != nil && strings.Contains(err.Error(), "panics") {
			t.Error(err)
		}
		if blocks := file.Tape.Blocks; err == nil && len(blocks) > 0 && last.Hash() != blocks[len(blocks)-1].Hash {
			t.Error("a wrong match passed")
		}
	})
}
