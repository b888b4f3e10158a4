//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A tutorial hands out the code blocks of docs/tutorial.md in order, with the places
// of a test in place of the reader's.
type tutorial struct {
	game   string // the folder of the new game
	blocks [][]string
}

var codeBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")

func readTutorial(t *testing.T, registry string) *tutorial {
	game := filepath.Join(t.TempDir(), "coins")
	places := strings.NewReplacer("../coins", game, "registry.example.com", registry)
	return &tutorial{game, codeBlock.FindAllStringSubmatch(places.Replace(string(must(os.ReadFile("../docs/tutorial.md")))), -1)}
}

// next returns the next block, which must be in a language and about something.
func (d *tutorial) next(t *testing.T, language, about string) string {
	t.Helper()
	if len(d.blocks) == 0 || d.blocks[0][1] != language || !strings.Contains(d.blocks[0][2], about) {
		t.Fatalf("the tutorial's next block should be %s with %q, and these are left: %q", language, about, d.blocks)
	}
	text := strings.TrimSuffix(d.blocks[0][2], "\n")
	d.blocks = d.blocks[1:]
	return text
}

// shell prepares some lines to run in the game's folder.
func (d *tutorial) shell(lines string) *exec.Cmd { return offline(d.game, "sh", "-ec", lines) }

// applyNext makes the edit that the next block shows.
func (d *tutorial) applyNext(t *testing.T, file string) {
	t.Helper()
	_, diff, _ := strings.Cut(d.next(t, "diff", "--- "+file+"\n"), "\n")
	var before, after string
	for line := range strings.Lines(diff + "\n") {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	d.edit(t, file, before, after)
}

func (d *tutorial) edit(t *testing.T, file, before, after string) {
	t.Helper()
	path := filepath.Join(d.game, file)
	text := string(must(os.ReadFile(path)))
	if times := strings.Count(text, before); times != 1 {
		t.Fatalf("%s has this %d times:\n%s", file, times, before)
	}
	if err := os.WriteFile(path, []byte(strings.Replace(text, before, after, 1)), 0o644); err != nil {
		t.Fatal(err)
	}
}
