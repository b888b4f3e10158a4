package gateway

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

func (g *gateway) findQueue(ctx context.Context, name string) (view, queue.Queue, *control.Problem) {
	v, err := g.catalog.viewWith(ctx, func(v view) bool {
		q, _ := v.Queue(name)
		_, runs := v.build(q.Game)
		return runs
	})
	if err == nil && len(v.Queues) == 0 {
		err = errors.New("no matchmaker has stored any queues")
	}
	if err != nil {
		return v, queue.Queue{}, g.unavailable("find the queue", err)
	}
	q, ok := v.Queue(name)
	if !ok {
		return v, q, control.Problemf(control.UnknownQueue, "there is no queue %.40q; there is %s", name, strings.Join(v.Names(), ", "))
	}
	return v, q, nil
}

// draft checks a request for a match, and returns its ticket.
func (s *session) draft(ctx context.Context, m control.Message) (cluster.Ticket, *control.Problem) {
	v, q, problem := s.findQueue(ctx, m.Queue)
	if problem != nil {
		return cluster.Ticket{}, problem
	}
	members, problem := s.companions(q)
	if problem != nil {
		return cluster.Ticket{}, problem
	}
	if m.Data != nil {
		members[0].Data = m.Data
	}
	if problem := checkData(v, q.Game, members[0]); problem != nil {
		return cluster.Ticket{}, problem
	}
	t, terms := cluster.Ticket{Queue: q.Name, Members: members}, cluster.Terms{Size: len(members)}
	if s.party.Queue != "" {
		terms.Group, terms.Expect = cluster.PrivateGroup(s.party.Code), len(members)
	} else if m.Rematch != "" {
		problem = s.planRematch(ctx, m.Rematch, q, t, &terms)
	}
	if problem == nil && q.Rated {
		contenders, err := s.Store.Records.Ratings.Contenders(ctx, q.Name, t.Players()...)
		for _, c := range contenders {
			terms.Skill += c.Mu / float64(len(contenders))
		}
		if err != nil {
			problem = s.unavailable("read your rating", err)
		}
	}
	t.ID = terms.NewID()
	return t, problem
}

// companions returns who would be on the player's ticket, if they fit a queue.
func (s *session) companions(q queue.Queue) ([]cluster.Member, *control.Problem) {
	p, size := s.party, len(s.party.Members)
	switch {
	case p.Code == "":
		return []cluster.Member{s.member}, nil
	case p.Members[0].ID != s.member.ID:
		return nil, control.Problemf(control.NotLeader, "only %s can start; leave the party to play alone", p.Members[0].Name)
	case p.Queue != "" && p.Queue != q.Name:
		return nil, control.Problemf(control.PartyUnfit, "this private room plays %s; leave it to play %s", p.Queue, q.Name)
	case p.Queue == "" && size > q.TeamSize:
		return nil, control.Problemf(control.PartyUnfit, "a team in %s has room for %d, and your party has %d; make a private room instead", q.Name, q.TeamSize, size)
	case size > q.MaxPlayers:
		return nil, control.Problemf(control.PartyUnfit, "a match of %s has room for %d, and you are %d", q.Name, q.MaxPlayers, size)
	case p.Queue != "" && size < q.MinPlayers && !q.Bots:
		return nil, control.Problemf(control.PartyUnfit, "a match of %s needs %d players, and you are %d", q.Name, q.MinPlayers, size)
	case p.Queue == "" && size == q.MaxPlayers && q.NeedsOpponents():
		return nil, control.Problemf(control.PartyUnfit, "your party would fill a match of %s, with nobody to play; make a private room instead", q.Name)
	}
	// A private room's host can see who is there, and nothing is at stake.
	if i := slices.IndexFunc(p.Members, func(m cluster.Member) bool { return m.Away }); i >= 0 && p.Queue == "" {
		return nil, control.Problemf(control.Busy, "%s has lost their connection", p.Members[i].Name)
	}
	return slices.Clone(p.Members), nil
}

// checkData refuses player data that a game would not take. A game of "" takes any.
func checkData(v view, game string, m cluster.Member) *control.Problem {
	if len(m.Data) > control.MaxData {
		return control.Problemf(control.BadData, "the player data takes %d bytes; the most is %d", len(m.Data), control.MaxData)
	}
	build, known := v.build(game)
	for i, settings := range m.Settings(build.PlayerData) {
		if err := build.PlayerData.Check(settings); known && err != nil {
			return control.Problemf(control.BadData, "%s%v", [...]string{"", "in your token, "}[i], err)
		}
	}
	return nil
}

// planRematch makes a ticket one of a finished match's group, on the same teams.
func (s *session) planRematch(ctx context.Context, id string, q queue.Queue, t cluster.Ticket, terms *cluster.Terms) *control.Problem {
	room, err := s.Store.Rooms.Get(ctx, id)
	if err != nil {
		return s.unavailable("find that match", err)
	}
	if room != nil && room.State != cluster.Ended && s.lastRoom == id {
		return s.unavailable("find that match", errors.New("its pod has yet to record the result"))
	}
	var stayed []control.Standing
	if room != nil && room.Outcome.Result != nil && room.Queue.Name == q.Name {
		stayed = slices.DeleteFunc(room.Outcome.Result.Standings, func(s control.Standing) bool { return s.Bot || s.Left })
	}
	var team *int
	for i, m := range t.Members {
		switch at := slices.IndexFunc(stayed, func(s control.Standing) bool { return s.Player == m.ID }); {
		case at < 0 && i == 0:
			return control.Problemf(control.NotFound, "you did not finish a match of %s in that room", q.Name)
		case at < 0 || (i > 0 && stayed[at].Team != *team):
			return nil // a party that was not one team then queues as usual, and so stays whole
		default:
			team = &stayed[at].Team
			t.Members[i].Team = team
		}
	}
	terms.Group, terms.Expect = id, max(len(stayed), q.MinPlayers)
	return nil
}
