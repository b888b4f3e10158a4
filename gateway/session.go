package gateway

import (
	"context"
	"time"

	"github.com/tickyard/tickyard/internal/control"
	"github.com/tickyard/tickyard/internal/store"
	"github.com/tickyard/tickyard/internal/token"
)

// requestTimeout bounds the work for one request.
const requestTimeout = 8 * time.Second

// A session serves one signed-in connection's requests, one at a time.
type session struct {
	*gateway
	*socket
	id     string
	player control.Player

	wait *wait // nil unless the player is queued through this connection
	seat *seat // nil unless they play through it
}

func (s *session) run(ctx context.Context) {
	s.welcome(ctx)
	for {
		var hinted <-chan struct{}
		var renew <-chan time.Time
		var last <-chan control.Message
		if s.wait != nil {
			hinted, renew = s.wait.hinted, s.wait.renew.C
		}
		if s.seat != nil {
			last = s.seat.stream.last
		}
		select {
		case m := <-s.requests:
			s.bounded(ctx, func(ctx context.Context) { s.serve(ctx, m) })
		case <-hinted:
			s.bounded(ctx, s.renew)
		case <-renew:
			s.bounded(ctx, s.renew)
		case m := <-last:
			s.bounded(ctx, func(ctx context.Context) { s.finish(ctx, m) })
		case <-ctx.Done():
			s.close(ctx)
			return
		}
	}
}

func (*session) bounded(ctx context.Context, work func(context.Context)) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	work(ctx)
}

func (s *session) welcome(ctx context.Context) {
	m := control.Message{
		Type: control.Welcome, Protocol: control.Protocol, Capabilities: []string{control.CapabilityWebRTC},
		Player: &s.player, HeartbeatMS: int(control.Heartbeat.Milliseconds()),
	}
	// Without Redis a player is still welcome, and hears of the seat on queueing.
	if held, err := s.Store.Holding(ctx, s.player.ID); err == nil && held.Room != "" {
		m.Assignment, _ = s.assignment(ctx, held, false)
	}
	s.outbox.message(m)
}

func (s *session) serve(ctx context.Context, m control.Message) {
	var problem *control.Problem
	switch m.Type {
	case control.Pong:
	case control.Queue:
		problem = s.queue(ctx, m)
	case control.Cancel:
		problem = s.cancel(ctx)
	case control.Join:
		problem = s.join(ctx, m)
	case control.Offer:
		problem = s.offer(ctx, m)
	case control.Leave:
		problem = s.leave()
	default:
		problem = control.Problemf(control.BadRequest, "there is no request of type %.32q", m.Type)
	}
	if problem != nil {
		s.outbox.message(refusal(m, problem))
	}
}

// close gives up the ticket, so that nobody is matched with a closed tab. The
// seat is kept for the player's return, unless they asked to leave just before.
func (s *session) close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTimeout)
	defer cancel()
	for len(s.requests) > 0 {
		if m := <-s.requests; m.Type == control.Leave {
			_ = s.leave()
		}
	}
	if s.seat != nil && len(s.seat.stream.last) > 0 {
		s.finish(ctx, <-s.seat.stream.last)
	}
	s.dropSeat()
	_, _ = s.withdraw(ctx) // or it lapses
	s.stopWaiting()
}

// assignment describes the seat that a player holds. If its room is over, it
// frees the player and returns nil, unless the seat is news to them: then they
// should hear what became of it, and joining will tell them.
func (s *session) assignment(ctx context.Context, held store.Holding, news bool) (*control.Assignment, error) {
	room, err := s.Store.Room(ctx, held.Room)
	if err != nil {
		return nil, err
	}
	if room == nil || (room.State == store.Ended && !news) {
		return nil, s.Store.Unseat(ctx, s.player.ID, held.Room)
	}
	return &control.Assignment{
		Room: room.Room, Seat: held.Seat, Queue: room.Queue.Name, Game: room.Queue.Game,
		Build: room.Build, Bundle: bundlePath(room.Bundle),
		Token: s.Keys.SignSeat(token.Seat{Player: s.player.ID, Room: room.Room, Index: held.Seat}),
	}, nil
}
