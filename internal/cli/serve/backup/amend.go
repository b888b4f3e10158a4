package backup

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/deadlines"
	"github.com/tickyard/tickyard/internal/cluster/store/erasures"
)

// An amender adds the cluster's erasures to the backups that lack them. An import skips what its
// erasures have deleted, so no backup in the folder brings a player back, even in an empty cluster.
type amender struct {
	Schedule
	// These are the erasures as they were last read, and the backups that have been dealt with since they changed.
	erased   erasures.ByPlayer
	revision string
	readAt   time.Time
	visited  map[string]bool
	// retryAt is zero unless one of those could not be amended.
	retryAt time.Time
}

// amendAll fails only if it cannot read the erasures. It logs a backup that it cannot amend, and
// goes on to the others.
func (a *amender) amendAll(ctx context.Context) error {
	names := a.list()
	if len(names) == 0 {
		return nil
	}
	if err := a.refresh(ctx); err != nil || len(a.erased) == 0 {
		return err
	}
	if deadlines.Due(a.retryAt, time.Now()) {
		a.visited = nil
		a.retryAt = time.Time{}
	}
	visited := map[string]bool{}
	for _, name := range slices.Backward(names) { // The newest is the likeliest to be restored.
		visited[name] = true
		if a.visited[name] || ctx.Err() != nil {
			continue
		}
		path := filepath.Join(a.Dir, name)
		if err := a.amend(path); err != nil {
			a.retryAt = time.Now().Add(retryAfter)
			a.Log.Error("cannot add erasures to a backup, so restoring it could bring an erased player back", "file", path, "retry_in", retryAfter, "error", err)
		}
	}
	a.visited = visited
	return nil
}

// refresh reads the erasures only when they have changed, since they may be many and far away.
// It also reads them now and then, because an earlier release changes them and not their revision.
func (a *amender) refresh(ctx context.Context) error {
	revision, err := a.Erasures.Revision(ctx)
	if err != nil || (revision == a.revision && time.Since(a.readAt) < retryAfter) {
		return err
	}
	erased, err := a.readErasures(ctx)
	if err != nil {
		return err
	}
	if !maps.Equal(erased, a.erased) {
		a.visited = nil
	}
	a.erased, a.revision, a.readAt = erased, revision, time.Now()
	return nil
}

func (a *amender) readErasures(ctx context.Context) (erasures.ByPlayer, error) {
	const pageSize = 1000
	all := erasures.ByPlayer{}
	for after := ""; ; {
		page, err := a.Erasures.List(ctx, after, pageSize)
		for _, e := range page {
			all[e.Player] = e
			after = e.Player
		}
		if err != nil || len(page) < pageSize {
			return all, err
		}
	}
}

// amend replaces a backup with a copy that has all the erasures, unless it already has them.
func (a *amender) amend(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	old, err := readExport(file)
	if err != nil {
		return err
	}
	if !old.erased.Merge(a.erased) {
		return nil
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := a.checkSpace(info.Size()); err != nil {
		return err
	}
	partial, err := os.CreateTemp(a.Dir, partialPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	if err := errors.Join(old.copyTo(partial), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	if err := os.Rename(partial.Name(), path); err != nil {
		return err
	}
	a.Log.Info("added erasures to a backup", "file", path)
	return nil
}
