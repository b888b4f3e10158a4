package admin

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/cluster/store/ratings"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

func (a *admin) routeSeasons() {
	get(a, "list-seasons", "/v1/seasons", "List the seasons that have ended, oldest first, all in one page", a.listSeasons)
	post(a, "end-season", "/v1/queues/{id}/seasons", http.StatusCreated, "Keep a queue's leaderboard under a name, and start everybody afresh", a.endSeason)
	get(a, "get-leaderboard", "/v1/queues/{id}/leaderboard", "Read a queue's leaderboard, of this season or a past one", a.getLeaderboard)
}

// ladders returns each queue's present season, and then the seasons that have ended.
func (a *admin) ladders(ctx context.Context) (all ratings.Seasons, _ error) {
	queues, err := a.Store.Records.Ratings.Ladders(ctx)
	if err != nil {
		return nil, err
	}
	for _, queue := range queues {
		all = append(all, ratings.Season{Queue: queue})
	}
	ended, err := a.Store.Records.Ratings.Seasons(ctx)
	return append(all, ended...), err
}

func (a *admin) listSeasons(ctx context.Context, _ *struct{}) (adminapi.Page[adminapi.Season], error) {
	seasons, err := a.Store.Records.Ratings.Seasons(ctx)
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
	seasons, err := a.Store.Records.Ratings.Seasons(ctx)
	switch {
	case err != nil:
	case in.Season == "":
		err = a.checkRated(ctx, in.ID)
	case !slices.ContainsFunc(seasons.Of(in.ID), func(s ratings.Season) bool { return s.Name == in.Season }):
		err = problem(http.StatusNotFound, "the queue %.64q has no season %.64q", in.ID, in.Season)
	}
	if err != nil {
		return control.Leaderboard{}, err
	}
	return a.Store.Records.Ratings.Leaderboard(ctx, ratings.Season{Queue: in.ID, Name: in.Season}.Ladder(), in.Offset, in.Limit, "")
}

// importRating puts a rating on the ladder of its season. It skips a rating that was exported
// while a season that has since ended here was still being played.
func (a *admin) importRating(ctx context.Context, r adminapi.Record, seasons ratings.Seasons) (added bool, err error) {
	stored, season := a.Store.Records.Ratings, ratings.Season{Queue: r.Rating.Queue}
	if r.Season != nil {
		season = ratings.Season(*r.Season)
		err = stored.AddSeason(ctx, season)
	}
	if err != nil || (r.Season == nil && r.SeasonBegan.Before(seasons.Began(season.Queue))) {
		return false, err
	}
	c := ratings.Contender{Name: r.Rating.Name, Rating: rating.Rating{Mu: r.Rating.Mu, Sigma: r.Rating.Sigma}, Matches: r.Rating.Matches}
	added, err = stored.Import(ctx, season.Ladder(), r.Rating.Player, c)
	if !added {
		return false, err
	}
	return true, a.updateListing(ctx, season.Ladder(), r.Rating.Player)
}
