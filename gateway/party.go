package gateway

import (
	"context"
	"errors"
	"reflect"
	"strings"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

func public(p cluster.Party) *control.Party {
	if p.Code == "" {
		return nil
	}
	party := &control.Party{Code: p.Code, Queue: p.Queue}
	for _, m := range p.Members {
		party.Members = append(party.Members, control.PartyMember{Player: m.Player, Team: m.Team})
	}
	return party
}

// readParty renews the player's place in their party, and tells them of a change.
func (s *session) readParty(ctx context.Context) error {
	p, err := s.Store.Parties.Renew(ctx, s.member.ID)
	if err != nil && !errors.Is(err, cluster.ErrNoParty) {
		return err
	}
	if !reflect.DeepEqual(public(p), public(s.party)) {
		s.outbox.message(control.Message{Type: control.InParty, Party: public(p)})
	}
	s.party = p
	return nil
}

func (s *session) hint(members []cluster.Member) {
	for _, m := range members {
		s.Bus.Hint(bus.Player(m.ID))
	}
}

// followLeader tells a member what has become of a ticket that is not their own.
func (s *session) followLeader(ctx context.Context) {
	switch held, err := s.Store.Players.Holding(ctx, s.member.ID); {
	case err != nil:
	case held.Ticket != "" && held.Ticket.Terms().Size > 1:
		s.tellQueued(ctx, held)
	case held.Room != "" && held.Room != s.offered:
		if assignment, _ := s.assignment(ctx, held, false); assignment != nil {
			s.stopWaiting(control.Message{Type: control.Assigned, Assignment: assignment})
		}
	case s.told.Type != "":
		s.stopWaiting(cancelled("your party has stopped waiting"))
	}
}

func (s *session) createParty(ctx context.Context, m control.Message) *control.Problem {
	me, most := s.member, control.MaxParty
	me.Data, me.Team = m.Data, m.Team
	v, game := view{}, ""
	if m.Queue != "" {
		found, q, problem := s.findQueue(ctx, m.Queue)
		if problem != nil {
			return problem
		}
		v, game, most = found, q.Game, q.MaxPlayers
	}
	if problem := checkData(v, game, me); problem != nil {
		return problem
	}
	return s.changeParty(ctx, m.ID, func() (cluster.Party, error) { return s.Store.Parties.Create(ctx, me, m.Queue, most) })
}

func (s *session) joinParty(ctx context.Context, m control.Message) *control.Problem {
	me, code := s.member, strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(m.PartyCode, "-", " ")), ""))
	me.Data, me.Team = m.Data, m.Team
	if problem := checkData(view{}, "", me); problem != nil {
		return problem
	}
	// Only wrong codes use up the allowance, but without any a right one must fail too.
	guesses := s.limits.guesses.of(s.from)
	if s.from.IsValid() && guesses.Tokens() < 1 && code != s.party.Code {
		return s.exceeded(s.limits.guesses)
	}
	problem := s.changeParty(ctx, m.ID, func() (cluster.Party, error) {
		if !cluster.ValidPartyCode(code) {
			return cluster.Party{}, cluster.ErrNoParty
		}
		return s.Store.Parties.Join(ctx, code, me)
	})
	if problem != nil && problem.Code == control.NoParty {
		guesses.Reserve()
	}
	return problem
}

func (s *session) leaveParty(ctx context.Context, m control.Message) *control.Problem {
	return s.changeParty(ctx, m.ID, func() (cluster.Party, error) { return cluster.Party{}, s.Store.Parties.Leave(ctx, s.member.ID) })
}

// changeParty makes a change, answers it, and lets the others know. A ticket that
// the player was on is no longer what they want.
func (s *session) changeParty(ctx context.Context, id int, change func() (cluster.Party, error)) *control.Problem {
	p, err := cluster.Party{}, s.listen()
	if err == nil {
		p, err = change()
	}
	switch {
	case errors.Is(err, cluster.ErrNoParty):
		s.gateway.drop("wrong_party_code")
		return control.Problemf(control.NoParty, "no party or private room has that code; it may have broken up")
	case errors.Is(err, cluster.ErrPartyFull):
		return control.Problemf(control.PartyFull, "that party or private room is full")
	case err != nil:
		return s.unavailable("change your party", err)
	}
	before := s.party
	s.party = p
	s.outbox.message(control.Message{Type: control.InParty, ID: id, Party: public(p)})
	if s.told.Type != "" && p.Code != before.Code {
		s.giveUp(ctx, cancelled("the party has changed"))
	}
	s.hint(before.Members)
	s.hint(p.Members)
	return nil
}
