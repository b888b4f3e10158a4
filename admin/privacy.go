package admin

import (
	"context"
	"net/http"
	"slices"

	"github.com/tickyard/tickyard/admin/internal/part"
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
}) (adminapi.PlayerExport, error) {
	page, err := a.listMatches(ctx, &matchQuery{Player: in.ID, Paging: in.Paging})
	export := adminapi.PlayerExport{Results: []control.Result{}, Next: page.Next}
	for _, r := range page.Items {
		r.Standings = slices.DeleteFunc(r.Everyone(), func(s control.Standing) bool { return s.Player != in.ID })
		r.Finishers = nil
		export.Results = append(export.Results, *r)
	}
	if err != nil || in.Cursor != "" {
		return export, err
	}
	err = a.addOwnRecords(ctx, &export, in.ID)
	return export, err
}

// addOwnRecords fills in all of an export but its results.
func (a *admin) addOwnRecords(ctx context.Context, export *adminapi.PlayerExport, player string) error {
	detail, err := a.getPlayer(ctx, &part.Named{ID: player})
	if err != nil {
		return err
	}
	export.Player = &detail
	profile, err := a.Store.Records.Profiles.Get(ctx, player)
	if err != nil {
		return err
	}
	if profile.Data != nil {
		export.Profile = &adminapi.Profile{Player: player, Revision: profile.Revision, Data: profile.Data}
	}
	erased, err := a.Store.Records.Erasures.Get(ctx, player)
	if err != nil {
		return err
	}
	if e, found := erased[player]; found {
		export.Erasure = new(adminapi.Erasure(e))
	}
	export.Reports, err = a.reportsFor(ctx, player)
	if err != nil {
		return err
	}
	export.Changes, err = a.changesTo(ctx, player)
	return err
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
				entries = append(entries, describeChange(c))
			}
		}
	}
}
