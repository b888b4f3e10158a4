package sim

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
)

// writeSource writes the files under dir that can affect a simulation, with the line
// endings of a Windows checkout undone. It visits them in the order of [fs.WalkDir].
//
// It does not call that function or [fs.ReadDir], because they would link a second
// copy of the sorting code into every player's download.
func writeSource(w io.Writer, source fs.FS, dir string) error {
	entries, err := sortedEntries(source, dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.IsDir() {
			err = writeSource(w, source, name)
		} else if !strings.HasSuffix(name, "_test.go") {
			err = writeSourceFile(w, source, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writeSourceFile(w io.Writer, source fs.FS, name string) error {
	text, err := fs.ReadFile(source, name)
	if strings.HasSuffix(name, ".go") {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	write(w, "%v %v\n%v", name, len(text), string(text))
	return err
}

// sortedEntries lists a folder by name. A package has few files, so an insertion sort will do.
func sortedEntries(source fs.FS, dir string) ([]fs.DirEntry, error) {
	if lister, ok := source.(fs.ReadDirFS); ok {
		return lister.ReadDir(dir)
	}
	file, err := source.Open(dir)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	folder, ok := file.(fs.ReadDirFile)
	if !ok {
		return nil, errors.New(dir + " cannot be listed")
	}
	entries, err := folder.ReadDir(-1)
	for i := range entries {
		for j := i; j > 0 && entries[j].Name() < entries[j-1].Name(); j-- {
			entries[j], entries[j-1] = entries[j-1], entries[j]
		}
	}
	return entries, err
}
