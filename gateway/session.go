package gateway

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// requestTimeout bounds the work for one request.
	requestTimeout = 8 * time.Second
	// followEvery is how often a ticket and a place in a party are renewed, which is
	// also how a player hears of a change if its hint is lost.
	followEvery = cluster.TicketLease / 5
)

// A session serves one signed-in connection's requests, one at a time.
type session struct {
	*gateway
	*socket
	id     string
	member cluster.Member
	from   source
	offers *rate.Limiter
	end    context.CancelCauseFunc // with a problem, for a ban
	kicked chan *control.Problem

	party  cluster.Party   // or zero
	ticket *cluster.Ticket // nil unless the player asked for a match through this connection
	told   control.Message // the last word that they are queued, or zero if they are not
	seat   *seat           // nil unless they play through it
	next   *seat           // nil unless their room is moving

	watching bool // their last join was a spectator's

	offered  string // the last room that they were given a seat in
	lastRoom string // and the last that they finished with

	hinted        chan struct{}
	stopListening func() // nil until there is something to hear of
}

func (s *session) run(ctx context.Context, renewedToken string) {
	defer s.audience.enter(s)() // before a ban is looked for, so that none falls between
	defer s.close(ctx)
	s.welcome(ctx, renewedToken)
	follow := time.NewTicker(followEvery)
	defer follow.Stop()
	for ctx.Err() == nil {
		var hinted <-chan struct{}
		var due <-chan time.Time
		news, last := s.seat.channels()
		nextNews, nextLast := s.next.channels()
		if s.ticket != nil || s.party.Code != "" || s.told.Type != "" {
			hinted, due = s.hinted, follow.C
		}
		select {
		case m := <-s.requests:
			if s.bounded(ctx, func(ctx context.Context) { s.serve(ctx, m) }); due == nil {
				follow.Reset(followEvery)
			}
		case <-hinted:
			s.bounded(ctx, s.follow)
		case <-due:
			s.bounded(ctx, s.follow)
		case m := <-last:
			s.bounded(ctx, func(ctx context.Context) { s.streamEnded(ctx, s.seat, m) })
		case m := <-nextLast:
			s.bounded(ctx, func(ctx context.Context) { s.streamEnded(ctx, s.next, m) })
		case m := <-news:
			s.bounded(ctx, func(ctx context.Context) { s.followMove(ctx, m) })
		case m := <-nextNews:
			s.bounded(ctx, func(ctx context.Context) { s.followMove(ctx, m) })
		case why := <-s.kicked:
			if s.told.Type != "" {
				s.bounded(ctx, func(ctx context.Context) { s.giveUp(ctx, refusal(control.Message{Type: control.Queue}, why)) })
			}
		case <-ctx.Done():
		}
	}
}

// listen starts to take the player's hints.
func (s *session) listen() (err error) {
	if s.stopListening == nil {
		s.hinted = make(chan struct{}, 1)
		s.stopListening, err = s.Bus.Watch(bus.Player(s.member.ID), s.hinted)
	}
	return err
}

// follow brings the client up to date with its party, its ticket and its seat.
func (s *session) follow(ctx context.Context) {
	switch {
	case s.party.Code != "" && s.readParty(ctx) != nil:
	case s.ticket != nil:
		s.renew(ctx)
	default:
		s.followLeader(ctx)
	}
}

func (*session) bounded(ctx context.Context, work func(context.Context)) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	work(ctx)
}

func (s *session) welcome(ctx context.Context, renewedToken string) {
	m := control.Message{
		Type: control.Welcome, Protocol: control.Protocol, Capabilities: []string{control.CapabilityWebRTC},
		Player: &s.member.Player, Token: renewedToken, HeartbeatMS: int(control.Heartbeat.Milliseconds()),
	}
	// Without Redis a player is still welcome, and hears of the seat on queueing.
	ctx, cancel := context.WithTimeout(ctx, directoryPatience)
	defer cancel()
	if ban := s.banned(ctx, s.member.ID); ban != nil {
		s.end(ban.Problem())
		return
	}
	if held, err := s.Store.Players.Holding(ctx, s.member.ID); err == nil && held.Room != "" {
		m.Assignment, _ = s.assignment(ctx, held, false)
	}
	if p, err := s.Store.Parties.Renew(ctx, s.member.ID); err == nil && s.listen() == nil {
		s.party, m.Party = p, public(p)
		s.Bus.Hint(bus.Player(s.member.ID)) // the party may be queued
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
	case control.Watch:
		problem = s.watch(ctx, m)
	case control.Join:
		problem = s.join(ctx, m)
	case control.Offer:
		problem = s.offer(ctx, m)
	case control.Leave:
		problem = s.leave()
	case control.Say:
		problem = s.say(m)
	case control.PartyCreate:
		problem = s.createParty(ctx, m)
	case control.PartyJoin:
		problem = s.joinParty(ctx, m)
	case control.PartyLeave:
		problem = s.leaveParty(ctx, m)
	default:
		problem = control.Problemf(control.BadRequest, "there is no request of type %.32q", m.Type)
	}
	if problem != nil {
		s.outbox.message(refusal(m, problem))
	}
}

// close gives up the player's own ticket, so that nobody is matched with a closed
// tab; but if it is the gateway that is stopping, they will be back for it. The
// seat and the party are kept for their return, unless they asked to leave just
// before.
func (s *session) close(ctx context.Context) {
	ban, banned := errors.AsType[*control.Problem](context.Cause(ctx))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTimeout)
	defer cancel()
	if banned {
		s.expel(ctx, ban)
	}
	for len(s.requests) > 0 {
		if m := <-s.requests; m.Type == control.Leave || m.Type == control.PartyLeave {
			s.serve(ctx, m)
		}
	}
	if s.seat != nil && len(s.seat.stream.last) > 0 {
		s.finish(ctx, <-s.seat.stream.last)
	}
	s.dropSeat()
	if s.ticket != nil && s.life.Err() == nil {
		_, _ = s.withdraw(ctx) // or it lapses
	}
	if s.party.Code != "" && s.life.Err() == nil && s.Store.Parties.StepAway(ctx, s.party.Code, s.member.ID) == nil {
		s.hint(s.party.Members)
	}
	if s.stopListening != nil {
		s.stopListening()
	}
}

// assignment describes the seat that a player holds. If its room is over, it
// frees the player and returns nil, unless the seat is news to them: then they
// should hear what became of it, and joining will tell them.
func (s *session) assignment(ctx context.Context, held cluster.Holding, news bool) (*control.Assignment, error) {
	room, err := s.Store.Rooms.Get(ctx, held.Room)
	if err != nil {
		return nil, err
	}
	if room == nil || (room.State == cluster.Ended && !news) || room.Missed(s.member.ID) {
		return nil, s.Store.Players.Unseat(ctx, held.Room, s.member.ID, held.SeatTicket)
	}
	s.offered = room.Room
	return s.admission(room, token.Seat{Index: held.Seat}), nil
}

// admission signs the player's place in a room.
func (s *session) admission(room *cluster.Room, place token.Seat) *control.Assignment {
	place.Player, place.Room, place.Pod = s.member.ID, room.Room, room.Pod
	return &control.Assignment{
		Room: room.Room, Seat: place.Index, Queue: room.Queue.Name, Game: room.Queue.Game, Rated: room.Queue.Rated,
		Build: room.Build, Bundle: bundlePath(room.Bundle), Token: s.Keys.SignSeat(place),
		Watchable: room.Queue.Spectators > 0, Watching: place.Watching,
	}
}
