package blobstore

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/files/replay"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func names(t *testing.T, dir string) (all []string) {
	entries, err := os.ReadDir(dir)
	check(t, err)
	for _, entry := range entries {
		all = append(all, entry.Name())
	}
	return all
}

func TestAFullFolderLosesItsOldestReplaysAndNothingElse(t *testing.T) {
	dir, hundred := t.TempDir(), []byte(replay.Magic+strings.Repeat("x", 100-len(replay.Magic)))
	age := func(name string, hours int) {
		check(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-time.Duration(hours)*time.Hour)))
	}
	check(t, os.Mkdir(filepath.Join(dir, "folder.replay"), 0o755))
	for name, data := range map[string][]byte{
		"notes.txt": hundred, "other.replay": make([]byte, 9999), "folder.replay/inner.replay": hundred, "z-earlier.replay": hundred,
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), data, 0o644))
		age(name, 99)
	}
	check(t, os.Symlink("notes.txt", filepath.Join(dir, "link.replay")))

	folder, err := NewFolder(dir, 350)
	check(t, err)
	for i := range 5 {
		name := fmt.Sprintf("%d.replay", 9-i)
		check(t, folder.Put(t.Context(), name, hundred))
		age(name, 9-i)
	}
	want := []string{"5.replay", "6.replay", "7.replay", "folder.replay", "link.replay", "notes.txt", "other.replay"}
	if got := names(t, dir); !slices.Equal(got, want) || len(names(t, filepath.Join(dir, "folder.replay"))) != 1 {
		t.Errorf("the folder holds %v, want %v with the inner folder untouched", got, want)
	}
}

func TestAFolderNeverShowsPartOfAFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	folder, err := NewFolder(dir, 1<<30)
	check(t, err)
	data, done := make([]byte, 1<<20), make(chan struct{})
	go func() {
		defer close(done)
		for range 5 {
			if err := folder.Put(t.Context(), "a.replay", data); err != nil {
				t.Error(err)
			}
		}
	}()
	for writing := true; writing; {
		select {
		case <-done:
			writing = false
		default:
		}
		if info, err := os.Stat(filepath.Join(dir, "a.replay")); err == nil && info.Size() != 1<<20 {
			t.Errorf("it showed %d bytes", info.Size())
			<-done
		}
	}

	check(t, os.Mkdir(filepath.Join(dir, "b.replay"), 0o755))
	if err := folder.Put(t.Context(), "b.replay", data); err == nil || !slices.Equal(names(t, dir), []string{"a.replay", "b.replay"}) {
		t.Errorf("a write that failed with %v left %v", err, names(t, dir))
	}
}
