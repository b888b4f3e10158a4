package rooms

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
)

// maxRunningAge is how old an answer of a [Recent] may be.
const maxRunningAge = 250 * time.Millisecond

// A Recent is a cache of the rooms that pods are running, for those who ask before each
// placement. It remembers only the pods of the last call, and is safe for concurrent use.
type Recent struct {
	store   *Store
	running atomic.Pointer[map[string]runningRooms] // by the pod's instance
}

// A runningRooms is the rooms that one pod was running when it was of some age.
type runningRooms struct {
	podAge time.Duration
	rooms  []*cluster.Room
}

// RunningOn returns the rooms that some pods were running a moment ago. The caller must not
// change them.
func (r *Recent) RunningOn(ctx context.Context, pods []cluster.Pod) ([]*cluster.Room, error) {
	var before map[string]runningRooms
	if cached := r.running.Load(); cached != nil {
		before = *cached
	}
	var all []*cluster.Room
	after := make(map[string]runningRooms, len(pods))
	for _, pod := range pods {
		known, found := before[pod.Instance]
		if !found || (pod.Age-known.podAge).Abs() > maxRunningAge {
			entries, err := r.store.OnPod(ctx, pod.ID)
			if err != nil {
				return nil, err
			}
			known = runningRooms{podAge: pod.Age}
			for _, e := range entries {
				if e.Room != nil && e.Site.State == cluster.Running && e.Site.Pod == pod.ID {
					known.rooms = append(known.rooms, e.Room)
				}
			}
		}
		after[pod.Instance] = known
		all = append(all, known.rooms...)
	}
	r.running.Store(&after)
	return all, nil
}
