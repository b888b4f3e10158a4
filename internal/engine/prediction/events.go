package prediction

import (
	"slices"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
)

const (
	// sameEvent is how far apart in time two alike events can be and still be
	// one happening, seen first in a prediction and then in a correction.
	sameEvent = 200 * netcode.Millisecond
	// maxNotices bounds the events that await a verdict, and the notices that
	// a view has not yet taken.
	maxNotices = 1024
)

// A Status says how certain an event is. The values are shared with JavaScript.
type Status uint8

// An event is predicted and then confirmed or cancelled, or, if the client did
// not foresee it, only confirmed.
const (
	Predicted Status = iota + 1
	Confirmed
	Cancelled
)

// A Notice tells the view about an event.
type Notice struct {
	ID     uint32 // the same in both notices of one event
	Status Status
	First  bool // the view has not heard of this event before
	Event  sim.Event
}

// A herald sees that the view hears of each event once, however often its tick
// is replayed.
type herald struct {
	game    *sim.Game
	window  int // sameEvent, in ticks
	lastID  uint32
	awaited []awaitedEvent
	notices []Notice
}

type awaitedEvent struct {
	id      uint32
	event   sim.Event
	current bool // the prediction now standing contains it
}

// rewind notes that the standing prediction is about to be made again.
func (h *herald) rewind() {
	for i := range h.awaited {
		h.awaited[i].current = false
	}
}

func (h *herald) predict(e *sim.Event) {
	if i := h.match(e, true); i >= 0 {
		h.awaited[i].event, h.awaited[i].current = *e, true
	} else if len(h.awaited) < maxNotices {
		h.lastID++
		h.awaited = append(h.awaited, awaitedEvent{h.lastID, *e, true})
		h.tell(Notice{h.lastID, Predicted, true, *e})
	}
}

func (h *herald) confirm(e *sim.Event) {
	i := h.match(e, false)
	if i < 0 {
		h.lastID++
		h.tell(Notice{h.lastID, Confirmed, true, *e})
		return
	}
	h.tell(Notice{h.awaited[i].id, Confirmed, false, *e})
	h.awaited = slices.Delete(h.awaited, i, i+1)
}

// match returns the first awaited event that e could be, or -1.
func (h *herald) match(e *sim.Event, spareCurrent bool) int {
	plan := h.game.Events.Plan(e.Kind)
	for i := range h.awaited {
		a := &h.awaited[i]
		apart := e.Tick.Sub(a.event.Tick)
		if a.event.Kind == e.Kind && max(apart, -apart) <= h.window && (!a.current || !spareCurrent) &&
			plan.Alike(a.event.Data[:], e.Data[:]) {
			return i
		}
	}
	return -1
}

// expire cancels the events that the room, now at tick, can no longer confirm.
func (h *herald) expire(tick sim.Tick) {
	h.cancel(func(e *sim.Event) bool { return tick.Sub(e.Tick) > h.window })
}

func (h *herald) cancel(hopeless func(*sim.Event) bool) {
	kept := h.awaited[:0]
	for i := range h.awaited {
		if a := &h.awaited[i]; hopeless(&a.event) {
			h.tell(Notice{a.id, Cancelled, false, a.event})
		} else {
			kept = append(kept, *a)
		}
	}
	h.awaited = kept
}

func (h *herald) tell(n Notice) {
	if len(h.notices) == maxNotices {
		h.notices = slices.Delete(h.notices, 0, maxNotices/2)
	}
	h.notices = append(h.notices, n)
}
