package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tickyard/tickyard/internal/testenv"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// outsideModule copies a game to a module that has this checkout as a
// dependency, so that the compiler keeps it to the public API.
func outsideModule(t *testing.T) string {
	dir, root := t.TempDir(), must(filepath.Abs(".."))
	_, requirements, _ := strings.Cut(string(must(os.ReadFile("../go.mod"))), "\n")
	mod := "module example.com/outside\n" + requirements +
		"\nrequire github.com/tickyard/tickyard v0.0.0\nreplace github.com/tickyard/tickyard => " + strconv.Quote(root) + "\n"
	if err := errors.Join(
		os.CopyFS(dir, os.DirFS("testdata/outside")),
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte(mod), 0o644),
		os.WriteFile(filepath.Join(dir, "go.sum"), must(os.ReadFile("../go.sum")), 0o644),
	); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAGameOutsideTheRepositoryBuildsItsServerAndItsBundles(t *testing.T) {
	module, elsewhere := outsideModule(t), t.TempDir()
	server := filepath.Join(elsewhere, "outside.exe")
	in := func(dir string, args ...string) *process {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off")
		return start(t, cmd)
	}
	if in(module, "go", "build", "-o", server, ".").wait(t) != 0 || in(module, server, "bundle", elsewhere).wait(t) != 0 {
		t.Fatal("it does not build")
	}
	for _, name := range []string{"race", "tag"} {
		lib := loadLibrary(t, filepath.Join(elsewhere, name, "game.wasm"))
		if manifest := must(os.ReadFile(filepath.Join(elsewhere, name, "bundle.json"))); lib.game != name || !strings.Contains(string(manifest), lib.build) {
			t.Errorf("the WebAssembly is build %s of %s, and the server wrote %s", lib.build, lib.game, manifest)
		}
	}

	// Away from its module, only the game that embeds its source can be built.
	if p := in(elsewhere, server, "bundle", t.TempDir()); p.wait(t) != 1 ||
		!strings.Contains(p.stderr.String(), "building the bundle of tag") || !strings.Contains(p.stderr.String(), "set Spec.Source") {
		t.Error("the failure was not explained")
	}

	address := testenv.FreeAddress(t)
	in(elsewhere, server, "dev", "--listen", address, "--bundle", elsewhere).awaitReady(t, address)
	testenv.Await(t, "bots to finish a race", func() bool {
		return finishLoadtest(t, in(elsewhere, server, "loadtest", "--url", "http://"+address, "--players", "4", "--duration", "4s", "--json")).MatchesFinished > 0
	})
}

func TestRulesThatImportWhatTheirSourceLacksAreRefused(t *testing.T) {
	module := outsideModule(t)
	if err := os.WriteFile(filepath.Join(module, "race", "more.go"), []byte("package race\nimport _ \"example.com/outside/tag\"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("go", "run", ".", "bundle", t.TempDir())
	cmd.Dir, cmd.Env = module, append(os.Environ(), "GOPROXY=off")
	if p := start(t, cmd); p.wait(t) == 0 || !strings.Contains(p.stderr.String(), "import example.com/outside/tag, which Spec.Source does not hold") {
		t.Error("the import was not named")
	}
}
