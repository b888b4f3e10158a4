package matchmaker

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/placement"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// sweep looks after the rooms of pods whose leases have lapsed. After an outage it
// waits a full lease, since the pods could not renew theirs either.
func (m *matchmaker) sweep(ctx context.Context, pods []cluster.Pod) (err error) {
	inTouch := time.Since(m.inTouchSince)
	for _, pod := range pods {
		if !pod.Live() && inTouch >= cluster.PodLease {
			err = errors.Join(err, m.sweepPod(ctx, pod, pods, min(pod.Lapsed, inTouch) > cluster.OrphanHold))
		}
	}
	return err
}

// sweepPod names an heir for each of a silent pod's rooms. That changes nothing
// until a player comes to the heir, for the pod may only have lost Redis. When it
// is overdue, and nobody has come and the pod does not answer, they are closed.
func (m *matchmaker) sweepPod(ctx context.Context, pod cluster.Pod, pods []cluster.Pod, overdue bool) error {
	if time.Since(m.swept[pod.Instance]) < sweepEvery {
		return nil
	}
	maps.DeleteFunc(m.swept, func(_ string, at time.Time) bool { return time.Since(at) > sweepEvery })
	m.swept[pod.Instance] = time.Now()
	rooms, err := m.Store.Fleet.Ledger(ctx, pod.ID)
	lost := overdue && len(rooms) > 0 && podlink.Alive.Ask(ctx, m.Network(), pod.Address, pod.Instance) != nil
	// Spread out, so that a room that kills pods takes as few others with it as can be.
	fleet := placement.NewFleet(pods, true)
	for _, id := range rooms {
		room, failure := m.Store.Rooms.Get(ctx, id)
		switch {
		case failure != nil:
		case lost || room == nil || room.State != cluster.Running || room.Pod != pod.ID:
			failure = m.Store.Rooms.Abandon(ctx, pod.ID, id, cmp.Or(room, &cluster.Room{}).Site, cluster.ServerLost)
		default:
			failure = fleet.NameHeir(ctx, m.Store, room)
		}
		err = errors.Join(err, failure)
	}
	if lost {
		m.Log.Warn("closed the rooms of a lost pod", "pod", pod.ID, "rooms", len(rooms))
	}
	return errors.Join(err, m.Store.Fleet.Forget(ctx, pod.ID))
}

// sweepEvery is how often one silent pod's rooms are gone through.
const sweepEvery = time.Second
