package match

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/files/replay"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/fixtures"
)

var sampleLeavers = []control.Standing{{Occupant: control.Occupant{Seat: 3, Player: "cy", Name: "Cy"}, Points: 4, Left: true}}

// beginSample starts the match that the samples are of. ada plays from a client, bo is
// awaited, and bots have the other seats.
func beginSample(t *testing.T, replayLimit int) (*stage, *client) {
	s := newStage(t, recordFor(nil))
	s.config.ReplayLimit = replayLimit
	s.Begin()
	s.seats[1].late = true
	s.scorecard.departures, s.scorecard.leavers = 2, sampleLeavers
	return s, s.join(0, false)
}

// expectSample checks what every sample says of that match.
func expectSample(t *testing.T, s *stage) {
	t.Helper()
	roster, frame := s.Roster(), s.Frame()
	for _, c := range []struct {
		what      string
		got, want any
	}{
		{"whether it plays", s.Playing(), true},
		{"the tick", frame.Tick(), sim.Tick(120)},
		{"whether bo is away", frame.Seats()[1].Away, true},
		{"whether ada holds her key", sim.As[fixtures.State](frame.State()).Holding[0], true},
		{"the roster's length", len(roster), 4},
		{"bo's seat", roster[1], control.Occupant{Seat: 1, Team: 1, Player: "bo", Name: "이름 bo"}},
		{"whether a bot has the last seat", roster[3].Bot, true},
		{"whether anybody has joined", s.scorecard.attended, true},
		{"the count of departures", s.scorecard.departures, 2},
		{"the leavers", s.scorecard.leavers, sampleLeavers},
		{"whether bo came late", s.seats[1].late, true},
		{"whether it is over a second old", s.age >= netcode.Second, true},
		{"whether some of bo's hold is spent", s.seats[1].holdLeft <= 29*netcode.Second, true},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s is %v, and should be %v", c.what, c.got, c.want)
		}
	}
}

// closeAndVerify ends a match, and returns its replay once that has been verified.
func closeAndVerify(t *testing.T, s *stage) *replay.File {
	t.Helper()
	s.Close("the test is over", false)
	file := must(replay.Parse(s.ending.Replay.File.Encode()))
	file.Build = fixtures.Game.Build // A sample's id is that of the release which wrote it.
	if last := must(file.Verify(t.Context(), fixtures.Game)); !file.Capped && !last.Equal(s.Frame()) {
		t.Errorf("the replay ends at tick %d, and the match at %d", last.Tick(), s.Frame().Tick())
	}
	return file
}

// decodeWhole fails on a field that this release would ignore.
func decodeWhole[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("the sample is not all of a %T: %v", value, err)
	}
	return value
}

func TestACheckpointOfEachFormatStillRestores(t *testing.T) {
	write := func(t *testing.T) []byte {
		s, _ := beginSample(t, replay.MaxFile)
		s.playTo(120)
		return must(json.MarshalIndent(s.capture().Checkpoint(), "", " "))
	}
	restore := func(t *testing.T, sample []byte) {
		decodeWhole[Checkpoint](t, sample)
		s := newStage(t, recordFor(nil))
		if err := s.Restore(sample); err != nil {
			t.Fatal(err)
		}
		expectSample(t, s)
		s.Tick()
		if file := closeAndVerify(t, s); file.Resumed != replay.AfterCrash || file.FirstTick != 120 || len(file.Seats) != 4 {
			t.Errorf("its replay has %+v, and should have four seats from a crash at tick 120", file.Header)
		}
	}
	fixtures.Open(t, "checkpoint%d.json", checkpointFormat, write, restore)
	t.Run("as it is written today", func(t *testing.T) { restore(t, write(t)) })
}

// A sampleMove is the two calls that carry a match, and where it went next at its source.
type sampleMove struct {
	Prepare  Arrival  `json:"prepare"`
	HandOver Arrival  `json:"hand_over"`
	Hashes   []uint32 `json:"hashes"`
}

func writeMove(t *testing.T) []byte {
	s, ada := beginSample(t, replay.MaxFile)
	s.playTo(100)
	first := &Export{Capture: s.capture()}
	s.Export(first)
	move := sampleMove{Prepare: first.Arrival(s.config.Record, nil)}

	s.playTo(120)
	ada.predictor.Command(sim.Message{Kind: 1, Data: [sim.MaxMessage]byte{42}})
	for range 3 { // Inputs and the command are then waiting for their ticks.
		s.speak()
	}
	last := &Export{Capture: s.capture()}
	s.Pause(last)
	move.HandOver = last.Arrival(s.config.Record, first)
	for sim.As[fixtures.State](s.Frame().State()).Said == 0 && len(move.Hashes) < 60 {
		s.authority.Tick()
		move.Hashes = append(move.Hashes, s.Frame().Hash())
	}
	return must(json.MarshalIndent(move, "", " "))
}

func takeOverSample(t *testing.T, sample []byte) {
	move := decodeWhole[sampleMove](t, sample)
	s := newStage(t, move.Prepare.Room)
	if err := s.Expect(&move.Prepare.Checkpoint, must(replay.Parse(move.Prepare.Replay))); err != nil {
		t.Fatal(err)
	}
	if move.Prepare.Checkpoint.Seats[0].Stream {
		s.join(0, true) // The game would otherwise see her go away.
	}
	if err := s.TakeOver(&move.HandOver); err != nil {
		t.Fatal(err)
	}
	expectSample(t, s)
	for _, want := range move.Hashes {
		s.authority.Tick()
		if s.Frame().Hash() != want {
			t.Fatalf("at tick %d it parts from its source", s.Frame().Tick())
		}
	}
	if said := sim.As[fixtures.State](s.Frame().State()).Said; said != 42 {
		t.Errorf("the game heard %d, and should have had the client's command 42", said)
	}
	if session := s.seats[0].session; session != "session" {
		t.Errorf("the seat's session is %q, and should be its client's", session)
	}
	if file := closeAndVerify(t, s); file.FirstTick != 0 || len(file.Seats) != 4 {
		t.Errorf("its replay has %+v, and should have four seats from the first tick", file.Header)
	}
}

func TestAHandoverOfEachFormatStillGoesOn(t *testing.T) {
	format := authority.NewRoom(authority.Config{Game: fixtures.Game, SnapshotEvery: 1}).Handover()[0]
	fixtures.Open(t, "handover%d.json", int(format), writeMove, takeOverSample)
	t.Run("as it is written today", func(t *testing.T) { takeOverSample(t, writeMove(t)) })
}

func TestAMatchPlaysOnWhenItsRecordingIsFull(t *testing.T) {
	s, _ := beginSample(t, 3200)
	s.playTo(600)
	if file := closeAndVerify(t, s); !file.Capped || file.Ticks >= 600 {
		t.Errorf("its replay has %+v, and should be capped", file.Header)
	}
}
