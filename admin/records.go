package admin

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/profiles"
	"github.com/tickyard/tickyard/internal/cluster/store/ratings"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

func (a *admin) routeRecords() {
	get(a, "export-records", "/v1/records", "List the lasting records: bans, then ratings, then results, then profiles", a.exportRecords)
	post(a, importAction, "/v1/records", http.StatusOK, "Take in records, except where the cluster's own are as new", a.importRecords)
}

const importAction = "import-records"

// These are the kinds of record, in the order of an export. An export's cursor is a kind, a
// space, and a position among the records of that kind.
const (
	erasuresPart = "erasures"
	bansPart     = "bans"
	ratingsPart  = "ratings"
	resultsPart  = "results"
	profilesPart = "profiles"
	renamesPart  = "renames"
)

// maxProfilesInPage keeps a page of the largest profiles to a few megabytes.
const maxProfilesInPage = 200

type exportQuery struct {
	// The first release's ctl would write a file that cannot be imported if it were sent profiles.
	Profiles bool `query:"profiles" doc:"List the players' profiles too."`
	Erasures bool `query:"erasures" doc:"List the erasures too, before all else."`
	Renames  bool `query:"renames" doc:"List the names that operators gave too, after the profiles."`
	Seasons  bool `query:"seasons" doc:"List the ratings of past seasons too."`
	part.Paging
}

func (a *admin) exportRecords(ctx context.Context, in *exportQuery) (page adminapi.Page[adminapi.Record], err error) {
	cursor, malformed := base64.RawURLEncoding.DecodeString(in.Cursor)
	first := bansPart
	if in.Erasures {
		first = erasuresPart
	}
	kind, after, _ := strings.Cut(cmp.Or(string(cursor), first), " ")
	exportRatings := func(ctx context.Context, after string, limit int) ([]adminapi.Record, string, error) {
		return a.exportRatings(ctx, after, limit, in.Seasons)
	}
	read := map[string]func(context.Context, string, int) ([]adminapi.Record, string, error){
		erasuresPart: a.exportErasures, bansPart: a.exportBans, ratingsPart: exportRatings, resultsPart: a.exportResults, profilesPart: a.exportProfiles,
		renamesPart: a.exportRenames,
	}[kind]
	if malformed != nil || read == nil {
		return page, errCursor
	}
	records, next, err := read(ctx, after, in.Limit)
	if err == nil && in.Erasures {
		err = a.markReturned(ctx, records)
	}
	if next == "" && kind == resultsPart && in.Profiles {
		next = profilesPart
	}
	if next == "" && kind != renamesPart && in.Renames {
		next = renamesPart
	}
	return adminapi.Page[adminapi.Record]{Items: append([]adminapi.Record{}, records...), Next: base64.RawURLEncoding.EncodeToString([]byte(next))}, err
}

func (a *admin) exportBans(ctx context.Context, after string, limit int) (records []adminapi.Record, next string, err error) {
	found, err := a.Store.Records.Bans.List(ctx, after, limit)
	next = ratingsPart
	for _, b := range found {
		next = bansPart + " " + b.Player
		if b.Holds(time.Now()) {
			records = append(records, adminapi.Record{Ban: (*adminapi.Ban)(&b)})
		}
	}
	return records, next, err
}

// exportRatings takes a position made of a ladder's name, a space, and the cursor of the scan of
// that ladder. It leaves out the past seasons unless withSeasons is set.
func (a *admin) exportRatings(ctx context.Context, after string, limit int, withSeasons bool) (records []adminapi.Record, next string, err error) {
	all, err := a.ladders(ctx)
	if err != nil {
		return nil, "", err
	}
	ladders := slices.DeleteFunc(slices.Clone(all), func(s ratings.Season) bool { return s.Name != "" && !withSeasons })
	slices.SortFunc(ladders, func(a, b ratings.Season) int { return strings.Compare(a.Ladder(), b.Ladder()) })
	last, scanned, _ := strings.Cut(after, " ")
	cursor, _ := strconv.ParseUint(scanned, 10, 64) // An empty cursor gives 0, which starts the scan.
	i := slices.IndexFunc(ladders, func(s ratings.Season) bool { return s.Ladder() > last || (s.Ladder() == last && cursor != 0) })
	if i < 0 {
		return nil, resultsPart, nil
	}
	season := ladders[i]
	contenders, cursor, err := a.Store.Records.Ratings.Scan(ctx, season.Ladder(), cursor, limit)
	for player, c := range contenders {
		r := adminapi.Record{Rating: new(ranking(season.Queue, player, c))}
		if season.Name != "" {
			r.Season = new(adminapi.Season(season))
		} else if withSeasons {
			r.SeasonBegan = all.Began(season.Queue)
		}
		records = append(records, r)
	}
	return records, ratingsPart + " " + season.Ladder() + " " + strconv.FormatUint(cursor, 10), err
}

func (a *admin) exportResults(ctx context.Context, after string, limit int) (records []adminapi.Record, next string, err error) {
	found, places, err := a.Store.Records.Results.List(ctx, after, limit)
	for i, r := range found {
		next = resultsPart + " " + places[i]
		if r != nil {
			records = append(records, adminapi.Record{Result: r})
		}
	}
	return records, next, err
}

func (a *admin) exportProfiles(ctx context.Context, after string, limit int) (records []adminapi.Record, next string, err error) {
	found, err := a.Store.Records.Profiles.List(ctx, after, min(limit, maxProfilesInPage))
	for _, p := range found {
		next = profilesPart + " " + p.Player
		if p.Data != nil {
			records = append(records, adminapi.Record{Profile: &adminapi.Profile{Player: p.Player, Revision: p.Revision, Data: p.Data}})
		}
	}
	return records, next, err
}

func (a *admin) importRecords(ctx context.Context, in *body[adminapi.Import]) (done adminapi.Imported, _ error) {
	config, err := a.Store.Config.Get(ctx)
	if config.Queues == nil {
		return done, cmp.Or(err, problem(http.StatusServiceUnavailable, "start a matchmaker first, for its configuration says how long results are kept"))
	}
	for i, r := range in.Body.Items {
		if err := r.Check(); err != nil {
			return done, unprocessable("items[%d]: %v", i, err)
		}
	}
	seasons, err := a.Store.Records.Ratings.Seasons(ctx)
	if err != nil {
		return done, err
	}
	done.Added, err = a.importErasures(ctx, in.Body.Items)
	if err != nil {
		return done, err
	}
	for _, r := range in.Body.Items {
		added := false
		keep, err := a.withoutErased(ctx, r)
		switch {
		case !keep || r.Erasure != nil:
		case r.Rating != nil:
			added, err = a.importRating(ctx, r, seasons)
		case r.Rename != nil:
			added, err = a.importRename(ctx, *r.Rename)
		case r.Result != nil:
			added, err = a.Store.Records.Results.Import(ctx, *r.Result, config.KeepResults)
		case r.Profile != nil:
			added, err = a.Store.Records.Profiles.Import(ctx, r.Profile.Player, profiles.Profile{Data: r.Profile.Data, Revision: r.Profile.Revision})
		case (*cluster.Ban)(r.Ban).Holds(time.Now()):
			added, err = a.applyBan(ctx, cluster.Ban(*r.Ban), false)
		}
		if err != nil {
			return done, err
		}
		if added {
			done.Added++
		}
	}
	done.Skipped = len(in.Body.Items) - done.Added
	return done, nil
}
