package admin

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/cluster/store/erasures"
	"github.com/tickyard/tickyard/internal/cluster/store/policy"
	"github.com/tickyard/tickyard/internal/cluster/store/profiles"
	"github.com/tickyard/tickyard/internal/cluster/store/ratings"
	"github.com/tickyard/tickyard/internal/cluster/wordlist"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

const importAction = "import-records"

func (a *admin) routeRecords() {
	get(a, "export-records", "/v1/records", "List the lasting records: bans, then ratings, then results, then profiles", a.exportRecords)
	post(a, importAction, "/v1/records", http.StatusOK, "Take in records, except where the cluster's own are as new", a.importRecords)
}

// An importer takes in one request's records.
type importer struct {
	*admin
	keepResults time.Duration
	seasons     ratings.Seasons // those that had ended here before the request
	erased      erasures.ByPlayer
}

func (a *admin) importRecords(ctx context.Context, in *body[adminapi.Import]) (done adminapi.Imported, _ error) {
	records := in.Body.Items
	config, err := a.Store.Config.Get(ctx)
	if config.Queues == nil {
		return done, cmp.Or(err, problem(http.StatusServiceUnavailable, "start a matchmaker first, for its configuration says how long results are kept"))
	}
	for i, r := range records {
		if err := checkRecord(r); err != nil {
			return done, unprocessable("items[%d]: %v", i, err)
		}
	}
	done.Added, err = a.importErasures(ctx, records)
	if err != nil {
		return done, err
	}
	im := importer{admin: a, keepResults: config.KeepResults}
	im.erased, err = a.erasuresOf(ctx, records)
	if err != nil {
		return done, err
	}
	im.seasons, err = a.Store.Records.Ratings.PastSeasons(ctx)
	if err != nil {
		return done, err
	}
	for _, r := range records {
		added, err := im.add(ctx, r)
		if err != nil {
			return done, err
		}
		if added {
			done.Added++
		}
	}
	done.Skipped = len(records) - done.Added
	return done, nil
}

func checkRecord(r adminapi.Record) error {
	if r.Policy != nil {
		return cmp.Or(r.Check(), wordlist.CheckAll(r.Policy.Words))
	}
	return r.Check()
}

// importErasures carries out the erasures among some records that this cluster lacks, and returns
// how many those were. It sweeps before any other record is imported, so that what a player has
// earned since their erasure is not swept away too.
func (a *admin) importErasures(ctx context.Context, records []adminapi.Record) (added int, _ error) {
	for _, r := range records {
		if r.Erasure == nil {
			continue
		}
		known, err := a.Store.Records.Erasures.Get(ctx, r.Erasure.Player)
		if err != nil {
			return added, err
		}
		if own, found := known[r.Erasure.Player]; found && !own.At.Before(r.Erasure.At) {
			continue
		}
		if err := a.beginErasure(ctx, erasures.Erasure(*r.Erasure)); err != nil {
			return added, err
		}
		added++
	}
	// Even an erasure that is known may be pending, if an earlier import was cut short.
	if !slices.ContainsFunc(records, func(r adminapi.Record) bool { return r.Erasure != nil }) {
		return 0, nil
	}
	// The first sweep removes the players, and the second confirms that they are gone.
	if err := a.sweepPending(ctx); err != nil {
		return added, err
	}
	return added, a.sweepPending(ctx)
}

func (a *admin) erasuresOf(ctx context.Context, records []adminapi.Record) (erasures.ByPlayer, error) {
	var players []string
	for _, r := range records {
		players = append(players, r.Players()...)
	}
	return a.Store.Records.Erasures.Get(ctx, players...)
}

// add stores a record, and reports false if the cluster has it or would not keep it.
func (im importer) add(ctx context.Context, r adminapi.Record) (bool, error) {
	stored := im.Store.Records
	switch {
	case im.isErased(r):
		return false, nil
	case r.Rating != nil:
		return im.addRating(ctx, r)
	case r.Rename != nil:
		return im.addRename(ctx, *r.Rename)
	case r.Result != nil:
		im.erased.AnonymizeResult(r.Result)
		return stored.Results.Import(ctx, *r.Result, im.keepResults)
	case r.Report != nil:
		im.erased.AnonymizeChat(r.Report.Chat)
		return stored.Reports.Import(ctx, *r.Report)
	case r.Profile != nil:
		return stored.Profiles.Import(ctx, r.Profile.Player, profiles.Profile{Data: r.Profile.Data, Revision: r.Profile.Revision})
	case r.Policy != nil:
		return im.Store.Policy.Import(ctx, policy.Policy(*r.Policy))
	case r.Ban != nil && (*cluster.Ban)(r.Ban).Holds(time.Now()):
		return im.applyBan(ctx, cluster.Ban(*r.Ban), false)
	}
	return false, nil
}

// isErased reports whether an erasure has deleted a record since it was exported.
func (im importer) isErased(r adminapi.Record) bool {
	if r.Report != nil {
		return im.erased.Covers(r.Report.Reporter.ID, r.Report.At) || im.erased.Covers(r.Report.Reported.ID, r.Report.At)
	}
	e, found := im.erased[r.Owner()]
	return found && (r.AfterErasure.IsZero() || r.AfterErasure.Before(e.At))
}

// addRating puts a rating on the ladder of its season. It skips a rating that was exported while a
// season that has since ended here was still being played.
func (im importer) addRating(ctx context.Context, r adminapi.Record) (bool, error) {
	stored := im.Store.Records.Ratings
	season := ratings.Season{Queue: r.Rating.Queue}
	if r.Season != nil {
		season = ratings.Season(*r.Season)
		if err := stored.ImportSeason(ctx, season); err != nil {
			return false, err
		}
	} else if r.SeasonBegan.Before(im.seasons.Began(season.Queue)) {
		return false, nil
	}
	c := ratings.Contender{Name: r.Rating.Name, Rating: rating.Rating{Mu: r.Rating.Mu, Sigma: r.Rating.Sigma}, Matches: r.Rating.Matches}
	added, err := stored.Import(ctx, season.Ladder(), r.Rating.Player, c)
	if !added {
		return false, err
	}
	return true, im.hideIfBanned(ctx, season.Ladder(), r.Rating.Player)
}

// addRename keeps a name that the player has already been given here.
func (im importer) addRename(ctx context.Context, r adminapi.Rename) (bool, error) {
	given, err := im.Store.Records.Renames.Get(ctx, r.Player)
	if err != nil {
		return false, err
	}
	return len(given) == 0, im.applyRename(ctx, r.Player, cmp.Or(given[r.Player], r.Name))
}
