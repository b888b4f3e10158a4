package ctl

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tickyard/tickyard/internal/protocol/adminapi"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

var matchColumns = columns[control.Result]{"MATCH ENDED QUEUE RATED TICKS PEOPLE FIRST", func(r control.Result) row {
	var first []string
	people := 0
	for _, s := range r.Everyone() {
		if !s.Bot {
			people++
		}
		if s.Rank == 1 {
			first = append(first, s.Name)
		}
	}
	return row{r.ID, localTime(r.EndedAt), r.Queue, choose(r.Voided, "void", fmt.Sprint(r.Rated)), r.Ticks, people, strings.Join(first, ", ")}
}}

var standingColumns = columns[control.Standing]{"RANK POINTS TEAM PLAYER RATING LINK NAME", func(s control.Standing) row {
	var rating string
	if s.Rating != nil {
		rating = fmt.Sprintf("%.1f → %.1f", s.Rating.Before.Score, s.Rating.After.Score)
	}
	return row{fmt.Sprint(s.Rank, choose(s.Left, " (left)", "")), s.Points, s.Team, choose(s.Bot, "(bot)", s.Player), rating, describeConnection(s.Connection), s.Name}
}}

func describeConnection(c control.Connection) string {
	if c.Seconds == 0 {
		return ""
	}
	return fmt.Sprintf("%s, %s (worst %s), %s lost, %s missed", c.Link, ms(c.RTTMS), ms(c.WorstRTTMS), percent(c.Loss), percent(c.Missed))
}

type matchesList struct {
	Queue  string `placeholder:"NAME" predictor:"queues" help:"Only those of this queue."`
	Player string `placeholder:"ID" help:"Only those of this player."`
	paging
}

func (c *matchesList) Run(s *session) error {
	page, err := list[control.Result](s.client, "/v1/matches", c.paging, "queue", c.Queue, "player", c.Player)
	return s.show(page, err, func() {
		matchColumns.withRegion(page.Items, func(r control.Result) string { return r.Region }).page(s, page)
	})
}

type matchesShow struct {
	Match string `arg:"" help:"The result's id."`
}

func (c *matchesShow) Run(s *session) error {
	r, err := get[control.Result](s.client, itemPath("matches", c.Match))
	return s.show(r, err, func() {
		matchColumns.printVertically(s, r, row{"REGION", r.Region}, row{"POD", r.Pod}, row{"VOID", choose(r.Voided, "yes", "")})
		fmt.Fprintln(s.Stdout)
		s.table(standingColumns.rows(r.Everyone()...)...)
	})
}

type matchesCreate struct {
	queueArg
	Players []string `arg:"" help:"Each player's id, or ID=NAME. They fill the teams in turn."`
	Options string   `placeholder:"JSON" help:"Options to set over the queue's, as in {\"goals\": 3}."`
	Rated   bool     `help:"Rate the result, in a rated queue."`
}

func (c *matchesCreate) Run(s *session) error {
	m := adminapi.NewMatch{Queue: c.Queue, Rated: c.Rated}
	if c.Options != "" && json.Unmarshal([]byte(c.Options), &m.Options) != nil {
		return usagef(`--options must be a JSON object, as in {"goals": 3}`)
	}
	for _, player := range c.Players {
		id, name, _ := strings.Cut(player, "=")
		m.Players = append(m.Players, adminapi.Entrant{ID: id, Name: name})
	}
	r, err := post[adminapi.RoomDetail](s.client, "/v1/matches", m)
	return s.show(r, err, func() { s.printLine("Room %s has started on pod %s.", r.ID, r.Pod) })
}
