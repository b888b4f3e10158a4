//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

// releasedCommit is the latest release. The tests named TestRelease... check that
// today's code keeps what docs/compatibility.md promises to that release's users.
const releasedCommit = "4b7211b788a04438ed99944b18684b51563876e4"

// releasedSource returns a folder that holds the files of the released commit.
func releasedSource(tb testing.TB) string {
	tb.Helper()
	testenv.Program(tb, "git")
	dir := filepath.Join(os.Getenv(builtVariable), "released-source")
	if _, err := os.Stat(dir); err == nil {
		return dir
	}
	if err := exportCommit("..", releasedCommit, dir); err != nil {
		tb.Fatal(err)
	}
	return dir
}

// released returns cmd/tickyard as it was released. The first call compiles it.
func released(tb testing.TB) build {
	tb.Helper()
	return compiled(tb, "released", filepath.Join(releasedSource(tb), "cmd", "tickyard"))
}

// exportCommit writes the files of a repository's commit to a new folder.
func exportCommit(repository, commit, dir string) error {
	git := func(args ...string) (string, error) {
		output, err := exec.Command("git", append([]string{"-C", repository}, args...)...).CombinedOutput()
		return strings.TrimSpace(string(output)), err
	}
	archive := dir + ".tar"
	defer os.Remove(archive)
	if said, err := git("archive", "--output", archive, commit); err != nil {
		if shallow, _ := git("rev-parse", "--is-shallow-repository"); shallow == "true" {
			return fmt.Errorf("this clone is shallow, and lacks the released commit %s; run: git fetch --unshallow", commit)
		}
		return fmt.Errorf("cannot read the released commit %s from git's history: %s", commit, said)
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	if said, err := exec.Command("tar", "-xf", archive, "-C", dir).CombinedOutput(); err != nil {
		return errors.Join(fmt.Errorf("unpacking the released commit: %w: %s", err, said), os.RemoveAll(dir))
	}
	return nil
}

func TestReleaseChecksExplainAShallowClone(t *testing.T) {
	git := testenv.Program(t, "git")
	whole := t.TempDir()
	shallow := t.TempDir()
	commit := []string{git, "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--no-gpg-sign", "--allow-empty", "--message"}
	succeed(t, offline(whole, git, "init"))
	succeed(t, offline(whole, append(commit, "The release")...))
	release := strings.TrimSpace(succeed(t, offline(whole, git, "rev-parse", "HEAD")))
	succeed(t, offline(whole, append(commit, "A later change")...))
	succeed(t, offline(shallow, git, "clone", "--depth", "1", "file://"+whole, "."))

	err := exportCommit(shallow, release, filepath.Join(t.TempDir(), "source"))
	expectText(t, "the error", fmt.Sprint(err), "shallow", release, "git fetch --unshallow")
}

// Package api checks that today's listings match today's code.
func TestReleaseListingsLoseNoLine(t *testing.T) {
	listings := must(filepath.Glob(filepath.Join(releasedSource(t), "api", "*.txt")))
	if len(listings) == 0 {
		t.Fatal("the release has no api/*.txt, want its listings")
	}
	for _, listing := range listings {
		name := filepath.Base(listing)
		current := readLines(t, filepath.Join("..", "api", name))
		for _, line := range readLines(t, listing) {
			if !slices.Contains(current, line) {
				t.Errorf("api/%s has lost a line of the release: %s", name, line)
			}
		}
	}
}

func readLines(t *testing.T, file string) []string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
}

func TestReleaseStockGamesKeepTheirBuildIDs(t *testing.T) {
	before := buildIDs(t, released(t).command("version", "--json"))
	now := buildIDs(t, tickyard("version", "--json"))
	for _, name := range []string{"bumper", "brawl"} {
		if before[name] == "" || now[name] != before[name] {
			t.Errorf("the build id of %s is %q, want the release's %q", name, now[name], before[name])
		}
	}
}

func TestReleaseScaffoldedGameKeepsItsBuildID(t *testing.T) {
	game := filepath.Join(t.TempDir(), "coins")
	succeed(t, released(t).command("new", game, "--tickyard", releasedSource(t)))
	version := []string{"go", "run", "-buildvcs=false", ".", "version", "--json"}
	before := buildIDs(t, offline(game, version...))

	// Its author upgrades. The go.mod and go.sum of a new game stand in for
	// go mod tidy, which would need the network.
	fresh := filepath.Join(t.TempDir(), "coins")
	succeed(t, tickyard("new", fresh, "--tickyard", must(filepath.Abs(".."))))
	for _, name := range []string{"go.mod", "go.sum"} {
		if err := os.Rename(filepath.Join(fresh, name), filepath.Join(game, name)); err != nil {
			t.Fatal(err)
		}
	}
	now := buildIDs(t, offline(game, version...))
	if before["coins"] == "" || !maps.Equal(now, before) {
		t.Errorf("with today's engine the build ids are %v, want the release's %v", now, before)
	}
}

// buildIDs runs a version command, and returns the build id of each game by its name.
func buildIDs(t *testing.T, version *exec.Cmd) map[string]string {
	t.Helper()
	var printed struct {
		Games []struct{ Name, Build string }
	}
	decodeJSON(t, succeed(t, version), &printed)
	ids := map[string]string{}
	for _, g := range printed.Games {
		ids[g.Name] = g.Build
	}
	return ids
}
