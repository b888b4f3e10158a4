// Package replay records a match as a first frame and the ticks that follow, in a
// file that docs/replays.md describes, and checks that they lead where the match went.
package replay

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/engine/tape"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A file's numbers are little-endian, and its checksums CRC-32:
//
//	magic:64  format:32  header's length:32  tape's length:32  checksum of both:32
//	checksum of all the above:32
//	header, in JSON
//	tape
//
// The lengths have a checksum of their own, so a file that is shorter than they say
// was cut, and is not merely corrupt. Every format must keep the magic, the format and
// that checksum where they are. web/replay/file.js reads the same.
const (
	Magic = "TYREPLAY"
	// Format is what this release writes. Every later one must still read it.
	Format = 1
	// Extension ends a replay's name.
	Extension = ".replay"
	// MaxFile is the most bytes that a replay can take.
	MaxFile = 16 << 20

	preambleSize = 28
	maxHeader    = 2 << 20
)

// A File is a replay.
type File struct {
	Header
	Tape tape.Tape
}

// A Header is what can be known of a replay without its game.
type Header struct {
	Game      string    `json:"game"`
	Build     string    `json:"build"`
	Bundle    string    `json:"bundle"` // its hash
	Room      string    `json:"room"`
	Queue     string    `json:"queue"`
	StartedAt time.Time `json:"started_at"` // the first frame's time
	Seed      uint64    `json:"seed,string"`
	TickRate  int       `json:"tick_rate"`
	FirstTick uint32    `json:"first_tick"`
	Ticks     int       `json:"ticks"`
	// Resumed says why the first frame is not the match's first.
	Resumed string `json:"resumed,omitzero"`
	// Capped says that the match went on after the recording was full.
	Capped bool `json:"capped,omitzero"`
	// Closed says why the room ended without a result.
	Closed string    `json:"closed,omitzero"`
	Seats  []Seating `json:"seats"` // oldest first
	// Standings are those of the match's result. There are none if the room was closed or the
	// recording had no room for them, and the first release wrote none.
	Standings []Standing `json:"standings,omitempty"`
	// Types let later rules read the tape. The first release wrote none.
	Types Types `json:"types,omitzero"`
}

// LastTick returns the tick of the last frame.
func (h *Header) LastTick() uint32 { return h.FirstTick + uint32(h.Ticks) }

// Roster returns who had a seat in a tick, in the order of their seats.
func (h *Header) Roster(tick uint32) []control.Occupant {
	holders := map[int]control.Occupant{}
	for _, s := range h.Seats {
		if s.Tick <= tick {
			holders[s.Seat] = s.Occupant
		}
	}
	roster := []control.Occupant{}
	for _, seat := range slices.Sorted(maps.Keys(holders)) {
		if o := holders[seat]; o.Player != "" || o.Bot {
			roster = append(roster, o)
		}
	}
	return roster
}

// The values of [Header.Resumed].
const (
	AfterCrash = "crash" // the room was restored from a checkpoint
	AfterMove  = "move"  // it came from a pod that passed on no recording
)

// A Seating says who has a seat from a tick on, until the next of that seat. With
// neither a player nor a bot, the seat is empty.
type Seating struct {
	Tick uint32 `json:"tick"`
	control.Occupant
}

// A Standing is how one player did.
type Standing struct {
	control.Occupant
	Rank int  `json:"rank"`
	Left bool `json:"left,omitzero"` // before the end
}

// Encode returns the file's bytes.
func (f *File) Encode() []byte {
	header, _ := json.Marshal(f.Header) // A Header cannot fail to encode.
	out := f.Tape.Append(append(make([]byte, preambleSize), header...))
	if f.Types != nil && (len(out) > MaxFile || len(header) > maxHeader) {
		// The types are added to a finished recording, which may have left them no room.
		bare := *f
		bare.Types = nil
		return bare.Encode()
	}
	copy(out, Magic)
	for i, n := range []int{Format, len(header), len(out) - preambleSize - len(header)} {
		binary.LittleEndian.PutUint32(out[len(Magic)+4*i:], uint32(n))
	}
	binary.LittleEndian.PutUint32(out[20:], crc32.ChecksumIEEE(out[preambleSize:]))
	binary.LittleEndian.PutUint32(out[24:], crc32.ChecksumIEEE(out[:24]))
	return out
}

const fetchAgain = "copy or download it again"

func corrupt(how string) error { return fmt.Errorf("it is corrupt: %s; %s", how, fetchAgain) }

// Parse reads a file, which then shares data. Its errors are worded to follow the file's name.
func Parse(data []byte) (*File, error) {
	header, encoded, err := split(data)
	if err != nil {
		return nil, err
	}
	var f File
	if err := json.Unmarshal(header, &f.Header); err != nil {
		return nil, corrupt("its header cannot be read")
	}
	if f.Tape, err = tape.Parse(encoded); err != nil {
		return nil, err
	}
	if f.Game == "" || f.Ticks != f.Tape.Ticks() {
		return nil, corrupt("its header is not that of its ticks")
	}
	return &f, nil
}

// split checks that a file is whole, and returns its parts.
func split(data []byte) (header, encoded []byte, err error) {
	word := func(at int) uint32 { return binary.LittleEndian.Uint32(data[at:]) }
	switch {
	case len(data) == 0:
		return nil, nil, errors.New("it is empty; " + fetchAgain)
	case !bytes.HasPrefix([]byte(Magic), data[:min(len(data), len(Magic))]):
		return nil, nil, errors.New("it is not a Tickyard replay")
	case len(data) < preambleSize:
		return nil, nil, fmt.Errorf("it is cut short, after %d bytes; %s", len(data), fetchAgain)
	case word(24) != crc32.ChecksumIEEE(data[:24]):
		return nil, nil, corrupt("its first bytes do not match their checksum")
	case word(8) != Format:
		return nil, nil, fmt.Errorf("it has format %d, and this release reads format %d; open it with a later one", word(8), Format)
	}
	switch length := preambleSize + int64(word(12)) + int64(word(16)); {
	case length > MaxFile || word(12) > maxHeader:
		return nil, nil, corrupt("it claims to be larger than a replay can be")
	case int64(len(data)) < length:
		return nil, nil, fmt.Errorf("it is cut short, after %d of its %d bytes; %s", len(data), length, fetchAgain)
	case int64(len(data)) > length:
		return nil, nil, corrupt("there is more after its end")
	case word(20) != crc32.ChecksumIEEE(data[preambleSize:]):
		return nil, nil, corrupt("it does not match its checksum")
	}
	return data[preambleSize:][:word(12)], data[preambleSize+word(12):], nil
}
