package prediction

import (
	"slices"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
)

const (
	// sameEventWindow is how far apart in time two similar events can be and still count as
	// one event, which a correction has moved.
	sameEventWindow = 200 * netcode.Millisecond
	// maxNotices bounds the predicted events that await confirmation, and the notices that the
	// view has not yet taken.
	maxNotices = 1024
)

// A Status says how certain an event is. The values are shared with JavaScript.
type Status uint8

// An event is predicted and then confirmed or cancelled, or, if the client did
// not predict it, only confirmed.
const (
	Predicted Status = iota + 1
	Confirmed
	Cancelled
)

// A Notice tells the view about an event.
type Notice struct {
	ID     uint32 // the same in both notices of one event
	Status Status
	First  bool // The view has not been told of this event before.
	Event  sim.Event
}

// An eventReconciler matches predicted events with those that the room confirms. It makes sure
// that the view is told of each event once, however often its tick is replayed.
type eventReconciler struct {
	game    *sim.Game
	window  int // sameEventWindow, in ticks
	lastID  uint32
	pending []pendingEvent
	notices []Notice
}

type pendingEvent struct {
	id      uint32
	event   sim.Event
	current bool // The latest prediction contains it.
}

// rewind is called before a rollback. No event is current until it is predicted again.
func (h *eventReconciler) rewind() {
	for i := range h.pending {
		h.pending[i].current = false
	}
}

func (h *eventReconciler) predict(e *sim.Event) {
	if i := h.match(e, true); i >= 0 {
		h.pending[i].event, h.pending[i].current = *e, true
	} else if len(h.pending) < maxNotices {
		h.lastID++
		h.pending = append(h.pending, pendingEvent{h.lastID, *e, true})
		h.notify(Notice{h.lastID, Predicted, true, *e})
	}
}

func (h *eventReconciler) confirm(e *sim.Event) {
	i := h.match(e, false)
	if i < 0 {
		h.lastID++
		h.notify(Notice{h.lastID, Confirmed, true, *e})
		return
	}
	h.notify(Notice{h.pending[i].id, Confirmed, false, *e})
	h.pending = slices.Delete(h.pending, i, i+1)
}

// match returns the index of the first pending event that could be e, or -1.
func (h *eventReconciler) match(e *sim.Event, skipCurrent bool) int {
	plan := h.game.Events.Plan(e.Kind)
	for i := range h.pending {
		a := &h.pending[i]
		apart := e.Tick.Sub(a.event.Tick)
		if a.event.Kind == e.Kind && max(apart, -apart) <= h.window && (!a.current || !skipCurrent) &&
			plan.Alike(a.event.Data[:], e.Data[:]) {
			return i
		}
	}
	return -1
}

// expire cancels the events that the room, now at tick, can no longer confirm.
func (h *eventReconciler) expire(tick sim.Tick) {
	h.cancel(func(e *sim.Event) bool { return tick.Sub(e.Tick) > h.window })
}

func (h *eventReconciler) cancel(shouldCancel func(*sim.Event) bool) {
	kept := h.pending[:0]
	for i := range h.pending {
		if a := &h.pending[i]; shouldCancel(&a.event) {
			h.notify(Notice{a.id, Cancelled, false, a.event})
		} else {
			kept = append(kept, *a)
		}
	}
	h.pending = kept
}

func (h *eventReconciler) notify(n Notice) {
	if len(h.notices) == maxNotices {
		h.notices = slices.Delete(h.notices, 0, maxNotices/2)
	}
	h.notices = append(h.notices, n)
}
