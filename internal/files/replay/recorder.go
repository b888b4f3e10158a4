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
	// blockTicks is the length of a block. It decides how often a recorder allocates, and how
	// precisely a replay that diverges can say where it did.
	blockTicks = 512
	maxClosed  = 256 // characters
	// headerRoom is enough for all of a header but its seats.
	headerRoom = 1024 + 6*maxClosed
)

// A Recorder is a match being recorded. It serves one goroutine, but only ever
// appends, so the files that it gives out cost no copy and any goroutine may read them.
type Recorder struct {
	file       File // without the open block
	limit      int  // of the file's size
	headerSize int  // an upper bound on the header's size
	tapeSize   int  // the tape's size, without the open block
	occupants  map[int]control.Occupant

	open      bitio.Writer
	openTicks int
}

// NewRecorder records from a frame on, into a file of up to limit bytes. It fills in the
// header's game, build, tick rate and first tick.
func NewRecorder(g *sim.Game, h Header, first sim.Frame, limit int) *Recorder {
	h.Game = g.Name
	h.Build = g.Build
	h.TickRate = g.TickRate
	h.FirstTick = uint32(first.Tick())
	return Resume(&File{h, tape.Tape{First: tape.EncodeFrame(g, first)}}, limit)
}

// Resume returns a recorder that goes on from a file's end.
func Resume(f *File, limit int) *Recorder {
	r := &Recorder{
		file: File{f.Header, tape.Tape{First: f.Tape.First}}, limit: min(limit, MaxFile),
		headerSize: headerRoom, tapeSize: tape.Overhead + len(f.Tape.First), occupants: map[int]control.Occupant{},
	}
	r.file.Ticks, r.file.Seats = 0, []Seating{}
	r.extend(f)
	return r
}

// Extend appends what [File.After] returned. It fails unless those ticks follow the recording's
// own and lead to the frame now.
func (r *Recorder) Extend(rest *File, now sim.Frame) error {
	if rest.FirstTick != r.file.LastTick() || (!rest.Capped && rest.LastTick() != uint32(now.Tick())) {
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

// Seat records who has a seat from the next tick on, if that has changed.
func (r *Recorder) Seat(o control.Occupant) {
	held, known := r.occupants[o.Seat]
	if empty := o.Player == "" && !o.Bot; o != held && (known || !empty) && !r.file.Capped {
		r.addSeating(Seating{r.file.LastTick() + uint32(r.openTicks) + 1, o})
	}
}

func (r *Recorder) addSeating(s Seating) {
	text, _ := json.Marshal(s) // A Seating cannot fail to encode.
	r.file.Seats = append(r.file.Seats, s)
	r.occupants[s.Seat] = s.Occupant
	r.headerSize += len(text) + len(",")
}

func (r *Recorder) addBlock(b tape.Block) {
	r.file.Tape.Blocks = append(r.file.Tape.Blocks, b)
	r.file.Ticks += b.Ticks
	r.tapeSize += tape.BlockOverhead + len(b.Records)
}

// Add appends the encoded record of the tick after a frame, unless the recording is full.
func (r *Recorder) Add(record *bitio.Writer, before sim.Frame) {
	if r.file.Capped {
		return
	}
	if r.openTicks == blockTicks {
		r.closeBlock(before)
	}
	const padding = 2 // Each of the two writers may hold bits that are not yet a whole byte.
	size := preambleSize + r.headerSize + r.tapeSize + tape.BlockOverhead + r.open.Len() + record.Len() + padding
	if size <= r.limit && r.headerSize <= maxHeader && r.file.Ticks+r.openTicks < tape.MaxTicks {
		r.open.Append(record)
		r.openTicks++
		return
	}
	r.closeBlock(before)
	r.file.Capped = true
	// Drop the changes of seats in the tick that did not fit.
	kept := len(r.file.Seats)
	for kept > 0 && r.file.Seats[kept-1].Tick > r.file.LastTick() {
		kept--
	}
	r.file.Seats = r.file.Seats[:kept]
}

func (r *Recorder) closeBlock(now sim.Frame) {
	if r.openTicks > 0 {
		r.addBlock(tape.Block{Ticks: r.openTicks, Hash: now.Hash(), Records: bytes.Clone(r.open.Bytes())})
		r.open.Reset()
		r.openTicks = 0
	}
}

// File returns the recording so far, given the match's newest frame.
func (r *Recorder) File(now sim.Frame) *File {
	r.closeBlock(now)
	f := r.file
	f.Seats, f.Tape.Blocks = slices.Clip(f.Seats), slices.Clip(f.Tape.Blocks)
	return &f
}

// Size returns roughly the length of the file so far. It leaves out the block that is still
// open.
func (r *Recorder) Size() int { return preambleSize + r.headerSize + r.tapeSize }

// AddResult records the standings of a match that has ended, if they fit. Call it before the last
// call of [Recorder.File].
func (r *Recorder) AddResult(result *control.Result, last sim.Frame) {
	r.closeBlock(last)
	var standings []Standing
	for _, s := range result.Everyone() {
		standings = append(standings, Standing{s.Occupant, s.Rank, s.Left})
	}
	text, _ := json.Marshal(standings) // A Standing cannot fail to encode.
	size := len(`,"standings":`) + len(text)
	if r.Size()+size <= r.limit && r.headerSize+size <= maxHeader {
		r.file.Standings = standings
		r.headerSize += size
	}
}

// Close notes why the room ended without a result.
func (f *File) Close(reason string) {
	letters := []rune(reason)
	f.Closed = string(letters[:min(len(letters), maxClosed)])
}

// After returns what a file has beyond an earlier one of the same recorder. It has no
// first frame, and is of use only to [Recorder.Extend].
func (f *File) After(earlier *File) *File {
	rest := File{f.Header, tape.Tape{Blocks: f.Tape.Blocks[len(earlier.Tape.Blocks):]}}
	rest.FirstTick = earlier.LastTick()
	rest.Ticks = f.Ticks - earlier.Ticks
	rest.Seats = f.Seats[len(earlier.Seats):]
	return &rest
}
