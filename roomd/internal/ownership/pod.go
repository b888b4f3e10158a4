// Package ownership is a pod's control plane as one state machine. It decides which rooms
// the pod runs, and takes each through its start, checkpoints, moves and end.
//
// It does no I/O. Events go into [Pod.Step], and effects come out for a driver to perform.
// An effect that has a result embeds a [Request], from which the driver makes the event
// that brings the result back. Every deadline is data, which [Pod.Deadline] reports.
//
// Each protocol has a file, and reads there from top to bottom: start.go, restore.go,
// move.go with standby.go for its target, save.go, end.go and drain.go.
// docs/architecture.md draws a room's states.
package ownership

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/deadlines"
)

// Config is what a pod knows of itself.
type Config struct {
	Self cluster.Pod
	// MemoryBudget is how many bytes its rooms may take in all, or 0 for no limit.
	MemoryBudget int64
	// DrainFor is how long a drain may take. With 0, a pod that is stopped closes its rooms
	// at once, and a drain that was ordered has no deadline.
	DrainFor time.Duration
}

// A Pod is the state machine of one roomd process.
type Pod struct {
	config Config

	// These two belong to the present call of Step or Tick.
	now     time.Time
	effects []Effect

	rooms  []*room // in the order in which they came
	byID   map[string]*room
	ended  recentEndings
	lease  lease
	ledger ledger
	saver  saver
	drain  drain

	// wokeAt is when the process last came back from being suspended for so long that its
	// rooms may have been given up.
	wokeAt time.Time
	exited bool
}

// NewPod returns a pod that has no rooms. Its first event is [Registered].
func NewPod(c Config) *Pod {
	p := &Pod{config: c, byID: map[string]*room{}}
	p.lease.pod, p.ledger.pod, p.saver.pod, p.drain.pod = p, p, p, p
	return p
}

// Step applies one event, and returns what the driver must do.
func (p *Pod) Step(now time.Time, event Event) []Effect {
	return p.at(now, func() { event.applyTo(p) })
}

// Tick acts on the deadlines that have passed, and returns what the driver must do.
func (p *Pod) Tick(now time.Time) []Effect {
	return p.at(now, func() {
		p.lease.timer.fireIfDue(now)
		p.drain.timer.fireIfDue(now)
		for _, r := range slices.Clone(p.rooms) {
			r.timer.fireIfDue(now)
		}
		p.saver.saveIfDue()
	})
}

// Deadline returns when [Pod.Tick] next has something to do, or the zero time for never.
func (p *Pod) Deadline() time.Time {
	if p.exited {
		return time.Time{}
	}
	deadline := deadlines.Earliest(p.lease.timer.at, p.drain.timer.at, p.saver.deadline())
	for _, r := range p.rooms {
		deadline = deadlines.Earliest(deadline, r.timer.at)
	}
	return deadline
}

func (p *Pod) at(now time.Time, act func()) []Effect {
	if p.exited {
		return nil
	}
	if !p.now.IsZero() && wallTimeBetween(p.now, now) > cluster.OrphanHold {
		p.wokeAt = now
	}
	p.now = now
	p.effects = nil
	act()
	p.drain.exitIfDone()
	return p.effects
}

func (p *Pod) emit(effect Effect) { p.effects = append(p.effects, effect) }

// answer replies to a call, unless nobody waits for the reply.
func (p *Pod) answer(caller Caller, err error) {
	if caller != nil {
		p.emit(Answer{Caller: caller, Err: err})
	}
}

// RoomStatus is how one of a pod's rooms stands.
type RoomStatus struct {
	ID    string
	State State
	Owner cluster.Owner // zero until a starting room's record has been read
}

// Rooms returns the pod's rooms, in the order in which they came.
func (p *Pod) Rooms() []RoomStatus {
	statuses := make([]RoomStatus, len(p.rooms))
	for i, r := range p.rooms {
		statuses[i] = RoomStatus{ID: r.id, State: r.state}
		if r.record != nil {
			statuses[i].Owner = r.record.Owner
		}
	}
	return statuses
}

func (p *Pod) add(id string, state State) *room {
	r := &room{pod: p, id: id, state: state}
	p.rooms = append(p.rooms, r)
	p.byID[id] = r
	return r
}

func (p *Pod) remove(r *room) {
	p.rooms = slices.DeleteFunc(p.rooms, func(other *room) bool { return other == r })
	delete(p.byID, r.id)
}

var errOtherBuild = errors.New("this pod has another build of the room's game")

// hasBuildOf reports whether the pod runs the very build that a room was started with.
func (p *Pod) hasBuildOf(record *cluster.Room) bool {
	build, runs := p.config.Self.Build(record.Queue.Game)
	return runs && build.Build == record.Build
}

func (p *Pod) memoryFor(record *cluster.Room) int64 {
	build, _ := p.config.Self.Build(record.Queue.Game)
	return build.MemoryFor(record.Queue)
}

func (p *Pod) roomsMemory() (bytes int64) {
	for _, r := range p.rooms {
		if r.record != nil {
			bytes += p.memoryFor(r.record)
		}
	}
	return bytes
}

// checkMemory returns an error if one more room would take the pod over a budget.
func (p *Pod) checkMemory(record *cluster.Room, budget int64) error {
	needed, free := p.memoryFor(record), max(budget-p.roomsMemory(), 0)
	if budget != 0 && needed > free {
		return fmt.Errorf("the room needs %d kB of memory, and this pod has %d kB left for rooms", needed/1000, free/1000)
	}
	return nil
}
