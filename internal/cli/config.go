package cli

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/webhook"
	"github.com/tickyard/tickyard/matchmaker"
)

type configFlag struct {
	Config string `placeholder:"FILE" help:"Read the queues from this YAML file, in place of the program's own."`
}

// matchmakerSettings returns the settings of a matchmaker that reads its configuration from the
// flag's file.
func (f configFlag) matchmakerSettings(p Program) (matchmaker.Settings, error) {
	s := matchmaker.Settings{ConfigName: cmp.Or(f.Config, "the program's own configuration"), Games: p.rules(), Studio: p.studio()}
	s.ReadConfig = func() ([]byte, error) {
		if f.Config == "" && p.Config == "" {
			return nil, nil
		} else if f.Config == "" {
			return []byte(p.Config), nil
		}
		// One byte over the limit is enough for Parse to refuse a huge file.
		text, err := readUpTo(f.Config, queue.MaxConfig+1)
		if err != nil {
			return nil, fmt.Errorf("cannot read the configuration: %w", err)
		}
		return text, nil
	}
	// A pipe can be read only once.
	if info, err := os.Stat(f.Config); err == nil && !info.Mode().IsRegular() {
		s.ReadConfig = sync.OnceValues(s.ReadConfig)
	}
	var err error
	if secret := os.Getenv("TICKYARD_WEBHOOK_SECRET"); secret != "" {
		if s.Webhook, err = webhook.NewSender(secret); err != nil {
			return s, usageError{err}
		}
	}
	return s, nil
}

// settingsForSeats returns the matchmaker's settings, if a pod with so many seats can run its queues.
func (f configFlag) settingsForSeats(p Program, seats int) (matchmaker.Settings, error) {
	settings, err := f.matchmakerSettings(p)
	if err != nil {
		return settings, err
	}
	config, err := parseConfig(settings)
	for _, q := range config.Queues {
		if err == nil && q.Seats() > seats {
			err = usagef("--max-players is %d, and a match of the queue %s needs %d seats", seats, q.Name, q.Seats())
		}
	}
	return settings, err
}

// parseConfig returns the configuration, checked against the program's own games.
func parseConfig(s matchmaker.Settings) (queue.Config, error) {
	text, err := s.ReadConfig()
	if err != nil {
		return queue.Config{}, usageError{err}
	}
	if text == nil {
		return queue.DefaultConfig(s.Games), nil
	}
	config, err := queue.Parse(text, s.Games)
	if err != nil {
		return config, usagef("%s: %w", s.ConfigName, err)
	}
	return config, nil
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
	settings, err := configFlag{c.File}.matchmakerSettings(in.Program)
	if err != nil {
		return err
	}
	config, err := parseConfig(settings)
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
		fmt.Fprintf(table, " and posted to %s", hook.Host) // The rest of the URL may hold a secret.
	}
	fmt.Fprintln(table, ".")
	if len(c.Regions) > 0 {
		fmt.Fprintf(table, "The regions are %s.\n", strings.Join(c.RegionNames(), ", "))
	}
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
	if q.LoadWait > 0 {
		rules = append(rules, "waits up to "+queue.Spell(q.LoadWait)+" for players to load")
	}
	switch q.SpectatorView {
	case queue.SeatView:
		rules = append(rules, "spectators see a seat's secrets after "+queue.Spell(q.SpectatorDelay))
	case queue.FullView:
		rules = append(rules, "spectators see all secrets after "+queue.Spell(q.SpectatorDelay))
	}
	if q.Host != nil {
		rules = append(rules, "host chooses ("+strings.Join(q.HostChoiceNames(), ", ")+")")
	}
	return cmp.Or(strings.Join(rules, ", "), "-")
}
