package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
)

type typesCommand struct {
	Game string `placeholder:"NAME" help:"The game to declare (the program's first)."`
	File string `arg:"" optional:"" help:"The .d.ts file to write (standard output)."`
}

func (c *typesCommand) Run(in *invocation) error {
	g, err := in.game(c.Game)
	if err != nil {
		return err
	}
	if c.File == "" {
		_, err := io.WriteString(in.Stdout, g.TypeScript())
		return err
	}
	// The check also stops a mistake from overwriting game.js, or a game's name from being taken
	// for a file.
	if !strings.HasSuffix(c.File, ".d.ts") {
		return usagef("the file is %q; give one that ends in .d.ts, as in: types --game %s %[2]s.d.ts", c.File, g.Name)
	}
	if err := os.WriteFile(c.File, []byte(g.TypeScript()), 0o644); err != nil {
		return fmt.Errorf("writing the types of %s: %w", g.Name, err)
	}
	fmt.Fprintf(in.Stdout, "Wrote the types of %s to %s.\n", g.Name, c.File)
	return nil
}
