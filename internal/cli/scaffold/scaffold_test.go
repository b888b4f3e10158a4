package scaffold

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/tickyard/tickyard/internal/cli/scaffold/starter/rules"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/testenv/expect"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// checkoutAt makes a folder that passes for a checkout.
func checkoutAt(t *testing.T, dir string) Checkout {
	t.Helper()
	check(t, os.MkdirAll(dir, 0o755))
	check(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module "+engineModule+"\ngo 1.26.0\nrequire example.com/dep v1.0.0\n"), 0o644))
	check(t, os.WriteFile(filepath.Join(dir, "go.sum"), []byte("sums\n"), 0o644))
	c, err := OpenCheckout(dir)
	check(t, err)
	return c
}

func TestANewGameHasItsNameItsModuleAndItsCheckout(t *testing.T) {
	root := t.TempDir()
	checkout := checkoutAt(t, filepath.Join(root, "my checkout"))
	for _, name := range []string{"coins", "2048", "null", "go-fish", "rules"} {
		dir := filepath.Join(root, "games", name)
		g, err := Plan(dir+"/", "git.example.org/studio/game/v2", checkout)
		check(t, err)
		check(t, g.Write())
		files, err := bundle.ReadFiles(os.DirFS(dir))
		check(t, err)

		mod, err := modfile.Parse("go.mod", files["go.mod"], nil)
		check(t, err)
		expect.Equal(t, "the module's path", mod.Module.Mod.Path, "git.example.org/studio/game/v2")
		expect.Equal(t, "the replacement for Tickyard", mod.Replace[0].New.Path, checkout.Dir)
		expect.Equal(t, "the modules required", len(mod.Require), 2)
		expect.Equal(t, "go.sum", string(files["go.sum"]), "sums\n")
		game := queue.RulesOf((*sim.Handle)(rules.Game).Game())
		game.Game = name
		if config, err := queue.Parse(files["tickyard.yaml"], []queue.Rules{game}); err != nil || config.Queues[0].Name != name {
			t.Errorf("the queues of %s are %+v, %v", name, config.Queues, err)
		}
		for file, want := range map[string]string{
			"main.go": `"git.example.org/studio/game/v2/rules"`, "rules/rules.go": `Name: "` + name + `"`,
			"game.d.ts":   "export interface " + sim.TypeName(name) + " {",
			"web/game.js": `"../../../my checkout/web/sdk/tickyard.js"`, "README.md": "../../my checkout/docs/tutorial.md",
		} {
			if text := string(files[file]); !strings.Contains(text, want) || strings.Contains(text, "starter") {
				t.Errorf("want %s, and no word of the starter, in %s:\n%s", want, file, text)
			}
		}
		if lines := strings.Count(string(files["rules/rules.go"]), "\n"); lines >= 150 {
			t.Errorf("the rules take %d lines, which is too many to read at a sitting", lines)
		}
	}
}

func TestTheStartersTypesAreCurrent(t *testing.T) {
	have, err := starter.ReadFile("starter/game.d.ts")
	check(t, err)
	if want := (*sim.Handle)(rules.Game).Game().TypeScript(); string(have) != want {
		t.Errorf("starter/game.d.ts should be:\n%s", want)
	}
}

func TestWhatCannotBeAGameIsRefusedAndLeftAlone(t *testing.T) {
	root := t.TempDir()
	checkout := checkoutAt(t, filepath.Join(root, "full"))
	t.Chdir(root)
	for _, c := range []struct{ dir, module, want string }{
		{"", "", "name is empty"},
		{"My Game!", "", "as in my-game"},
		{"игра", "", "as in mygame"},
		{strings.Repeat("a", 33), "", "1 to 32"},
		{"full", "", "is not empty (it holds go.mod)"},
		{"full/go.mod/game", "", "not a directory"},
		{"con", "", "disallowed as path element"},
		{"v1", "", "ends in a version"},
		{"vendor", "", "Go reserves"},
		{"game", "my game", "--module"},
		{"game", "math", "standard library"},
		{"game", engineModule + "/game", "Tickyard's own"},
	} {
		if _, err := Plan(c.dir, c.module, checkout); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q as %q: %v; want %q", c.dir, c.module, err, c.want)
		}
	}
}

func TestAWriteThatFailsLosesNothingAndLeavesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "game")
	g, err := Plan(dir, "", checkoutAt(t, t.TempDir()))
	check(t, err)
	check(t, os.Mkdir(dir, 0o755))
	check(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte("mine"), 0o644))
	err = g.Write()
	left, _ := os.ReadDir(dir)
	if text, _ := os.ReadFile(filepath.Join(dir, "main.go")); err == nil || len(left) != 1 || string(text) != "mine" {
		t.Errorf("Write said %v, and left %v with %q; want an error, and only main.go, unchanged", err, left, text)
	}
}

func TestTheCheckoutIsTheFirstAroundAPathThatIsNotInTheModuleCache(t *testing.T) {
	root := t.TempDir()
	cached, own := checkoutAt(t, filepath.Join(root, "tickyard@v0.1.0")), checkoutAt(t, filepath.Join(root, "own"))
	trimmed := engineModule + "/internal/cli/scaffold/checkout.go"
	if c, err := checkoutAround(root, cached.Dir, trimmed, filepath.Join(own.Dir, "cmd", "tickyard")); err != nil || c.Dir != own.Dir {
		t.Errorf("found %q, %v; want %q", c.Dir, err, own.Dir)
	}
	if _, err := checkoutAround(root, cached.Dir, trimmed); err == nil || !strings.Contains(err.Error(), "--tickyard DIR") {
		t.Errorf("with no checkout: got %v, want advice to give --tickyard", err)
	}
}
