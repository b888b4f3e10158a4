package ownership

import (
	"errors"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
)

// HeartbeatEvery leaves a pod three more tries before its lease expires.
const HeartbeatEvery = cluster.PodLease / 4

// A lease keeps the pod in the fleet, and takes the orders that come with each heartbeat.
// It carries on through any outage, because the rooms do.
type lease struct {
	pod   *Pod
	timer timer
	// sentAt is when the heartbeat that is under way was sent, or zero.
	sentAt time.Time
	// outdated is set if that heartbeat no longer says how the pod stands.
	outdated bool
	// taken is set once another process has the pod's id. The pod then only finishes its rooms.
	taken bool
}

// renew sends a heartbeat now, or as soon as the one that is under way has returned.
func (l *lease) renew() {
	p := l.pod
	switch {
	case l.taken:
	case !l.sentAt.IsZero():
		l.outdated = true
	default:
		l.timer = timer{}
		l.sentAt = p.now
		l.outdated = false
		p.emit(Heartbeat{
			Draining: p.drain.active(), DrainedBy: p.drain.orderedBy(), RoomsMemory: p.roomsMemory(),
			Request: Request[cluster.Orders]{l.renewed},
		})
	}
}

func (l *lease) renewed(orders cluster.Orders, err error) {
	p, sentAt := l.pod, l.sentAt
	if errors.Is(err, cluster.ErrPodTaken) {
		l.taken = true
		p.emit(StopAccepting{})
		return
	}
	if err == nil {
		p.drain.follow(orders)
		p.ledger.reconcile(orders.Ledger)
	}
	l.sentAt = time.Time{}
	l.timer = timer{sentAt.Add(HeartbeatEvery), l.renew}
	if l.outdated {
		l.renew()
	}
}
