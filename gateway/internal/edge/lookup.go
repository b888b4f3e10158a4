package edge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/tickyard/tickyard/gateway/internal/catalog"
	"github.com/tickyard/tickyard/gateway/internal/report"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/store/ratings"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A lookupHandler serves what anybody may read without signing in.
type lookupHandler struct {
	catalog  *catalog.Catalog
	store    *store.Store
	report   *report.Reporter
	noGuests bool
}

// The bounds of a leaderboard's page.
const (
	maxOffset = 1_000_000
	maxLimit  = 100
)

func (h lookupHandler) listQueues(w http.ResponseWriter, r *http.Request) {
	view, err := h.catalog.View(r.Context())
	if err != nil {
		reply(w, http.StatusServiceUnavailable, h.report.Unavailable("list the queues", err))
		return
	}
	list := control.QueueList{Items: []control.QueueInfo{}, Guests: !h.noGuests, Maintenance: view.Policy.Maintenance}
	for _, q := range view.Queues {
		info := control.QueueInfo{
			Name: q.Name, Game: q.Game, Teams: q.Teams, TeamSize: q.TeamSize, MinPlayers: q.MinPlayers, MaxPlayers: q.MaxPlayers,
			Bots: q.Bots, Rated: q.Rated, Arena: q.Arena, Paused: slices.Contains(view.Paused, q.Name), Waiting: view.Status(q.Name).Waiting,
			Host: q.Host, ChatOff: !view.Policy.AllowsChat(q.Name),
		}
		if build, ok := view.Build(q.Game); ok {
			info.Bundle = catalog.BundlePath(build.Bundle)
		}
		list.Items = append(list.Items, info)
	}
	reply(w, http.StatusOK, list)
}

func (h lookupHandler) serveLeaderboard(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	offset, offsetOK := parseInRange(cmp.Or(query.Get("offset"), "0"), 0, maxOffset)
	limit, limitOK := parseInRange(cmp.Or(query.Get("limit"), "20"), 1, maxLimit)
	if !offsetOK || !limitOK {
		reply(w, http.StatusBadRequest, control.Problemf(control.BadRequest, "offset must be from 0 to %d, and limit from 1 to %d", maxOffset, maxLimit))
		return
	}
	view, q, problem := h.catalog.Queue(r.Context(), r.PathValue("queue"))
	if problem == nil && !q.Rated {
		problem = control.Problemf(control.NotFound, "the queue %s is not rated, so it has no leaderboard", q.Name)
	}
	if problem != nil {
		refuse(w, problem)
		return
	}
	season := ratings.Season{Queue: q.Name, Name: query.Get("season")}
	page, problem := h.readLeaderboard(r.Context(), season, offset, limit, query.Get("player"))
	if problem != nil {
		refuse(w, problem)
		return
	}
	// A name can be older than the word list.
	for i := range page.Items {
		page.Items[i].Name = view.Words.Mask(page.Items[i].Name)
	}
	if page.Player != nil {
		page.Player.Name = view.Words.Mask(page.Player.Name)
	}
	reply(w, http.StatusOK, page)
}

func (h lookupHandler) readLeaderboard(ctx context.Context, season ratings.Season, offset, limit int, player string) (page control.Leaderboard, _ *control.Problem) {
	past, err := h.store.Records.Ratings.PastSeasons(ctx)
	if err != nil {
		return page, h.report.Unavailable("read the leaderboard", err)
	}
	names := past.Of(season.Queue).Names()
	if season.Name != "" && !slices.Contains(names, season.Name) {
		return page, control.Problemf(control.NotFound, "the queue %s has no season %.40q", season.Queue, season.Name)
	}
	page, err = h.store.Records.Ratings.Leaderboard(ctx, season.Ladder(), offset, limit, player)
	if err != nil {
		return page, h.report.Unavailable("read the leaderboard", err)
	}
	page.Seasons = names
	return page, nil
}

func parseInRange(text string, least, most int) (n int, ok bool) {
	n, err := strconv.Atoi(text)
	return n, err == nil && n >= least && n <= most
}

// serveResult gives a result to whoever knows its id, which cannot be guessed.
func (h lookupHandler) serveResult(w http.ResponseWriter, r *http.Request) {
	result, err := h.store.Records.Results.Get(r.Context(), r.PathValue("id"))
	switch {
	case err != nil:
		refuse(w, h.report.Unavailable("read the result", err))
	case result == nil:
		refuse(w, control.Problemf(control.NotFound, "there is no such result: it has yet to be recorded, or is no longer kept"))
	default:
		reply(w, http.StatusOK, result)
	}
}

// serveReady says whether a player could join a match.
func (h lookupHandler) serveReady(w http.ResponseWriter, r *http.Request) {
	view, _ := h.catalog.View(r.Context()) // After a failure it has no queues.
	for _, q := range view.Queues {
		if _, runs := view.Build(q.Game); runs {
			fmt.Fprintln(w, "ready")
			return
		}
	}
	http.Error(w, "no queue has a live pod yet", http.StatusServiceUnavailable)
}

// refuse answers that something is missing, or cannot be read just now.
func refuse(w http.ResponseWriter, p *control.Problem) {
	if p.Code == control.Unavailable {
		reply(w, http.StatusServiceUnavailable, p)
	} else {
		reply(w, http.StatusNotFound, p)
	}
}
