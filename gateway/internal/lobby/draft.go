package lobby

import (
	"context"
	"errors"
	"slices"

	"github.com/tickyard/tickyard/gateway/internal/catalog"
	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A drafter decides what ticket a player and their party may have.
type drafter struct {
	*Services
	member cluster.Member
	party  cluster.Party // or zero
	// byHand says that the player has chosen a region by hand, or has just taken that choice back.
	byHand bool
}

// draft checks a request for a match, and returns its ticket. lastRoom is the room that the
// player has just finished with.
func (d drafter) draft(ctx context.Context, request control.Message, lastRoom string) (cluster.Ticket, *control.Problem) {
	view, q, problem := d.Catalog.Queue(ctx, request.Queue)
	if problem != nil {
		return cluster.Ticket{}, problem
	}
	if message := view.Policy.Maintenance; message != "" {
		return cluster.Ticket{}, control.Problemf(control.Refused, "%s", message)
	}
	members, problem := d.members(q)
	if problem != nil {
		return cluster.Ticket{}, problem
	}
	records, problem := d.Records.lookUp(ctx, d.lookupFor(q, members))
	if problem != nil {
		return cluster.Ticket{}, problem
	}
	members[0].Name = d.member.Name // The party has the name that moderation gave when they joined.
	if problem := d.Moderator.checkNames(ctx, members, records); problem != nil {
		return cluster.Ticket{}, problem
	}
	if request.Data != nil {
		members[0].Data = request.Data
	}
	if problem := checkData(view, q.Game, members[0]); problem != nil {
		return cluster.Ticket{}, problem
	}
	members, problem = d.Admission.admit(ctx, q, members, records, d.party.Queue != "")
	if problem != nil {
		return cluster.Ticket{}, problem
	}

	ticket := cluster.Ticket{Queue: q.Name, Members: members}
	terms := cluster.Terms{Size: len(members)}
	switch {
	case d.party.Queue != "":
		terms.Group = cluster.PrivateGroup(d.party.Code)
		terms.Expect = len(members)
	case request.Rematch != "":
		finishers, problem := d.finishers(ctx, request.Rematch, q, lastRoom)
		if problem != nil {
			return cluster.Ticket{}, problem
		}
		if keepTeam(members, finishers) {
			terms.Group = request.Rematch
			terms.Expect = max(len(finishers), q.MinPlayers)
		}
	}
	if q.Rated {
		terms.Skill = meanSkill(records)
	}
	ticket.ID = terms.NewID()
	return ticket, nil
}

// lookupFor asks for all that a ticket needs from the records store, which may be far away.
func (d drafter) lookupFor(q queue.Queue, members []cluster.Member) store.Lookup {
	lookup := store.Lookup{Players: cluster.Ticket{Members: members}.Players(), Profiles: d.Admission.hasHook(q)}
	if q.Rated {
		lookup.Ladder = q.Name
	}
	return lookup
}

// recheck returns what to tell the client if its ticket no longer fits its queue or its
// party, and otherwise nil.
func (d drafter) recheck(ctx context.Context, ticket cluster.Ticket) *control.Message {
	_, q, problem := d.Catalog.Queue(ctx, ticket.Queue)
	var members []cluster.Member
	if problem == nil {
		members, problem = d.members(q)
	}
	isFor := func(members []cluster.Member) bool {
		return slices.Equal(ticket.Players(), cluster.Ticket{Members: members}.Players())
	}
	switch {
	case problem == nil && isFor(members):
		return nil
	case problem != nil && problem.Code == control.Unavailable:
		return nil
	case problem != nil && problem.Code == control.UnknownQueue:
		return new(queueRefusal(control.Problemf(control.UnknownQueue, "the queue %s has been removed", ticket.Queue)))
	case problem != nil && isFor(d.party.Members):
		return new(queueRefusal(problem))
	default:
		return new(session.Cancellation("the party has changed"))
	}
}

// members returns who would be on the player's ticket, if they fit a queue.
func (d drafter) members(q queue.Queue) ([]cluster.Member, *control.Problem) {
	party := d.party
	size := len(party.Members)
	private := party.Queue != ""
	// The queue may have been changed since the host chose.
	_, notOffered := q.CheckSetup(party.Setup())
	q = q.WithSetup(party.Setup())
	switch {
	case party.Code == "":
		return []cluster.Member{d.member}, nil
	case party.Members[0].ID != d.member.ID:
		return nil, control.Problemf(control.NotLeader, "only %s can start; leave the party to play alone", party.Members[0].Name)
	case private && party.Queue != q.Name:
		return nil, control.Problemf(control.PartyUnfit, "this private room plays %s; leave it to play %s", party.Queue, q.Name)
	case notOffered != nil:
		return nil, control.Problemf(control.BadSetup, "%v", notOffered)
	case !private && size > q.TeamSize:
		return nil, control.Problemf(control.PartyUnfit, "a team in %s has room for %d, and your party has %d; make a private room instead", q.Name, q.TeamSize, size)
	case size > q.MaxPlayers:
		return nil, control.Problemf(control.PartyUnfit, "a match of %s has room for %d, and you are %d", q.Name, q.MaxPlayers, size)
	case private && size < q.MinPlayers && !q.Bots:
		return nil, control.Problemf(control.PartyUnfit, "a match of %s needs %d players, and you are %d", q.Name, q.MinPlayers, size)
	case !private && size == q.MaxPlayers && q.NeedsOpponents():
		return nil, control.Problemf(control.PartyUnfit, "your party would fill a match of %s, with nobody to play; make a private room instead", q.Name)
	}
	// A private room may start with a member away: its host can see who is there, and no
	// rating is at stake.
	away := slices.IndexFunc(party.Members, func(m cluster.Member) bool { return m.Away })
	if away >= 0 && !private {
		return nil, control.Problemf(control.Busy, "%s has lost their connection", party.Members[away].Name)
	}
	return slices.Clone(party.Members), nil
}

// checkData refuses player data that a game would not take. A game of "" takes any.
func checkData(view catalog.View, game string, m cluster.Member) *control.Problem {
	if len(m.Data) > control.MaxData {
		return control.Problemf(control.BadData, "the player data takes %d bytes; the most is %d", len(m.Data), control.MaxData)
	}
	build, known := view.Build(game)
	if !known {
		return nil
	}
	settings := m.Settings(build.PlayerData)
	fromClient, fromToken := settings[0], settings[1]
	if err := build.PlayerData.Check(fromClient); err != nil {
		return control.Problemf(control.BadData, "%v", err)
	}
	if err := build.PlayerData.Check(fromToken); err != nil {
		return control.Problemf(control.BadData, "in your token, %v", err)
	}
	return nil
}

// finishers returns the people who stayed to the end of a match, if the player is one of them.
func (d drafter) finishers(ctx context.Context, roomID string, q queue.Queue, lastRoom string) ([]control.Standing, *control.Problem) {
	room, err := d.Store.Rooms.Get(ctx, roomID)
	if room != nil && room.State != cluster.Ended && roomID == lastRoom {
		err = errors.New("its pod has yet to record the result")
	}
	if err != nil {
		return nil, d.Report.Unavailable("find that match", err)
	}
	var finishers []control.Standing
	if room != nil && room.Queue.Name == q.Name {
		finishers = finishersOf(room)
	}
	if teamOf(d.member.ID, finishers) == nil {
		return nil, control.Problemf(control.NotFound, "you did not finish a match of %s in that room", q.Name)
	}
	return finishers, nil
}

// finishersOf returns the people who stayed to the end of a room's match.
func finishersOf(room *cluster.Room) []control.Standing {
	if room.Outcome.Result == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(room.Outcome.Result.Standings), func(s control.Standing) bool { return s.Bot || s.Left })
}

// teamOf returns a player's team in a match, or nil if they are not in its standings.
func teamOf(player string, standings []control.Standing) *int {
	i := slices.IndexFunc(standings, func(s control.Standing) bool { return s.Player == player })
	if i < 0 {
		return nil
	}
	return &standings[i].Team
}

// keepTeam gives a ticket's members the team that they finished a match on. It reports false
// if they were not all on one. Such a party queues as usual, and so stays whole.
func keepTeam(members []cluster.Member, finishers []control.Standing) bool {
	leaders := teamOf(members[0].ID, finishers)
	for _, m := range members {
		team := teamOf(m.ID, finishers)
		if team == nil || *team != *leaders {
			return false
		}
	}
	for i := range members {
		members[i].Team = leaders
	}
	return true
}

func meanSkill(records []store.PlayerRecord) (mean float64) {
	for _, record := range records {
		mean += record.Skill / float64(len(records))
	}
	return mean
}
