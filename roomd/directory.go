package roomd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// This file keeps the pod's rooms and the directory in Redis in step.

const (
	heartbeatEvery = cluster.PodLease / 4
	// strayAfter is how long seats may be reserved for a room that is not the
	// pod's to run. A matchmaker reserves them just before it places the room.
	strayAfter = 5 * time.Second
)

// register takes the pod's id. A pod that has restarted may have to wait for
// its own earlier lease to lapse.
func (p *pod) register(ctx context.Context) error {
	for deadline := time.Now().Add(cluster.PodLease + time.Second); ; {
		_, err := p.Store.Fleet.Heartbeat(ctx, p.self)
		if !errors.Is(err, cluster.ErrPodTaken) {
			return err
		}
		if time.Now().After(deadline) || !sched.Sleep(ctx, heartbeatEvery/4) {
			return fmt.Errorf("cannot be pod %q: %w; choose another --id", p.self.ID, err)
		}
	}
}

// keepLease renews the pod's lease, and follows its orders. It carries on through
// any outage, because the rooms do. If another process has taken its id meanwhile, it
// calls abdicate, and fails once it has no rooms.
func (p *pod) keepLease(ctx context.Context, abdicate func()) error {
	trouble := process.FailureLog{Log: p.Log, What: "renewing the pod's lease"}
	strays := map[string]time.Time{}
	for sched.Sleep(ctx, heartbeatEvery) {
		orders, err := p.heartbeat(ctx)
		if errors.Is(err, cluster.ErrPodTaken) {
			for abdicate(); p.count() > 0 && ctx.Err() == nil; {
				sched.Sleep(ctx, heartbeatEvery)
			}
			return fmt.Errorf("no longer pod %q: %w", p.self.ID, err)
		}
		if err == nil {
			work, cancel := context.WithTimeout(ctx, heartbeatEvery)
			strays = p.reconcile(work, orders.Ledger, strays)
			cancel()
		}
		trouble.Note(ctx, err)
	}
	return nil
}

func (p *pod) heartbeat(ctx context.Context) (cluster.Orders, error) {
	self := p.self
	if self.Draining, self.Overloaded, self.Load = p.draining(), p.overloaded(), p.takeLoad(); self.Overloaded {
		p.metrics.overloaded.Set(1)
	} else {
		p.metrics.overloaded.Set(0)
	}
	orders, err := p.Store.Fleet.Heartbeat(ctx, self)
	if err == nil {
		p.insisted.Store(orders.Drain && !orders.Spare)
	}
	if err == nil && p.ordered.Swap(orders.Drain) != orders.Drain {
		return p.heartbeat(ctx) // so that the matchmakers know at once
	}
	return orders, err
}

// reconcile starts the rooms in the ledger whose NATS command was lost, enters
// those that Redis has lost, and clears those that have long been strays. It takes
// and returns when each stray was first seen. Whatever fails is met again after the
// next heartbeat.
func (p *pod) reconcile(ctx context.Context, ledger []string, known map[string]time.Time) map[string]time.Time {
	strays, listed := map[string]time.Time{}, map[string]bool{}
	for _, id := range ledger {
		if listed[id] = true; p.room(id) != nil {
			continue
		}
		record, err := p.Store.Rooms.Get(ctx, id)
		if err != nil {
			continue
		}
		patience := strayAfter
		switch {
		case record == nil:
		case record.State == cluster.Placed && record.Instance == p.self.Instance:
			_, _ = p.start(ctx, id, record.Owner)
		case record.State == cluster.Running && p.endAgain(ctx, record):
			continue
		case record.State == cluster.Running && record.Heir == p.self.ID:
			continue
		case record.State == cluster.Running && record.Pod == p.self.ID: // before a restart
			if patience = cluster.OrphanHold; !p.runs(record) {
				p.bequeath(ctx, record)
			}
		}
		if strays[id] = cmp.Or(known[id], time.Now()); time.Since(strays[id]) > patience {
			_ = p.Store.Rooms.Abandon(ctx, p.self.ID, id, cmp.Or(record, &cluster.Room{}).Site, cluster.ServerLost)
		}
	}
	for _, r := range p.running() {
		if !listed[r.record.Room] {
			_ = p.Store.Fleet.Register(ctx, p.self.ID, r.record.Match)
		}
	}
	return strays
}

func (p *pod) answerStart(ctx context.Context, request bus.StartRequest) bool {
	running, _ := p.start(ctx, request.Room, request.Owner) // the matchmaker tries again
	return running
}

// start runs a room if the directory has placed it on this pod under an owner. It
// reports whether the pod has the room, now or already.
func (p *pod) start(ctx context.Context, id string, owner cluster.Owner) (bool, error) {
	err := p.once(id, func() error {
		record, err := p.Store.Rooms.Get(ctx, id)
		if err != nil || record == nil || record.State != cluster.Placed || record.Instance != p.self.Instance || owner != record.Owner {
			return err
		}
		owned, err := p.Store.Rooms.Start(ctx, id, owner)
		if owned {
			record.State = cluster.Running
			p.open(record, (*room).begin)
		}
		return err
	})
	return p.room(id) != nil, err
}

// once calls acquire unless the pod has a room, or is already acquiring it.
func (p *pod) once(id string, acquire func() error) error {
	p.acquisitions.Add(1)
	defer p.acquisitions.Add(-1)
	_, err, _ := p.acquiring.Do(id, func() (any, error) {
		if p.room(id) != nil {
			return nil, nil
		}
		return nil, acquire()
	})
	return err
}

// open has a loop set up a room that the pod owns.
func (p *pod) open(record *cluster.Room, setUp func(*room)) {
	if r := p.add(record); !r.loop.do(func() { setUp(r) }) {
		p.record(r, cluster.Outcome{Reason: control.ServerStopped})
	}
}

// add gives a room to the loop with the fewest.
func (p *pod) add(record *cluster.Room) *room {
	p.mu.Lock()
	defer p.mu.Unlock()
	l := slices.MinFunc(p.loops, func(a, b *loop) int { return a.assigned - b.assigned })
	l.assigned++
	r := &room{pod: p, loop: l, record: record, restores: record.Restores, log: p.Log.With("room", record.Room)}
	r.listing.Store(record)
	p.rooms[record.Room] = r
	return r
}

func (p *pod) forget(r *room) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.rooms, r.record.Room)
	r.loop.assigned--
}

func (p *pod) room(id string) *room {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.rooms[id]
}

// count includes the rooms that are on their way in or out, and those whose outcome is unwritten.
func (p *pod) count() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.rooms) + int(p.acquisitions.Load())
}

// running returns the rooms that are ticking.
func (p *pod) running() []*room { return p.gather(func(*room) bool { return true }) }

// gather has each loop put its ticking rooms to a test.
func (p *pod) gather(wanted func(*room) bool) []*room {
	rooms := make([]*room, 0, p.count()) // made here, to spare the loops
	for _, l := range p.loops {
		l.do(func() {
			for _, r := range l.rooms {
				if r.ticking && wanted(r) {
					rooms = append(rooms, r)
				}
			}
		})
	}
	return rooms
}
