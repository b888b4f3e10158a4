package client

import (
	"fmt"
	"reflect"

	"github.com/tickyard/tickyard/internal/engine/prediction"
	"github.com/tickyard/tickyard/internal/engine/sim"
)

// An Event is something that the game's Step emitted. It is reported as predicted and then
// as confirmed or cancelled, or, if the client did not foresee it, only as confirmed.
type Event struct {
	// Data is a value of one of the game's event types. Type is that type's name, which
	// tells events apart where the game does not export their types.
	Type   string
	Data   any
	Status EventStatus
	// First says that this is the first report of the event: the time to show an effect.
	First bool
	// ID is the same in both reports of one event.
	ID   uint32
	Tick uint32
}

// An EventStatus says how certain an event is.
type EventStatus int

// The statuses of an event.
const (
	EventPredicted EventStatus = iota + 1 // The client's prediction has it.
	EventConfirmed                        // It happened in the room.
	EventCancelled                        // It was predicted, and did not happen.
)

// String returns the status as the JavaScript SDK spells it.
func (s EventStatus) String() string {
	switch s {
	case EventPredicted:
		return "predicted"
	case EventConfirmed:
		return "confirmed"
	case EventCancelled:
		return "cancelled"
	}
	return fmt.Sprintf("EventStatus(%d)", int(s))
}

var eventStatuses = map[prediction.Status]EventStatus{
	prediction.Predicted: EventPredicted,
	prediction.Confirmed: EventConfirmed,
	prediction.Cancelled: EventCancelled,
}

func asEvent(g *sim.Game, n prediction.Notice) Event {
	eventType := g.Events.Plan(n.Event.Kind).Type()
	data := reflect.New(eventType)
	copy(sim.BytesAt(data), n.Event.Data[:])
	return Event{
		Type: eventType.Name(), Data: data.Elem().Interface(),
		Status: eventStatuses[n.Status], First: n.First, ID: n.ID, Tick: uint32(n.Event.Tick),
	}
}
