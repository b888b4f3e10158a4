package placement

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/store/rooms"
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
// do. The error wraps [ErrNoRoom] if no other pod has the room's build, and space that no
// lost pod's rooms are waiting for.
func ReserveForMove(ctx context.Context, s *store.Store, room *cluster.Room, pods []cluster.Pod, only string) (cluster.Pod, error) {
	fleet := NewFleet(pods, true)
	others := slices.DeleteFunc(fleet.silent, func(p cluster.Pod) bool { return p.ID == room.Pod })
	if err := fleet.yieldTo(ctx, s, others); err != nil {
		return cluster.Pod{}, err
	}
	hosts := fleet.hostsOfRunning(room)
	hosts.list = slices.DeleteFunc(hosts.list, func(p host) bool { return p.ID == room.Pod || (only != "" && p.ID != only) })
	return hosts.Reserve(ctx, s, room.Match)
}

// NominateSuccessor names an heir for a running room that its own pod cannot restore. It does
// nothing if the room has an heir that could restore it, or if no pod has space for it yet.
func NominateSuccessor(ctx context.Context, s *store.Store, room *cluster.Room) error {
	return NominateSuccessors(ctx, s, []*cluster.Room{room})
}

// NominateSuccessors is [NominateSuccessor] for any number of rooms, in a few round trips.
func NominateSuccessors(ctx context.Context, s *store.Store, orphans []*cluster.Room) error {
	if len(orphans) == 0 {
		return nil
	}
	pods, err := s.Fleet.Pods(ctx)
	if err != nil {
		return err
	}
	fleet := NewFleet(pods, true)
	orphans = slices.DeleteFunc(slices.Clone(orphans), fleet.hasFitHeir)
	for len(orphans) > 0 && err == nil { // A refusal counts as a room on that pod, so the pods run out.
		var successions []rooms.Succession
		successions, orphans, err = fleet.reserveHeirs(ctx, s, orphans)
		if err == nil {
			err = nameHeirs(ctx, s, successions)
		}
	}
	return err
}

// reserveHeirs chooses a pod for each room that fits on one, and reserves its seats there. It
// also returns the rooms whose pods turned out to be full.
func (f *Fleet) reserveHeirs(ctx context.Context, s *store.Store, orphans []*cluster.Room) (reserved []rooms.Succession, refused []*cluster.Room, err error) {
	var chosen []*cluster.Room
	var placements []cluster.Placement
	for _, room := range orphans {
		heir, err := f.hostsOfRunning(room).Choose()
		if err == nil {
			chosen = append(chosen, room)
			placements = append(placements, cluster.Placement{Match: room.Match, Pod: heir})
		}
	}
	answers, err := s.Fleet.Reserve(ctx, placements...)
	for i, granted := range answers {
		if granted {
			reserved = append(reserved, rooms.Succession{Room: chosen[i], Heir: placements[i].Pod.ID})
		} else {
			refused = append(refused, chosen[i])
		}
	}
	return reserved, refused, err
}

// nameHeirs records heirs, and frees the seats of each room that has meanwhile got another.
func nameHeirs(ctx context.Context, s *store.Store, successions []rooms.Succession) error {
	answers, err := s.Rooms.NameHeirs(ctx, successions)
	for i, named := range answers {
		if !named {
			err = errors.Join(err, s.Fleet.Release(ctx, successions[i].Heir, successions[i].Room.Room))
		}
	}
	return err
}
