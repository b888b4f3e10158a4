package lobby

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/gateway/internal/catalog"
	"github.com/tickyard/tickyard/gateway/internal/routing"
	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// NewRedirectCounter registers the count of redirects. Each reason starts at 0, or a rate would miss its first.
func NewRedirectCounter(r prometheus.Registerer) *prometheus.CounterVec {
	redirects := metric.Counters(r, "gateway_redirects_total", "Players sent to another region, by reason.", "reason")
	for _, reason := range []control.RedirectReason{control.ToBestRegion, control.ToOtherPlayers, control.FromClosed, control.FromFull, control.FromDown} {
		redirects.WithLabelValues(string(reason))
	}
	return redirects
}

// A traveller is a visitor who is leaving for another region, or has just come from one.
type traveller struct{ *Visitor }

// relocate withdraws the player's ticket, and sends them and their party to another region.
func (v traveller) relocate(ctx context.Context, e session.Relocate) session.Relocated {
	transfer := cluster.Transfer{Queue: e.Ticket.Queue, Waited: e.Ticket.Waited, TurnedAway: e.Ticket.TurnedAway}
	if e.Route.Reason != control.ToBestRegion && e.Route.Reason != control.ToOtherPlayers {
		here := v.Catalog.Regions().Here
		if !slices.Contains(transfer.TurnedAway, here) {
			transfer.TurnedAway = append(slices.Clone(transfer.TurnedAway), here)
		}
	}
	// Without Redis a lone player can still go. Their ticket expires.
	mayGoAnyway := e.Route.Reason == control.FromDown && e.Party.Code == ""
	if mayGoAnyway {
		var cancel context.CancelFunc
		ctx, cancel = v.Scheduler.WithTimeout(ctx, catalog.Patience)
		defer cancel()
	}
	left, err := v.leaveQueue(ctx, e, &transfer)
	switch {
	case err != nil && !mayGoAnyway:
		return session.Relocated{Err: err}
	case err == nil && !left:
		return session.Relocated{}
	case e.Party.Code == "":
		return v.redirect(e.Route, transfer)
	}

	present := slices.DeleteFunc(slices.Clone(e.Party.Members), func(m cluster.Member) bool { return m.Away })
	move := cluster.PartyMove{Region: e.Route.Region, Reason: e.Route.Reason, Expect: len(present)}
	if err := v.Store.Parties.Move(ctx, e.Party.Code, move); err != nil {
		return session.Relocated{Err: err}
	}
	v.hint(e.Party.Members[1:])
	return v.followParty(ctx, e.Party.Code, transfer)
}

// leaveQueue cancels any ticket that the player has here, and notes in a transfer how long it has
// waited. It reports false if the ticket has been matched, or another connection has taken it over.
func (v traveller) leaveQueue(ctx context.Context, e session.Relocate, transfer *cluster.Transfer) (left bool, _ error) {
	held, err := v.Store.Players.Holding(ctx, v.Member.ID)
	switch {
	case err != nil:
		return false, err
	case !e.Asked && (held.Room != "" || (held.Ticket != "" && held.Asker != v.ConnectionID)):
		return false, nil
	case held.Ticket == "":
		return true, nil
	}
	if held.Queue == transfer.Queue {
		waited, err := v.Store.Queues.Waited(ctx, held)
		if err != nil {
			return false, err
		}
		transfer.Waited = max(transfer.Waited, waited)
	}
	freed, err := v.Store.Queues.Cancel(ctx, v.Member.ID, held)
	return freed != nil, err
}

// followParty sends the player after their party, which has moved.
func (v traveller) followParty(ctx context.Context, code string, transfer cluster.Transfer) session.Relocated {
	place, err := v.Store.Parties.Depart(ctx, code, v.Member.ID)
	if err != nil {
		return session.Relocated{Err: err}
	}
	transfer.Party = &place
	return v.redirect(routing.Route{Region: place.Region, Reason: place.Reason}, transfer)
}

func (v traveller) redirect(route routing.Route, transfer cluster.Transfer) session.Relocated {
	region, listed := v.Catalog.Regions().Other(route.Region)
	if !listed {
		return session.Relocated{Err: errors.New("the region " + route.Region + " is no longer listed")}
	}
	payload, _ := json.Marshal(transfer) // Its raw parts came from JSON.
	v.Redirects.WithLabelValues(string(route.Reason)).Inc()
	return session.Relocated{Redirect: &control.Message{
		Type: control.Redirect, Region: region.Name, URL: region.URL, Reason: route.Reason,
		Transfer: v.Keys.SignTransfer(v.Member.ID, payload),
	}}
}
