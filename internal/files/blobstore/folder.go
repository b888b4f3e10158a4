package blobstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tickyard/tickyard/internal/files/replay"
)

// recountAfter is how long a folder's measured size is trusted, since other pods may share the
// folder.
const recountAfter = time.Minute

// A Folder is a store on a disk, which makes room by removing its oldest replays.
type Folder struct {
	dir   string
	limit int64

	mu        sync.Mutex
	size      int64 // of its replays when they were counted, and of those put since
	countedAt time.Time
}

// NewFolder makes a folder if need be, for up to limit bytes of replays.
func NewFolder(dir string, limit int64) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	probe, err := os.CreateTemp(dir, ".writable-*")
	if err != nil {
		return nil, fmt.Errorf("cannot write in %s: %w", dir, errors.Unwrap(err))
	}
	return &Folder{dir: dir, limit: limit}, errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// Put makes room first, so that it works on a disk that the limit fills.
func (f *Folder) Put(_ context.Context, name string, data []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := os.MkdirAll(f.dir, 0o755); err != nil { // Somebody may have removed the folder.
		return err
	}
	if f.size+int64(len(data)) > f.limit || time.Since(f.countedAt) > recountAfter {
		if err := f.evict(int64(len(data))); err != nil {
			return fmt.Errorf("making room in %s: %w", f.dir, err)
		}
	}
	f.size += int64(len(data))
	return f.write(name, data)
}

// write gives a file its name only once all of it is on the disk.
func (f *Folder) write(name string, data []byte) error {
	partial, err := os.CreateTemp(f.dir, "."+name+".*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = partial.Write(data)
	_ = partial.Chmod(0o644) // Some mounts have no file modes.
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), filepath.Join(f.dir, name))
}

// evict measures the folder, and removes the oldest replays if one more would not fit. It then
// frees an extra tenth of the limit, so that a full folder is not measured again for every
// replay.
func (f *Folder) evict(needed int64) error {
	replays, err := f.list()
	if err != nil {
		return err
	}
	f.size, f.countedAt = 0, time.Now()
	for _, r := range replays {
		f.size += r.Size()
	}
	if f.size+needed <= f.limit {
		return nil
	}
	slices.SortFunc(replays, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, r := range replays {
		if f.size+needed <= f.limit-f.limit/10 {
			break
		}
		if err := os.Remove(filepath.Join(f.dir, r.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		f.size -= r.Size()
	}
	return nil
}

// list returns the plain files that are replays by both their names and their contents.
func (f *Folder) list() (replays []fs.FileInfo, err error) {
	entries, err := os.ReadDir(f.dir)
	for _, entry := range entries {
		if entry.Type().IsRegular() && strings.HasSuffix(entry.Name(), replay.Extension) && hasMagic(filepath.Join(f.dir, entry.Name())) {
			if info, err := entry.Info(); err == nil {
				replays = append(replays, info)
			}
		}
	}
	return replays, err
}

func hasMagic(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [len(replay.Magic)]byte
	_, err = io.ReadFull(file, start[:])
	return err == nil && string(start[:]) == replay.Magic
}
