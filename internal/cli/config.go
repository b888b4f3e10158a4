package cli

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/tickyard/tickyard/internal/queue"
)

type configFlag struct {
	Config string `placeholder:"FILE" help:"Read the queues from this YAML file, in place of the program's own."`
}

// read returns the configuration, checked against the program's games.
func (f configFlag) read(p Program) (queue.Config, error) {
	if f.Config == "" && p.Config == "" {
		return queue.DefaultConfig(p.rules()), nil
	}
	text, err := f.text(p)
	if err != nil {
		return queue.Config{}, usagef("cannot read the configuration: %w", err)
	}
	config, err := queue.Parse(text, p.rules())
	if err != nil {
		return queue.Config{}, usagef("%s: %w", cmp.Or(f.Config, "the program's own configuration"), err)
	}
	return config, nil
}

// text returns what the file holds now, or the program's own configuration if
// there is no file. It reads only enough of a huge one for Parse to refuse it.
func (f configFlag) text(p Program) ([]byte, error) {
	if f.Config == "" {
		return []byte(p.Config), nil
	}
	return readUpTo(f.Config, queue.MaxConfig+1)
}

func readUpTo(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

func (p Program) rules() []queue.Rules {
	var games []queue.Rules
	for _, g := range p.Games {
		games = append(games, queue.RulesOf(g.Game))
	}
	return games
}

type configCommand struct {
	Check configCheckCommand `cmd:"" help:"Check a configuration against this program's games, and show its queues."`
}

type configCheckCommand struct {
	File string `arg:"" help:"The YAML file."`
	JSON bool   `name:"json" help:"Print the configuration as JSON, with every default filled in."`
}

func (c *configCheckCommand) Run(in *invocation) error {
	if c.File == "" {
		return usagef("the file's name is empty; name the configuration to check")
	}
	config, err := configFlag{c.File}.read(in.Program)
	if err != nil {
		return err
	}
	if !c.JSON {
		return printConfig(in.Stdout, config)
	}
	file, err := config.File()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(in.Stdout, "%s\n", file)
	return err
}

func printConfig(w io.Writer, c queue.Config) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "QUEUE\tGAME\tTEAMS\tPLAYERS\tWAIT\tSNAPSHOTS\tRULES")
	for _, q := range c.Queues {
		fmt.Fprintf(table, "%s\t%s\t%d of %d\t%d to %d\t%s\t%d/s\t%s\n",
			q.Name, q.Game, q.Teams, q.TeamSize, q.MinPlayers, q.MaxPlayers, queue.Spell(q.Wait), q.SnapshotRate, describeRules(q))
	}
	fmt.Fprintf(table, "\nPlacement is %s. Results are kept for %s", c.Placement(), queue.Spell(c.KeepResults))
	if hook, err := url.Parse(c.Webhook); err == nil && c.Webhook != "" {
		fmt.Fprintf(table, " and posted to %s", hook.Host) // the rest may hold a secret
	}
	fmt.Fprintln(table, ".")
	return table.Flush()
}

func describeRules(q queue.Queue) string {
	var rules []string
	if q.Bots {
		rules = append(rules, "bots")
	}
	switch {
	case q.Rated:
		rules = append(rules, fmt.Sprintf("rated (skill within %g, and %g more a second)", q.SkillWindow, q.SkillWiden))
	case q.Arena:
		rules = append(rules, "arena")
	case q.BackfillUntil > 0:
		rules = append(rules, "backfill for "+queue.Spell(q.BackfillUntil))
	case q.Backfill:
		rules = append(rules, "backfill")
	}
	return cmp.Or(strings.Join(rules, ", "), "-")
}
