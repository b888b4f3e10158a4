package ownership

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/deadlines"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// drainRound is how soon a room that could not be moved is tried again.
	drainRound = 250 * time.Millisecond
	// movesAtOnce bounds the handshakes that a target gets from this pod together.
	movesAtOnce = 8
	// arenaWarning is how long an arena that cannot be moved plays on after saying so.
	arenaWarning = 15 * time.Second
	// ShutdownGrace is how long a pod that has closed its rooms waits for Redis to take their outcomes.
	ShutdownGrace = 2 * time.Second
)

// draining is what a drain keeps for each room.
type draining struct {
	retryAt time.Time
	// closesAt is zero unless the room is an arena that has been warned.
	closesAt time.Time
}

// A drain empties the pod. It moves each room away. A room that has nowhere to go plays on,
// and is closed at the deadline. An arena never ends by itself, so it is warned and closed sooner.
type drain struct {
	pod   *Pod
	timer timer

	stopping bool // The process has been told to stop, and exits when it is empty.
	ordered  bool // An operator or the scaler has told the pod to drain.
	spare    bool // The order is the scaler's. It has no deadline, since saving a pod is not worth a match.
	// suspendedAt is zero unless the pod has been suspended. It is then stopping, but neither moves
	// nor closes a room. It waits for a last checkpoint of each, or for its outcome if it has ended.
	suspendedAt time.Time

	began    bool
	deadline time.Time // zero for none
	moves    int       // that are under way
	// exitAt is zero until a stopping pod has closed its rooms.
	exitAt time.Time
}

func (d *drain) active() bool { return d.stopping || d.ordered }

func (d *drain) orderedBy() cluster.Drainer {
	switch {
	case !d.ordered:
		return cluster.Nobody
	case d.spare:
		return cluster.Scaler
	default:
		return cluster.Operator
	}
}

// mayCloseRooms reports whether a room that cannot move is closed in the end.
func (d *drain) mayCloseRooms() bool { return d.stopping || (d.ordered && !d.spare) }

// closing reports whether the pod has only its last writes left to do.
func (d *drain) closing() bool { return !d.exitAt.IsZero() }

func (d *drain) stop() {
	d.stopping = true
	if len(d.pod.rooms) > 0 {
		d.pod.lease.renew() // The matchmakers should know at once.
	}
	d.round()
}

func (d *drain) suspend() {
	p := d.pod
	d.stopping = true
	d.suspendedAt = p.now
	d.exitAt = deadlines.Earliest(d.exitAt, p.now.Add(ShutdownGrace))
	for _, r := range p.rooms {
		if r.canWrite() {
			r.clearCrashes() // The restore that follows is not the room's fault.
			r.saveSoon()
		}
	}
	d.round()
}

func (d *drain) suspended() bool { return !d.suspendedAt.IsZero() }

// awaitsCheckpoint reports whether Redis has yet to confirm a room's last checkpoint.
func (d *drain) awaitsCheckpoint(r *room) bool {
	return r.canWrite() && r.confirmedAt.Before(d.suspendedAt)
}

func (d *drain) follow(orders cluster.Orders) {
	if d.ordered == orders.Drain && d.spare == orders.Spare {
		return
	}
	d.ordered = orders.Drain
	d.spare = orders.Spare
	d.pod.lease.renew()
	d.round()
}

func (d *drain) round() {
	p := d.pod
	if d.suspended() {
		d.timer = timer{d.exitAt, func() {}} // It only wakes the pod, to exit.
		return
	}
	if !d.mayCloseRooms() {
		d.deadline = time.Time{}
		for _, r := range p.rooms {
			r.draining = draining{retryAt: r.draining.retryAt}
		}
	}
	if !d.active() {
		d.began = false
		d.timer = timer{}
		return
	}
	if !d.began {
		d.began = true
		p.emit(DrainBegan{Rooms: len(p.rooms)})
	}
	if d.deadline.IsZero() && (d.stopping || (d.mayCloseRooms() && p.config.DrainFor > 0)) {
		d.deadline = p.now.Add(p.config.DrainFor)
	}
	if d.timeLeft() > 0 {
		d.closeArenas()
		d.startMoves()
		d.timer = timer{deadlines.Earliest(p.now.Add(drainRound), d.deadline), d.round}
	} else {
		d.closeAll()
		d.timer = timer{deadlines.Earliest(p.now.Add(drainRound), d.exitAt), d.round}
	}
}

func (d *drain) timeLeft() time.Duration {
	if d.deadline.IsZero() {
		return math.MaxInt64
	}
	return d.deadline.Sub(d.pod.now)
}

// startMoves takes first the rooms that have waited longest, so that those which keep failing
// cannot starve the rest.
func (d *drain) startMoves() {
	p := d.pod
	urgent := d.timeLeft() < p.config.DrainFor/2
	byWait := func(a, b *room) int { return a.draining.retryAt.Compare(b.draining.retryAt) }
	for _, r := range slices.SortedStableFunc(slices.Values(p.rooms), byWait) {
		if d.moves < movesAtOnce && r.state == Running && !p.now.Before(r.draining.retryAt) {
			d.moves++
			beginMove(r, moveOrder{urgent: urgent, done: func(err error) { d.moveDone(r, err) }})
		}
	}
}

func (d *drain) moveDone(r *room, err error) {
	p := d.pod
	d.moves--
	r.draining.retryAt = p.now.Add(drainRound)
	switch {
	case errors.Is(err, ErrNowhere):
		d.foundNoTarget(r.record.Queue.Name)
	case errors.Is(err, errNotReserved): // The driver logs an outage of Redis once.
	case err != nil && !errors.Is(err, ErrEnded):
		p.emit(Warning{Room: r.id, Message: "could not move a room", Err: err})
	}
	if d.active() {
		d.timer = timer{p.now, d.round} // The next room need not wait for the next round.
	}
}

// foundNoTarget notes that no pod has room for a queue's matches, so none of them need ask.
func (d *drain) foundNoTarget(queue string) {
	p := d.pod
	for _, r := range p.rooms {
		if r.state != Running || r.record.Queue.Name != queue {
			continue
		}
		r.draining.retryAt = p.now.Add(drainRound)
		if r.record.Queue.Arena && d.mayCloseRooms() {
			d.warn(r, min(arenaWarning, d.timeLeft()/2))
		}
	}
}

// closeArenas warns those that are still here near the deadline, whatever keeps them, and
// closes those whose warning has run out.
func (d *drain) closeArenas() {
	p := d.pod
	for _, r := range p.rooms {
		if !r.playing() || !r.record.Queue.Arena {
			continue
		}
		if d.timeLeft() < min(arenaWarning, p.config.DrainFor/2) {
			d.warn(r, d.timeLeft())
		}
		if deadlines.Due(r.draining.closesAt, p.now) {
			r.evict()
		}
	}
}

func (d *drain) warn(r *room, warning time.Duration) {
	if r.draining.closesAt.IsZero() {
		r.draining.closesAt = d.pod.now.Add(warning)
		d.pod.emit(Tell{control.Message{Type: control.Closing, Room: r.id, InMS: int(max(warning, 0).Milliseconds())}})
	}
}

// closeAll is what each round does from the deadline on. It leaves alone a match that is
// paused for its handover, which may already be playing on its target.
func (d *drain) closeAll() {
	p := d.pod
	if d.stopping && !d.closing() {
		d.exitAt = p.now.Add(ShutdownGrace)
	}
	for _, r := range slices.Clone(p.rooms) {
		if r.playing() {
			r.evict()
		} else if r.state == Standby {
			r.standby.discard()
		}
	}
}

// exitIfDone ends the pod's life once it has no more to do, or no more time to do it in.
func (d *drain) exitIfDone() {
	p := d.pod
	awaited := p.rooms
	if d.suspended() {
		awaited = slices.DeleteFunc(slices.Clone(p.rooms), func(r *room) bool { return r.state != Ending && !d.awaitsCheckpoint(r) })
	}
	empty := len(awaited) == 0 && (d.stopping || p.lease.taken)
	outOfTime := deadlines.Due(d.exitAt, p.now)
	if !empty && !outOfTime {
		return
	}
	var exit Exit
	for _, r := range awaited {
		exit.Unfinished = append(exit.Unfinished, r.id)
		exit.Unrecorded = append(exit.Unrecorded, unrecorded(r)...)
	}
	if p.lease.taken {
		exit.Err = fmt.Errorf("no longer pod %q: %w", p.config.Self.ID, cluster.ErrPodTaken)
	}
	p.exited = true
	p.emit(exit)
}
