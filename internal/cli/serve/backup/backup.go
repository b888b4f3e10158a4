// Package backup writes backups to a folder on a schedule, and removes the oldest. It also adds
// each erasure to the backups that are older than it.
package backup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/store/erasures"
)

const (
	// nameLayout makes the order of the names that of the times.
	nameLayout = "records-20060102T150405Z.jsonl"
	// partialPrefix starts the name of an export that is being written.
	partialPrefix = ".tickyard-export-"
	// retryAfter is the longest wait for a folder's first backup, and after a failure.
	retryAfter = 5 * time.Minute
	timeout    = time.Hour
	// checkErasuresEvery is how soon an erasure reaches the older backups.
	checkErasuresEvery = 2 * time.Second
)

// A Schedule says when backups are made, and how.
type Schedule struct {
	Dir   string
	Every time.Duration // With 0, no backups are made.
	Keep  int
	// Export writes a whole backup to a path, or else leaves nothing there.
	Export   func(ctx context.Context, path string) error
	Erasures ErasureStore
	// Spare returns how many bytes a backup may take on a path's disk.
	Spare func(path string) (int64, error)
	Log   *slog.Logger
}

// An ErasureStore has the game's erasures, as [erasures.Store] does.
type ErasureStore interface {
	List(ctx context.Context, after string, limit int) ([]erasures.Erasure, error)
	Revision(ctx context.Context) (string, error)
}

// Run looks after the folder until ctx ends. It does one thing at a time, so a backup is never
// amended while it is being removed.
func (s Schedule) Run(ctx context.Context) {
	var due <-chan time.Time
	if s.Every > 0 {
		due = time.After(s.firstWait())
	}
	amender := amender{Schedule: s}
	check := time.NewTicker(checkErasuresEvery)
	defer check.Stop()
	failures := process.FailureLog{Log: s.Log, What: "reading the erasures for older backups"}
	for {
		select {
		case <-ctx.Done():
			return
		case <-check.C:
			failures.Note(ctx, amender.amendAll(ctx))
		case <-due:
			wait := s.Every
			if err := s.backUp(ctx); err != nil && ctx.Err() == nil {
				wait = min(s.Every, retryAfter)
				s.Log.Error("the backup failed, and the earlier ones are kept", "retry_in", wait, "error", err)
			}
			due = time.After(wait)
		}
	}
}

// firstWait counts from the newest file, so that restarts do not put backups off.
func (s Schedule) firstWait() time.Duration {
	names := s.list()
	if len(names) == 0 {
		return min(s.Every, retryAfter)
	}
	newest, _ := time.Parse(nameLayout, names[len(names)-1]) // Only names that parse are listed.
	return min(s.Every, max(0, time.Until(newest.Add(s.Every))))
}

func (s Schedule) backUp(ctx context.Context) error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	s.removeAbandoned()
	earlier := s.list()
	if err := s.checkSpace(s.newestSize(earlier)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	name := time.Now().UTC().Format(nameLayout)
	if err := s.Export(ctx, filepath.Join(s.Dir, name)); err != nil {
		return err
	}
	s.Log.Info("wrote a backup", "file", filepath.Join(s.Dir, name))
	for _, old := range earlier[:max(0, len(earlier)+1-s.Keep)] {
		if old == name {
			continue // The new backup has replaced one from the same second.
		}
		if err := os.Remove(filepath.Join(s.Dir, old)); err != nil {
			s.Log.Warn("cannot remove an old backup", "error", err)
		}
	}
	return nil
}

// newestSize returns the size of the last of some backups, or 0.
func (s Schedule) newestSize(names []string) int64 {
	if len(names) == 0 {
		return 0
	}
	info, err := os.Stat(filepath.Join(s.Dir, names[len(names)-1]))
	if err != nil {
		return 0
	}
	return info.Size()
}

// checkSpace keeps a file of some size from filling the disk that Redis writes to. Redis needs
// about as much again, whenever it rewrites its append-only file.
func (s Schedule) checkSpace(size int64) error {
	spare, err := s.Spare(s.Dir)
	if err != nil {
		return fmt.Errorf("checking the disk: %w", err)
	}
	if spare < 2*size {
		return errors.New("the disk is too full for it; free some space, or lower --backup-keep and remove old backups")
	}
	return nil
}

// list returns the names of the backups, oldest first.
func (s Schedule) list() (names []string) {
	entries, _ := os.ReadDir(s.Dir) // Writing the next backup reports a folder that is unusable.
	for _, entry := range entries {
		if _, err := time.Parse(nameLayout, entry.Name()); err == nil {
			names = append(names, entry.Name())
		}
	}
	return names
}

// removeAbandoned removes what a killed process left half written.
func (s Schedule) removeAbandoned() {
	entries, _ := os.ReadDir(s.Dir) // As in list.
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), partialPrefix) && time.Since(info.ModTime()) > timeout {
			_ = os.Remove(filepath.Join(s.Dir, entry.Name())) // The next backup tries again.
		}
	}
}
