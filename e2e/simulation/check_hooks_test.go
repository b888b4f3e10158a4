package simulation

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/hooks"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv/virtual"
	"github.com/tickyard/tickyard/pkg/game"
	"github.com/tickyard/tickyard/pkg/studio"
)

// This file is the simulation's studio. It has the hooks, and checks what they did to the profiles.

// hooksDoneWithin is how long after the players have left an event may still wait. A hook that
// failed is called again after half of the time for which its event has waited.
const hooksDoneWithin = 2 * time.Minute

// A milestone is the report that a seat's points have passed a multiple of milestoneEvery.
type milestone struct{ Points uint32 }

const milestoneEvery = 100

// reportMilestone is for the games' Step, when a seat has scored.
func reportMilestone(t *game.Tick[gameInput], seat int, before, after uint32) {
	if before/milestoneEvery != after/milestoneEvery && !t.Finished(seat) {
		game.Report(t, seat, milestone{Points: after - after%milestoneEvery})
	}
}

// A ledger is a profile that lists each change that was made to it.
type ledger struct {
	Results    []string            // by id
	Milestones map[string][]uint32 // by room
}

// A studioWatch has the hooks of all of a cluster's services.
type studioWatch struct {
	cluster *testCluster
	// mischief, unless it is nil, runs at the start of each call, and may make that fail.
	mischief func(ctx context.Context, p *virtual.Process, hook string) error

	admitted map[string]bool // by player
	started  map[string]bool // by room
}

func newStudioWatch(c *testCluster) *studioWatch {
	w := &studioWatch{cluster: c, admitted: map[string]bool{}, started: map[string]bool{}}
	w.mischief = w.failInAStorm
	return w
}

// failInAStorm makes some calls fail, panic, dawdle or hang while a seed has a fault.
func (w *studioWatch) failInAStorm(ctx context.Context, p *virtual.Process, hook string) error {
	c := w.cluster
	isStorm := c.Shuffle // Only a storm shuffles its events.
	if !isStorm || c.activeFaults == 0 {
		return nil
	}
	switch c.Rand.IntN(12) {
	case 0:
		return errors.New("the hook fails by chance")
	case 1:
		panic("the hook panics by chance")
	case 2:
		p.Sleep(ctx, c.Between(0, time.Second))
	case 3:
		if hook != "queue" { // A player's wait would count against the cluster.
			p.Sleep(context.Background(), c.Between(4*time.Second, 12*time.Second))
		}
	}
	return nil
}

// codeOf returns the studio's code as one process has it.
func (w *studioWatch) codeOf(p *virtual.Process) hooks.Studio {
	misbehave := func(ctx context.Context, hook string) error {
		if w.mischief == nil {
			return nil
		}
		return w.mischief(ctx, p, hook)
	}
	defined := studio.Define(studio.Spec[ledger]{
		Queue: func(ctx context.Context, e studio.Entry, _ ledger) error {
			err := misbehave(ctx, "queue")
			w.admitted[e.Player.ID] = w.admitted[e.Player.ID] || err == nil
			return err
		},
		MatchStart: func(ctx context.Context, m studio.Match) error {
			err := misbehave(ctx, "match_start")
			w.started[m.Room] = w.started[m.Room] || err == nil
			return err
		},
		// These two change the profile before they may fail, which must then count for nothing.
		Result: func(ctx context.Context, r studio.Result, l *ledger) error {
			l.Results = append(l.Results, r.ID)
			return misbehave(ctx, "result")
		},
		Report: func(ctx context.Context, r studio.Report, l *ledger) error {
			if l.Milestones == nil {
				l.Milestones = map[string][]uint32{}
			}
			l.Milestones[r.Room] = append(l.Milestones[r.Room], r.Value.(milestone).Points)
			return misbehave(ctx, "report")
		},
	})
	return hooks.Studio{Set: (*hooks.Handle)(defined).Set(), Games: []*sim.Game{w.cluster.game}}
}

func (w *studioWatch) ledgerOf(p *player) (l ledger) {
	if data := must(w.cluster.store.Records.Profiles.Get(context.Background(), p.id)).Data; data != nil {
		must(0, json.Unmarshal(data, &l))
	}
	return l
}

// pending says which events wait for their hook, or returns "".
func (w *studioWatch) pending() string {
	for _, c := range w.cluster.clusters {
		for _, kind := range []cluster.EventKind{cluster.StartEvent, cluster.ResultEvent, cluster.ReportEvent} {
			due := fmt.Sprintf("events:%s:due", kind)
			ids := c.directory.redis.ZRange(context.Background(), resultsTag+due, 0, -1).Val()
			if len(ids) == 0 {
				ids = c.recordsClient().ZRange(context.Background(), c.recordsTag()+due, 0, -1).Val()
			}
			if len(ids) > 0 {
				return fmt.Sprintf("the events %v wait for the hook %s", ids, kind)
			}
		}
	}
	return ""
}

// checkAll waits for the hooks to deal with every event, and checks what they did.
func (w *studioWatch) checkAll() {
	c := w.cluster
	if !c.runUntil(hooksDoneWithin, func() bool { return w.pending() == "" }) {
		c.violate("%s, %v after the players left", w.pending(), hooksDoneWithin)
	}
	for _, p := range c.players {
		l := w.ledgerOf(p)
		w.checkResults(p, l)
		for _, st := range p.stays {
			w.checkHeardOf(st)
			w.checkMilestones(p, st.room, l.Milestones[st.room])
		}
	}
}

// checkHeardOf checks that the Queue hook let a seated player in, and that the MatchStart hook
// has heard of their room.
func (w *studioWatch) checkHeardOf(st *stay) {
	c := w.cluster
	if !w.admitted[st.player.id] {
		c.violate("%s had a seat in room %s, and the Queue hook never let them in", st.player.id, st.room)
	}
	if !w.started[st.room] && !c.lostWritesSince(c.directory.room(st.room).beganAt) {
		c.violate("%s had a seat in room %s, which the MatchStart hook never heard of", st.player.id, st.room)
	}
}

// checkResults checks that each result of a player has changed their profile exactly once, whichever
// region it is from.
//
// A matchmaker may make a change just after Redis has lost that change's result. The profile then
// has a result that Redis does not, but still only once.
func (w *studioWatch) checkResults(p *player, l ledger) {
	c := w.cluster
	var stored, mayBeLost []string
	for _, region := range c.clusters {
		stored = append(stored, region.results.storedFor(p, func(*control.Result) bool { return true })...)
		for _, h := range region.results.all {
			if region.lostWritesSince(endOf(h.Result)) {
				mayBeLost = append(mayBeLost, h.ID)
			}
		}
	}
	changes := map[string]int{}
	for _, id := range l.Results {
		changes[id]++
	}
	for _, id := range slices.Concat(stored, l.Results) {
		if changes[id] != 1 {
			c.violate("result %s has changed the profile of %s %d times, want once", id, p.id, changes[id])
		}
		if !slices.Contains(stored, id) && !slices.Contains(mayBeLost, id) {
			c.violate("result %s has changed the profile of %s, and is not one of theirs", id, p.id)
		}
	}
}

// checkMilestones checks that the reports about a player's only stay in a room agree with its
// result. So none was lost, none came twice, and none is from a tick that a restore has undone.
// Reports that Redis has lost are excepted.
func (w *studioWatch) checkMilestones(p *player, room string, got []uint32) {
	c := w.cluster
	stays := slices.DeleteFunc(slices.Clone(p.stays), func(st *stay) bool { return st.room != room })
	ids := c.results.storedFor(p, func(r *control.Result) bool { return r.Room == room })
	if len(stays) != 1 || len(ids) != 1 || c.lostWritesSince(c.directory.room(room).beganAt) {
		return
	}
	result := c.results.stored(ids[0])
	var want []uint32
	for points := milestoneEvery; points <= standingOf(p, result).Points; points += milestoneEvery {
		want = append(want, uint32(points))
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), want) {
		c.violate("the profile of %s has the milestones %v, want %v for the result %s", p.id, got, want, describe(result))
	}
}
