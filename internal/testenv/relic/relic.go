// Package relic keeps a sample of each version of a lasting format in testdata, so that
// every later release is tested on what the earlier ones wrote.
package relic

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

var update = flag.Bool("update", false, "write a sample of each format's present version, unless there is one")

// Open runs a test on the sample of each version from 1 to the present one. A sample's
// name is pattern with its version in place of %d. With -update, write makes one that is
// missing for the present version. None is ever replaced.
func Open(t *testing.T, pattern string, present int, write func(*testing.T) []byte, test func(*testing.T, []byte)) {
	t.Helper()
	for version := 1; version <= present; version++ {
		name := fmt.Sprintf(pattern, version)
		t.Run(name, func(t *testing.T) {
			path := filepath.Join("testdata", name)
			sample, err := os.ReadFile(path)
			switch missing := errors.Is(err, fs.ErrNotExist) && version == present; {
			case missing && *update:
				sample = write(t)
				err = errors.Join(os.MkdirAll("testdata", 0o755), os.WriteFile(path, sample, 0o644))
			case missing:
				t.Fatalf("there is no %s; write it with go test -update", path)
			case *update && err == nil:
				t.Logf("-update leaves %s as it is; a change to its format needs a new version", path)
			}
			if err != nil {
				t.Fatal(err)
			}
			test(t, sample)
		})
	}
}
