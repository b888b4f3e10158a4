package cli

import (
	"fmt"
	"strings"

	"github.com/tickyard/tickyard/internal/cli/scaffold"
)

type newCommand struct {
	Dir      string `arg:"" help:"A new or empty folder. Its name is that of the game and of its queue."`
	Module   string `placeholder:"PATH" help:"The path of the game's Go module (example.com/NAME)."`
	Tickyard string `placeholder:"DIR" help:"The checkout of Tickyard to build against (the one that this program runs in, or was built from)."`
}

func (c *newCommand) Run(in *invocation) error {
	checkout, err := scaffold.FindCheckout()
	if c.Tickyard != "" {
		checkout, err = scaffold.OpenCheckout(c.Tickyard)
	}
	if err != nil {
		return usageError{err}
	}
	game, err := scaffold.Plan(c.Dir, c.Module, checkout)
	if err != nil {
		return usageError{err}
	}
	if err := game.Write(); err != nil {
		return fmt.Errorf("cannot write the game: %w; name another folder", err)
	}
	dir := c.Dir
	if strings.Contains(dir, " ") {
		dir = `"` + dir + `"`
	}
	fmt.Fprintf(in.Stdout, "Wrote the game %s, which builds against %s. To play it:\n\n    cd %s\n    go run . dev\n", game.Name, checkout.Dir, dir)
	return nil
}
