package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"text/tabwriter"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/files/statslog"
	"github.com/tickyard/tickyard/roomd"
)

// withStatsLog runs pods, with the log in their settings if one was asked for.
func (f podFlags) withStatsLog(env process.Env, settings *roomd.Settings, run func() error) error {
	if f.StatsLog == "" {
		return run()
	}
	file, err := os.OpenFile(f.StatsLog, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return usagef("--stats-log: %w", err)
	}
	endLine(file)
	var out io.WriteCloser = file
	if f.StatsLogMiB > 0 {
		info, err := file.Stat()
		if errors.Join(err, file.Close()) != nil || !info.Mode().IsRegular() {
			return usagef("--stats-log-mib needs an ordinary file to rotate, which %s is not", f.StatsLog)
		}
		out = newSharedLog(f.StatsLog, int(f.StatsLogMiB))
	}
	settings.StatsLog = statslog.NewWriter(out, env.Log)
	return errors.Join(run(), settings.StatsLog.Close(), out.Close())
}

// endLine finishes a line that a crash may have cut short, so that it does not spoil the next
// one.
func endLine(file *os.File) {
	var last [1]byte
	if info, err := file.Stat(); err == nil {
		if n, _ := file.ReadAt(last[:], info.Size()-1); n == 1 && last[0] != '\n' {
			_, _ = file.WriteString("\n") // If this fails, so does the next write, which reports it.
		}
	}
}

type statsCommand struct {
	Files []string `arg:"" name:"file" help:"Logs that --stats-log wrote."`
	JSON  bool     `name:"json" help:"Print the figures as JSON."`

	Player string    `placeholder:"ID" help:"Only this player's lines."`
	Since  time.Time `placeholder:"TIME" help:"Only the lines from this time on, as in 2027-01-05T18:00:00Z."`
	Until  time.Time `placeholder:"TIME" help:"Only the lines before this time."`
}

// A column is one link of one file.
type column struct {
	File string `json:"file"`
	statslog.Summary
}

func (c *statsCommand) Run(in *invocation) error {
	filter := statslog.Filter{Player: c.Player, Since: c.Since, Until: c.Until}
	var columns []column
	for _, name := range c.Files {
		file, err := os.Open(name)
		if err != nil {
			return usagef("%w", err)
		}
		summaries, cut, err := statslog.Summarize(file, filter)
		_ = file.Close()
		if err == nil && len(summaries) == 0 && filter == (statslog.Filter{}) {
			err = errors.New("nobody in it played for a whole second")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if cut > 0 {
			fmt.Fprintf(in.Stderr, "%s: skipped %d lines that were cut short\n", name, cut)
		}
		for _, s := range summaries {
			columns = append(columns, column{name, s})
		}
	}
	if len(columns) == 0 {
		return errors.New("no line matches --player, --since and --until")
	}
	if c.JSON {
		return json.NewEncoder(in.Stdout).Encode(map[string]any{"items": columns})
	}
	return printColumns(in.Stdout, columns)
}

func printColumns(out io.Writer, columns []column) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	row := func(title string, cell func(column) any) {
		fmt.Fprint(w, title)
		for _, c := range columns {
			fmt.Fprint(w, "\t", cell(c))
		}
		fmt.Fprintln(w)
	}
	spread := func(s *statslog.Spread) string {
		if s == nil {
			return "-"
		}
		return fmt.Sprintf("%d / %d / %d", s.P50, s.P95, s.P99)
	}
	rate := func(r statslog.Rate) string { return fmt.Sprintf("%.1f / %.0f", r.Packets, r.Bytes) }
	row("File", func(c column) any { return c.File })
	row("Link", func(c column) any { return c.Link })
	row("Sessions", func(c column) any { return c.Sessions })
	row("Player-seconds", func(c column) any { return c.Seconds })
	row("RTT ms, p50 / p95 / p99", func(c column) any { return spread(&c.RTT) })
	row("Negotiation ms, p50 / p95 / p99", func(c column) any { return spread(c.Negotiation) })
	row("Sent a second, packets / bytes", func(c column) any { return rate(c.Sent) })
	row("Received a second, packets / bytes", func(c column) any { return rate(c.Received) })
	row("Lost on the way up", func(c column) any { return fmt.Sprintf("%.2f%%", 100*c.Loss) })
	row("Ticks a second", func(c column) any { return c.Cadence })
	return w.Flush()
}
