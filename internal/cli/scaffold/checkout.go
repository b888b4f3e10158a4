package scaffold

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/mod/modfile"
)

const engineModule = "github.com/tickyard/tickyard"

// A Checkout is Tickyard's source. Nothing is published, so a game's module needs one.
type Checkout struct {
	Dir  string
	mod  *modfile.File
	sums []byte
}

// OpenCheckout reads the checkout whose root is dir.
func OpenCheckout(dir string) (c Checkout, err error) {
	if c.Dir, err = filepath.Abs(dir); err != nil {
		return c, err
	}
	text, err := os.ReadFile(filepath.Join(c.Dir, "go.mod"))
	if err == nil && modfile.ModulePath(text) != engineModule {
		err = errors.New("its go.mod is of another module")
	}
	if err == nil {
		c.mod, err = modfile.Parse("go.mod", text, nil)
	}
	if err == nil {
		c.sums, err = os.ReadFile(filepath.Join(c.Dir, "go.sum"))
	}
	if err != nil {
		return c, fmt.Errorf("%s is not a checkout of Tickyard: %w; name the folder that holds tickyard.go", c.Dir, err)
	}
	return c, nil
}

// FindCheckout returns the checkout that holds the working directory or this program, or else
// the one that this program was built from.
func FindCheckout() (Checkout, error) {
	working, _ := os.Getwd()
	program, _ := os.Executable()
	_, source, _, _ := runtime.Caller(0)
	return checkoutAround(working, program, source)
}

func checkoutAround(paths ...string) (Checkout, error) {
	for _, path := range paths {
		for ; filepath.IsAbs(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
			// A copy in Go's module cache does not count, since it would vanish when the cache is
			// cleaned.
			if c, err := OpenCheckout(path); err == nil && !strings.HasPrefix(filepath.Base(path), "tickyard@v") {
				return c, nil
			}
		}
	}
	return Checkout{}, errors.New("a game builds against a checkout of Tickyard, which is not published, and this program knows of none; clone its repository, and name that folder with --tickyard DIR")
}

// modFor returns a go.mod that lists all that the checkout's does. That is more than
// a game needs, but unlike go mod tidy it takes no network and no go command.
func (c Checkout) modFor(path string) ([]byte, error) {
	mod := new(modfile.File)
	err := errors.Join(mod.AddModuleStmt(path), mod.AddRequire(engineModule, "v0.0.0"), mod.AddReplace(engineModule, "", c.Dir, ""))
	if c.mod.Go != nil {
		err = errors.Join(err, mod.AddGoStmt(c.mod.Go.Version))
	}
	required := []*modfile.Require{{Mod: mod.Require[0].Mod}}
	for _, r := range c.mod.Require {
		required = append(required, &modfile.Require{Mod: r.Mod, Indirect: true})
	}
	mod.SetRequireSeparateIndirect(required)
	mod.Cleanup()
	return modfile.Format(mod.Syntax), err
}
