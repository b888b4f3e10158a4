package gateway

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// This file has what anybody may read without signing in.

// The bounds of a leaderboard's page.
const (
	maxOffset = 1_000_000
	maxLimit  = 100
)

func (g *gateway) listQueues(w http.ResponseWriter, r *http.Request) {
	view, err := g.catalog.view(r.Context())
	if err != nil {
		reply(w, http.StatusServiceUnavailable, g.unavailable("list the queues", err))
		return
	}
	list := control.QueueList{Items: []control.QueueInfo{}, Guests: !g.settings.NoGuests}
	for i, q := range view.Queues {
		info := control.QueueInfo{
			Name: q.Name, Game: q.Game, Teams: q.Teams, TeamSize: q.TeamSize, MinPlayers: q.MinPlayers, MaxPlayers: q.MaxPlayers,
			Bots: q.Bots, Rated: q.Rated, Arena: q.Arena, Paused: slices.Contains(view.Paused, q.Name), Waiting: view.statuses[i].Waiting,
		}
		if build, ok := view.build(q.Game); ok {
			info.Bundle = bundlePath(build.Bundle)
		}
		list.Items = append(list.Items, info)
	}
	reply(w, http.StatusOK, list)
}

func (g *gateway) serveLeaderboard(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	offset, badOffset := strconv.Atoi(cmp.Or(query.Get("offset"), "0"))
	limit, badLimit := strconv.Atoi(cmp.Or(query.Get("limit"), "20"))
	if badOffset != nil || badLimit != nil || offset < 0 || offset > maxOffset || limit < 1 || limit > maxLimit {
		reply(w, http.StatusBadRequest, control.Problemf(control.BadRequest, "offset must be from 0 to %d, and limit from 1 to %d", maxOffset, maxLimit))
		return
	}
	_, q, problem := g.findQueue(r.Context(), r.PathValue("queue"))
	if problem == nil && !q.Rated {
		problem = control.Problemf(control.NotFound, "the queue %s is not rated, so it has no leaderboard", q.Name)
	}
	if problem != nil {
		refuse(w, problem)
		return
	}
	if page, err := g.Store.Records.Ratings.Leaderboard(r.Context(), q.Name, offset, limit, query.Get("player")); err != nil {
		refuse(w, g.unavailable("read the leaderboard", err))
	} else {
		reply(w, http.StatusOK, page)
	}
}

// serveResult gives a result to whoever knows its id, which cannot be guessed.
func (g *gateway) serveResult(w http.ResponseWriter, r *http.Request) {
	switch result, err := g.Store.Records.Results.Get(r.Context(), r.PathValue("id")); {
	case err != nil:
		refuse(w, g.unavailable("read the result", err))
	case result == nil:
		refuse(w, control.Problemf(control.NotFound, "there is no such result: it has yet to be recorded, or is no longer kept"))
	default:
		reply(w, http.StatusOK, result)
	}
}

// refuse answers that something is missing, or cannot be read just now.
func refuse(w http.ResponseWriter, p *control.Problem) {
	if p.Code == control.Unavailable {
		reply(w, http.StatusServiceUnavailable, p)
	} else {
		reply(w, http.StatusNotFound, p)
	}
}
