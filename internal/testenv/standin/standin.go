// Package standin has a pod that runs no game, for tests and benchmarks of
// matchmaking alone.
package standin

import (
	"context"
	"sync"
	"testing"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
)

// Pod keeps a pod in the fleet until the test ends. It starts rooms in the
// directory as a real one does, and hands each to started, once.
func Pod(tb testing.TB, s *store.Store, b *bus.Bus, game queue.Rules, seats int, started func(*cluster.Room)) {
	self := cluster.Pod{ID: token.NewID(), Instance: token.NewID(), MaxSeats: seats, Builds: []cluster.Build{{Rules: game}}}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.Map
	start := func(ctx context.Context, id string) bool {
		room, err := s.Rooms.Get(ctx, id)
		if err != nil || room == nil || room.Instance != self.Instance {
			return false
		}
		owned, _ := s.Rooms.Start(ctx, id, room.Owner)
		if owned {
			if _, again := running.LoadOrStore(id, true); !again {
				started(room)
			}
		}
		return owned
	}
	stop, err := bus.StartRoom.Serve(ctx, b, self.ID, func(ctx context.Context, r bus.StartRequest) bool { return start(ctx, r.Room) })
	if err == nil {
		_, err = s.Fleet.Heartbeat(ctx, self)
	}
	if err != nil {
		tb.Fatal(err)
	}
	var beating sync.WaitGroup
	beating.Go(func() {
		const strayAfter = 7 // heartbeats
		for strays := map[string]int{}; sched.Sleep(ctx, cluster.PodLease/4); {
			orders, _ := s.Fleet.Heartbeat(ctx, self)
			for _, id := range orders.Ledger {
				if _, known := running.Load(id); !known && !start(ctx, id) {
					strays[id]++
					if strays[id] > strayAfter {
						_ = s.Rooms.Abandon(ctx, self.ID, id, cluster.Site{}, "a stray")
					}
				}
			}
		}
	})
	tb.Cleanup(func() { cancel(); stop(); beating.Wait() })
}
