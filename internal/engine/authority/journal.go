package authority

import (
	"unsafe"

	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// A journal keeps the encoded records of the latest ticks. A client has its baseline and the
// same Step as the room, so it can compute a newer frame from the records in between.
type journal struct {
	records []bitio.Writer // a ring
	count   int            // how many records have ever been added
}

// journalShape returns how many records a game's journal keeps, and the bytes that are
// set aside for each, which are enough for all but the busiest ticks.
//
// The journal must outlast the transfer of a whole frame. Otherwise a client that joins
// a large match would be too far behind for records, and would need another transfer.
func journalShape(g *sim.Game) (records, recordSize int) {
	return min(netcode.History+g.Frame.Size()/256, wire.MaxRecords), 8 + 4*g.Seats
}

func journalBytes(g *sim.Game) int {
	records, recordSize := journalShape(g)
	return records * (recordSize + int(unsafe.Sizeof(bitio.Writer{})))
}

func newJournal(g *sim.Game) journal {
	records, size := journalShape(g)
	j := journal{records: make([]bitio.Writer, records)}
	slab := make([]byte, size*records)
	for i := range j.records {
		j.records[i] = bitio.NewWriter(slab[i*size:][:0:size])
	}
	return j
}

// add encodes and keeps the record of the tick after f, and returns the encoding.
func (j *journal) add(record *sim.Record, f sim.Frame) *bitio.Writer {
	w := &j.records[j.count%len(j.records)]
	w.Reset()
	record.WriteChanges(w, f)
	j.count++
	return w
}

// write appends the last n records, and reports whether it has that many.
func (j *journal) write(w *bitio.Writer, n int) bool {
	if n > min(j.count, len(j.records)) {
		return false
	}
	for i := j.count - n; i < j.count; i++ {
		w.Append(&j.records[i%len(j.records)])
	}
	return true
}
