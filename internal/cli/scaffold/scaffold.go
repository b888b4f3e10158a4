// Package scaffold writes a new game, as a module of its own. The game is the one in
// starter/, where it is compiled, linted and tested like any other code.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/mod/module"

	"github.com/tickyard/tickyard/internal/cli/scaffold/starter/rules"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/files/bundle"
)

//go:embed starter
var starter embed.FS

// A Game is one that is yet to be written.
type Game struct {
	Name     string // of the game and of its queue
	dir      string
	module   string
	checkout Checkout
}

// Plan checks that a game can be written to dir, which also names it. An empty
// module path stands for example.com/NAME.
func Plan(dir, modulePath string, checkout Checkout) (Game, error) {
	if dir == "" {
		return Game{}, errors.New("the folder's name is empty; give one, as in: new mygame")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Game{}, err
	}
	g := Game{filepath.Base(dir), dir, modulePath, checkout}
	if !sim.ValidName(g.Name) {
		return g, fmt.Errorf("the folder names the game, so %q will not do: it must be %s, as in %s", g.Name, sim.NameRule, nearestName(g.Name))
	}
	if g.module == "" {
		g.module = "example.com/" + g.Name
	}
	if err := checkModule(g.module); err != nil {
		return g, fmt.Errorf("%w; give another with --module, as in example.com/mygame", err)
	}
	switch present, err := os.ReadDir(dir); {
	case len(present) > 0:
		return g, fmt.Errorf("%s is not empty (it holds %s); name a new or an empty folder", dir, present[0].Name())
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return g, fmt.Errorf("%w; name a new or an empty folder", err)
	}
	return g, nil
}

var notInName = regexp.MustCompile(`[^a-z0-9_]+`)

func nearestName(name string) string {
	name = strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "-"), "-")
	if sim.ValidName(name) {
		return name
	}
	return "mygame"
}

func checkModule(path string) error {
	first, _, _ := strings.Cut(path, "/")
	_, _, versioned := module.SplitPathVersion(path)
	switch err := module.CheckImportPath(path); {
	case err != nil:
		return err
	case !versioned:
		return fmt.Errorf("the module path %q ends in a version that Go does not allow there", path)
	case strings.Contains("/"+path+"/", "/vendor/"):
		return fmt.Errorf("the module path %q has vendor in it, which Go reserves", path)
	case strings.HasPrefix(path+"/", engineModule+"/"):
		return fmt.Errorf("the module path %q is Tickyard's own", path)
	case !strings.Contains(first, "."):
		return fmt.Errorf("the module path %q has no dot in its first part, so it could be the standard library's", path)
	}
	return nil
}

// Write creates the game's files, and never overwrites one. If it fails, it removes the files
// that it wrote.
func (g Game) Write() (err error) {
	files, err := g.files()
	if err != nil {
		return err
	}
	var made []string
	defer func() {
		for i := len(made) - 1; i >= 0 && err != nil; i-- {
			_ = os.Remove(made[i]) // This leaves a folder that holds anything else.
		}
	}()
	for name, content := range files {
		path := filepath.Join(g.dir, filepath.FromSlash(name))
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				return err
			}
			made = append(made, filepath.Dir(path))
		}
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err != nil {
			return err
		}
		made = append(made, path)
		_, err = f.Write(content)
		if err := errors.Join(err, f.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (g Game) files() (bundle.Files, error) {
	root, _ := fs.Sub(starter, "starter") // The name is valid, so this cannot fail.
	templates, err := bundle.ReadFiles(root)
	if err != nil {
		return nil, err
	}
	// The path is made relative, so that the web files, which are public, do not reveal the whole
	// path.
	toCheckout, err := filepath.Rel(g.dir, g.checkout.Dir)
	if err != nil {
		toCheckout = g.checkout.Dir
	}
	toCheckout = filepath.ToSlash(toCheckout)
	fill := strings.NewReplacer(
		"example.com/starter", g.module, "starter", g.Name, "Starter", sim.TypeName(g.Name),
		`"../../../../../web/sdk/tickyard.js"`, strconv.Quote("../"+toCheckout+"/web/sdk/tickyard.js"),
		"(../../../../docs/tutorial.md)", "(<"+toCheckout+"/docs/tutorial.md>)",
	)
	files := bundle.Files{}
	for name, text := range templates {
		// main.go has a suffix because it imports a module that does not exist here.
		files[strings.TrimSuffix(name, ".txt")] = []byte(fill.Replace(string(text)))
	}
	// The declarations are generated again, since the game's name may clash with a type's name in
	// the template.
	renamed := *(*sim.Handle)(rules.Game).Game()
	renamed.Name = g.Name
	files["game.d.ts"] = []byte(renamed.TypeScript())
	files["go.sum"] = g.checkout.sums
	files["go.mod"], err = g.checkout.modFor(g.module)
	return files, err
}
