package lobby

import (
	"context"
	"slices"

	"github.com/tickyard/tickyard/gateway/internal/catalog"
	"github.com/tickyard/tickyard/gateway/internal/routing"
	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// draftAndRoute makes the ticket for a request, and says in which region it is to play.
func (d drafter) draftAndRoute(ctx context.Context, e session.Draft) session.Drafted {
	arrived := e.Transfer.Queue != "" && e.Transfer.Queue == e.Request.Queue
	if place := e.Transfer.Party; arrived && place != nil && len(d.party.Members) < place.Expect {
		return session.Drafted{Problem: control.Problemf(control.PartyChanged, "not all of your party reached the region %s", place.Region)}
	}
	ticket, problem := d.draft(ctx, e.Request, e.LastRoom)
	if problem != nil {
		return session.Drafted{Problem: problem}
	}

	regions := d.Catalog.Regions()
	ticket.Members[0].LatencyMS = regions.Plausible(e.Request.LatencyMS)
	ticket.LatencyMS = routing.Worst(ticket.Members)
	for i := range ticket.Members {
		ticket.Members[i].LatencyMS = nil // A room has no use for them, and its record is written often.
	}
	if _, listed := d.Catalog.Latest().Region(e.Request.Region); listed {
		ticket.Region = e.Request.Region
	}
	stage := routing.Asked
	if arrived {
		stage = routing.Arrived
		ticket.Waited, ticket.TurnedAway = e.Transfer.Waited, e.Transfer.TurnedAway
	}
	d.byHand = e.WasChosen || ticket.Region != ""
	route, problem := d.route(ctx, ticket, stage)
	return session.Drafted{Ticket: ticket, Route: route, Problem: problem}
}

// recheckAndRoute says whether a waiting ticket still makes sense, and whether it is to move.
func (d drafter) recheckAndRoute(ctx context.Context, ticket cluster.Ticket) session.Rechecked {
	if !d.Catalog.Regions().Down { // Otherwise the check might only wait for Redis.
		if obsolete := d.recheck(ctx, ticket); obsolete != nil {
			return session.Rechecked{Obsolete: obsolete}
		}
	}
	route, problem := d.route(ctx, ticket, routing.Waiting)
	if problem != nil {
		return session.Rechecked{Obsolete: new(queueRefusal(problem))}
	}
	return session.Rechecked{Route: route}
}

// route returns where a ticket is to go. If it cannot leave a closed region, route returns what to
// tell the player instead.
func (d drafter) route(ctx context.Context, ticket cluster.Ticket, stage routing.Stage) (routing.Route, *control.Problem) {
	regions, view := d.Catalog.Regions(), d.Catalog.Latest()
	q, _ := view.Queue(ticket.Queue)
	route := regions.Route(routing.Question{Ticket: ticket, Stage: stage, Limit: q.Reach.Limit, Starved: view.Status(q.Name).Starved})
	if route.Region == "" && !regions.Closed {
		return routing.Route{}, nil
	}
	mayLeaveSomeBehind := regions.Closed || regions.Down
	if !mayLeaveSomeBehind && slices.ContainsFunc(d.party.Members, func(m cluster.Member) bool { return m.Away }) {
		return routing.Route{}, nil
	}
	held, err := d.isHeldHere(ctx, ticket, route.Reason)
	switch {
	case held || (err != nil && !regions.Down):
		return routing.Route{}, nil // Queueing the ticket then answers the player as a single cluster would.
	case route.Region == "":
		return routing.Route{}, closedRefusal(regions, ticket)
	}
	return route, nil
}

// isHeldHere reports whether one of a ticket's players has something here that a move would lose.
func (d drafter) isHeldHere(ctx context.Context, ticket cluster.Ticket, reason control.RedirectReason) (bool, error) {
	if reason == control.FromDown {
		var cancel context.CancelFunc
		ctx, cancel = d.Scheduler.WithTimeout(ctx, catalog.Patience)
		defer cancel()
	}
	for _, player := range ticket.Players() {
		held, err := d.Store.Players.Holding(ctx, player)
		if err != nil {
			return false, err
		}
		// A client repeats its request when it reconnects, and its ticket may be here to meet others.
		isRepeat := held.Ticket != "" && held.Queue == ticket.Queue && !d.byHand
		if isRepeat && reason == control.ToBestRegion {
			return true, nil
		}
		if held.Room == "" {
			continue
		}
		room, err := d.Store.Rooms.Get(ctx, held.Room)
		if err != nil {
			return false, err
		}
		if room != nil && room.State != cluster.Ended && !room.Missed(player) {
			return true, nil
		}
	}
	return false, nil
}

// closedRefusal words why a closed region cannot send a ticket on.
func closedRefusal(regions routing.Map, ticket cluster.Ticket) *control.Problem {
	other, found := regions.FirstOpen()
	switch {
	case !found:
		return control.Problemf(control.Refused, "the region %s is closed, and no other is open", regions.Here)
	case ticket.ID.Terms().IsRematch():
		return control.Problemf(control.Refused, "the region %s is closed, so there can be no rematch; queue for a new match", regions.Here)
	case len(ticket.Members) > 1:
		return control.Problemf(control.Refused, "the region %s is closed, and not all of your party can reach another", regions.Here)
	case len(ticket.LatencyMS) > 0:
		return control.Problemf(control.Refused, "the region %s is closed, and no other that you can reach is open", regions.Here)
	}
	return elsewhere(other, "the region %s is closed; play at %s", regions.Here, other.URL)
}

// elsewhere returns a refusal that sends the player to another region. Its words are for a client
// that cannot go there by itself.
func elsewhere(region queue.Region, format string, args ...any) *control.Problem {
	problem := control.Problemf(control.WrongRegion, format, args...)
	problem.Elsewhere = &control.Region{Name: region.Name, URL: region.URL, Open: true}
	return problem
}
