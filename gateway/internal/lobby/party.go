package lobby

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/tickyard/tickyard/gateway/internal/catalog"
	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A GuessLimit bounds the wrong party codes that come from one address.
type GuessLimit interface {
	// Check returns a refusal if no guess is left, and otherwise nil.
	Check() *control.Problem
	// Spend uses up one guess.
	Spend()
}

func (v *Visitor) readParty(ctx context.Context) session.PartyRead {
	party, err := v.Store.Parties.Renew(ctx, v.Member.ID)
	switch {
	case errors.Is(err, cluster.ErrNoParty):
		return session.PartyRead{}
	case err != nil:
		return session.PartyRead{Err: err}
	}
	return session.PartyRead{Party: party}
}

func (v *Visitor) changeParty(ctx context.Context, e session.ChangeParty) session.PartyChanged {
	me := v.self()
	me.Data = e.Request.Data
	me.Team = e.Request.Team
	me.LatencyMS = v.Catalog.Regions().Plausible(e.Request.LatencyMS)

	var changed session.PartyChanged
	if e.Request.Type == control.PartyCreate || e.Request.Type == control.PartyJoin {
		me, changed.Problem = v.Moderator.checkName(ctx, me)
		if changed.Problem != nil {
			return changed
		}
	}
	switch e.Request.Type {
	case control.PartyCreate:
		changed.Party, changed.Problem = v.createParty(ctx, me, e.Request)
	case control.PartyJoin:
		changed.Party, changed.Problem = v.joinParty(ctx, me, e.Request, e.Before)
	case control.PartySetup:
		changed.Party, changed.Problem = v.setUpRoom(ctx, e.Request.Setup)
	case control.PartyRename:
		changed = partyMember{v}.rename(ctx, e.Request.Name)
	case control.PartyRemove:
		changed.Party, changed.Problem = partyMember{v}.remove(ctx, e.Request.Member)
	default:
		changed.Problem = v.partyProblem(v.Store.Parties.Leave(ctx, me.ID))
	}
	if changed.Problem == nil {
		v.hint(e.Before.Members)
		v.hint(changed.Party.Members)
	}
	return changed
}

// createParty makes a party, or a private room if a queue is named.
func (v *Visitor) createParty(ctx context.Context, me cluster.Member, request control.Message) (cluster.Party, *control.Problem) {
	var view catalog.View
	var game string
	maxMembers := control.MaxParty
	if request.Queue != "" {
		found, q, problem := v.Catalog.Queue(ctx, request.Queue)
		if problem != nil {
			return cluster.Party{}, problem
		}
		me.Setup, problem = readSetup(q, request.Setup)
		if problem != nil {
			return cluster.Party{}, problem
		}
		view, game, maxMembers = found, q.Game, q.MaxPlayers
	}
	if problem := checkData(view, game, me); problem != nil {
		return cluster.Party{}, problem
	}
	if problem := v.Admission.admitToRoom(ctx, request.Queue, me); problem != nil {
		return cluster.Party{}, problem
	}
	party, err := v.Store.Parties.Create(ctx, v.homeRegion(), me, request.Queue, maxMembers)
	return party, v.partyProblem(err)
}

// homeRegion returns the region that the codes of new parties name, or "" if none are listed.
func (v *Visitor) homeRegion() string {
	if len(v.Catalog.Regions().Regions) == 0 {
		return ""
	}
	return v.Region
}

func (v *Visitor) joinParty(ctx context.Context, me cluster.Member, request control.Message, current cluster.Party) (cluster.Party, *control.Problem) {
	code, home := cluster.ReadPartyCode(request.PartyCode, append(v.Catalog.Latest().RegionNames(), v.Region))
	if problem := checkData(catalog.View{}, "", me); problem != nil {
		return cluster.Party{}, problem
	}
	// Only a wrong code uses up a guess. With none left a right code must fail too, or the
	// refusals would still tell the two apart.
	if v.Guesses != nil && (code == "" || code != current.Code) {
		if problem := v.Guesses.Check(); problem != nil {
			return cluster.Party{}, problem
		}
	}
	if problem := v.Admission.admitByCode(ctx, code, me); problem != nil {
		return cluster.Party{}, problem
	}
	party, err := cluster.Party{}, cluster.ErrNoParty
	if code != "" {
		me.Setup = keptSetup(me.ID, code, current)
		party, err = v.Store.Parties.Join(ctx, code, me)
	}
	if !errors.Is(err, cluster.ErrNoParty) {
		return party, v.partyProblem(err)
	}
	if v.Guesses != nil { // A code that is sent on costs a guess too, since its party might have moved here.
		v.Guesses.Spend()
	}
	if problem := v.findPartyElsewhere(ctx, code, home, request.Redirected); problem != nil {
		return cluster.Party{}, problem
	}
	return party, v.partyProblem(err)
}

// findPartyElsewhere returns the refusal that sends a player on toward a party that is not in this
// region, or nil if no other can have it. The way starts in the party's home, and follows its moves.
func (v *Visitor) findPartyElsewhere(ctx context.Context, code, home string, redirected bool) *control.Problem {
	regions := v.Catalog.Regions()
	if code == "" || len(regions.Regions) == 0 {
		return nil
	}
	next, err := v.Store.Parties.MovedTo(ctx, code)
	if err != nil {
		return v.Report.Unavailable("change your party", err)
	}
	if next == "" && !redirected {
		next = home
	}
	if region, found := regions.Other(next); found {
		return elsewhere(region, "that party is in the region %s; join it at %s", region.Name, region.URL)
	}
	return nil
}

// partyProblem returns what to tell a player whose change to a party gave err, or nil.
func (v *Visitor) partyProblem(err error) *control.Problem {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, cluster.ErrNoParty):
		v.Report.Drop("wrong_party_code")
		return control.Problemf(control.NoParty, "no party or private room has that code; it may have broken up")
	case errors.Is(err, cluster.ErrPartyFull):
		return control.Problemf(control.PartyFull, "that party or private room is full")
	default:
		return v.Report.Unavailable("change your party", err)
	}
}

// depart makes a closing session's last change to its party. If that fails, the player's
// place in the party expires.
func (v *Visitor) depart(ctx context.Context, e session.Depart) {
	var err error
	if e.ForGood {
		err = v.Store.Parties.Leave(ctx, v.Member.ID)
	} else {
		err = v.Store.Parties.StepAway(ctx, e.Party.Code, v.Member.ID)
	}
	if err == nil {
		v.hint(e.Party.Members)
	}
}

// setUpRoom replaces what the host of a private room has chosen.
func (v *Visitor) setUpRoom(ctx context.Context, text json.RawMessage) (cluster.Party, *control.Problem) {
	read := v.readParty(ctx)
	party := read.Party
	switch {
	case read.Err != nil:
		return cluster.Party{}, v.Report.Unavailable("set up your room", read.Err)
	case party.Queue == "":
		return cluster.Party{}, control.Problemf(control.NoParty, "you are not in a private room")
	case party.Members[0].ID != v.Member.ID:
		return cluster.Party{}, control.Problemf(control.NotLeader, "only %s can set up this room", party.Members[0].Name)
	}
	_, q, problem := v.Catalog.Queue(ctx, party.Queue)
	if problem != nil {
		return cluster.Party{}, problem
	}
	host := party.Members[0]
	host.Setup, problem = readSetup(q, text)
	if problem != nil {
		return cluster.Party{}, problem
	}
	party, err := v.Store.Parties.Join(ctx, party.Code, host)
	return party, v.partyProblem(err)
}
