package admin

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

func (a *admin) routeSupport() {
	get(a, "find-players", "/v1/names", "Find players by name, among the ratings and then the results that are kept", a.findPlayers)
	post(a, "set-rating", "/v1/players/{id}/rating", http.StatusOK, "Set a player's rating in the present season", a.setRating)
	post(a, "void-match", "/v1/matches/{id}/void", http.StatusOK, "Mark a result as void, and take back its rating changes", a.voidMatch)
}

// findPlayers reads the records as an export does, and has the same cursor. It lists a player once in a page.
func (a *admin) findPlayers(ctx context.Context, in *struct {
	Name string `query:"name" maxLength:"256" doc:"Part of a name, in any case. Without it, everybody."`
	part.Paging
}) (adminapi.Page[adminapi.Sighting], error) {
	page := adminapi.Page[adminapi.Sighting]{Items: []adminapi.Sighting{}}
	page.Next = cmp.Or(in.Cursor, base64.RawURLEncoding.EncodeToString([]byte(ratingsPart)))
	wanted, seen := strings.ToLower(in.Name), map[string]bool{}
	for scanned := 0; page.Next != "" && len(page.Items) < in.Limit && scanned < maxScanned; scanned += batchSize {
		records, err := a.exportRecords(ctx, &exportQuery{Seasons: true, Paging: part.Paging{Cursor: page.Next, Limit: batchSize}})
		if err != nil {
			return page, err
		}
		page.Next = records.Next
		for _, s := range sightingsIn(records.Items) {
			if s.Player != "" && !seen[s.Player] && strings.Contains(strings.ToLower(s.Name), wanted) {
				seen[s.Player] = true
				page.Items = append(page.Items, s)
			}
		}
	}
	return page, nil
}

func sightingsIn(records []adminapi.Record) (all []adminapi.Sighting) {
	for _, r := range records {
		switch {
		case r.Rating != nil:
			all = append(all, adminapi.Sighting{Player: r.Rating.Player, Name: r.Rating.Name, Queue: r.Rating.Queue})
		case r.Result != nil:
			for _, s := range r.Result.Everyone() {
				all = append(all, adminapi.Sighting{Player: s.Player, Name: s.Name, Queue: r.Result.Queue, Match: r.Result.ID})
			}
		}
	}
	return all
}

func (a *admin) setRating(ctx context.Context, in *struct {
	part.Named
	Body adminapi.NewRating
}) (p adminapi.PlayerDetail, err error) {
	if err := a.checkRated(ctx, in.Body.Queue); err != nil {
		return p, err
	}
	p, err = a.getPlayer(ctx, &in.Named)
	if err != nil {
		return p, err
	}
	name := cmp.Or(p.GivenName, p.Name)
	if name == "" && len(p.Ratings) == 0 {
		return p, problem(http.StatusNotFound, "the player %.64q has no rating and no known name; check the id, or rename them first", in.ID)
	}
	if err := a.Store.Records.Ratings.Set(ctx, in.Body.Queue, in.ID, name, rating.Rating{Mu: in.Body.Mu, Sigma: in.Body.Sigma}); err != nil {
		return p, err
	}
	if err := a.updateListing(ctx, in.Body.Queue, in.ID); err != nil {
		return p, err
	}
	return a.getPlayer(ctx, &in.Named)
}

func (a *admin) voidMatch(ctx context.Context, in *part.Named) (*control.Result, error) {
	r, err := a.getMatch(ctx, in)
	if err != nil || r.Voided {
		return r, err
	}
	records := a.Store.Records
	seasons, err := records.Ratings.Seasons(ctx)
	if err == nil && r.Rated {
		err = records.Ratings.Void(ctx, seasons.At(r.Queue, r.EndedAt).Ladder(), *r)
	}
	if err != nil {
		return nil, err
	}
	r.Voided = true
	return r, records.Results.MarkVoided(ctx, r.ID)
}
