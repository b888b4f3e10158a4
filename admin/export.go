package admin

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster/store/ratings"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

// maxProfilesInPage keeps a page of the largest profiles to a few megabytes.
const maxProfilesInPage = 200

// A section is one kind of record in an export. Its read takes a position among those records, which
// is empty at the start. It returns the next position, which is empty at the end.
type section struct {
	name string
	read func(ctx context.Context, after string, limit int) (records []adminapi.Record, next string, err error)
}

// The first release's ctl would write a file that cannot be imported if it were sent a newer kind of
// record, so a client has to ask for those.
type exportQuery struct {
	Profiles bool `query:"profiles" doc:"List the players' profiles too."`
	All      bool `query:"all" doc:"List every kind of record: also erasures, past seasons, profiles, given names, reports and the policy."`
	part.Paging
}

func (a *admin) exportRecords(ctx context.Context, in *exportQuery) (adminapi.Page[adminapi.Record], error) {
	sections := []section{{"bans", a.exportBans}, {"ratings", a.exportPresentRatings}, {"results", a.exportResults}}
	switch {
	case in.All:
		sections = []section{
			{"erasures", a.exportErasures}, // They come first, so that an import applies them to all the rest.
			{"bans", a.exportBans}, {"ratings", a.exportAllRatings}, {"results", a.exportResults}, {"profiles", a.exportProfiles},
			{"renames", a.exportRenames}, {"reports", a.exportReports}, {"policy", a.exportPolicy},
		}
	case in.Profiles:
		sections = append(sections, section{"profiles", a.exportProfiles})
	}
	page, err := readSections(ctx, sections, in.Paging)
	if err != nil || !in.All {
		return page, err
	}
	return page, a.markReturned(ctx, page.Items)
}

// readSections reads one page of one section. Its cursor is the section's name, a space and a position.
func readSections(ctx context.Context, sections []section, p part.Paging) (page adminapi.Page[adminapi.Record], _ error) {
	cursor, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	name, after, _ := strings.Cut(cmp.Or(string(cursor), sections[0].name), " ")
	i := slices.IndexFunc(sections, func(s section) bool { return s.name == name })
	if err != nil || i < 0 {
		return page, errCursor
	}
	records, next, err := sections[i].read(ctx, after, p.Limit)
	switch {
	case next != "":
		next = name + " " + next
	case i+1 < len(sections):
		next = sections[i+1].name
	}
	page.Items = append([]adminapi.Record{}, records...)
	page.Next = base64.RawURLEncoding.EncodeToString([]byte(next))
	return page, err
}

// markReturned marks the ratings, profiles and names of players who have come back since they were
// erased. Those records have no time of their own by which an import could tell.
func (a *admin) markReturned(ctx context.Context, records []adminapi.Record) error {
	erased, err := a.erasuresOf(ctx, records)
	for i, r := range records {
		if owner := r.Owner(); owner != "" {
			records[i].AfterErasure = erased[owner].FinishedAt
		}
	}
	return err
}

func (a *admin) exportErasures(ctx context.Context, after string, limit int) (records []adminapi.Record, next string, err error) {
	found, err := a.Store.Records.Erasures.List(ctx, after, limit)
	for _, e := range found {
		next = e.Player
		records = append(records, adminapi.Record{Erasure: new(adminapi.Erasure(e))})
	}
	return records, next, err
}

func (a *admin) exportBans(ctx context.Context, after string, limit int) (records []adminapi.Record, next string, err error) {
	found, err := a.Store.Records.Bans.List(ctx, after, limit)
	for _, b := range found {
		next = b.Player
		if b.Holds(time.Now()) {
			records = append(records, adminapi.Record{Ban: (*adminapi.Ban)(&b)})
		}
	}
	return records, next, err
}

func (a *admin) exportPresentRatings(ctx context.Context, after string, limit int) ([]adminapi.Record, string, error) {
	present, err := a.Store.Records.Ratings.PresentSeasons(ctx)
	if err != nil {
		return nil, "", err
	}
	return a.exportRatings(ctx, present, after, limit)
}

func (a *admin) exportAllRatings(ctx context.Context, after string, limit int) ([]adminapi.Record, string, error) {
	all, err := a.Store.Records.Ratings.AllSeasons(ctx)
	if err != nil {
		return nil, "", err
	}
	return a.exportRatings(ctx, all, after, limit)
}

// exportRatings takes a position made of a ladder's name, a space, and the cursor of the scan of that ladder.
func (a *admin) exportRatings(ctx context.Context, seasons ratings.Seasons, after string, limit int) (records []adminapi.Record, next string, err error) {
	byLadder := slices.SortedFunc(slices.Values(seasons), func(a, b ratings.Season) int { return strings.Compare(a.Ladder(), b.Ladder()) })
	last, scanned, _ := strings.Cut(after, " ")
	cursor, _ := strconv.ParseUint(scanned, 10, 64) // An empty cursor gives 0, which starts the scan.
	i := slices.IndexFunc(byLadder, func(s ratings.Season) bool { return s.Ladder() > last || (s.Ladder() == last && cursor != 0) })
	if i < 0 {
		return nil, "", nil
	}
	season := byLadder[i]
	contenders, cursor, err := a.Store.Records.Ratings.Scan(ctx, season.Ladder(), cursor, limit)
	for player, c := range contenders {
		r := adminapi.Record{Rating: new(ranking(season.Queue, player, c))}
		if season.Name == "" {
			r.SeasonBegan = seasons.Began(season.Queue)
		} else {
			r.Season = new(adminapi.Season(season))
		}
		records = append(records, r)
	}
	return records, season.Ladder() + " " + strconv.FormatUint(cursor, 10), err
}

func (a *admin) exportResults(ctx context.Context, after string, limit int) (records []adminapi.Record, next string, err error) {
	found, places, err := a.Store.Records.Results.List(ctx, after, limit)
	for i, r := range found {
		next = places[i]
		if r != nil {
			records = append(records, adminapi.Record{Result: r})
		}
	}
	return records, next, err
}

func (a *admin) exportProfiles(ctx context.Context, after string, limit int) (records []adminapi.Record, next string, err error) {
	found, err := a.Store.Records.Profiles.List(ctx, after, min(limit, maxProfilesInPage))
	for _, p := range found {
		next = p.Player
		if p.Data != nil {
			records = append(records, adminapi.Record{Profile: &adminapi.Profile{Player: p.Player, Revision: p.Revision, Data: p.Data}})
		}
	}
	return records, next, err
}

func (a *admin) exportRenames(ctx context.Context, after string, limit int) (records []adminapi.Record, next string, err error) {
	cursor, _ := strconv.ParseUint(after, 10, 64) // An empty cursor gives 0, which starts the scan.
	pairs, cursor, err := a.Store.Records.Renames.Scan(ctx, cursor, limit)
	for pair := range slices.Chunk(pairs, 2) {
		records = append(records, adminapi.Record{Rename: &adminapi.Rename{Player: pair[0], Name: pair[1]}})
	}
	if cursor != 0 {
		next = strconv.FormatUint(cursor, 10)
	}
	return records, next, err
}

func (a *admin) exportReports(ctx context.Context, after string, limit int) (records []adminapi.Record, next string, err error) {
	found, err := a.readReports(ctx, after, min(limit, batchSize), "")
	for _, entry := range found {
		next = entry.cursor
		for _, report := range entry.items {
			records = append(records, adminapi.Record{Report: report})
		}
	}
	return records, next, err
}

func (a *admin) exportPolicy(ctx context.Context, _ string, _ int) (records []adminapi.Record, next string, err error) {
	p, err := a.Store.Policy.Get(ctx)
	if !p.IsZero() {
		records = append(records, adminapi.Record{Policy: new(adminapi.Policy(p))})
	}
	return records, "", err
}
