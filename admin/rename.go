package admin

import (
	"context"
	"slices"
	"strconv"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster/accounts"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

func (a *admin) rename(ctx context.Context, in *struct {
	part.Named
	Body adminapi.NewName
}) (adminapi.PlayerDetail, error) {
	name := in.Body.Name
	if name != "" {
		var err error
		name, err = accounts.CleanName(name)
		if err != nil {
			return adminapi.PlayerDetail{}, unprocessable("%v", err)
		}
	}
	if err := a.applyRename(ctx, in.ID, name); err != nil {
		return adminapi.PlayerDetail{}, err
	}
	return a.getPlayer(ctx, &in.Named)
}

func (a *admin) applyRename(ctx context.Context, player, name string) error {
	if err := a.Store.Records.Renames.Set(ctx, player, name); err != nil {
		return err
	}
	return a.eachLadder(ctx, func(ladder string) error { return a.Store.Records.Ratings.Rename(ctx, ladder, player, name) })
}

func (a *admin) exportRenames(ctx context.Context, after string, limit int) (records []adminapi.Record, next string, err error) {
	cursor, _ := strconv.ParseUint(after, 10, 64) // An empty cursor gives 0, which starts the scan.
	pairs, cursor, err := a.Store.Records.Renames.Scan(ctx, cursor, limit)
	for pair := range slices.Chunk(pairs, 2) {
		records = append(records, adminapi.Record{Rename: &adminapi.Rename{Player: pair[0], Name: pair[1]}})
	}
	if cursor != 0 {
		next = renamesPart + " " + strconv.FormatUint(cursor, 10)
	}
	return records, next, err
}

// importRename keeps a name that the player has already been given here.
func (a *admin) importRename(ctx context.Context, r adminapi.Rename) (added bool, _ error) {
	given, err := a.Store.Records.Renames.Get(ctx, r.Player)
	if err != nil {
		return false, err
	}
	if given != "" {
		r.Name = given
	}
	return given == "", a.applyRename(ctx, r.Player, r.Name)
}
