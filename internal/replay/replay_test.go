package replay

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/bitio"
	"github.com/tickyard/tickyard/internal/netcode"
	"github.com/tickyard/tickyard/internal/testgame"
)

var game = testgame.Sim(bumper.Game)

// record plays 600 ticks, and takes the tape through its file halfway, as a move does.
func record(tb testing.TB) *File {
	var tape *Tape
	var room *netcode.Room
	options, _ := game.Defaults()
	room = netcode.NewRoom(netcode.RoomConfig{Game: game, Options: options, SnapshotEvery: 2, Recorded: func(w *bitio.Writer) { tape.Add(w, room.Frame()) }})
	tape = NewTape(game, room.Frame())
	for tick := range 600 {
		var err error
		if tick < 4 {
			room.Join(tick, netcode.Player{Team: uint8(tick), Bot: true})
		} else if tick == 301 {
			if tape, err = tape.File(room.Frame()).Resume(game); err != nil {
				tb.Fatal(err)
			}
		}
		room.Tick()
	}
	return tape.File(room.Frame())
}

func verify(text []byte) error {
	f, err := Parse(text)
	if err == nil {
		_, err = f.Verify(game)
	}
	return err
}

func TestAReplayLeadsToItsHashUnlessItIsSpoilt(t *testing.T) {
	for want, spoil := range map[string]func(*File){
		"":                  func(*File) {},
		"has format 2":      func(f *File) { f.Format++ },
		"played on build x": func(f *File) { f.Build = "x" },
		"ticks are damaged": func(f *File) { f.Records = f.Records[:len(f.Records)/2] },
		"lead to hash":      func(f *File) { f.Ticks-- },
	} {
		f := record(t)
		spoil(f)
		text, _ := json.Marshal(f)
		if err := verify(text); (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) || verify(text[:99]) == nil {
			t.Errorf("want %q: %v", want, err)
		}
	}
}

func FuzzVerify(f *testing.F) {
	good := record(f)
	f.Add(good.Records)
	f.Fuzz(func(t *testing.T, records []byte) {
		file := *good
		file.Records = records
		if frame, err := file.Verify(game); err == nil && frame.Hash() != good.Hash {
			t.Error("a wrong match passed")
		}
	})
}
