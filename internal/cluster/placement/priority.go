package placement

import (
	"context"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store"
)

// When seats are scarce, they go first to rooms whose pods are lost, then to rooms on pods
// that are draining, and last to new matches. Those three are placed by different processes
// at different moments. So before it chooses, each plays through the placing of the rooms
// that come before its own, on its own copy of the fleet, and takes only what is left.

// RolloutHold is how long a new pod may keep its seats for the rooms of a pod that it replaces.
// A rolling update stops the old pod only once the new one is ready. Without the hold, the
// queues would fill the new pod in between, and the old pod's rooms would have nowhere to go.
const RolloutHold = 15 * time.Second

// YieldToRunning takes from the fleet the space that running matches are waiting for, to be
// restored or moved. Calling it again does nothing.
func (f *Fleet) YieldToRunning(ctx context.Context, s *store.Store) error {
	if f.yielded {
		return nil
	}
	err := f.yieldTo(ctx, s, slices.Concat(f.silent, f.draining))
	if err != nil {
		return err
	}
	f.holdReplacements()
	f.yielded = true
	return nil
}

// holdReplacements keeps from all later choices each new pod that may be about to replace another.
func (f *Fleet) holdReplacements() {
	for i, pod := range f.pods {
		if pod.Revision == "" || pod.Age >= RolloutHold {
			continue
		}
		if slices.ContainsFunc(f.undrained, func(old cluster.Pod) bool { return mayReplace(pod, old) }) {
			f.pods[i].Used = pod.MaxSeats
		}
	}
}

// mayReplace reports whether a pod is from a later deploy than another, and could take its rooms.
func mayReplace(pod, old cluster.Pod) bool {
	if pod.Revision == old.Revision || pod.Age >= old.Age {
		return false
	}
	return slices.ContainsFunc(old.Builds, func(b cluster.Build) bool {
		own, runs := pod.Build(b.Game)
		return runs && own.Build == b.Build
	})
}

// yieldTo takes from the fleet the space that the rooms of some pods need, in their order.
// Space that those rooms cannot use, because it has another game or build, stays.
func (f *Fleet) yieldTo(ctx context.Context, s *store.Store, sources []cluster.Pod) error {
	sources = slices.DeleteFunc(slices.Clone(sources), func(p cluster.Pod) bool { return p.Used == 0 || !f.sharesBuildWith(p) })
	rooms, err := s.Rooms.Recent.RunningOn(ctx, sources)
	if err != nil {
		return err
	}
	type kind struct{ queue, shape, build string }
	hosts := map[kind]*Hosts{}
	var unplaced []*Hosts
	for _, room := range rooms {
		if f.hasFitHeir(room) {
			continue
		}
		k := kind{room.Queue.Name, room.Queue.Shape(), room.Build}
		if hosts[k] == nil {
			hosts[k] = f.hostsOfRunning(room)
		}
		_, err := hosts[k].Choose()
		if err != nil && !slices.Contains(unplaced, hosts[k]) {
			unplaced = append(unplaced, hosts[k])
		}
	}
	for _, h := range unplaced {
		h.Withhold()
	}
	return nil
}

func (f *Fleet) sharesBuildWith(p cluster.Pod) bool {
	return slices.ContainsFunc(p.Builds, func(b cluster.Build) bool {
		_, deployed := f.deployed[b.Build]
		return deployed
	})
}

// hasFitHeir reports whether a room's heir takes rooms and has the room's build. It may have
// restarted with another build since it was named.
func (f *Fleet) hasFitHeir(room *cluster.Room) bool {
	return slices.ContainsFunc(f.pods, func(p cluster.Pod) bool {
		build, runs := p.Build(room.Queue.Game)
		return p.ID == room.Heir && runs && build.Build == room.Build
	})
}

// hostsOfRunning returns the pods that a running room could go to. Such rooms are spread, so
// that a room that crashes its pod takes as few others with it as it can.
func (f *Fleet) hostsOfRunning(room *cluster.Room) *Hosts {
	hosts := f.HostsOf(room.Queue, room.Build)
	hosts.spread = true
	return hosts
}
