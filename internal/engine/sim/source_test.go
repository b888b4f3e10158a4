package sim

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// A reversedFS has no method but Open, and lists each folder backwards.
type reversedFS struct{ files fs.FS }

func (r reversedFS) Open(name string) (fs.File, error) {
	file, err := r.files.Open(name)
	if folder, ok := file.(fs.ReadDirFile); ok {
		return reversedFolder{folder}, nil
	}
	return file, err
}

type reversedFolder struct{ fs.ReadDirFile }

func (r reversedFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	entries, err := r.ReadDirFile.ReadDir(n)
	slices.Reverse(entries)
	return entries, err
}

// Released games' build ids depend on this exact text.
func TestSourceIsWrittenDepthFirstByNameWithoutItsTests(t *testing.T) {
	files := fstest.MapFS{
		"a.go": {Data: []byte("1\r\n")}, "a_test.go": {Data: []byte("2")}, "a/z.txt": {Data: []byte("3\r\n")}, "b.go": {Data: []byte("4")},
	}
	const want = "a/z.txt 3\n3\r\n" + "a.go 2\n1\n" + "b.go 1\n4"
	for _, source := range []fs.FS{files, reversedFS{files}} {
		var got strings.Builder
		if err := writeSource(&got, source, "."); err != nil || got.String() != want {
			t.Errorf("from a %T: got %q, %v; want %q", source, &got, err, want)
		}
	}
}
