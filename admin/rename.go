package admin

import (
	"context"
	"strings"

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
		if strings.TrimSpace(name) == "" {
			return adminapi.PlayerDetail{}, unprocessable("the name has only spaces; to clear a name, give an empty one")
		}
		var err error
		name, err = accounts.CleanName(name)
		if err != nil {
			return adminapi.PlayerDetail{}, unprocessable("%v", err)
		}
	}
	if err := a.applyRenames(ctx, map[string]string{in.ID: name}); err != nil {
		return adminapi.PlayerDetail{}, err
	}
	return a.getPlayer(ctx, &in.Named)
}

func (a *admin) applyRenames(ctx context.Context, names map[string]string) error {
	if err := a.Store.Records.Renames.Set(ctx, names); err != nil {
		return err
	}
	return a.eachLadder(ctx, func(ladder string) error { return a.Store.Records.Ratings.Rename(ctx, ladder, names) })
}
