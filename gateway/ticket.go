package gateway

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

func (s *session) queue(ctx context.Context, m control.Message) *control.Problem {
	if err := errors.Join(s.listen(), s.readParty(ctx)); err != nil {
		return s.unavailable("queue you", err)
	}
	t, problem := s.draft(ctx, m)
	if problem != nil {
		return problem
	}
	s.ticket, s.told = &t, control.Message{}
	if problem = s.enqueue(ctx, true); problem != nil {
		s.ticket = nil
	}
	return problem
}

// renew keeps the player's own ticket in its queue while it still makes sense.
// If Redis is away, the next renewal will do, and puts it back if it lapsed.
func (s *session) renew(ctx context.Context) {
	_, q, problem := s.findQueue(ctx, s.ticket.Queue)
	var members []cluster.Member
	if problem == nil {
		members, problem = s.companions(q)
	}
	switch {
	case problem != nil && problem.Code == control.Unavailable:
	case problem != nil && problem.Code == control.UnknownQueue:
		s.giveUp(ctx, refusal(control.Message{Type: control.Queue}, control.Problemf(control.UnknownQueue, "the queue %s has been removed", s.ticket.Queue)))
	case problem != nil && slices.Equal(s.ticket.Players(), cluster.Ticket{Members: s.party.Members}.Players()):
		s.giveUp(ctx, refusal(control.Message{Type: control.Queue}, problem))
	case !slices.Equal(s.ticket.Players(), cluster.Ticket{Members: members}.Players()):
		s.giveUp(ctx, cancelled("the party has changed"))
	}
	if s.ticket == nil {
		return
	}
	if problem = s.enqueue(ctx, false); problem != nil && problem.Code != control.Unavailable {
		s.ticket = nil
		s.outbox.message(refusal(control.Message{Type: control.Queue}, problem))
	}
}

// cancelled tells a client that it is no longer queued, though it did not cancel.
func cancelled(why string) control.Message {
	return control.Message{Type: control.Cancelled, Problem: control.Problem{Code: control.PartyChanged, Message: why}}
}

// giveUp ends the wait with a word to the client, unless a match has been found.
func (s *session) giveUp(ctx context.Context, last control.Message) {
	if withdrawn, _ := s.withdraw(ctx); withdrawn {
		s.stopWaiting(last)
	}
}

func (s *session) stopWaiting(last control.Message) {
	s.ticket, s.told = nil, control.Message{}
	s.outbox.message(last)
}

// enqueue makes sure that the player holds their ticket or a seat, and tells them
// what is new.
func (s *session) enqueue(ctx context.Context, asked bool) *control.Problem {
	for range 2 { // the first try may find only a seat in a room that is over
		held, err := s.Store.Queues.Enqueue(ctx, *s.ticket, cluster.Asker{ID: s.id, New: asked})
		if busy, ok := errors.AsType[cluster.BusyError](err); ok {
			return control.Problemf(control.Busy, "%v", busy)
		}
		switch {
		case errors.Is(err, cluster.ErrReplaced):
			return control.Problemf(control.Replaced, "you have since queued from another window or device")
		case errors.Is(err, cluster.ErrCancelled):
			s.stopWaiting(cancelled("somebody in your party has cancelled or left"))
			return nil
		case err != nil:
			return s.unavailable("queue you", err)
		case held.Ticket != "":
			if s.ticket.ID = held.Ticket; s.told.Type == "" {
				s.Bus.Hint(bus.NewTickets)
				s.hint(s.ticket.Members[1:])
			}
			s.tellQueued(ctx, held)
			return nil
		}
		assignment, err := s.assignment(ctx, held, !asked)
		if err != nil {
			return s.unavailable("queue you", err)
		}
		if assignment != nil {
			s.stopWaiting(control.Message{Type: control.Assigned, Assignment: assignment})
			return nil
		}
		s.ticket.ID, s.told = s.ticket.ID.Terms().NewID(), control.Message{}
	}
	return s.unavailable("queue you", errors.New("the player keeps being seated in rooms that are over"))
}

// tellQueued says how a player's queue stands, if that is news.
func (s *session) tellQueued(ctx context.Context, held cluster.Holding) {
	v, _ := s.catalog.view(ctx) // without it there are no figures
	q, _ := v.Queue(held.Queue)
	terms, status := held.Ticket.Terms(), v.status(held.Queue)
	estimate := status.Usual
	switch {
	case status.Unmet > 0 || slices.Contains(v.Paused, held.Queue) || terms.Group != "":
		estimate = 0
	case terms.Size >= q.MinPlayers && (estimate == 0 || estimate > q.Wait):
		estimate = q.Wait
	}
	m := control.Message{
		Type: control.Queued, Queue: held.Queue, Waiting: max(status.Waiting, terms.Size),
		EstimateMS: int((estimate + time.Second - 1).Truncate(time.Second).Milliseconds()),
	}
	if m.Queue != s.told.Queue || m.Waiting != s.told.Waiting || m.EstimateMS != s.told.EstimateMS {
		s.told = m
		s.outbox.message(m)
	}
}

// withdraw cancels the ticket that the player is on, unless another connection
// has taken it over. It reports false if a match has already been found.
func (s *session) withdraw(ctx context.Context) (bool, error) {
	held, err := s.Store.Players.Holding(ctx, s.member.ID)
	switch {
	case err != nil:
		return false, err
	case s.ticket != nil && held.Asker != s.id:
		return true, nil
	case held.Ticket == "":
		return held.Room == "" || s.told.Type == "", nil
	}
	freed, err := s.Store.Queues.Cancel(ctx, s.member.ID, held)
	for _, player := range freed {
		s.Bus.Hint(bus.Player(player))
	}
	return freed != nil, err
}

func (s *session) cancel(ctx context.Context) *control.Problem {
	withdrawn, err := s.told.Type == "", error(nil)
	if !withdrawn {
		withdrawn, err = s.withdraw(ctx)
	}
	if err != nil {
		return s.unavailable("cancel your ticket", err)
	}
	if !withdrawn {
		return control.Problemf(control.AlreadyMatched, "a match has already been found")
	}
	s.stopWaiting(control.Message{Type: control.Cancelled})
	return nil
}
