package matchmaker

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

// A pod that NATS does not reach finds the room in its ledger at its next
// heartbeat, so it is given this long before the room goes elsewhere.
const (
	startPatience = cluster.ClaimLease * 3 / 4
	startPoll     = 100 * time.Millisecond
)

// launch takes a claimed match on to its players' seats, in the background. site
// is where its room has just been placed, or nil. If launch fails, the claim
// lapses and some matchmaker tries again.
func (m *matchmaker) launch(ctx context.Context, match cluster.Match, site *cluster.Site) {
	m.launches.Go(func() error {
		var err error
		if site == nil && !match.Late {
			site, err = m.placeAgain(ctx, match)
		}
		if err == nil && !match.Late {
			err = m.start(ctx, match.Room, *site)
		}
		if err == nil {
			err = m.seat(ctx, match)
		}
		if err != nil && ctx.Err() == nil {
			m.Log.Warn("a match has not started yet", "room", match.Room, "error", err)
		}
		return nil
	})
}

// placeAgain makes sure that an abandoned match has a room on some pod. A room
// that is still not running moves to another, under a new owner, so that the
// first pod cannot start it late.
func (m *matchmaker) placeAgain(ctx context.Context, match cluster.Match) (*cluster.Site, error) {
	room, err := m.Store.Rooms.Get(ctx, match.Room)
	if err != nil {
		return nil, err
	}
	if room != nil && room.State != cluster.Placed {
		return &room.Site, nil
	}
	pods, err := m.Store.Fleet.Pods(ctx)
	if err != nil {
		return nil, err
	}
	match.Retried = true
	p := cluster.Placement{Match: match}
	if room != nil {
		p.From = room.Owner
		pods = slices.DeleteFunc(pods, func(p cluster.Pod) bool { return p.Instance == room.Instance })
	}
	if p.Pod, err = placement.NewFleet(pods, true).HostsOf(match.Queue, "").Reserve(ctx, m.Store, match); err != nil {
		if room != nil {
			return &room.Site, nil // with nowhere else to go, ask the same pod again
		}
		return nil, err
	}
	// Whichever pod loses the room frees its seats when it finds them a stray.
	sites, err := m.Store.Rooms.Place(ctx, p)
	if err != nil {
		return nil, err
	}
	return &sites[0], nil
}

// start waits for a room's pod to start it.
func (m *matchmaker) start(ctx context.Context, id string, site cluster.Site) error {
	if site.State != cluster.Placed {
		return nil
	}
	deadline := time.Now().Add(startPatience)
	// A pod says yes only once the directory does. Without its answer, ask there.
	if running, _ := bus.StartRoom.Ask(ctx, m.Bus, site.Pod, bus.StartRequest{Room: id, Owner: site.Owner}); running {
		return nil
	}
	for {
		switch room, err := m.Store.Rooms.Get(ctx, id); {
		case err != nil:
			return err
		case room == nil:
			return errors.New("its room is gone from Redis")
		case room.State != cluster.Placed:
			return nil
		case time.Now().After(deadline) || !sched.Sleep(ctx, startPoll):
			return fmt.Errorf("pod %s has not started it", room.Pod)
		}
	}
}

// seat exchanges the players' tickets for their seats. It does so even if the
// room has already ended, so that they hear why.
func (m *matchmaker) seat(ctx context.Context, match cluster.Match) error {
	if err := m.Store.Players.Seat(ctx, match); err != nil {
		return err
	}
	for _, seat := range match.Seats {
		m.Bus.Hint(bus.Player(seat.ID))
	}
	return m.Store.Queues.Complete(ctx, match)
}
