// Package api holds listings of what Tickyard promises to keep, one name on a
// line, so that a change to it is a change to a file here. After one that is
// meant, run
//
//	go test ./api -update
package api

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the listings")

const (
	root   = ".."
	module = "github.com/tickyard/tickyard"
)

func TestTheSurfaceIsAsListed(t *testing.T) {
	for file, list := range map[string]func(*testing.T) []string{
		"go.txt": listGo, "cli.txt": listCLI, "http.txt": listHTTP, "chart.txt": listChart, "sdk.txt": listSDK,
	} {
		t.Run(file, func(t *testing.T) {
			lines := slices.Compact(slices.Sorted(slices.Values(list(t))))
			if *update {
				check(t, os.WriteFile(file, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
				return
			}
			listed := strings.Split(strings.TrimSpace(read(t, file)), "\n")
			if gone := without(listed, lines); gone != "" {
				t.Errorf("api/%s promises these, which are gone or changed. Put them back, or if the break is meant, run go test ./api -update\n%s", file, gone)
			}
			if added := without(lines, listed); added != "" {
				t.Errorf("api/%s lacks these. Hide them, or to promise them for ever, run go test ./api -update\n%s", file, added)
			}
		})
	}
}

// without returns the lines that are not among the others.
func without(lines, others []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) }), "\n")
}

// read undoes the line endings of a Windows checkout.
func read(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	check(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
