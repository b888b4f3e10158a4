package reference

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/bits"
	"reflect"
)

// This file reads the bodies of a game that has no secrets. A view shares its deltas and events.

// A Message is an event or a command.
type Message struct {
	Position int // of its type in the game's list, counting from 1
	Scalars  []uint64
}

// An Event is a message that the rules emitted.
type Event struct {
	Message
	Tick  uint32
	Index int // among the events of its tick
}

// A SeatRecord is what one tick's record says of one seat.
type SeatRecord struct {
	Seat              int
	Leave, Join, Away bool
	Team              uint8
	Bot               bool
	PlayerData, Input []uint64
	Command           *Message
}

// readState reads a body that has a delta.
func (d *Decoder) readState(r *reader, s *Snapshot) {
	numbers := make([]int, len(d.scalars))
	for i := range numbers {
		numbers[i] = i
	}
	d.readDelta(r, s.Scalars, numbers)
	s.Events = d.readEvents(r, s.Tick, r.count(), 0)
	s.Hash = d.frameHash(s.Scalars)
}

// readDelta applies a delta that walks the scalars with the given numbers.
func (d *Decoder) readDelta(r *reader, frame []uint64, numbers []int) {
	for step := r.count(); step > 0; step = r.count() {
		if step > len(numbers) {
			r.fail(errors.New("a delta goes past the last scalar"))
			return
		}
		n := numbers[step-1]
		numbers = numbers[step:]
		if d.scalars[n].kind == kindBool {
			frame[n] ^= 1
			continue
		}
		length := int(r.bits(2 + bits.Len(uint(d.scalars[n].bytes))))
		zigzag := 1<<length | r.bits(length)
		if zigzag%2 == 0 {
			frame[n] += zigzag / 2
		} else {
			frame[n] -= zigzag/2 + 1
		}
		frame[n] = d.scalars[n].wrap(frame[n])
	}
}

// readEvents reads a list of events, given the index of the first.
func (d *Decoder) readEvents(r *reader, tick uint32, count, index int) []Event {
	var events []Event
	for i := 0; i < count && r.err == nil; i++ {
		e := Event{Tick: tick - uint32(r.count())}
		e.Message = readMessage(r, d.game.Events)
		if i > 0 && e.Tick != events[i-1].Tick {
			index = 0
		}
		e.Index = index
		index++
		events = append(events, e)
	}
	return events
}

func readMessage(r *reader, types []reflect.Type) Message {
	position := int(r.bits(bits.Len(uint(len(types)))))
	if position < 1 || position > len(types) {
		r.fail(fmt.Errorf("a message has type %d of %d", position, len(types)))
		return Message{}
	}
	return Message{position, readPacked(r, types[position-1])}
}

func readPacked(r *reader, t reflect.Type) []uint64 {
	var values []uint64
	for _, scalar := range describe(t, "", false).scalars() {
		values = append(values, readPackedScalar(r, scalar))
	}
	return values
}

func readPackedScalar(r *reader, scalar value) uint64 {
	return scalar.wrap(uint64(scalar.low) + r.bits(scalar.packedBits()))
}

// readRecords reads a body of tick records, and steps the frame through them.
func (d *Decoder) readRecords(r *reader, s *Snapshot) {
	if d.Step == nil {
		r.fail(errors.New("a body of tick records needs the game's rules"))
	}
	for range s.Age {
		var record []SeatRecord
		for r.flag() {
			record = append(record, d.readSeatRecord(r, s.Scalars))
		}
		if r.err != nil {
			return
		}
		s.Scalars = d.Step(s.Scalars, record)
	}
	s.Hash = d.frameHash(s.Scalars)
}

// readSeatRecord reads one seat's part of the record of the tick after a frame.
func (d *Decoder) readSeatRecord(r *reader, frame []uint64) SeatRecord {
	const awayScalar = 2 // within a seat
	seats := d.game.Seats
	record := SeatRecord{Seat: int(r.bits(bits.Len(uint(seats - 1))))}
	if record.Seat >= seats {
		r.fail(fmt.Errorf("a record names seat %d of %d", record.Seat, seats))
		return record
	}
	record.Away = frame[firstSeatScalar+record.Seat*scalarsPerSeat+awayScalar] == 1
	if r.flag() {
		d.readNews(r, &record)
	}
	input := describe(d.game.Input, "", true).scalars()
	record.Input = make([]uint64, len(input))
	if !record.Leave && !record.Join {
		copy(record.Input, frame[firstSeatScalar+seats*scalarsPerSeat+record.Seat*len(input):])
	}
	for i, scalar := range input {
		if !r.flag() {
			continue
		}
		switch scalar.kind {
		case kindBool:
			record.Input[i] ^= 1
		case kindPress:
			record.Input[i] = (record.Input[i] + uint64(r.count()) + 1) % 16
		default:
			record.Input[i] = readPackedScalar(r, scalar)
		}
	}
	return record
}

func (d *Decoder) readNews(r *reader, record *SeatRecord) {
	record.Leave = r.flag()
	record.Join = r.flag()
	if record.Join {
		record.Team = uint8(r.bits(8))
		record.Bot = r.flag()
		record.PlayerData = readPacked(r, d.game.PlayerData)
	}
	record.Away = r.flag()
	if r.flag() {
		record.Command = new(readMessage(r, d.game.Commands))
	}
}

func (d *Decoder) frameHash(frame []uint64) uint32 {
	var data []byte
	for n, scalar := range d.scalars {
		end := len(data) + scalar.bytes
		data = binary.LittleEndian.AppendUint64(data, frame[n])[:end]
	}
	return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))
}
