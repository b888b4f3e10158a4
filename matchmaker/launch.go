package matchmaker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/bus"
	"github.com/tickyard/tickyard/internal/service"
	"github.com/tickyard/tickyard/internal/store"
)

// A pod that NATS does not reach finds the room in its ledger at its next
// heartbeat, so it is given this long before the room goes elsewhere.
const (
	startPatience = store.ClaimLease * 3 / 4
	startPoll     = 100 * time.Millisecond
)

// reserve sets a match's seats aside on the pod with the most free, and notes
// that in pods.
func (m *matchmaker) reserve(ctx context.Context, match store.Match, pods []store.Pod) (store.Pod, error) {
	slices.SortStableFunc(pods, func(a, b store.Pod) int { return cmp.Compare(b.MaxSeats-b.Used, a.MaxSeats-a.Used) })
	why := fmt.Errorf("no live pod runs %s and has %d seats free", match.Queue.Game, len(match.Seats))
	for i, pod := range pods {
		build, runs := pod.Build(match.Queue.Game)
		if !runs || !pod.Live() || pod.Used+len(match.Seats) > pod.MaxSeats {
			continue
		}
		if err := match.Queue.Check(build.Rules); err != nil {
			why = fmt.Errorf("the queue does not fit the build on pod %s: %w", pod.ID, err)
			continue
		}
		if reserved, err := m.Store.Reserve(ctx, pod, match.Room, len(match.Seats)); reserved || err != nil {
			pods[i].Used += len(match.Seats)
			return pod, err
		}
	}
	return store.Pod{}, why
}

// launch takes a claimed match on to its players' seats, in the background.
// reserved is the pod that has seats for it, if the match is new. If launch
// fails or cannot begin, the claim lapses and some matchmaker tries again.
func (m *matchmaker) launch(ctx context.Context, match store.Match, reserved *store.Pod) {
	m.launches.TryGo(func() error {
		room, err := m.place(ctx, match, reserved)
		if err == nil {
			room, err = m.start(ctx, room)
		}
		if err == nil {
			err = m.seat(ctx, room)
		}
		if err != nil && ctx.Err() == nil {
			m.Log.Warn("a match has not started yet", "room", match.Room, "error", err)
		}
		return nil
	})
}

// place makes sure that the match has a room on some pod. A room that is still
// not running when its claim has lapsed moves to another, under a new owner, so
// that the first pod cannot start it late.
func (m *matchmaker) place(ctx context.Context, match store.Match, reserved *store.Pod) (*store.Room, error) {
	if reserved != nil {
		return m.Store.Place(ctx, match, store.Owner{}, *reserved)
	}
	room, err := m.Store.Room(ctx, match.Room)
	if err != nil || (room != nil && room.State != store.Placed) {
		return room, err
	}
	pods, err := m.Store.Pods(ctx)
	if err != nil {
		return nil, err
	}
	var from store.Owner
	if room != nil {
		from = room.Owner
		pods = slices.DeleteFunc(pods, func(p store.Pod) bool { return p.Instance == room.Instance })
	}
	pod, err := m.reserve(ctx, match, pods)
	if err != nil && room != nil {
		return room, nil // with nowhere else to go, ask the same pod again
	}
	if err != nil {
		return nil, err
	}
	// Whichever pod loses the room frees its seats when it finds them a stray.
	return m.Store.Place(ctx, match, from, pod)
}

// start waits for a room's pod to start it, and returns the room as it then is.
func (m *matchmaker) start(ctx context.Context, room *store.Room) (*store.Room, error) {
	deadline := time.Now().Add(startPatience)
	if room != nil && room.State == store.Placed {
		// The reply only saves a wait: the directory has the last word.
		_, _ = bus.StartRoom.Ask(ctx, m.Bus, room.Pod, bus.StartRequest{Room: room.Room, Owner: room.Owner})
	}
	for tries := 0; room != nil && room.State == store.Placed; tries++ {
		if tries > 0 && (time.Now().After(deadline) || !service.Sleep(ctx, startPoll)) {
			return nil, fmt.Errorf("pod %s has not started it", room.Pod)
		}
		var err error
		if room, err = m.Store.Room(ctx, room.Room); err != nil {
			return nil, err
		}
	}
	if room == nil {
		return nil, errors.New("its room is gone from Redis")
	}
	return room, nil
}

// seat exchanges the players' tickets for their seats. It does so even if the
// room has already ended, so that they hear why.
func (m *matchmaker) seat(ctx context.Context, room *store.Room) error {
	for i, seat := range room.Seats {
		if seat.Ticket == nil {
			continue
		}
		if err := m.Store.Seat(ctx, *seat.Ticket, room.Room, i); err != nil {
			return err
		}
		m.Bus.Hint(bus.Seated(seat.Ticket.Player.ID))
	}
	return m.Store.Complete(ctx, room.Match)
}
