package admin

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster/store/ratings"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

func (a *admin) routeSeasons() {
	get(a, "list-seasons", "/v1/seasons", "List the seasons that have ended, oldest first, all in one page", a.listSeasons)
	post(a, "end-season", "/v1/queues/{id}/seasons", http.StatusCreated, "Keep a queue's leaderboard under a name, and start everybody afresh", a.endSeason)
	get(a, "get-leaderboard", "/v1/queues/{id}/leaderboard", "Read a queue's leaderboard, of this season or a past one", a.getLeaderboard)
}

func (a *admin) listSeasons(ctx context.Context, _ *struct{}) (adminapi.Page[adminapi.Season], error) {
	seasons, err := a.Store.Records.Ratings.PastSeasons(ctx)
	page := adminapi.Page[adminapi.Season]{Items: []adminapi.Season{}}
	for _, s := range seasons {
		page.Items = append(page.Items, adminapi.Season(s))
	}
	return page, err
}

func (a *admin) checkRated(ctx context.Context, queue string) error {
	q, err := a.getQueue(ctx, &part.Named{ID: queue})
	if err == nil && !q.Rated {
		return unprocessable("the queue %s is not rated", q.Name)
	}
	return err
}

func (a *admin) endSeason(ctx context.Context, in *struct {
	part.Named
	Body adminapi.SeasonName
}) (adminapi.Season, error) {
	if err := a.checkRated(ctx, in.ID); err != nil {
		return adminapi.Season{}, err
	}
	season := ratings.Season{Queue: in.ID, Name: in.Body.Name, EndedAt: now()}
	err := a.Store.Records.Ratings.EndSeason(ctx, season)
	if errors.Is(err, ratings.ErrSeasonExists) || errors.Is(err, ratings.ErrSeasonEmpty) {
		err = problem(http.StatusConflict, "%v", err)
	}
	return adminapi.Season(season), err
}

func (a *admin) getLeaderboard(ctx context.Context, in *struct {
	part.Named
	Season string `query:"season" doc:"Without it, the one that is being played."`
	Offset int    `query:"offset" minimum:"0" maximum:"100000000"`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}) (control.Leaderboard, error) {
	season := ratings.Season{Queue: in.ID, Name: in.Season}
	if err := a.checkSeason(ctx, season); err != nil {
		return control.Leaderboard{}, err
	}
	return a.Store.Records.Ratings.Leaderboard(ctx, season.Ladder(), in.Offset, in.Limit, "")
}

func (a *admin) checkSeason(ctx context.Context, season ratings.Season) error {
	if season.Name == "" {
		return a.checkRated(ctx, season.Queue)
	}
	past, err := a.Store.Records.Ratings.PastSeasons(ctx)
	if names := past.Of(season.Queue).Names(); err == nil && !slices.Contains(names, season.Name) {
		return problem(http.StatusNotFound, "the queue %.64q has no season %.64q; there is %s", season.Queue, season.Name, cmp.Or(strings.Join(names, ", "), "none"))
	}
	return err
}
