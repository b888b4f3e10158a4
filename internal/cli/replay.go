package cli

import (
	"fmt"

	"github.com/tickyard/tickyard/internal/replay"
)

type replayCommand struct {
	Verify replayVerifyCommand `cmd:"" help:"Simulate a recorded match again, and check that it ends as it did."`
}

type replayVerifyCommand struct {
	File string `arg:"" help:"A file that --replay-dir wrote."`
}

func (c *replayVerifyCommand) Run(in *invocation) error {
	text, err := readUpTo(c.File, replay.MaxFile)
	if err != nil {
		return usageError{err}
	}
	file, err := replay.Parse(text)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	g, err := in.game(file.Game)
	if err != nil {
		return fmt.Errorf("%s is of the game %.32q, which this program does not have", c.File, file.Game)
	}
	last, err := file.Verify(g)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	fmt.Fprintf(in.Stdout, "%d ticks of %s lead to hash %08x at tick %d, as they did in the match.\n", file.Ticks, g.Name, file.Hash, last.Tick())
	return nil
}
