package roomd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/bus"
	"github.com/tickyard/tickyard/internal/control"
	"github.com/tickyard/tickyard/internal/service"
	"github.com/tickyard/tickyard/internal/store"
)

// This file keeps the pod's rooms and the directory in Redis in step.

const (
	heartbeatEvery = store.PodLease / 4
	// strayAfter is how long seats may be reserved for a room that is not the
	// pod's to run. A matchmaker reserves them just before it places the room.
	strayAfter = 5 * time.Second
)

// register takes the pod's id. A pod that has restarted may have to wait for
// its own earlier lease to lapse.
func (p *pod) register(ctx context.Context) error {
	for deadline := time.Now().Add(store.PodLease + time.Second); ; {
		_, err := p.Store.Heartbeat(ctx, p.self)
		if !errors.Is(err, store.ErrPodTaken) {
			return err
		}
		if time.Now().After(deadline) || !service.Sleep(ctx, heartbeatEvery/4) {
			return fmt.Errorf("cannot be pod %q: %w; choose another --id", p.self.ID, err)
		}
	}
}

// keepLease renews the pod's lease, and goes through its ledger. It carries on
// through any outage, because the rooms do.
func (p *pod) keepLease(ctx context.Context) error {
	trouble := service.Trouble{Log: p.Log, What: "renewing the pod's lease"}
	strays := map[string]time.Time{}
	for service.Sleep(ctx, heartbeatEvery) {
		ledger, err := p.Store.Heartbeat(ctx, p.self)
		if err == nil {
			work, cancel := context.WithTimeout(ctx, heartbeatEvery)
			strays = p.reconcile(work, ledger, strays)
			cancel()
		}
		trouble.Note(ctx, err)
	}
	return nil
}

// reconcile starts the rooms in the ledger whose NATS command was lost, and
// clears those that have long been strays. It takes and returns when each stray
// was first seen. Whatever fails is met again after the next heartbeat.
func (p *pod) reconcile(ctx context.Context, ledger []string, known map[string]time.Time) map[string]time.Time {
	strays := map[string]time.Time{}
	for _, id := range ledger {
		if running, err := p.start(ctx, id, nil); running || err != nil {
			continue
		}
		since, ok := known[id]
		if !ok {
			since = time.Now()
		}
		if strays[id] = since; time.Since(since) > strayAfter {
			_ = p.Store.Abandon(ctx, p.self.ID, id, "the match's server restarted")
		}
	}
	return strays
}

func (p *pod) answerStart(ctx context.Context, request bus.StartRequest) bool {
	running, _ := p.start(ctx, request.Room, &request.Owner) // the matchmaker tries again
	return running
}

// start runs a room if the directory gives it to this pod, under owner unless
// that is nil. It reports whether the pod has the room, now or already.
func (p *pod) start(ctx context.Context, id string, owner *store.Owner) (bool, error) {
	running, err, _ := p.starting.Do(id, func() (any, error) {
		if p.room(id) != nil {
			return true, nil
		}
		record, err := p.Store.Room(ctx, id)
		if err != nil || record == nil || record.Instance != p.self.Instance || (owner != nil && *owner != record.Owner) {
			return false, err
		}
		owned, err := p.Store.Start(ctx, id, record.Owner)
		if owned {
			p.open(record)
		}
		return owned, err
	})
	return running == true, err
}

// open puts a room on the loop with the fewest.
func (p *pod) open(record *store.Room) {
	p.mu.Lock()
	l := slices.MinFunc(p.loops, func(a, b *loop) int { return a.assigned - b.assigned })
	l.assigned++
	r := &room{pod: p, loop: l, record: record, log: p.Log.With("room", record.Room)}
	p.rooms[record.Room] = r
	p.mu.Unlock()

	if !l.do(r.begin) {
		p.record(r, store.Outcome{Reason: stopping})
	}
}

func (p *pod) room(id string) *room {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.rooms[id]
}

// record writes a room's outcome, however long Redis is away, and then forgets
// the room.
func (p *pod) record(r *room, outcome store.Outcome) {
	p.chores.do(func() {
		p.persist(r, "recording the outcome", func() error { return p.Store.End(p.afterlife, r.record, outcome) })
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.rooms, r.record.Room)
		r.loop.assigned--
	})
}

// report hands on the result of a player who has left an arena.
func (p *pod) report(r *room, result *control.Result) {
	p.chores.do(func() {
		p.persist(r, "reporting a result", func() error { return p.Store.Report(p.afterlife, result) })
	})
}

// persist tries a write until it works, or the pod has stopped.
func (p *pod) persist(r *room, what string, write func() error) {
	trouble := service.Trouble{Log: r.log, What: what}
	for !trouble.Note(p.afterlife, write()) {
		if !service.Sleep(p.afterlife, time.Second) {
			return
		}
	}
}

// unseat frees a player to queue again. If it fails, the gateway does it when
// the player is next refused the seat.
func (p *pod) unseat(player, room string) {
	p.chores.do(func() { _ = p.Store.Unseat(p.afterlife, room, player) })
}
