package roomd

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
	"github.com/tickyard/tickyard/internal/files/replay"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/fixtures"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A tray is a shelf that hands its files to the test.
type tray chan []byte

func (t tray) Put(_ context.Context, _ string, data []byte) error { t <- data; return nil }

// replayOf ends a room, and verifies its replay.
func replayOf(t *testing.T, r *room, from tray) *replay.File {
	t.Helper()
	r.end(cluster.Outcome{Reason: "the test is over"})
	file := must(replay.Parse(<-from))
	file.Build = fixtures.Game.Build // which changes with the physics too
	if last := must(file.Verify(t.Context(), fixtures.Game)); !file.Capped && !last.Equal(r.core.Frame()) {
		t.Errorf("the replay ends at tick %d, and the room at %d", last.Tick(), r.core.Frame().Tick())
	}
	return file
}

func relicRecord() *cluster.Room {
	match := cluster.Match{Room: "r", Seed: 5, Queue: queue.Default(queue.RulesOf(fixtures.Game))}
	for i, id := range []string{"ada", "bo"} {
		match.Seats = append(match.Seats, cluster.MatchSeat{Seat: i, Member: cluster.Member{Player: control.Player{ID: id, Name: "이름 " + id}}})
	}
	return &cluster.Room{Match: match, Site: cluster.Site{Owner: cluster.Owner{Epoch: 2, Token: "token"}, State: cluster.Running, Pod: "b"}}
}

var leavers = []control.Standing{{Occupant: control.Occupant{Seat: 3, Player: "cy", Name: "Cy"}, Points: 4, Left: true}}

// A sitting is a room in which ada plays from a client, bo is awaited, and bots have the rest.
type sitting struct {
	*room
	client *prediction.Predictor
	passTo func(time.Duration)
	now    time.Duration
}

func newSitting(t *testing.T, limit int, to tray) *sitting {
	p, passTo := benchPod(t, fixtures.Game, to)
	p.replays.limit = limit
	s := &sitting{room: p.add(relicRecord()), passTo: passTo, now: time.Millisecond}
	s.begin()
	for s.core.Frame().Tick() == 0 {
		s.now += time.Millisecond
		passTo(s.now)
	}
	config := must(s.configure())
	config.Send = func(_ int, _ netcode.Links, packet []byte) { _ = s.client.Receive(s.loop.now, netcode.Relay, packet) }
	s.core, s.client = authority.Restore(config, s.core.Frame()), prediction.New(prediction.Config{Game: fixtures.Game, Epoch: wire.Epoch(s.epoch())})
	s.core.Attach(0)
	s.seats[0].session, s.seats[1].late = "session", true
	s.attended, s.departures, s.leavers = true, 2, leavers
	return s
}

func (s *sitting) playTo(tick sim.Tick) {
	for s.core.Frame().Tick() < tick {
		s.now += time.Millisecond
		s.passTo(s.now)
		s.speak()
	}
}

func (s *sitting) speak() {
	s.client.SetInput(sim.Bytes(&fixtures.Input{X: int8(s.now/(40*time.Millisecond)%5 - 2), Hold: true}))
	if packet, _ := s.client.Update(netcode.Time(s.now.Microseconds())); len(packet) > 0 {
		_ = s.core.Receive(0, netcode.Relay, packet)
	}
}

func (s *sitting) checkpoint() checkpoint {
	c := s.newCapture()
	s.copyTo(c)
	return c.code(s.game)
}

// strictly fails on a field that this release would pass over.
func strictly[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	if decoder.DisallowUnknownFields(); decoder.Decode(&value) != nil {
		t.Fatalf("it is not all of a %T: %s", value, text)
	}
	return value
}

// expectSeated checks what both samples say of a sitting.
func expectSeated(t *testing.T, r *room, tick sim.Tick) {
	t.Helper()
	roster, frame := r.roster(), r.core.Frame()
	if !r.ticking || frame.Tick() != tick || !frame.Seats()[1].Away || !sim.As[fixtures.State](frame.State()).Holding[0] {
		t.Errorf("it is at tick %d with %+v", frame.Tick(), frame.Seats())
	}
	if len(roster) != 4 || roster[1] != (control.Occupant{Seat: 1, Team: 1, Player: "bo", Name: "이름 bo"}) || !roster[3].Bot {
		t.Errorf("its roster is %+v", roster)
	}
	age, hold := r.loop.now-r.began, r.seats[1].heldUntil-r.loop.now
	if !r.attended || r.departures != 2 || !reflect.DeepEqual(r.leavers, leavers) || !r.seats[1].late || age < netcode.Second || hold > 29*netcode.Second {
		t.Errorf("it is %d µs old, and holds a seat for %d; %+v", age, hold, r)
	}
}

func TestACheckpointOfEachFormatStillRestores(t *testing.T) {
	fixtures.Open(t, "checkpoint%d.json", checkpointFormat, func(t *testing.T) []byte {
		s := newSitting(t, replay.MaxFile, make(tray, 1))
		s.playTo(120)
		return must(json.MarshalIndent(s.checkpoint(), "", " "))
	}, func(t *testing.T, sample []byte) {
		strictly[checkpoint](t, sample)
		to := make(tray, 1)
		p, _ := benchPod(t, fixtures.Game, to)
		r := p.add(relicRecord())
		if r.restore(sample); r.outcome != nil {
			t.Fatal(r.outcome.Reason)
		}
		expectSeated(t, r, 120)
		r.core.Tick()
		if file := replayOf(t, r, to); file.Resumed != replay.AfterCrash || file.FirstTick != 120 || len(file.Seats) != 4 {
			t.Errorf("its replay has %+v", file.Header)
		}
	})
}

// A sampleMove is the two calls that carry a room, and where it went next at its source.
type sampleMove struct {
	Prepare  arrival  `json:"prepare"`
	HandOver arrival  `json:"hand_over"`
	Hashes   []uint32 `json:"hashes"`
}

func writeMove(t *testing.T) []byte {
	s := newSitting(t, replay.MaxFile, make(tray, 1))
	s.playTo(100)
	sent := s.recordedSoFar()
	m := sampleMove{Prepare: arrival{Room: s.record, Checkpoint: s.checkpoint(), Replay: sent.Encode()}}
	s.playTo(120)
	s.client.Command(sim.Message{Kind: 1, Data: [sim.MaxMessage]byte{42}})
	for range 50 { // so that inputs and the command are waiting for their ticks
		s.now += time.Millisecond
		s.speak()
	}
	m.HandOver = arrival{s.record, s.checkpoint(), s.core.Handover(), restOf(s.recordedSoFar(), sent)}
	for sim.As[fixtures.State](s.core.Frame().State()).Said == 0 && len(m.Hashes) < 60 {
		s.core.Tick()
		m.Hashes = append(m.Hashes, s.core.Frame().Hash())
	}
	return must(json.MarshalIndent(m, "", " "))
}

func TestAHandoverOfEachFormatStillGoesOn(t *testing.T) {
	empty := authority.NewRoom(authority.Config{Game: fixtures.Game, SnapshotEvery: 1})
	fixtures.Open(t, "handover%d.json", int(empty.Handover()[0]), writeMove, func(t *testing.T, sample []byte) {
		m, to := strictly[sampleMove](t, sample), make(tray, 1)
		p, _ := benchPod(t, fixtures.Game, to)
		r := p.add(m.Prepare.Room)
		r.tape = p.arriving(&m.Prepare)
		if err := r.load(&m.Prepare.Checkpoint); err != nil {
			t.Fatal(err)
		}
		if err := r.takeOver(&m.HandOver); err != nil {
			t.Fatal(err)
		}
		expectSeated(t, r, 120)
		for _, want := range m.Hashes {
			if r.core.Tick(); r.core.Frame().Hash() != want {
				t.Fatalf("at tick %d it parts from its source", r.core.Frame().Tick())
			}
		}
		if sim.As[fixtures.State](r.core.Frame().State()).Said != 42 || r.seats[0].session != "session" {
			t.Error("it has lost its client's session or command")
		}
		if file := replayOf(t, r, to); file.FirstTick != 0 || len(file.Seats) != 4 {
			t.Errorf("its replay has %+v", file.Header)
		}
	})
}

func TestARoomPlaysOnWhenItsRecordingIsFull(t *testing.T) {
	to := make(tray, 1)
	s := newSitting(t, 3200, to)
	s.playTo(600)
	if file := replayOf(t, s.room, to); !file.Capped || file.Ticks >= 600 {
		t.Errorf("its replay has %+v", file.Header)
	}
}
