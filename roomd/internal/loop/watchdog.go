package loop

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

// A loop is stuck when it has made no progress at so many checks in a row. Counting checks,
// and not time, spares a process that was only frozen.
const (
	checkEvery  = 250 * time.Millisecond
	stuckChecks = 8
	// StuckFor is the least time for which a stuck loop has made no progress.
	StuckFor = stuckChecks * checkEvery
)

// activity is what a loop shows its watchdog.
type activity struct {
	awake    atomic.Bool
	progress atomic.Uint64
	room     atomic.Pointer[Room] // whose game's code the loop may be in
}

func (a *activity) begin() {
	a.progress.Add(1)
	a.awake.Store(true)
}

func (a *activity) end() { a.awake.Store(false) }

func (a *activity) enter(r *Room) {
	a.progress.Add(1)
	a.room.Store(r)
}

func (a *activity) leave() { a.room.Store(nil) }

// AwaitStuck returns when a loop is stuck anywhere, or ctx has ended, and reports which. It
// also returns the id of the room that the loop is stuck in, if any.
func AwaitStuck(ctx context.Context, s sched.Scheduler, l *Loop) (room string, stuck bool) {
	a := &l.activity
	var seen uint64
	for checks := 0; checks < stuckChecks; {
		if !s.Sleep(ctx, checkEvery) {
			return "", false
		}
		checks++
		if progress := a.progress.Load(); progress != seen || !a.awake.Load() {
			seen, checks = progress, 0
		}
	}
	if r := a.room.Load(); r != nil {
		return r.id, true
	}
	return "", true
}
