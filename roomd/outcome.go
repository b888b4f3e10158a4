package roomd

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// This file writes what a room leaves behind.

// maxEnded is how many of its latest outcomes a pod remembers: on a full core, those of
// some minutes, which is longer than a failover takes. Each holds about 5 kB.
const maxEnded = 512

type ending struct {
	room    *cluster.Room
	outcome cluster.Outcome
}

func (p *pod) write(ctx context.Context, e ending) error {
	if _, err := p.Store.Rooms.Reassert(ctx, e.room, nil); err != nil { // Redis may have restarted empty
		return err
	}
	return p.Store.Rooms.End(ctx, e.room, e.outcome)
}

// endAgain reports whether a room that Redis lists as running has ended here, as after
// a failover to a replica that was behind, and if so tells Redis once more.
func (p *pod) endAgain(ctx context.Context, record *cluster.Room) bool {
	e, ended := p.ended.Peek(record.Room)
	if ended = ended && e.room.Epoch >= record.Epoch; ended {
		_ = p.write(ctx, e) // the next heartbeat finds it again
	}
	return ended
}

// lose logs a result that the pod is stopping without having recorded.
func (p *pod) lose(result *control.Result) {
	text, _ := json.Marshal(result) // it always can be
	p.lostResults.Add(1)
	p.Log.Error("stopping with a result that Redis has not taken", "room", result.Room, "result", string(text))
}

// record writes a room's outcome, however long Redis is away, and then forgets
// the room.
func (p *pod) record(r *room, outcome cluster.Outcome) {
	p.chores.do(func() {
		r.passing.Lock()
		defer r.passing.Unlock()
		e := ending{r.listing.Load(), outcome}
		p.ended.Add(e.room.Room, e)
		if !p.persist(r, "recording the outcome", func() error { return p.write(p.afterlife, e) }) && outcome.Result != nil {
			p.lose(outcome.Result)
		}
		p.forget(r)
	})
}

// report hands on the result of a player who has left an arena.
func (p *pod) report(r *room, result *control.Result) {
	restores := r.restores
	p.chores.do(func() {
		if !p.whileOwner(r, restores, "reporting a result", func() error { return p.Store.Records.Results.Report(p.afterlife, result) }) {
			p.lose(result)
		}
	})
}

// unseat frees a player to queue again.
func (p *pod) unseat(r *room, player string) {
	restores := r.restores
	p.chores.do(func() {
		p.whileOwner(r, restores, "freeing a player", func() error { return p.Store.Players.Unseat(p.afterlife, r.record.Room, player, "") })
	})
}

// whileOwner persists with a write, unless the room has since been restored elsewhere,
// where the reason for it never happened.
func (p *pod) whileOwner(r *room, restores int, what string, write func() error) bool {
	return p.persist(r, what, func() error {
		record, err := p.Store.Rooms.Get(p.afterlife, r.record.Room)
		if err != nil || (record != nil && record.Restores > restores) {
			return err
		}
		return write()
	})
}

// persist tries a write until it works, and reports false if the pod stopped first.
func (p *pod) persist(r *room, what string, write func() error) bool {
	trouble := process.FailureLog{Log: r.log, What: what}
	for !trouble.Note(p.afterlife, write()) {
		if !sched.Sleep(p.afterlife, time.Second) {
			return false
		}
	}
	return true
}
