package replay

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/games/brawl"
	"github.com/tickyard/tickyard/games/bumper"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/tape"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/expect"
	"github.com/tickyard/tickyard/internal/testenv/fixtures"
	"github.com/tickyard/tickyard/internal/testenv/testgame"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A match is a room of bots that is being recorded.
type match struct {
	*authority.Room
	game     *sim.Game
	recorder *Recorder
	hashes   []uint32 // of each frame
}

var sampleHeader = Header{Bundle: "0123456789abcdef01234567", Room: "room", Queue: "queue", StartedAt: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Seed: 1<<63 + 5}

func newMatch(g *sim.Game, limit, bots int, options map[string]any) *match {
	m := &match{game: g}
	m.Room = authority.NewRoom(authority.Config{
		Game: g, Seed: sampleHeader.Seed, Options: must(g.ResolveOptions(options)), SnapshotEvery: 2,
		Recorded: func(w *bitio.Writer) { m.recorder.Add(w, m.Frame()) },
	})
	m.recorder, m.hashes = NewRecorder(g, sampleHeader, m.Frame(), limit), []uint32{m.Frame().Hash()}
	for seat := range bots {
		m.seat(control.Occupant{Seat: seat, Team: seat % 2, Name: "Bolt", Bot: true})
	}
	return m
}

func (m *match) seat(o control.Occupant) {
	m.recorder.Seat(o)
	if o.Bot || o.Player != "" {
		m.Join(o.Seat, authority.Player{Team: uint8(o.Team), Bot: o.Bot, Data: must(m.game.ResolvePlayerData(nil))})
	} else {
		m.Leave(o.Seat)
	}
}

func (m *match) play(ticks int) *File {
	for range ticks {
		m.Tick()
		m.hashes = append(m.hashes, m.Frame().Hash())
	}
	return m.recorder.File(m.Frame())
}

var ada = control.Occupant{Seat: 2, Team: 1, Player: "ada", Name: "<b>이름</b>"}

func TestARecordingThatMovesInTwoPartsIsWhole(t *testing.T) {
	m := newMatch(testgame.Sim(bumper.Game), MaxFile, 2, nil)
	// The seat is already empty, so nothing is recorded.
	m.recorder.Seat(control.Occupant{Seat: 3, Team: 1})
	sent := m.play(700)
	moved := Resume(must(Parse(sent.Encode())), MaxFile)
	m.seat(ada)
	rest := must(Parse(m.play(9).After(sent).Encode()))
	expect.Equal(t, "the second part's first frame, in bytes", len(rest.Tape.First), 0)
	expect.Equal(t, "its ticks", rest.Ticks, 9)
	expect.Equal(t, "its changes of seat", len(rest.Seats), 1)
	if err := moved.Extend(rest, m.Frame()); err != nil {
		t.Fatal(err)
	}
	if moved.Extend(rest, m.Frame()) == nil {
		t.Error("it took the same ticks twice")
	}
	m.recorder = moved
	m.recorder.Seat(ada) // She already has the seat, so nothing is recorded.
	m.play(10)
	m.seat(control.Occupant{Seat: 2, Team: 1})

	file := must(Parse(m.play(600).Encode()))
	if last := must(file.Verify(t.Context(), m.game)); !last.Equal(m.Frame()) || file.Ticks != 1319 {
		t.Errorf("%d ticks lead to tick %d, want 1319 that lead to the match's frame", file.Ticks, last.Tick())
	}
	if want := []Seating{{701, ada}, {720, control.Occupant{Seat: 2, Team: 1}}}; len(file.Seats) != 4 || !reflect.DeepEqual(file.Seats[2:], want) {
		t.Errorf("the seats are %+v, want two bots and then %+v", file.Seats, want)
	}
}

func TestAFullRecordingStopsWithinItsLimitAndSaysSo(t *testing.T) {
	for limit := 4000; limit < 4400; limit += 37 {
		m := newMatch(fixtures.Game, limit, 3, nil)
		for range 60 {
			m.seat(ada)
			m.play(100)
			m.seat(control.Occupant{Seat: 2})
			m.play(100)
		}
		file := m.play(0)
		file.Close(strings.Repeat("<", 9999))
		data := file.Encode()
		file = must(Parse(data))
		last := must(file.Verify(t.Context(), m.game))
		expect.Equal(t, "capped", file.Capped, true)
		expect.AtMost(t, "the file's size", len(data), limit)
		expect.AtLeast(t, "its ticks", file.Ticks, 100)
		expect.Equal(t, "its last frame's hash", last.Hash(), m.hashes[file.Ticks])
		if slices.ContainsFunc(file.Seats, func(s Seating) bool { return int(s.Tick) > file.Ticks }) {
			t.Errorf("it has seats from after its %d ticks: %+v", file.Ticks, file.Seats)
		}
	}
}

func TestARecordingNeverOutgrowsWhatCanBeRead(t *testing.T) {
	var idle bitio.Writer
	idle.Bool(false)
	frame := fixtures.Game.NewFrame()
	for name, each := range map[string]func(*Recorder, int){
		"ticks": func(*Recorder, int) {},
		"seats": func(r *Recorder, n int) {
			r.Seat(control.Occupant{Team: n % 2, Bot: true, Name: strings.Repeat("x", 500)})
		},
	} {
		r := NewRecorder(fixtures.Game, sampleHeader, frame, MaxFile)
		for n := 0; n <= tape.MaxTicks && !r.file.Capped; n++ {
			each(r, n)
			r.Add(&idle, frame)
		}
		if file, err := Parse(r.File(frame).Encode()); err != nil || !file.Capped {
			t.Errorf("too many %s: %v", name, err)
		}
	}
}

func TestRecordingAllocatesOnlyForEachBlock(t *testing.T) {
	var record bitio.Writer
	record.Uint(0x123456789, 43)
	frame := fixtures.Game.NewFrame()
	r := NewRecorder(fixtures.Game, sampleHeader, frame, MaxFile)
	if n := testing.AllocsPerRun(100, func() {
		for range blockTicks {
			r.Add(&record, frame)
		}
	}); n > 1 {
		t.Errorf("%v allocations in %d ticks, want at most 1", n, blockTicks)
	}
}

func TestSeekingGivesTheMatchsOwnFrames(t *testing.T) {
	m := newMatch(testgame.Sim(brawl.Game), MaxFile, 4, nil)
	file := m.play(1300)
	for _, memory := range []int{0, 3 * m.game.Frame.Size(), 1 << 30} {
		player := must(tape.NewPlayer(m.game, file.Tape, memory))
		for _, tick := range []int{700, 61, 60, 1300, 0, 512, 511, 513, 1024, 1299} {
			if err := player.Seek(tick); err != nil || player.Frame().Hash() != m.hashes[tick] {
				t.Errorf("with %d bytes for keyframes, tick %d is another: %v", memory, tick, err)
			}
		}
		if player.Seek(1301) == nil || player.Seek(-1) == nil {
			t.Error("it went beyond the tape")
		}
	}
}

// BenchmarkMatch reports a full match's size, and times its verification.
func BenchmarkMatch(b *testing.B) {
	for _, g := range []*sim.Game{testgame.Sim(bumper.Game), testgame.Sim(brawl.Game)} {
		b.Run(g.Name, func(b *testing.B) {
			m := newMatch(g, MaxFile, 8, nil)
			for !m.Frame().Header().Ended {
				m.Tick()
			}
			file := m.play(0)
			for b.Loop() {
				must(file.Verify(b.Context(), g))
			}
			b.ReportMetric(float64(file.Ticks), "ticks")
			b.ReportMetric(float64(len(file.Encode())), "bytes")
		})
	}
}

func TestAResultIsRecordedOnlyIfItFits(t *testing.T) {
	const limit = 8 << 10
	winner := control.Standing{Occupant: ada, Rank: 1}
	for finishers, want := range map[int][]Standing{1: {{Rank: 2, Left: true}, {Occupant: ada, Rank: 1}}, 200: nil} {
		m := newMatch(testgame.Sim(bumper.Game), limit, 2, nil)
		m.play(10)
		result := control.Result{Standings: []control.Standing{{Rank: 2, Left: true}}, Finishers: slices.Repeat([]control.Standing{winner}, finishers)}
		m.recorder.AddResult(&result, m.Frame())
		data := m.recorder.File(m.Frame()).Encode()
		expect.AtMost(t, "the file's size", len(data), limit)
		if got := must(Parse(data)).Standings; !slices.Equal(got, want) {
			t.Errorf("with %d finishers the standings are %+v, want %+v", finishers, got, want)
		}
	}
}
