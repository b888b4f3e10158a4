package netcode

import (
	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// A journal keeps the latest ticks' records, coded. A client has its baseline
// and the same Step, so those since the baseline can stand for all that moved.
type journal struct {
	records []bitio.Writer // a ring
	count   int            // ever added
}

func newJournal(g *sim.Game) journal {
	// It must outlast the transfer of a whole frame, or a client that joins a
	// large match would never get on to records.
	j := journal{records: make([]bitio.Writer, min(history+g.Frame.Size()/256, wire.MaxRecords))}
	room := 8 + 4*g.Seats // for all but the busiest ticks
	slab := make([]byte, room*len(j.records))
	for i := range j.records {
		j.records[i] = bitio.NewWriter(slab[i*room:][:0:room])
	}
	return j
}

// add takes the record of the tick after f, and returns it coded.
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
