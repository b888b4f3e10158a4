package admin

import (
	"cmp"
	"context"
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

// minScanned is what a batch counts for at least, so that a search also ends among empty ones.
const minScanned = 100

// findPlayers reads the records as an export does. It lists a player once in a page.
func (a *admin) findPlayers(ctx context.Context, in *struct {
	Name string `query:"name" maxLength:"256" doc:"Part of a name, in any case. Without it, everybody."`
	part.Paging
}) (adminapi.Page[adminapi.Sighting], error) {
	sections := []section{{"ratings", a.exportAllRatings}, {"results", a.exportResults}}
	page := adminapi.Page[adminapi.Sighting]{Items: []adminapi.Sighting{}, Next: in.Cursor}
	wanted := strings.ToLower(strings.TrimSpace(in.Name))
	seen := map[string]bool{}
	for scanned := 0; scanned < maxScanned; {
		records, err := readSections(ctx, sections, part.Paging{Cursor: page.Next, Limit: batchSize})
		if err != nil {
			return page, err
		}
		for _, s := range sightingsIn(records.Items) {
			if s.Player != "" && !seen[s.Player] && strings.Contains(strings.ToLower(s.Name), wanted) {
				seen[s.Player] = true
				page.Items = append(page.Items, s)
			}
		}
		page.Next = records.Next
		if page.Next == "" || len(page.Items) >= in.Limit {
			break
		}
		scanned += max(len(records.Items), minScanned)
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
	// The mark comes last, so that the request can be repeated if this process dies half way.
	if r.Rated {
		if err := a.Store.Records.Ratings.Void(ctx, *r); err != nil {
			return nil, err
		}
	}
	r.Voided = true
	return r, a.Store.Records.Results.MarkVoided(ctx, r.ID)
}
