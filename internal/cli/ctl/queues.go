package ctl

import (
	"fmt"
	"time"

	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

var queueColumns = columns[adminapi.Queue]{"QUEUE GAME STATE WAITING WAIT UNMET TEAMS", func(q adminapi.Queue) row {
	wait := time.Duration(q.WaitMS) * time.Millisecond
	return row{q.Name, q.Game, choose(q.Paused, "paused", "open"), q.Waiting, wait, q.UnmetSeats, fmt.Sprintf("%d of %d", q.Teams, q.TeamSize)}
}}

type queuesList struct{}

func (*queuesList) Run(s *session) error { return queueColumns.list(s, "/v1/queues", paging{}) }

type queueArg struct {
	Queue string `arg:"" predictor:"queues" help:"The queue's name."`
}

type queuesShow struct{ queueArg }

func (c *queuesShow) Run(s *session) error {
	q, err := get[adminapi.Queue](s.client, itemPath("queues", c.Queue))
	return s.show(q, err, func() {
		queueColumns.printVertically(s, q, row{"PEOPLE", fmt.Sprintf("%d to %d", q.MinPlayers, q.MaxPlayers)}, row{"BOTS", q.Bots}, row{"RATED", q.Rated}, row{"ARENA", q.Arena})
	})
}

func (c queueArg) change(s *session, action string) error {
	q, err := post[adminapi.Queue](s.client, itemPath("queues", c.Queue)+"/"+action, nil)
	return s.show(q, err, func() { s.printLine("Queue %s is %s.", q.Name, choose(q.Paused, "paused", "open")) })
}

type queuesPause struct{ queueArg }

func (c *queuesPause) Run(s *session) error { return c.change(s, "pause") }

type queuesResume struct{ queueArg }

func (c *queuesResume) Run(s *session) error { return c.change(s, "resume") }
