package lobby

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// enqueue makes sure that the player holds their ticket or a seat. A first try may find only
// a seat in a room that is over, and frees the player for a second.
func (v *Visitor) enqueue(ctx context.Context, e session.Enqueue) session.Enqueued {
	ticket := e.Ticket
	isNew := e.Asked
	asker := cluster.Asker{ID: v.ConnectionID, New: e.Asked, At: v.Scheduler.Now()}
	for range 2 {
		held, err := v.Store.Queues.Enqueue(ctx, ticket, asker)
		if err != nil {
			return session.Enqueued{Ticket: ticket.ID, News: v.notQueued(err)}
		}
		if held.Ticket != "" {
			if isNew {
				v.Hints.Hint(bus.NewTickets)
				v.hint(ticket.Members[1:])
			}
			news := v.queued(ctx, held)
			if news.Rematch != "" {
				rematches{v}.invite(ctx, news.Rematch)
			}
			return session.Enqueued{Ticket: held.Ticket, News: news}
		}
		assignment, err := v.assignment(ctx, held, !e.Asked)
		if err != nil {
			return session.Enqueued{Ticket: ticket.ID, News: v.notQueued(err)}
		}
		if assignment != nil {
			return session.Enqueued{Ticket: ticket.ID, News: assigned(assignment)}
		}
		ticket.ID = ticket.ID.Terms().NewID()
		isNew = true
	}
	err := errors.New("the player keeps being seated in rooms that are over")
	return session.Enqueued{Ticket: ticket.ID, News: v.notQueued(err)}
}

func assigned(a *control.Assignment) control.Message {
	return control.Message{Type: control.Assigned, Assignment: a}
}

func queueRefusal(why *control.Problem) control.Message {
	return session.Refusal(control.Message{Type: control.Queue}, why)
}

// notQueued tells a client why its ticket is not in the queue.
func (v *Visitor) notQueued(err error) control.Message {
	busy, isBusy := errors.AsType[cluster.BusyError](err)
	switch {
	case isBusy:
		return queueRefusal(control.Problemf(control.Busy, "%v", busy))
	case errors.Is(err, cluster.ErrReplaced):
		return queueRefusal(control.Problemf(control.Replaced, "you have since queued from another window or device"))
	case errors.Is(err, cluster.ErrCancelled):
		return session.Cancellation("somebody in your party has cancelled or left")
	default:
		return queueRefusal(v.Report.Unavailable("queue you", err))
	}
}

// queued tells a client how its ticket's queue stands.
func (v *Visitor) queued(ctx context.Context, held cluster.Holding) control.Message {
	view, _ := v.Catalog.View(ctx) // Without it the message has no figures.
	q, _ := view.Queue(held.Queue)
	terms := held.Ticket.Terms()
	status := view.Status(held.Queue)
	estimate := status.Usual
	switch {
	case status.Unmet > 0 || slices.Contains(view.Paused, held.Queue) || terms.Group != "":
		estimate = 0 // The usual wait says nothing about this one.
	case terms.Size >= q.MinPlayers && (estimate == 0 || estimate > q.Wait):
		estimate = q.Wait // By then the ticket is a match by itself.
	}
	roundedUp := (estimate + time.Second - 1).Truncate(time.Second)
	return control.Message{
		Type: control.Queued, Queue: held.Queue, Rematch: rematches{v}.awaited(ctx, held),
		Waiting: max(status.Waiting, terms.Size), EstimateMS: int(roundedUp.Milliseconds()),
	}
}

func (v *Visitor) readHolding(ctx context.Context, e session.ReadHolding) session.HoldingRead {
	held, err := v.Store.Players.Holding(ctx, v.Member.ID)
	switch {
	case err != nil:
		return session.HoldingRead{Err: err}
	case held.Ticket != "" && held.Ticket.Terms().Size > 1:
		return session.HoldingRead{News: v.queued(ctx, held)}
	case held.Room == "" || held.Room == e.KnownRoom:
		return session.HoldingRead{}
	}
	assignment, err := v.assignment(ctx, held, false)
	if assignment == nil {
		return session.HoldingRead{Err: err}
	}
	return session.HoldingRead{News: assigned(assignment)}
}

func (v *Visitor) withdraw(ctx context.Context, e session.Withdraw) session.Withdrawn {
	held, err := v.Store.Players.Holding(ctx, v.Member.ID)
	switch {
	case err != nil:
		return session.Withdrawn{Err: err}
	case e.Own && held.Asker != v.ConnectionID:
		return session.Withdrawn{}
	case held.Ticket == "":
		return session.Withdrawn{TooLate: held.Room != ""}
	}
	freed, err := v.Store.Queues.Cancel(ctx, v.Member.ID, held)
	for _, player := range freed {
		v.Hints.Hint(bus.Player(player))
	}
	return session.Withdrawn{TooLate: freed == nil && err == nil, Err: err}
}
