package ownership

import (
	"errors"

	"github.com/tickyard/tickyard/roomd/internal/match"
)

// An Event is something that has happened to a pod.
type Event interface{ applyTo(*Pod) }

// A Request is the part of an effect that leads back into the machine.
type Request[T any] struct{ next func(T, error) }

// Reply returns the event that brings the effect's result. A driver posts one for each request.
func (r Request[T]) Reply(value T, err error) Event {
	return continuation(func() { r.next(value, err) })
}

// Done is the result of a request that only succeeds or fails.
type Done struct{}

type continuation func()

func (c continuation) applyTo(*Pod) { c() }

// MatchEvents makes the events that come from one match. They name the copy of the room
// that the match was opened for, so they cannot reach a later copy with the same id.
type MatchEvents struct{ room *room }

// SeatsChanged says that the match's last checkpoint is out of date.
func (m MatchEvents) SeatsChanged() Event { return continuation(m.room.saveSoon) }

// Ended says that the match is over, and that its players have been told.
func (m MatchEvents) Ended(e match.Ending) Event {
	return continuation(func() { m.room.matchEnded(e) })
}

// ResultDelivered says that one player's gateway has received the result. It comes after Ended.
func (m MatchEvents) ResultDelivered() Event {
	return continuation(func() { m.room.delivery.acknowledge(m.room.pod.now) })
}

// A Caller waits for the answer to a call. The machine never calls it, but hands it back
// in an [Answer]. It is nil if nobody waits.
type Caller func(error)

// Registered says that the pod has taken its id in the fleet.
type Registered struct{}

// StopAsked says that the process has been told to stop.
type StopAsked struct{}

// SuspendAsked says that the process must stop now, and leave its rooms to be restored.
type SuspendAsked struct{}

// StartAsked asks the pod to run a room that a matchmaker has placed on it.
type StartAsked struct {
	Room   string
	Caller Caller
}

// RestoreAsked asks the pod to go on with a room whose own pod was lost.
type RestoreAsked struct {
	Room string
	// WindUp is set if nobody came back, and the room is restored only to be closed.
	WindUp bool
	Caller Caller
}

// PrepareAsked is the first call of a move. It asks the target to make a paused copy.
type PrepareAsked struct {
	Arrival *match.Arrival
	Caller  Caller
}

// GatherAsked is the second call of a move. It asks the target to wait for the players' links.
type GatherAsked struct {
	Room   string
	Urgent bool
	Caller Caller
}

// HandOverAsked is the last call of a move. It asks the target to play on.
type HandOverAsked struct {
	Arrival *match.Arrival
	Caller  Caller
}

// CloseAsked is an operator's command to close a room. It names the token of the room's owner,
// so that a command which comes late does nothing.
type CloseAsked struct {
	Room, Token, Reason string
	Caller              Caller
}

// MoveAsked is such a command to move a room.
type MoveAsked struct {
	Room, Token string
	To          string // a pod's id, or empty for any
	Caller      Caller
}

func (Registered) applyTo(p *Pod)      { p.lease.renew() }
func (StopAsked) applyTo(p *Pod)       { p.drain.stop() }
func (SuspendAsked) applyTo(p *Pod)    { p.drain.suspend() }
func (e StartAsked) applyTo(p *Pod)    { beginStart(p, e) }
func (e RestoreAsked) applyTo(p *Pod)  { beginRestore(p, e) }
func (e PrepareAsked) applyTo(p *Pod)  { beginStandby(p, e) }
func (e GatherAsked) applyTo(p *Pod)   { gather(p, e) }
func (e HandOverAsked) applyTo(p *Pod) { takeOver(p, e) }

var (
	errNotOwner = errors.New("the room has just ended or moved")
	errMoving   = errors.New("the room is already being moved")
)

func (e CloseAsked) applyTo(p *Pod) {
	r := p.byID[e.Room]
	if r == nil || !r.playing() || r.record.Token != e.Token {
		p.answer(e.Caller, errNotOwner)
		return
	}
	closed := func(_ Done, err error) { p.answer(e.Caller, err) }
	p.emit(Close{Room: r.id, Reason: e.Reason, Request: Request[Done]{closed}})
}

func (e MoveAsked) applyTo(p *Pod) {
	switch r := p.byID[e.Room]; {
	case r == nil || !r.playing() || r.record.Token != e.Token:
		p.answer(e.Caller, errNotOwner)
	case r.state != Running:
		p.answer(e.Caller, errMoving)
	default:
		beginMove(r, moveOrder{only: e.To, done: func(err error) { p.answer(e.Caller, err) }})
	}
}
