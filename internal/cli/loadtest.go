package cli

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/url"
	"os"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/gatewayclient"
	"github.com/tickyard/tickyard/internal/transport/impair"
	"github.com/tickyard/tickyard/loadtest"
	"github.com/tickyard/tickyard/pkg/game"
)

const maxBots = 100_000

type loadtestCommand struct {
	URL      string        `name:"url" default:"http://127.0.0.1:8080" placeholder:"URL" help:"The gateway, of any region (${default})."`
	Region   string        `placeholder:"NAME" help:"The region to play in (the nearest)."`
	Queue    string        `placeholder:"NAME" help:"The queue to play (the name of the program's first game)."`
	Players  int           `default:"8" placeholder:"N" help:"How many bots (${default})."`
	Duration time.Duration `default:"30s" placeholder:"D" help:"How long to play once the ramp has ended (${default})."`
	Ramp     time.Duration `placeholder:"D" help:"Spread the bots' arrivals over this long."`
	Churn    time.Duration `placeholder:"D" help:"Each bot leaves after this long on average, and a new guest takes its place."`
	Checking share         `default:"100%" placeholder:"SHARE" help:"Bots that predict and check hashes; the rest only send and acknowledge (${default})."`
	Search   bool          `help:"Run again and again, from --players up or down, to find the most that keep within the limits."`

	Transport      string        `group:"Links" default:"webrtc" enum:"webrtc,websocket" placeholder:"webrtc|websocket" help:"The link that bots try for (${default})."`
	WebSocketShare share         `group:"Links" name:"websocket-share" placeholder:"SHARE" help:"Bots that stay on the WebSocket all the same."`
	Stack          string        `group:"Links" default:"light" enum:"light,pion" placeholder:"light|pion" help:"The bots' WebRTC (${default})."`
	RTT            time.Duration `group:"Links" name:"rtt" placeholder:"D" help:"Add this to the round trip."`
	Jitter         time.Duration `group:"Links" placeholder:"D" help:"Each packet is early or late by up to this much."`
	Loss           share         `group:"Links" placeholder:"SHARE" help:"Packets lost, each way: 0.1 or 10%."`

	MaxFailed  int           `group:"Limits" placeholder:"N" help:"Bots that never join (0)."`
	MaxDropped int           `group:"Limits" placeholder:"N" help:"Bots that lose their match (0)."`
	MaxJoinP99 time.Duration `group:"Limits" name:"max-join-p99" env:"TICKYARD_MAX_JOIN_P99" placeholder:"D" help:"The p99 time from a ticket to its first snapshot."`
	MaxGapP99  time.Duration `group:"Limits" name:"max-gap-p99" env:"TICKYARD_MAX_GAP_P99" placeholder:"D" help:"The p99 time between snapshots."`
	MaxGap     time.Duration `group:"Limits" placeholder:"D" help:"The longest time between snapshots."`
	MaxMissed  *share        `group:"Limits" placeholder:"SHARE" help:"Inputs that the room went without (any, or 1% in a search)."`
	MinWebRTC  share         `group:"Limits" name:"min-webrtc" placeholder:"SHARE" help:"Bots that end on WebRTC."`

	JSON  bool     `group:"Report" name:"json" help:"Print the report as JSON."`
	HTML  string   `group:"Report" name:"html" placeholder:"FILE" help:"Also write it as a page with charts."`
	Merge []string `group:"Report" placeholder:"FILE" help:"Play nothing, and add up the reports that other generators printed with --json. Separate files with commas; - is standard input."`
}

func (c *loadtestCommand) check(in *invocation) error {
	switch u, err := url.Parse(c.URL); {
	case err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https"):
		return usagef("--url is %q; write it as http://HOST:PORT", c.URL)
	case c.Players < 1 || c.Players > maxBots:
		return usagef("--players is %d; it must be from 1 to %d", c.Players, maxBots)
	case c.Duration <= 0 || c.Ramp < 0 || c.Churn < 0:
		return usagef("--duration must be above 0, and --ramp and --churn 0 or more")
	case min(c.RTT, c.Jitter) < 0 || max(c.RTT, c.Jitter) > maxLabDelay:
		return usagef("--rtt and --jitter must be from 0 to %s", maxLabDelay)
	case min(c.MaxJoinP99, c.MaxGapP99, c.MaxGap) < 0 || min(c.MaxFailed, c.MaxDropped) < 0:
		return usagef("a limit cannot be below 0")
	case c.Search && c.Merge != nil:
		return usagef("--search plays and --merge does not; give one of them")
	case c.Checking > 0 && !slices.ContainsFunc(in.Games, func(g bundle.Source) bool { return g.Game.HasBot }):
		return usagef("no game in this program has a Bot; with --checking 0, bots play at random")
	}
	return nil
}

func (c *loadtestCommand) settings(in *invocation) loadtest.Settings {
	s := loadtest.Settings{
		URL: c.URL, Region: c.Region, Queue: cmp.Or(c.Queue, in.Games[0].Game.Name),
		Players: c.Players, Ramp: c.Ramp, Duration: c.Duration, Churn: c.Churn,
		WebSocket: float64(c.WebSocketShare), Checking: float64(c.Checking), Pion: c.Stack == "pion", Search: c.Search,
		Network: impair.Conditions{RTT: c.RTT, Jitter: c.Jitter, Loss: float64(c.Loss)},
		Limits: loadtest.Limits{
			Failed: c.MaxFailed, Dropped: c.MaxDropped, JoinP99: c.MaxJoinP99, GapP99: c.MaxGapP99, Gap: c.MaxGap, Missed: 1, WebRTC: float64(c.MinWebRTC),
		},
		JSON: c.JSON, Stdout: in.Stdout, Stderr: in.Stderr, Live: isTerminal(in.Stderr),
	}
	if c.Transport == "websocket" {
		s.WebSocket = 1
	}
	if c.MaxMissed != nil {
		s.Limits.Missed = float64(*c.MaxMissed)
	} else if c.Search {
		s.Limits.Missed = 0.01
	}
	for _, g := range in.Games {
		s.Games = append(s.Games, (*game.Game)(g.Game.Handle()))
	}
	return s
}

func isTerminal(w io.Writer) bool {
	file, _ := w.(*os.File)
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func (c *loadtestCommand) Run(in *invocation) error {
	if err := c.check(in); err != nil {
		return err
	}
	settings := c.settings(in)
	for _, name := range c.Merge {
		file, err := os.Stdin, error(nil)
		if name != "-" {
			if file, err = os.Open(name); err != nil {
				return usagef("--merge: %w", err)
			}
			defer file.Close()
		}
		settings.Merge = append(settings.Merge, file)
	}
	var page bytes.Buffer
	if c.HTML != "" {
		// Tried first, so that a long run is not wasted, and not emptied until there is a report.
		_, absent := os.Lstat(c.HTML)
		file, err := os.OpenFile(c.HTML, os.O_WRONLY|os.O_CREATE, 0o644)
		if err != nil {
			return usagef("--html: %w", err)
		}
		_ = file.Close()
		settings.HTML = &page
		if absent != nil {
			_ = os.Remove(c.HTML) // it is written again
		}
	}
	err := loadtest.Run(in.ctx, settings)
	if gatewayclient.CodeOf(err) == control.UnknownQueue {
		return usagef("--queue: %w", err)
	}
	if errors.Is(err, gatewayclient.ErrUnknownRegion) {
		return usagef("--region: %w", err)
	}
	if page.Len() > 0 {
		err = errors.Join(err, os.WriteFile(c.HTML, page.Bytes(), 0o644))
	}
	return err
}
