package ctl

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/tickyard/tickyard/internal/cluster/wordlist"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

func (s *session) showPolicy(p adminapi.Policy, err error) error {
	return s.show(p, err, func() {
		s.table(row{"CHAT", choose(p.ChatOff, "off", "on")}, row{"CHAT OFF IN", strings.Join(p.ChatOffQueues, ", ")},
			row{"BLOCKED WORDS", len(p.Words)}, row{"MAINTENANCE", p.Maintenance})
	})
}

type policyShow struct{}

func (*policyShow) Run(s *session) error {
	return s.showPolicy(get[adminapi.Policy](s.client, "/v1/policy"))
}

type wordsList struct{}

func (*wordsList) Run(s *session) error {
	p, err := get[adminapi.Policy](s.client, "/v1/policy")
	return s.show(p, err, func() {
		for _, word := range p.Words {
			s.printLine("%s", word)
		}
	})
}

type wordsSet struct {
	File string `arg:"" help:"A file in UTF-8 with a word or a phrase on each line. A # starts a comment."`
}

func (c *wordsSet) Run(s *session) error {
	file, err := os.Open(c.File)
	if err != nil {
		return usagef("%w", err)
	}
	defer file.Close()
	words, err := readWords(file)
	if err != nil {
		return usagef("%s: %w; the list was not changed", c.File, err)
	}
	return s.showPolicy(post[adminapi.Policy](s.client, "/v1/policy/words", adminapi.Words{Words: words}))
}

func readWords(file io.Reader) ([]string, error) {
	const maxFile = 1 << 20
	text, err := io.ReadAll(io.LimitReader(asUTF8(file), maxFile+1))
	if err != nil || len(text) > maxFile {
		return nil, cmp.Or(err, errors.New("it has more than 1 MiB"))
	}
	var words []string
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
	for i, line := range strings.Split(lines, "\n") {
		entry, _, _ := strings.Cut(line, "#")
		entry = strings.TrimSpace(entry)
		if entry == "" {
			continue
		}
		if !utf8.ValidString(entry) {
			return nil, fmt.Errorf("line %d: %w", i+1, errNotUTF8)
		}
		if err := wordlist.Check(entry); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		words = append(words, entry)
	}
	if len(words) == 0 {
		return nil, errors.New("it has no words; to block none, use words clear")
	}
	return words, nil
}

type wordsClear struct{}

func (*wordsClear) Run(s *session) error {
	return s.showPolicy(post[adminapi.Policy](s.client, "/v1/policy/words", adminapi.Words{Words: []string{}}))
}

type chatSwitch struct {
	State string `arg:"" enum:"on,off" help:"on or off."`
	Queue string `placeholder:"NAME" predictor:"queues" help:"Only in this queue's matches."`
}

func (c *chatSwitch) Run(s *session) error {
	return s.showPolicy(post[adminapi.Policy](s.client, "/v1/policy/chat", adminapi.ChatSwitch{On: c.State == "on", Queue: c.Queue}))
}

type maintenanceStart struct {
	Message string `arg:"" help:"What players are told."`
}

func (c *maintenanceStart) Run(s *session) error {
	if c.Message == "" {
		return usagef("the message is empty; say why players cannot queue")
	}
	return s.showPolicy(post[adminapi.Policy](s.client, "/v1/policy/maintenance", adminapi.Maintenance(*c)))
}

type maintenanceEnd struct{}

func (*maintenanceEnd) Run(s *session) error {
	return s.showPolicy(post[adminapi.Policy](s.client, "/v1/policy/maintenance", adminapi.Maintenance{}))
}

type playersRename struct {
	playerArg
	Name  string `arg:"" optional:"" help:"The name that others will see."`
	Clear bool   `help:"Let the player choose their name again."`
}

func (c *playersRename) Run(s *session) error {
	if c.Clear == (strings.TrimSpace(c.Name) != "") {
		return usagef("give either a name or --clear")
	}
	s.warnIfUnknown(c.Player)
	p, err := post[adminapi.PlayerDetail](s.client, itemPath("players", c.Player)+"/rename", adminapi.NewName{Name: c.Name})
	return s.show(p, err, func() {
		s.printLine("Player %s %s.", c.Player, choose(c.Clear, "chooses their own name again", "is now called "+p.GivenName))
	})
}

var reportColumns = columns[adminapi.Report]{"REPORT MADE ROOM BY ABOUT REASON", func(r adminapi.Report) row {
	return row{r.ID, localTime(r.At), r.Room, r.Reporter.ID, r.Reported.ID, r.Reason}
}}

type reportsList struct {
	Player string `placeholder:"ID" help:"Only those about this player."`
	paging
}

func (c *reportsList) Run(s *session) error {
	return reportColumns.list(s, "/v1/reports", c.paging, "player", c.Player)
}

type reportArg struct {
	Report string `arg:"" help:"The report's id."`
}

type reportsShow struct{ reportArg }

func (c *reportsShow) Run(s *session) error {
	r, err := get[adminapi.Report](s.client, itemPath("reports", c.Report))
	return s.show(r, err, func() {
		reportColumns.printVertically(s, r, row{"BY NAME", r.Reporter.Name}, row{"ABOUT NAME", r.Reported.Name})
		fmt.Fprintln(s.Stdout)
		rows := []row{{"SAID", "PLAYER", "TEXT"}}
		for _, line := range r.Chat {
			rows = append(rows, row{localTime(line.At), line.Player, line.Name + ": " + line.Text})
		}
		s.table(rows...)
	})
}

type reportsDismiss struct{ reportArg }

func (c *reportsDismiss) Run(s *session) error {
	done, err := post[adminapi.Done](s.client, itemPath("reports", c.Report)+"/dismiss", nil)
	return s.show(done, err, func() { s.printLine("Dismissed %s.", c.Report) })
}
