package roomd

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/sched"
)

// A room may take half of a tick's length to step it. It is closed when it has gone
// over that by maxStrain in all, of which one tick counts for at most maxStall, since
// the whole process may have been held up.
const (
	maxStrain = 2 * time.Second
	maxStall  = 250 * time.Millisecond
)

// hogs takes how long a tick took, and reports whether the room is too slow to keep.
func (r *room) hogs(took time.Duration) bool {
	r.strain = max(0, r.strain+min(took, maxStall)-time.Second/time.Duration(2*r.game.TickRate))
	return r.strain > maxStrain
}

// A watch says whose game code a loop is in.
type watch struct {
	room    atomic.Pointer[room]
	entries atomic.Uint64
}

func (w *watch) enter(r *room) {
	w.entries.Add(1)
	w.room.Store(r)
}

func (w *watch) leave() { w.room.Store(nil) }

// A loop is stuck when it is in the same call at so many looks in a row. Counting
// looks, and not time, spares a process that was only frozen.
const (
	lookEvery  = 250 * time.Millisecond
	stuckLooks = 8
)

// keepWatch ends the process if a game's code never returns, since nothing can
// stop a goroutine. It closes that room first, and gives up the pod's lease, so
// that the others are restored at once and it is not.
func (p *pod) keepWatch(ctx context.Context, l *loop, exit func(error)) {
	var entry uint64
	for looks := 0; sched.Sleep(ctx, lookEvery); {
		r := l.watch.room.Load()
		if now := l.watch.entries.Load(); r == nil || now != entry {
			entry, looks = now, 0
		} else if looks++; looks == stuckLooks {
			ctx, cancel := context.WithTimeout(ctx, lastWords)
			_ = p.Store.Rooms.End(ctx, r.listing.Load(), cluster.Outcome{Reason: "the game's code hung on the server"}) // or it is given up after a few more
			_ = p.Store.Fleet.Resign(ctx, p.self)
			cancel()
			exit(fmt.Errorf("the code of %s has not returned for %s, in room %s", r.record.Queue.Game, stuckLooks*lookEvery, r.record.Room))
		}
	}
}
