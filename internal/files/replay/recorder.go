package replay

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/tape"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// blockTicks is how often a recorder allocates, and how closely a replay that goes
	// astray can say where.
	blockTicks = 512
	maxClosed  = 256 // characters
	// headerRoom is enough for all of a header but its seats.
	headerRoom = 1024 + 6*maxClosed
)

// A Recorder is a match being recorded. It serves one goroutine, but only ever
// appends, so the files that it gives out cost no copy and any goroutine may read them.
type Recorder struct {
	file    File // without the open block
	limit   int  // of the file's size
	header  int  // at least the header's size
	tape    int  // the tape's, without the open block
	holders map[int]control.Occupant

	open      bitio.Writer
	openTicks int
}

// NewRecorder records from a frame on, into a file of up to limit bytes. It fills in
// what the game and the frame say of the header.
func NewRecorder(g *sim.Game, h Header, first sim.Frame, limit int) *Recorder {
	h.Game, h.Build, h.TickRate, h.FirstTick = g.Name, g.Build, g.TickRate, uint32(first.Tick())
	return Resume(&File{h, tape.Tape{First: tape.EncodeFrame(g, first)}}, limit)
}

// Resume returns a recorder that goes on from a file's end.
func Resume(f *File, limit int) *Recorder {
	r := &Recorder{
		file: File{f.Header, tape.Tape{First: f.Tape.First}}, limit: min(limit, MaxFile),
		header: headerRoom, tape: tape.Overhead + len(f.Tape.First), holders: map[int]control.Occupant{},
	}
	r.file.Ticks, r.file.Seats = 0, []Seating{}
	r.extend(f)
	return r
}

// Extend adds what [File.After] gave, if it leads to a frame.
func (r *Recorder) Extend(rest *File, now sim.Frame) error {
	if rest.FirstTick != r.file.lastTick() || (!rest.Capped && rest.lastTick() != uint32(now.Tick())) {
		return errors.New("some of its ticks are missing")
	}
	r.extend(rest)
	return nil
}

func (r *Recorder) extend(rest *File) {
	for _, s := range rest.Seats {
		r.addSeating(s)
	}
	for _, b := range rest.Tape.Blocks {
		r.addBlock(b)
	}
	r.file.Capped = rest.Capped
}

func (h *Header) lastTick() uint32 { return h.FirstTick + uint32(h.Ticks) }

// Seat notes who has a seat in the tick that is added next, if that is news.
func (r *Recorder) Seat(o control.Occupant) {
	held, known := r.holders[o.Seat]
	if empty := o.Player == "" && !o.Bot; o != held && (known || !empty) && !r.file.Capped {
		r.addSeating(Seating{r.file.lastTick() + uint32(r.openTicks) + 1, o})
	}
}

func (r *Recorder) addSeating(s Seating) {
	text, _ := json.Marshal(s) // it holds nothing that cannot be
	r.file.Seats, r.holders[s.Seat] = append(r.file.Seats, s), s.Occupant
	r.header += len(text) + len(",")
}

func (r *Recorder) addBlock(b tape.Block) {
	r.file.Tape.Blocks = append(r.file.Tape.Blocks, b)
	r.file.Ticks += b.Ticks
	r.tape += tape.BlockOverhead + len(b.Records)
}

// Add appends the coded record of the tick after a frame, unless the recording is full.
func (r *Recorder) Add(record *bitio.Writer, before sim.Frame) {
	if r.file.Capped {
		return
	}
	if r.openTicks == blockTicks {
		r.seal(before)
	}
	const padding = 2 // the bits of each writer that are not yet a byte
	size := preamble + r.header + r.tape + tape.BlockOverhead + r.open.Len() + record.Len() + padding
	if size <= r.limit && r.header <= maxHeader && r.file.Ticks+r.openTicks < tape.MaxTicks {
		r.open.Append(record)
		r.openTicks++
		return
	}
	r.seal(before)
	r.file.Capped = true
	for seats := r.file.Seats; len(seats) > 0 && seats[len(seats)-1].Tick > r.file.lastTick(); seats = r.file.Seats {
		r.file.Seats = seats[:len(seats)-1]
	}
}

func (r *Recorder) seal(now sim.Frame) {
	if r.openTicks > 0 {
		r.addBlock(tape.Block{Ticks: r.openTicks, Hash: now.Hash(), Records: bytes.Clone(r.open.Bytes())})
		r.open.Reset()
		r.openTicks = 0
	}
}

// File returns the recording so far, given the match's newest frame.
func (r *Recorder) File(now sim.Frame) *File {
	r.seal(now)
	f := r.file
	f.Seats, f.Tape.Blocks = slices.Clip(f.Seats), slices.Clip(f.Tape.Blocks)
	return &f
}

// Size returns at least the length of that file.
func (r *Recorder) Size() int { return preamble + r.header + r.tape }

// Close notes why the room ended without a result.
func (f *File) Close(reason string) {
	letters := []rune(reason)
	f.Closed = string(letters[:min(len(letters), maxClosed)])
}

// After returns what a file has beyond an earlier one of the same recorder. It has no
// first frame, and is of use only to [Recorder.Extend].
func (f *File) After(earlier *File) *File {
	rest := File{f.Header, tape.Tape{Blocks: f.Tape.Blocks[len(earlier.Tape.Blocks):]}}
	rest.FirstTick, rest.Ticks, rest.Seats = earlier.lastTick(), f.Ticks-earlier.Ticks, f.Seats[len(earlier.Seats):]
	return &rest
}
