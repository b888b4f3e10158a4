package cli

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/bundle"
	"github.com/tickyard/tickyard/internal/service"
	"github.com/tickyard/tickyard/loadtest"
	"github.com/tickyard/tickyard/pkg/client"
	"github.com/tickyard/tickyard/pkg/game"
)

const maxBots = 100_000

type loadtestCommand struct {
	URL       string        `name:"url" default:"http://127.0.0.1:8080" placeholder:"URL" help:"The gateway (${default})."`
	Queue     string        `placeholder:"NAME" help:"The queue to play (the name of the program's first game)."`
	Players   int           `default:"8" placeholder:"N" help:"How many bots (${default})."`
	Duration  time.Duration `default:"30s" placeholder:"D" help:"How long to play once the ramp has ended (${default})."`
	Ramp      time.Duration `placeholder:"D" help:"Spread the bots' arrivals over this long."`
	Transport string        `default:"webrtc" enum:"webrtc,websocket" placeholder:"webrtc|websocket" help:"The link that bots try for (${default})."`
	JSON      bool          `name:"json" help:"Print the report as JSON."`
}

func (c *loadtestCommand) Run(in *invocation) error {
	switch u, err := url.Parse(c.URL); {
	case err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https"):
		return usagef("--url is %q; write it as http://HOST:PORT", c.URL)
	case c.Players < 1 || c.Players > maxBots:
		return usagef("--players is %d; it must be from 1 to %d", c.Players, maxBots)
	case c.Duration <= 0 || c.Ramp < 0:
		return usagef("--duration must be above 0, and --ramp 0 or more")
	case !slices.ContainsFunc(in.Games, func(g bundle.Source) bool { return g.Game.HasBot }):
		return usagef("a load test is played by a game's Bot, and no game in this program has one")
	}
	settings := service.Loadtest{
		URL: c.URL, Queue: cmp.Or(c.Queue, in.Games[0].Game.Name), Players: c.Players, Ramp: c.Ramp, Duration: c.Duration,
		WebRTC: c.Transport == "webrtc", JSON: c.JSON, Stdout: in.Stdout, Stderr: in.Stderr,
	}
	for _, g := range in.Games {
		settings.Games = append(settings.Games, (*game.Game)(g.Game.Handle()))
	}
	err := loadtest.Run(in.ctx, settings)
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Code == client.CodeUnknownQueue {
		return usagef("--queue: %w", err)
	}
	return err
}
