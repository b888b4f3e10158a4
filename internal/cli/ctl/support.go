package ctl

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"

	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

type playersFind struct {
	Name string `arg:"" help:"Part of a name, in any case."`
	paging
}

func (c *playersFind) Run(s *session) error {
	page, err := list[adminapi.Sighting](s.client, "/v1/names", c.paging, "name", c.Name)
	seen := map[string]bool{}
	page.Items = slices.DeleteFunc(page.Items, func(found adminapi.Sighting) bool {
		repeated := seen[found.Player]
		seen[found.Player] = true
		return repeated
	})
	return s.show(page, err, func() {
		columns[adminapi.Sighting]{"PLAYER QUEUE MATCH NAME", func(found adminapi.Sighting) row {
			return row{found.Player, found.Queue, found.Match, found.Name}
		}}.page(s, page)
	})
}

type playersRate struct {
	playerArg
	queueArg
	Mu    float64  `required:"" placeholder:"N" help:"Their skill. A new player has 25."`
	Sigma *float64 `placeholder:"N" help:"The doubt about it. Without it, theirs stays."`
}

func (c *playersRate) Run(s *session) error {
	asked := adminapi.NewRating{Queue: c.Queue, Mu: c.Mu}
	if c.Sigma != nil {
		asked.Sigma = *c.Sigma
	}
	if sum := asked.Mu + asked.Sigma; math.IsNaN(sum) || math.IsInf(sum, 0) || (c.Sigma != nil && asked.Sigma <= 0) {
		return usagef("--mu must be a number, and --sigma a number above 0")
	}
	p, err := post[adminapi.PlayerDetail](s.client, itemPath("players", c.Player)+"/rating", asked)
	return s.show(p, err, func() { s.printLine("Set the rating of %s in %s.", c.Player, c.Queue) })
}

type matchesVoid struct {
	Match string `arg:"" help:"The result's id."`
}

func (c *matchesVoid) Run(s *session) error {
	r, err := post[control.Result](s.client, itemPath("matches", c.Match)+"/void", nil)
	return s.show(r, err, func() { s.printLine("Match %s is void.", r.ID) })
}

type seasonsList struct{}

func (*seasonsList) Run(s *session) error {
	return columns[adminapi.Season]{"QUEUE SEASON ENDED", func(season adminapi.Season) row {
		return row{season.Queue, season.Name, localTime(season.EndedAt)}
	}}.list(s, "/v1/seasons", paging{})
}

type seasonsEnd struct {
	queueArg
	Name string `arg:"" help:"What to call the season that ends, as in 2027-spring."`
	Yes  bool   `help:"Confirm that everybody's rating starts afresh."`
}

func (c *seasonsEnd) Run(s *session) error {
	if !c.Yes {
		return usagef("ending a season starts everybody's rating afresh, and cannot be undone; add --yes to go ahead")
	}
	season, err := post[adminapi.Season](s.client, itemPath("queues", c.Queue)+"/seasons", adminapi.SeasonName{Name: c.Name})
	return s.show(season, err, func() { s.printLine("The season %s of %s has ended.", season.Name, season.Queue) })
}

type queuesLeaderboard struct {
	queueArg
	Season string `placeholder:"NAME" help:"A season that has ended."`
	Offset int    `placeholder:"N" help:"How many places to skip."`
	Limit  int    `default:"100" placeholder:"N" help:"The most to list, up to 1000 (${default})."`
}

func (c *queuesLeaderboard) Run(s *session) error {
	query := url.Values{"season": {c.Season}, "offset": {strconv.Itoa(c.Offset)}, "limit": {strconv.Itoa(c.Limit)}}
	board, err := get[control.Leaderboard](s.client, itemPath("queues", c.Queue)+"/leaderboard?"+query.Encode())
	return s.show(board, err, func() {
		s.table(columns[control.Ranked]{"RANK SCORE MATCHES PLAYER NAME", func(r control.Ranked) row {
			return row{r.Rank, fmt.Sprintf("%.1f", r.Score), r.Matches, r.ID, r.Name}
		}}.rows(board.Items...)...)
	})
}
