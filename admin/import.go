package admin

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/cluster/store/erasures"
	"github.com/tickyard/tickyard/internal/cluster/store/policy"
	"github.com/tickyard/tickyard/internal/cluster/store/profiles"
	"github.com/tickyard/tickyard/internal/cluster/store/ratings"
	"github.com/tickyard/tickyard/internal/cluster/wordlist"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const importAction = "import-records"

func (a *admin) routeRecords() {
	get(a, "export-records", "/v1/records", "List the lasting records: bans, then ratings, then results, then profiles", a.exportRecords)
	post(a, importAction, "/v1/records", http.StatusOK, "Take in records, except where the cluster's own are as new", a.importRecords)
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
	erasuresAdded, err := a.importErasures(ctx, records)
	if err != nil {
		return done, err
	}
	b, err := a.sortRecords(ctx, records)
	if err != nil {
		return done, err
	}
	added, err := a.importBatch(ctx, b, config.KeepResults)
	done.Added = erasuresAdded + added
	done.Skipped = len(records) - done.Added
	return done, err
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
	imported := erasures.ByPlayer{}
	for _, r := range records {
		if r.Erasure != nil {
			imported.Merge(erasures.ByPlayer{r.Erasure.Player: erasures.Erasure(*r.Erasure)})
		}
	}
	if len(imported) == 0 {
		return 0, nil
	}
	known, err := a.Store.Records.Erasures.Get(ctx, imported.Players()...)
	if err != nil {
		return 0, err
	}
	maps.DeleteFunc(imported, func(player string, e erasures.Erasure) bool {
		own, found := known[player]
		return found && !own.At.Before(e.At)
	})
	if err := a.beginErasures(ctx, imported); err != nil {
		return 0, err
	}
	// Even an erasure that is known may be pending, if an earlier import was cut short.
	return len(imported), a.sweepForImport(ctx)
}

// sweepForImport sweeps once to remove the players, and again to confirm that they are gone.
func (a *admin) sweepForImport(ctx context.Context) error {
	err := a.sweepPending(ctx)
	if err == nil {
		err = a.sweepPending(ctx)
	}
	deadline, _ := ctx.Deadline()
	if err != nil && time.Now().After(deadline) { // A connection can time out just before its context does.
		return problem(http.StatusServiceUnavailable, "the file's erasures must finish before its other records are taken in, "+
			"and that takes longer than a request may; admin carries on with them, so wait a few minutes")
	}
	return err
}

func (a *admin) erasuresOf(ctx context.Context, records []adminapi.Record) (erasures.ByPlayer, error) {
	var players []string
	for _, r := range records {
		players = append(players, r.Players()...)
	}
	return a.Store.Records.Erasures.Get(ctx, players...)
}

// A batch is one request's records by kind, so that each kind takes only a few round trips to the
// records store.
type batch struct {
	bans     []cluster.Ban
	ratings  map[ratings.Season][]ratings.Entry
	results  []control.Result
	profiles []profiles.Listed
	renames  map[string]string
	reports  []control.PlayerReport
	policies []policy.Policy
}

// sortRecords leaves out what has expired or been erased, and takes erased players out of the rest.
func (a *admin) sortRecords(ctx context.Context, records []adminapi.Record) (batch, error) {
	b := batch{ratings: map[ratings.Season][]ratings.Entry{}, renames: map[string]string{}}
	erased, err := a.erasuresOf(ctx, records)
	if err != nil {
		return b, err
	}
	ended, err := a.Store.Records.Ratings.PastSeasons(ctx)
	for _, r := range records {
		switch {
		case isErased(r, erased):
		case r.Rating != nil:
			b.addRating(r, ended)
		case r.Rename != nil:
			b.renames[r.Rename.Player] = cmp.Or(b.renames[r.Rename.Player], r.Rename.Name)
		case r.Result != nil:
			erased.AnonymizeResult(r.Result)
			b.results = append(b.results, *r.Result)
		case r.Report != nil:
			erased.AnonymizeChat(r.Report.Chat)
			b.reports = append(b.reports, *r.Report)
		case r.Profile != nil:
			b.profiles = append(b.profiles, profiles.Listed{Player: r.Profile.Player, Profile: profiles.Profile{Data: r.Profile.Data, Revision: r.Profile.Revision}})
		case r.Policy != nil:
			b.policies = append(b.policies, policy.Policy(*r.Policy))
		case r.Ban != nil && (*cluster.Ban)(r.Ban).Holds(time.Now()):
			b.bans = append(b.bans, cluster.Ban(*r.Ban))
		}
	}
	return b, err
}

// isErased reports whether an erasure has deleted a record since it was exported.
func isErased(r adminapi.Record, erased erasures.ByPlayer) bool {
	if r.Report != nil {
		return erased.Covers(r.Report.Reporter.ID, r.Report.At) || erased.Covers(r.Report.Reported.ID, r.Report.At)
	}
	e, found := erased[r.Owner()]
	return found && (r.AfterErasure.IsZero() || r.AfterErasure.Before(e.At))
}

// addRating skips a rating that was exported while a season that has since ended here was still being played.
func (b batch) addRating(r adminapi.Record, ended ratings.Seasons) {
	season := ratings.Season{Queue: r.Rating.Queue}
	if r.Season != nil {
		season = ratings.Season(*r.Season)
		season.EndedAt = season.EndedAt.UTC() // Equal times must make equal keys.
	} else if r.SeasonBegan.Before(ended.Began(season.Queue)) {
		return
	}
	c := ratings.Contender{Name: r.Rating.Name, Rating: rating.Rating{Mu: r.Rating.Mu, Sigma: r.Rating.Sigma}, Matches: r.Rating.Matches}
	b.ratings[season] = append(b.ratings[season], ratings.Entry{Player: r.Rating.Player, Contender: c})
}

// importBatch returns how many of the records were new.
func (a *admin) importBatch(ctx context.Context, b batch, keepResults time.Duration) (added int, _ error) {
	stored := a.Store.Records
	steps := []func() (int, error){
		func() (int, error) { return a.importBans(ctx, b.bans) },
		func() (int, error) { return a.importRatings(ctx, b.ratings) },
		func() (int, error) { return stored.Results.Import(ctx, keepResults, b.results...) },
		func() (int, error) { return stored.Profiles.Import(ctx, b.profiles...) },
		func() (int, error) { return a.importRenames(ctx, b.renames) },
		func() (int, error) { return stored.Reports.Import(ctx, b.reports...) },
		func() (int, error) { return a.importPolicies(ctx, b.policies) },
	}
	for _, step := range steps {
		n, err := step()
		if err != nil {
			return added, err
		}
		added += n
	}
	return added, nil
}

func (a *admin) importBans(ctx context.Context, bans []cluster.Ban) (int, error) {
	added, err := a.Store.Records.Bans.Import(ctx, bans...)
	if len(added) == 0 {
		return 0, err
	}
	return len(added), a.enforceBans(ctx, added...)
}

func (a *admin) importRatings(ctx context.Context, bySeason map[ratings.Season][]ratings.Entry) (int, error) {
	stored := a.Store.Records.Ratings
	seasons := slices.Collect(maps.Keys(bySeason))
	var added atomic.Int64
	err := eachSeason(seasons, func(i int, ladder string) error {
		season := seasons[i]
		if season.Name != "" {
			if err := stored.ImportSeason(ctx, season); err != nil {
				return err
			}
		}
		n, err := stored.Import(ctx, ladder, bySeason[season]...)
		if n == 0 {
			return err
		}
		added.Add(int64(n))
		var players []string
		for _, entry := range bySeason[season] {
			players = append(players, entry.Player)
		}
		return a.updateListing(ctx, ladder, players...)
	})
	return int(added.Load()), err
}

// importRenames keeps the names that players have already been given here.
func (a *admin) importRenames(ctx context.Context, names map[string]string) (int, error) {
	given, err := a.Store.Records.Renames.Get(ctx, slices.Collect(maps.Keys(names))...)
	if err != nil || len(names) == 0 {
		return 0, err
	}
	maps.Copy(names, given)
	return len(names) - len(given), a.applyRenames(ctx, names)
}

func (a *admin) importPolicies(ctx context.Context, policies []policy.Policy) (added int, _ error) {
	for _, p := range policies {
		isNew, err := a.Store.Policy.Import(ctx, p)
		if err != nil {
			return added, err
		}
		if isNew {
			added++
		}
	}
	return added, nil
}
