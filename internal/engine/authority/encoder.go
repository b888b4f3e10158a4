package authority

import (
	"math"
	"slices"

	"github.com/tickyard/tickyard/internal/engine/bitio"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
)

// A coder makes the bodies of a room's snapshots. Clients with the same need
// share one.
type coder struct {
	game    *sim.Game
	journal journal
	events  []sim.Event // the latest, oldest first

	made           []codedBody // for the newest frame
	bytes          []byte
	records, state bitio.Writer
}

// A need is all that decides a body, beside its frame.
type need struct {
	age       int      // of the baseline, or 0 for none
	heard     sim.Tick // the client has the events up to here
	stateOnly bool
}

type codedBody struct {
	need
	frame      sim.Tick
	records    bool
	start, end int
}

// initialEvents is how many events an encoder has room for before it allocates.
const initialEvents = 128

func newCoder(g *sim.Game) coder {
	return coder{
		game: g, journal: newJournal(g), events: make([]sim.Event, 0, initialEvents),
		made: make([]codedBody, 0, g.Seats), bytes: make([]byte, 0, wire.MaxPacket),
		records: bitio.NewWriter(make([]byte, 0, 256)), state: bitio.NewWriter(make([]byte, 0, 256)),
	}
}

// reset starts on a new frame, and forgets the events that no snapshot could
// still need or carry.
func (c *coder) reset(oldest sim.Tick) {
	c.made, c.bytes = c.made[:0], c.bytes[:0]
	stale := max(c.eventsThrough(oldest), len(c.events)-wire.MaxSnapshotEvents)
	c.events = slices.Delete(c.events, 0, stale)
}

// eventsThrough counts the kept events that are no later than a tick.
func (c *coder) eventsThrough(tick sim.Tick) int {
	n := 0
	for n < len(c.events) && c.events[n].Tick.Sub(tick) <= 0 {
		n++
	}
	return n
}

// body returns the smaller way to get from baseline to frame, and whether that
// is by records. Records need frame to be the room's newest.
func (c *coder) body(n need, baseline, frame sim.Frame) (body []byte, records bool) {
	i := slices.IndexFunc(c.made, func(b codedBody) bool { return b.need == n && b.frame == frame.Tick() })
	if i < 0 {
		body, records = c.code(n, baseline, frame)
		i, c.made = len(c.made), append(c.made, codedBody{n, frame.Tick(), records, len(c.bytes), len(c.bytes) + len(body)})
		c.bytes = append(c.bytes, body...)
	}
	return c.bytes[c.made[i].start:c.made[i].end], c.made[i].records
}

func (c *coder) code(n need, baseline, frame sim.Frame) (body []byte, records bool) {
	c.records.Reset()
	c.state.Reset()
	limit := math.MaxInt
	if n.age > 0 && !n.stateOnly && c.journal.write(&c.records, n.age) {
		limit = len(c.records.Bytes())
	}
	through := c.eventsThrough(frame.Tick())
	events := c.events[min(c.eventsThrough(n.heard), through):through]
	if wire.WriteState(&c.state, c.game, baseline, frame, events, limit) {
		return c.state.Bytes(), false
	}
	return c.records.Bytes(), true
}
