// Package replay records a match as a first frame and the ticks that follow, and
// checks that they lead to the frame that it ended with.
package replay

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/tickyard/tickyard/internal/bitio"
	"github.com/tickyard/tickyard/internal/sim"
)

const (
	format = 1
	// maxRecords bounds a tape, in bytes. It is hours of a small match.
	maxRecords = 8 << 20
	// MaxFile is the most that a replay's file can take.
	MaxFile = 2 * maxRecords
)

// A Tape is a match being recorded.
type Tape struct {
	game    *sim.Game
	first   []byte
	records bitio.Writer
	ticks   int
	hash    uint32 // of the frame after them, once it is full
	full    bool
}

// EncodeFrame returns a frame in a form that is the same on every platform.
func EncodeFrame(g *sim.Game, f sim.Frame) []byte {
	var w bitio.Writer
	g.Frame.WriteDelta(&w, g.NewFrame().Bytes, f.Bytes, math.MaxInt)
	return w.Bytes()
}

// DecodeFrame undoes [EncodeFrame].
func DecodeFrame(g *sim.Game, coded []byte) (sim.Frame, error) {
	f, r := g.NewFrame(), bitio.NewReader(coded)
	if g.Frame.ReadDelta(&r, f.Bytes); r.End() != nil {
		return f, errors.New("its frame is damaged")
	}
	return f, nil
}

// NewTape starts recording from a frame.
func NewTape(g *sim.Game, first sim.Frame) *Tape { return &Tape{game: g, first: EncodeFrame(g, first)} }

// Add appends the coded record of the tick after a frame, unless the tape is full.
func (t *Tape) Add(record *bitio.Writer, before sim.Frame) {
	if !t.full && t.records.Len() > maxRecords {
		t.full, t.hash = true, before.Hash()
	}
	if !t.full {
		t.records.Append(record)
		t.ticks++
	}
}

// A File is a tape as it is stored, in JSON.
type File struct {
	Format  int    `json:"v"`
	Game    string `json:"game"`
	Build   string `json:"build"`
	Ticks   int    `json:"ticks"`
	Hash    uint32 `json:"hash"`         // of the frame after them
	Cut     bool   `json:"cut,omitzero"` // the match went on for too long
	First   []byte `json:"first"`
	Records []byte `json:"records"`
}

// File returns the tape so far, given the match's newest frame.
func (t *Tape) File(last sim.Frame) *File {
	var w bitio.Writer
	w.Nest(&t.records)
	f := &File{format, t.game.Name, t.game.Build, t.ticks, t.hash, t.full, t.first, w.Bytes()}
	if !t.full {
		f.Hash = last.Hash()
	}
	return f
}

// Parse reads a file's text.
func Parse(text []byte) (*File, error) {
	var f File
	switch err := json.Unmarshal(text, &f); {
	case f.Format > format:
		return nil, fmt.Errorf("it has format %d, and this release reads format %d; upgrade it", f.Format, format)
	case err != nil || f.Format < 1:
		return nil, errors.New("it is not a replay, or has been cut short")
	}
	return &f, nil
}

// Resume returns a tape that goes on from the file's end.
func (f *File) Resume(g *sim.Game) (*Tape, error) {
	if f.Build != g.Build {
		return nil, fmt.Errorf("it was played on build %.32s of %s, and this program has build %s", f.Build, g.Name, g.Build)
	}
	t, r := &Tape{game: g, first: f.First, ticks: f.Ticks, hash: f.Hash, full: f.Cut}, bitio.NewReader(f.Records)
	if r.Nested(&t.records, 8*len(f.Records)); r.End() != nil {
		return nil, errors.New("its ticks are damaged")
	}
	return t, nil
}

// Verify simulates the match again, and returns the frame that it ends with.
func (f *File) Verify(g *sim.Game) (sim.Frame, error) {
	t, err := f.Resume(g)
	if err != nil {
		return sim.Frame{}, err
	}
	frame, err := DecodeFrame(g, f.First)
	if err != nil {
		return frame, err
	}
	runner, record, r := g.NewRunner(), g.NewRecord(), bitio.NewReader(t.records.Bytes())
	record.Repeat(frame)
	for tick := range f.Ticks {
		if record.ReadChanges(&r); r.Err() != nil {
			return frame, fmt.Errorf("its ticks are damaged after the first %d", tick)
		}
		runner.Step(frame, record)
	}
	if frame.Hash() != f.Hash {
		return frame, fmt.Errorf("its ticks lead to hash %08x, and the match had %08x; it is damaged, or Step is not deterministic", frame.Hash(), f.Hash)
	}
	return frame, nil
}
