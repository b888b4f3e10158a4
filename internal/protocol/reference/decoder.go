// Package reference decodes a room's packets as docs/packets.md describes them. It imports nothing
// of the engine, so its tests show that the page is complete and true. It favours plainness over
// speed, and no program uses it.
package reference

import (
	"errors"
	"fmt"
	"slices"
)

// ErrNoBaseline reports a snapshot that builds on a frame which the decoder does not have.
var ErrNoBaseline = errors.New("the snapshot's baseline is not among the frames that are kept")

// ErrHash reports that the decoded frame does not have the snapshot's hash.
var ErrHash = errors.New("the frame's hash is not the snapshot's")

const (
	snapshotKind = 2
	pieceKind    = 3
	keptFrames   = 64
	maxMissed    = 128
)

// A Header is the start of a packet. In a short snapshot, its counters have been restored.
type Header struct {
	Short, Piece    bool
	Epoch, Serial   uint8
	Tick            uint32
	Direct, HasEcho bool
	Seq             uint16
	Waited          int
}

// A Frame is a match at one tick, or a client's view of it.
type Frame struct {
	Tick    uint32
	Scalars []uint64
	Masks   []uint64 // one for each part, in a game with secrets
}

// A Snapshot is all that one snapshot said, and the frame that it led to.
type Snapshot struct {
	Frame
	Age     int
	Records bool
	Hash    uint32 // as the decoder computed it
	Missed  []bool // by ticks ago, or nil if none was
	Events  []Event
	Changes map[int]Change // by the number of the part, in a game with secrets
}

// A Decoder is one client's end of a room's packets.
type Decoder struct {
	// Step runs the game's rules for one tick, and returns the scalars of the next frame.
	// Only a snapshot of tick records needs it.
	Step func(frame []uint64, record []SeatRecord) []uint64
	// LastSeq is the number of the last packet that the client sent.
	LastSeq uint16

	game    Game
	scalars []value // of a frame
	parts   []part  // in a game with secrets

	newest     Header
	frames     []Frame // oldest first
	piecesTick uint32
	pieces     [][]byte // nil where a piece has yet to come
}

// NewDecoder returns a decoder for a client that has joined a room in some epoch.
func NewDecoder(g Game, epoch uint8) *Decoder {
	d := &Decoder{game: g, scalars: g.frame().scalars(), newest: Header{Epoch: epoch}}
	if g.Secrets {
		d.parts = partition(g)
	}
	return d
}

func isAfter(a, b uint32) bool { return int32(a-b) > 0 }

// Decode reads a packet. The snapshot is nil if the packet is out of date, or is a piece that
// does not complete one.
func (d *Decoder) Decode(packet []byte) (Header, *Snapshot, error) {
	r := &reader{data: packet}
	h := d.readHeader(r)
	epochsAhead := int8(h.Epoch - d.newest.Epoch)
	if r.err != nil || epochsAhead < 0 {
		return h, nil, r.err
	}
	if epochsAhead > 0 {
		d.frames, d.pieces = nil, nil
	}
	if len(d.frames) == 0 || !isAfter(d.newest.Tick, h.Tick) {
		d.newest = h
	}
	tick := h.Tick
	if h.Piece {
		whole := d.readPiece(r)
		if whole == nil {
			return h, nil, r.err
		}
		tick, r = d.piecesTick, &reader{data: whole}
	}
	if len(d.frames) > 0 && !isAfter(tick, d.frames[len(d.frames)-1].Tick) {
		return h, nil, nil
	}
	s, err := d.readSnapshot(r, tick, h.Short)
	if err != nil {
		return h, nil, fmt.Errorf("the snapshot of tick %d: %w", tick, err)
	}
	d.frames = append(d.frames, s.Frame)
	d.frames = d.frames[max(0, len(d.frames)-keptFrames):]
	return h, s, nil
}

func (d *Decoder) readHeader(r *reader) Header {
	if len(r.data) > 0 && r.data[0]%4 == 0 {
		return d.readShortHeader(r)
	}
	packetKind := r.bits(8)
	if packetKind != snapshotKind && packetKind != pieceKind {
		r.fail(fmt.Errorf("a room sends no packet of kind %d", packetKind))
	}
	h := Header{Piece: packetKind == pieceKind}
	h.Epoch = uint8(r.bits(8))
	h.Tick = uint32(r.bits(32))
	h.Serial = uint8(r.bits(8))
	h.Direct = r.flag()
	h.HasEcho = r.flag()
	if h.HasEcho {
		h.Seq = uint16(r.bits(16))
		h.Waited = r.count()
	}
	return h
}

func (d *Decoder) readShortHeader(r *reader) Header {
	restore := func(width int, limit uint64) uint64 { return limit - (limit-r.bits(width))%(1<<width) }
	r.bits(2)
	h := Header{Short: true, HasEcho: true}
	h.Epoch = uint8(restore(3, uint64(d.newest.Epoch)))
	h.Tick = uint32(restore(12, uint64(d.newest.Tick)+63))
	serialLimit := uint64(d.newest.Serial)
	if isAfter(h.Tick, d.newest.Tick) {
		serialLimit += 64
	}
	h.Serial = uint8(restore(6, serialLimit))
	h.Direct = r.flag()
	h.Seq = uint16(restore(10, uint64(d.LastSeq)))
	h.Waited = int(r.bits(2))
	return h
}

// readPiece keeps a piece. It returns the encoded snapshot if that is now complete.
func (d *Decoder) readPiece(r *reader) []byte {
	tick := uint32(r.bits(32))
	count := int(r.bits(8)) + 1
	index := int(r.bits(8))
	r.skipPadding()
	if index >= count {
		r.fail(fmt.Errorf("there is no piece %d of %d", index, count))
	}
	if r.err != nil {
		return nil
	}
	if d.pieces == nil || isAfter(tick, d.piecesTick) {
		d.piecesTick, d.pieces = tick, make([][]byte, count)
	}
	if tick != d.piecesTick || count != len(d.pieces) {
		return nil
	}
	d.pieces[index] = slices.Clone(r.data[r.at/8:])
	if slices.ContainsFunc(d.pieces, func(piece []byte) bool { return piece == nil }) {
		return nil
	}
	return slices.Concat(d.pieces...)
}

func (d *Decoder) readSnapshot(r *reader, tick uint32, short bool) (*Snapshot, error) {
	s := &Snapshot{}
	hashBits := 32
	if short {
		s.Age, hashBits = int(r.bits(6)), 12
	} else {
		s.Age = r.count()
	}
	s.Records = r.flag()
	hash := r.bits(hashBits)
	if r.flag() {
		s.Missed = readMissed(r, s.Age)
	}
	r.skipPadding()

	baseline := d.baseline(r, tick, s.Age)
	s.Frame = Frame{tick, slices.Clone(baseline.Scalars), slices.Clone(baseline.Masks)}
	switch {
	case d.game.Secrets:
		d.readView(r, s)
	case s.Records:
		d.readRecords(r, s)
	default:
		d.readState(r, s)
	}
	r.end()
	if r.err == nil && uint64(s.Hash)%(1<<hashBits) != hash {
		return nil, ErrHash
	}
	return s, r.err
}

func readMissed(r *reader, age int) []bool {
	missed := make([]bool, maxMissed)
	if age > 0 {
		missed = missed[:min(age, maxMissed)]
	}
	for i := range missed {
		missed[i] = r.flag()
	}
	return missed
}

// baseline returns the frame that is age ticks older than a tick. For an age of 0 it returns zeros.
// It also does so, and fails the reader, if that frame is not kept.
func (d *Decoder) baseline(r *reader, tick uint32, age int) Frame {
	if age > 0 {
		for _, f := range d.frames {
			if f.Tick == tick-uint32(age) {
				return f
			}
		}
		r.fail(ErrNoBaseline)
	}
	zeros := Frame{Scalars: make([]uint64, len(d.scalars)), Masks: make([]uint64, len(d.parts))}
	for number, p := range d.parts {
		if !p.secret {
			zeros.Masks[number] = p.all()
		}
	}
	return zeros
}
