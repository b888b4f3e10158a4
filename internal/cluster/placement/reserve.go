package placement

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store"
)

// ErrNoRoom is among the causes when no pod has space for a room.
var ErrNoRoom = errors.New("no pod can take it")

// Reserve chooses a pod for a match's room, and sets the room's seats and memory aside there.
func (h *Hosts) Reserve(ctx context.Context, s *store.Store, m cluster.Match) (cluster.Pod, error) {
	for { // A refusal counts as a room on that pod, so the hosts run out.
		pod, err := h.Choose()
		if err != nil {
			return cluster.Pod{}, fmt.Errorf("%w: %w", ErrNoRoom, err)
		}
		reserved, err := s.Fleet.Reserve(ctx, cluster.Placement{Match: m, Pod: pod})
		if err != nil {
			return cluster.Pod{}, err
		}
		if reserved[0] {
			return pod, nil
		}
	}
}

// ReserveForMove chooses the pod that a running room is to move to, and reserves its seats
// there. pods is the whole fleet. Unless only is empty, it is the id of the one pod that will
// do. The error wraps [ErrNoRoom] if no other pod has space and the room's build.
func ReserveForMove(ctx context.Context, s *store.Store, room *cluster.Room, pods []cluster.Pod, only string) (cluster.Pod, error) {
	hosts := NewFleet(pods, true).HostsOf(room.Queue, room.Build)
	hosts.list = slices.DeleteFunc(hosts.list, func(p host) bool { return p.ID == room.Pod || (only != "" && p.ID != only) })
	return hosts.Reserve(ctx, s, room.Match)
}

// NominateSuccessor names an heir for a running room that its own pod cannot restore. It does
// nothing if the room has an heir that takes rooms, or if no pod has space for it yet.
func NominateSuccessor(ctx context.Context, s *store.Store, room *cluster.Room) error {
	pods, err := s.Fleet.Pods(ctx)
	if err != nil {
		return err
	}
	return NewFleet(pods, true).NameHeir(ctx, s, room)
}

// NameHeir is [NominateSuccessor] on a fleet that has been read.
func (f *Fleet) NameHeir(ctx context.Context, s *store.Store, room *cluster.Room) error {
	if slices.ContainsFunc(f.pods, func(p cluster.Pod) bool { return p.ID == room.Heir }) {
		return nil
	}
	heir, err := f.HostsOf(room.Queue, room.Build).Reserve(ctx, s, room.Match)
	if errors.Is(err, ErrNoRoom) {
		return nil
	}
	if err != nil {
		return err
	}
	named, err := s.Rooms.NameHeir(ctx, room, heir.ID)
	if err != nil || named {
		return err
	}
	return s.Fleet.Release(ctx, heir.ID, room.Room)
}
