package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/tickyard/tickyard/internal/bus"
	"github.com/tickyard/tickyard/internal/control"
	"github.com/tickyard/tickyard/internal/store"
	"github.com/tickyard/tickyard/internal/token"
)

// renewEvery is how often a waiting player's ticket is renewed, which is also
// how they hear of a seat if the hint is lost.
const renewEvery = store.TicketLease / 5

// A wait is a player's time in a queue.
type wait struct {
	ticket store.Ticket
	hinted chan struct{}
	renew  *time.Ticker
	stop   func()
}

func (s *session) queue(ctx context.Context, m control.Message) *control.Problem {
	if problem := s.checkRequest(ctx, m); problem != nil {
		return problem
	}
	// A ticket for something else gives way, unless it is already matched.
	held, err := s.Store.Holding(ctx, s.player.ID)
	if t := held.Ticket; err == nil && t != nil && (t.Queue != m.Queue || !sameJSON(t.Data, m.Data)) {
		_, err = s.Store.Cancel(ctx, *t)
	}
	if err == nil {
		err = s.startWaiting(store.Ticket{Queue: m.Queue, Player: s.player, Data: m.Data})
	}
	if err == nil {
		err = s.enqueue(ctx, true)
	}
	if err != nil {
		s.stopWaiting()
		return s.unavailable("queue you", err)
	}
	return nil
}

func sameJSON(a, b json.RawMessage) bool {
	compactA, _ := json.Marshal(a)
	compactB, _ := json.Marshal(b)
	return string(compactA) == string(compactB)
}

func (s *session) checkRequest(ctx context.Context, m control.Message) *control.Problem {
	v, err := s.catalog.viewWith(ctx, func(v view) bool { _, ok := v.queue(m.Queue); return ok })
	if err == nil && len(v.queues) == 0 {
		err = errors.New("no matchmaker has stored any queues")
	}
	if err != nil {
		return s.unavailable("queue you", err)
	}
	q, ok := v.queue(m.Queue)
	if !ok {
		var names []string
		for _, q := range v.queues {
			names = append(names, q.Name)
		}
		return control.Problemf(control.UnknownQueue, "there is no queue %.40q; there is %s", m.Queue, strings.Join(names, ", "))
	}
	if len(m.Data) > control.MaxData {
		return control.Problemf(control.BadData, "the player data takes %d bytes; the most is %d", len(m.Data), control.MaxData)
	}
	if build, ok := v.build(q.Game); ok && m.Data != nil {
		var settings any
		if err = json.Unmarshal(m.Data, &settings); err == nil {
			err = build.PlayerData.Check(settings)
		}
	}
	if err != nil {
		return control.Problemf(control.BadData, "%v", err)
	}
	return nil
}

func (s *session) startWaiting(t store.Ticket) error {
	s.stopWaiting()
	hinted := make(chan struct{}, 1)
	stop, err := s.Bus.Watch(bus.Seated(s.player.ID), hinted)
	if err == nil {
		s.wait = &wait{t, hinted, time.NewTicker(renewEvery), stop}
	}
	return err
}

func (s *session) stopWaiting() {
	if s.wait != nil {
		s.wait.renew.Stop()
		s.wait.stop()
		s.wait = nil
	}
}

// renew keeps the player queued. If Redis is away, the next one will do, and
// makes a new ticket if the old one lapsed.
func (s *session) renew(ctx context.Context) {
	name := s.wait.ticket.Queue
	v, _ := s.catalog.view(ctx)
	if _, ok := v.queue(name); !ok && len(v.queues) > 0 {
		if withdrawn, _ := s.withdraw(ctx); withdrawn {
			s.endWait(control.Problemf(control.UnknownQueue, "the queue %s has been removed", name))
			return
		}
	}
	_ = s.enqueue(ctx, false)
}

func (s *session) endWait(why *control.Problem) {
	s.stopWaiting()
	s.outbox.message(refusal(control.Message{Type: control.Queue}, why))
}

// enqueue makes sure that the player holds a ticket or a seat, and tells them
// what is new, or where they stand if they have just asked.
func (s *session) enqueue(ctx context.Context, asked bool) error {
	for range 2 { // the first try may find only a seat in a room that is over
		wanted := s.wait.ticket
		wanted.ID = token.NewID()
		held, err := s.Store.Enqueue(ctx, wanted, store.Asker{ID: s.id, New: asked})
		if err != nil {
			return err
		}
		if held.Asker != s.id {
			s.endWait(control.Problemf(control.Replaced, "you have since queued from another window or device"))
			return nil
		}
		if t := held.Ticket; t != nil {
			if t.ID == wanted.ID {
				s.Bus.Hint(bus.NewTickets)
			}
			if s.wait.ticket = *t; asked || t.Queue != wanted.Queue {
				s.outbox.message(control.Message{Type: control.Queued, Queue: t.Queue})
			}
			return nil
		}
		assignment, err := s.assignment(ctx, held, !asked)
		if err != nil {
			return err
		}
		if assignment != nil {
			s.stopWaiting()
			s.outbox.message(control.Message{Type: control.Assigned, Assignment: assignment})
			return nil
		}
	}
	return errors.New("the player keeps being seated in rooms that are over")
}

// withdraw cancels the ticket, unless it is now another connection's. It
// reports false if a match has already been found.
func (s *session) withdraw(ctx context.Context) (bool, error) {
	if s.wait == nil {
		return true, nil
	}
	held, err := s.Store.Holding(ctx, s.player.ID)
	if err != nil || held.Asker != s.id {
		return err == nil, err
	}
	return s.Store.Cancel(ctx, s.wait.ticket)
}

func (s *session) cancel(ctx context.Context) *control.Problem {
	withdrawn, err := s.withdraw(ctx)
	if err != nil {
		return s.unavailable("cancel your ticket", err)
	}
	if !withdrawn {
		return control.Problemf(control.AlreadyMatched, "a match has already been found")
	}
	s.stopWaiting()
	s.outbox.message(control.Message{Type: control.Cancelled})
	return nil
}
