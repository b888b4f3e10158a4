//go:build linux || darwin

package datadir

import (
	"context"
	"fmt"
	"log/slog"
	"syscall"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

const (
	// With less than fullBelow bytes free, a disk counts as full.
	fullBelow = 16 << 20
	lowBelow  = 1 << 30

	spaceAdvice = "free some space, for example by removing old replays or backups"
)

// Spare returns how many bytes can be written to a path's disk before it counts as full.
func Spare(path string) (int64, error) {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(path, &disk); err != nil {
		return 0, fmt.Errorf("cannot read the free space of %s: %w", path, err)
	}
	return int64(disk.Bavail*uint64(disk.Bsize)) - fullBelow, nil
}

func checkSpace(path string) error {
	spare, err := Spare(path)
	if err == nil && spare < 0 {
		return fmt.Errorf("the disk of the data folder %s is full, with under %d MiB free; %s", path, fullBelow>>20, spaceAdvice)
	}
	return err
}

// WatchSpace logs when the folder's disk runs low, fills up or recovers, until ctx ends.
func (d *Dir) WatchSpace(ctx context.Context, log *slog.Logger) {
	var wasFull, warnedLow bool
	for {
		spare, err := Spare(d.path)
		isFull := err != nil || spare < 0
		switch {
		case isFull && !wasFull && err != nil:
			log.Error("cannot check the disk of the data folder", "error", err)
		case isFull && !wasFull:
			log.Error("the disk of the data folder is full, so results and replays cannot be stored; "+spaceAdvice, "data", d.path)
		case wasFull && !isFull:
			log.Info("the disk of the data folder has space again", "data", d.path)
		case spare < lowBelow && !warnedLow:
			log.Warn("the disk of the data folder has under 1 GiB free; "+spaceAdvice, "data", d.path)
		}
		wasFull = isFull
		// The margin keeps a disk that hovers at the threshold from repeating the warning.
		warnedLow = spare < lowBelow || (warnedLow && spare < 2*lowBelow)
		if !sched.Sleep(ctx, time.Second) {
			return
		}
	}
}
