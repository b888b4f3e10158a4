package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/placement"
	"github.com/tickyard/tickyard/internal/cluster/sched"
)

const (
	// maxLaunches bounds the matches being started at once.
	maxLaunches = 1024
	// A pod that NATS does not reach finds the room in its ledger at its next
	// heartbeat, so it is given startTimeout before the room goes elsewhere.
	startTimeout = cluster.ClaimLease * 3 / 4
	startPoll    = 100 * time.Millisecond
)

// A launcher takes claimed matches on to their players' seats.
type launcher struct {
	Env
	tasks *sched.Group
}

func newLauncher(env Env) *launcher { return &launcher{env, sched.NewGroup(env.Scheduler)} }

// launch starts a match in the background. site is where its room has just been placed, or
// nil. If that fails, the claim expires and some matchmaker tries again.
func (l *launcher) launch(ctx context.Context, match cluster.Match, site *cluster.Site) {
	l.tasks.GoWithin(maxLaunches, func() {
		err := l.startRoom(ctx, match, site)
		if err == nil {
			err = l.seat(ctx, match)
		}
		if err != nil && ctx.Err() == nil {
			l.Log.Warn("a match has not started yet", "room", match.Room, "error", err)
		}
	})
}

// startRoom returns once a match's room has been started.
func (l *launcher) startRoom(ctx context.Context, match cluster.Match, site *cluster.Site) (err error) {
	if match.Late {
		return nil
	}
	if site == nil {
		site, err = l.placeAgain(ctx, match)
	}
	if err != nil || site.State != cluster.Placed {
		return err
	}
	deadline := l.Scheduler.Now().Add(startTimeout)
	// A pod says yes only once the directory has the room as running. If the pod's answer
	// does not come, the directory can give it.
	if running, _ := l.StartRoom(ctx, site.Pod, bus.StartRequest{Room: match.Room, Owner: site.Owner}); running {
		return nil
	}
	for ctx.Err() == nil {
		room, err := l.Store.Rooms.Get(ctx, match.Room)
		switch {
		case err != nil:
			return err
		case room == nil:
			return errors.New("its room is gone from Redis")
		case room.State != cluster.Placed:
			return nil
		case l.Scheduler.Now().After(deadline):
			return fmt.Errorf("pod %s has not started it", room.Pod)
		}
		l.Scheduler.Sleep(ctx, startPoll)
	}
	return ctx.Err()
}

// placeAgain makes sure that a match whose claim expired has a room on some pod. A room that
// is still not running goes to another pod, under a new owner, so that the first pod cannot
// start it late.
func (l *launcher) placeAgain(ctx context.Context, match cluster.Match) (*cluster.Site, error) {
	room, err := l.Store.Rooms.Get(ctx, match.Room)
	if err != nil {
		return nil, err
	}
	if room != nil && room.State != cluster.Placed {
		return &room.Site, nil
	}
	pods, err := l.Store.Fleet.Pods(ctx)
	if err != nil {
		return nil, err
	}
	match.Retried = true
	p := cluster.Placement{Match: match}
	if room != nil {
		p.From = room.Owner
		pods = slices.DeleteFunc(pods, func(p cluster.Pod) bool { return p.Instance == room.Instance })
	}
	fleet := placement.NewFleet(pods, true)
	if err := fleet.YieldToRunning(ctx, l.Store); err != nil {
		return nil, err
	}
	p.Pod, err = fleet.HostsOf(match.Queue, "").Reserve(ctx, l.Store, match)
	if err != nil && room != nil {
		return &room.Site, nil // With nowhere else to go, the same pod is asked again.
	}
	if err != nil {
		return nil, err
	}
	// The pod that ends up without the room frees its seats when it finds them unused.
	sites, err := l.Store.Rooms.Place(ctx, p)
	if err != nil {
		return nil, err
	}
	return &sites[0], nil
}

// seat exchanges the players' tickets for their seats. It does so even if the
// room has already ended, so that they hear why.
func (l *launcher) seat(ctx context.Context, match cluster.Match) error {
	if err := l.Store.Players.Seat(ctx, match); err != nil {
		return err
	}
	for _, seat := range match.Seats {
		l.Hints.Hint(bus.Player(seat.ID))
	}
	if l.Studio.For(match.Queue.Game).Start != nil && !match.Late {
		if err := l.Store.Outbox.Events.AddStart(ctx, cluster.StartOf(match, l.Scheduler.Now().UTC())); err != nil {
			return err
		}
	}
	return l.Store.Queues.Complete(ctx, match)
}
