// Package backup writes backups to a folder on a schedule, and removes the oldest.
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

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

const (
	// nameLayout makes the order of the names that of the times.
	nameLayout = "records-20060102T150405Z.jsonl"
	// partialPrefix starts the name of an export that is being written.
	partialPrefix = ".tickyard-export-"
	// retryAfter is the longest wait for a folder's first backup, and after a failure.
	retryAfter = 5 * time.Minute
	timeout    = time.Hour
)

// A Schedule says when backups are made, and how.
type Schedule struct {
	Dir   string
	Every time.Duration
	Keep  int
	// Export writes a whole backup to a path, or else leaves nothing there.
	Export func(ctx context.Context, path string) error
	// Spare returns how many bytes a backup may take on a path's disk.
	Spare func(path string) (int64, error)
	Log   *slog.Logger
}

// Run makes backups until ctx ends. It counts from the newest file, so restarts do not put them off.
func (s Schedule) Run(ctx context.Context) {
	wait := min(s.Every, retryAfter)
	if names := s.list(); len(names) > 0 {
		newest, _ := time.Parse(nameLayout, names[len(names)-1]) // Only names that parse are listed.
		wait = min(s.Every, max(0, time.Until(newest.Add(s.Every))))
	}
	for sched.Sleep(ctx, wait) {
		wait = s.Every
		if err := s.backUp(ctx); err != nil && ctx.Err() == nil {
			wait = min(s.Every, retryAfter)
			s.Log.Error("the backup failed, and the earlier ones are kept", "retry_in", wait, "error", err)
		}
	}
}

func (s Schedule) backUp(ctx context.Context) error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	s.removeAbandoned()
	earlier := s.list()
	if err := s.checkSpace(earlier); err != nil {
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

// checkSpace keeps a backup from filling the disk that Redis writes to. It expects the backup to
// be as large as the last one.
func (s Schedule) checkSpace(earlier []string) error {
	var expected int64
	if len(earlier) > 0 {
		if info, err := os.Stat(filepath.Join(s.Dir, earlier[len(earlier)-1])); err == nil {
			expected = info.Size()
		}
	}
	spare, err := s.Spare(s.Dir)
	if err != nil {
		return fmt.Errorf("checking the disk: %w", err)
	}
	if spare < expected {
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
