package session

import (
	"fmt"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// An output collects the effects of one step.
type output struct{ effects []Effect }

func (o *output) add(e Effect) { o.effects = append(o.effects, e) }

func (o *output) send(m control.Message) { o.add(Send{m}) }

func (o *output) refuse(request control.Message, why *control.Problem) {
	o.send(Refusal(request, why))
}

// postpone returns a backlog with one more event. If the backlog is full, the event is
// dropped, and a request is refused.
func (o *output) postpone(backlog []Event, event Event) []Event {
	if len(backlog) < maxBacklog {
		return append(backlog, event)
	}
	o.add(Drop{"too_many_messages"})
	tooMany := control.Problemf(control.TooFast, "more than %d requests are waiting", maxBacklog)
	switch e := event.(type) {
	case Request:
		o.refuse(e.Message, tooMany)
	case Join:
		o.refuse(e.Message, tooMany)
	}
	return backlog
}

func (o *output) take() []Effect {
	effects := o.effects
	o.effects = nil
	return effects
}

// Refusal returns the error that answers a request.
func Refusal(request control.Message, why *control.Problem) control.Message {
	about := control.Type(fmt.Sprintf("%.32s", request.Type))
	refusal := control.Message{Type: control.Failed, About: about, ID: request.ID, Problem: *why}
	if why.Elsewhere != nil {
		refusal.Region, refusal.URL = why.Elsewhere.Name, why.Elsewhere.URL
	}
	return refusal
}

// Unavailable words a failure within the cluster for a player, who has no use for its details.
func Unavailable(doing string) *control.Problem {
	return control.Problemf(control.Unavailable, "the server could not %s just now; try again", doing)
}

// Cancellation tells a client that it is no longer queued, though it did not cancel.
func Cancellation(why string) control.Message {
	return control.Message{Type: control.Cancelled, Problem: control.Problem{Code: control.PartyChanged, Message: why}}
}
