package ctl

import (
	"fmt"

	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

var roomColumns = columns[adminapi.Room]{"ROOM QUEUE GAME POD STATE PLAYERS AWAY BOTS TICK AGE", func(r adminapi.Room) row {
	return row{r.ID, r.Queue, r.Game, r.Pod, r.State, r.Players, r.Away, r.Bots, r.Tick, age(r.AgeS)}
}}

type roomFilter struct {
	Queue string `placeholder:"NAME" predictor:"queues" help:"Only those of this queue."`
	Game  string `placeholder:"NAME" help:"Only those of this game."`
	Pod   string `placeholder:"ID" predictor:"pods" help:"Only those on this pod."`
}

func (f roomFilter) pairs(more ...string) []string {
	return append(more, "queue", f.Queue, "game", f.Game, "pod", f.Pod)
}

type roomsList struct {
	roomFilter
	paging
}

func (c *roomsList) Run(s *session) error {
	return roomColumns.list(s, "/v1/rooms", c.paging, c.pairs()...)
}

type roomArg struct {
	Room string `arg:"" predictor:"rooms" help:"The room's id."`
}

type roomsShow struct{ roomArg }

func (c *roomsShow) Run(s *session) error {
	r, err := get[adminapi.RoomDetail](s.client, itemPath("rooms", c.Room))
	return s.show(r, err, func() {
		roomColumns.printVertically(s, r.Room, row{"REGION", r.Region}, row{"BUILD", r.Build}, row{"RATED", r.Rated}, row{"RESTORES", r.Restores}, row{"OPTIONS", asJSON(r.Options)},
			row{"WATCH", r.WatchURL}, row{"REASON", r.Reason})
		if r.Result != nil {
			fmt.Fprintln(s.Stdout)
			s.table(standingColumns.rows(r.Result.Everyone()...)...)
		} else if len(r.Seats) > 0 {
			fmt.Fprintln(s.Stdout)
			s.table(seatColumns.rows(r.Seats...)...)
		}
	})
}

type reasonFlag struct {
	Reason string `placeholder:"TEXT" help:"What to tell the players concerned."`
}

type roomsClose struct {
	roomArg
	reasonFlag
}

func (c *roomsClose) Run(s *session) error {
	r, err := post[adminapi.RoomDetail](s.client, itemPath("rooms", c.Room)+"/close", adminapi.Why(c.reasonFlag))
	return s.show(r, err, func() { s.printLine("Room %s %s.", r.ID, choose(r.Result == nil, "is closed", "had already finished")) })
}

type roomsMove struct {
	roomArg
	To string `placeholder:"POD" predictor:"pods" help:"Where to (the emptiest pod that can take it)."`
}

func (c *roomsMove) Run(s *session) error {
	r, err := post[adminapi.RoomDetail](s.client, itemPath("rooms", c.Room)+"/move", adminapi.Move{To: c.To})
	return s.show(r, err, func() { s.printLine("Room %s is on pod %s.", r.ID, r.Pod) })
}
