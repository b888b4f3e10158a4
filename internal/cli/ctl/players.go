package ctl

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

var seatColumns = columns[adminapi.Sitter]{"PLAYER ROOM SEAT TEAM LINK RTT LOSS MISSED NAME", func(p adminapi.Sitter) row {
	return row{p.ID, p.Room, p.Seat, p.Team, p.Link, ms(p.RTTMS), percent(p.Loss), percent(p.Missed), p.Name}
}}

// describeRating begins with the number that players see as their rating.
func describeRating(r adminapi.Ranking, ladder string) string {
	score := rating.Rating{Mu: r.Mu, Sigma: r.Sigma}.Ordinal()
	return fmt.Sprintf("%.1f in %s, matches %d, skill %.1f ± %.1f", score, ladder, r.Matches, r.Mu, r.Sigma)
}

func until(b adminapi.Ban) string {
	return choose(b.Until.IsZero(), "for ever", "until "+localTime(b.Until))
}

type playersList struct {
	roomFilter
	Name string `placeholder:"TEXT" help:"Only those whose name has this in it."`
	Link string `enum:",webrtc,websocket,none" default:"" placeholder:"LINK" help:"Only those on webrtc, websocket or none."`
	paging
}

func (c *playersList) Run(s *session) error {
	return seatColumns.list(s, "/v1/players", c.paging, c.pairs("name", c.Name, "link", c.Link)...)
}

type playerArg struct {
	Player string `arg:"" help:"The player's id, as players list shows it."`
}

type playersShow struct{ playerArg }

func (c *playersShow) Run(s *session) error {
	p, err := get[adminapi.PlayerDetail](s.client, itemPath("players", c.Player))
	return s.show(p, err, func() {
		rows := []row{{"PLAYER", p.ID}, {"NAME", p.Name}, {"STATE", p.State}, {"QUEUE", p.Queue}}
		if p.Region != "" {
			rows = append(rows, row{"REGION", p.Region})
		}
		if len(p.SilentRegions) > 0 {
			rows = append(rows, row{"NO ANSWER FROM", strings.Join(p.SilentRegions, ", ")})
		}
		if seat := p.Seat; seat != nil {
			rows = append(rows, row{"ROOM", seat.Room}, row{"POD", seat.Pod},
				row{"LINK", fmt.Sprintf("%s, %s, %s lost, %s of inputs missed", seat.Link, ms(seat.RTTMS), percent(seat.Loss), percent(seat.Missed))})
		}
		for _, r := range p.Ratings {
			rows = append(rows, row{"RATING", describeRating(r, r.Queue)})
		}
		for _, r := range p.PastRatings {
			rows = append(rows, row{"PAST RATING", describeRating(r.Ranking, r.Queue+", season "+r.Season)})
		}
		if p.GivenName != "" {
			rows = append(rows, row{"RENAMED", p.GivenName})
		}
		if p.Ban != nil {
			rows = append(rows, row{"BANNED", until(*p.Ban) + ", by " + p.Ban.By}, row{"REASON", p.Ban.Reason})
		}
		s.table(rows...)
	})
}

type playersKick struct {
	playerArg
	reasonFlag
}

func (c *playersKick) Run(s *session) error {
	done, err := post[adminapi.Done](s.client, itemPath("players", c.Player)+"/kick", adminapi.Why(c.reasonFlag))
	return s.show(done, err, func() { s.printLine("Kicked %s.", c.Player) })
}

type playersBan struct {
	playerArg
	reasonFlag
	For *time.Duration `placeholder:"D" help:"How long, as in 24h (for ever)."`
}

func (c *playersBan) Run(s *session) error {
	asked := adminapi.NewBan{Why: adminapi.Why(c.reasonFlag)}
	if c.For != nil {
		asked.Seconds = int(math.Ceil(c.For.Seconds()))
		if *c.For <= 0 {
			return usagef("--for is %s; leave it out for a ban with no end", *c.For)
		}
	}
	s.warnIfUnknown(c.Player)
	b, err := post[adminapi.Ban](s.client, itemPath("players", c.Player)+"/ban", asked)
	return s.show(b, err, func() { s.printLine("Banned %s %s.", b.Player, until(b)) })
}

// warnIfUnknown points out an id that may be a mistake. It may also be right, since nothing is
// stored about a player between unrated matches.
func (s *session) warnIfUnknown(player string) {
	if p, err := get[adminapi.PlayerDetail](s.client, itemPath("players", player)); err == nil && p.State == "idle" && len(p.Ratings)+len(p.PastRatings) == 0 && p.Ban == nil {
		fmt.Fprintf(s.Stderr, "Nobody with the id %q is playing, queued or rated. If that is a name, players find gives its id.\n", player)
	}
}

type playersUnban struct{ playerArg }

func (c *playersUnban) Run(s *session) error {
	done, err := post[adminapi.Done](s.client, itemPath("players", c.Player)+"/unban", nil)
	return s.show(done, err, func() { s.printLine("Player %s is not banned.", c.Player) })
}

type playersBans struct{ paging }

func (c *playersBans) Run(s *session) error {
	return columns[adminapi.Ban]{"PLAYER SINCE BANNED BY REASON", func(b adminapi.Ban) row {
		return row{b.Player, localTime(b.At), until(b), b.By, b.Reason}
	}}.list(s, "/v1/bans", c.paging)
}

type announce struct {
	Text   string `arg:"" help:"What to say."`
	Room   string `placeholder:"ID" predictor:"rooms" help:"Only to those in this room."`
	Player string `placeholder:"ID" help:"Only to this player."`
}

func (c *announce) Run(s *session) error {
	if c.Player != "" {
		s.warnIfUnknown(c.Player)
	}
	done, err := post[adminapi.Done](s.client, "/v1/announcements", adminapi.Announcement(*c))
	return s.show(done, err, func() { s.printLine("Announced.") })
}
