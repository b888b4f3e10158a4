package admin

import (
	"context"
	"net/http"
	"slices"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/erasures"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

func (a *admin) routePrivacy() {
	// An export changes nothing. It is a POST so that it needs an operator, and is audited.
	post(a, exportPlayerAction, "/v1/players/{id}/export", http.StatusOK, "Export all that is stored about a player", a.exportPlayer)
	post(a, "erase-player", "/v1/players/{id}/erase", http.StatusOK, "Erase a player from everything but the bans and the audit log", a.erase)
	get(a, "list-erasures", "/v1/erasures", "List the erasures, by player", a.listErasures)
}

const exportPlayerAction = "export-player"

func (a *admin) listErasures(ctx context.Context, in *struct{ part.Paging }) (adminapi.Page[adminapi.Erasure], error) {
	return paginate(in.Paging, func(after string, limit int) (found []pageEntry[adminapi.Erasure], err error) {
		list, err := a.Store.Records.Erasures.List(ctx, after, limit)
		for _, e := range list {
			found = append(found, entryAt(e.Player, adminapi.Erasure(e), true))
		}
		return found, err
	})
}

func (a *admin) exportPlayer(ctx context.Context, in *struct {
	part.Named
	part.Paging
}) (export adminapi.PlayerExport, _ error) {
	page, err := a.listMatches(ctx, &matchQuery{Player: in.ID, Paging: in.Paging})
	export = adminapi.PlayerExport{Results: []control.Result{}, Next: page.Next}
	for _, r := range page.Items {
		r.Standings = slices.DeleteFunc(r.Everyone(), func(s control.Standing) bool { return s.Player != in.ID })
		r.Finishers = nil
		export.Results = append(export.Results, *r)
	}
	if err != nil || in.Cursor != "" {
		return export, err
	}
	detail, err := a.getPlayer(ctx, &in.Named)
	if err != nil {
		return export, err
	}
	export.Player = &detail
	profile, err := a.Store.Records.Profiles.Get(ctx, in.ID)
	if err != nil {
		return export, err
	}
	if profile.Data != nil {
		export.Profile = &adminapi.Profile{Player: in.ID, Revision: profile.Revision, Data: profile.Data}
	}
	export.Reports, err = a.reportsFor(ctx, in.ID)
	if err != nil {
		return export, err
	}
	export.Changes, err = a.changesTo(ctx, in.ID)
	return export, err
}

func (a *admin) changesTo(ctx context.Context, player string) (entries []adminapi.AuditEntry, _ error) {
	for before := 0; ; {
		changes, err := a.Store.Records.Audit.List(ctx, before, batchSize)
		if len(changes) == 0 {
			return entries, err
		}
		for _, c := range changes {
			before = c.Number
			c.Address = ""
			if c.Target == player {
				entries = append(entries, auditEntry(c))
			}
		}
	}
}

func (a *admin) exportErasures(ctx context.Context, after string, limit int) (records []adminapi.Record, next string, err error) {
	found, err := a.Store.Records.Erasures.List(ctx, after, limit)
	next = bansPart
	for _, e := range found {
		next = erasuresPart + " " + e.Player
		records = append(records, adminapi.Record{Erasure: new(adminapi.Erasure(e))})
	}
	return records, next, err
}

func (a *admin) erasuresOf(ctx context.Context, records []adminapi.Record) (map[string]erasures.Erasure, error) {
	var players []string
	for _, r := range records {
		players = append(players, r.Players()...)
	}
	return a.Store.Records.Erasures.Get(ctx, players...)
}

// markReturned marks the ratings and profiles of players who have come back since they were
// erased. Those records have no time of their own by which an import could tell.
func (a *admin) markReturned(ctx context.Context, records []adminapi.Record) error {
	erased, err := a.erasuresOf(ctx, records)
	for i, r := range records {
		if r.Rating != nil || r.Profile != nil || r.Rename != nil {
			records[i].AfterErasure = erased[r.Players()[0]].FinishedAt
		}
	}
	return err
}

// withoutErased makes a result anonymous for the players who have been erased since. It reports
// false for any other record that an erasure has deleted.
func (a *admin) withoutErased(ctx context.Context, r adminapi.Record) (keep bool, _ error) {
	erased, err := a.erasuresOf(ctx, []adminapi.Record{r})
	if err != nil || len(erased) == 0 {
		return err == nil, err
	}
	if r.Result == nil {
		return !r.AfterErasure.Before(erased[r.Players()[0]].At), nil
	}
	for _, standings := range [][]control.Standing{r.Result.Standings, r.Result.Finishers} {
		for i := range standings {
			s := &standings[i]
			e, isErased := erased[s.Player]
			if isErased && (e.FinishedAt.IsZero() || !r.Result.EndedAt.After(e.FinishedAt)) {
				s.Player, s.Name = "", cluster.ErasedName
			}
		}
	}
	return true, nil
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
		if err == nil && known[r.Erasure.Player].At.Before(r.Erasure.At) {
			added++
			err = a.beginErasure(ctx, erasures.Erasure(*r.Erasure))
		}
		if err != nil {
			return added, err
		}
	}
	if added == 0 {
		return 0, nil
	}
	// The first sweep removes the players, and the second confirms that they are gone.
	if err := a.sweepPending(ctx); err != nil {
		return added, err
	}
	return added, a.sweepPending(ctx)
}
