package services

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"

	model "github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/pkg/client"
)

// Every deadline comes from Redis's clock, so a Redis whose clock jumps makes a room old.
func TestARoomThatIsADayOldIsNotSwept(t *testing.T) {
	c, redis := newCluster(t), miniredis.RunT(t)
	var ahead atomic.Int64
	var clock sync.WaitGroup
	t.Cleanup(clock.Wait)
	clock.Go(func() {
		for sched.Sleep(t.Context(), 10*time.Millisecond) {
			redis.SetTime(time.Now().Add(time.Duration(ahead.Load())))
		}
	})
	c.store.Close()
	c.redis = "redis://" + redis.Addr()
	c.store = must(store.Open(t.Context(), c.redis))
	c.matchmaker()
	gateway, _ := c.gateway(""), c.pod(nil)
	m := c.solo(gateway, client.Options{})
	before := must(c.store.Rooms.Get(t.Context(), m.Room()))

	const day = 25 * time.Hour
	ahead.Store(int64(day))
	redis.FastForward(day)
	// Long enough for a sweep, which first waits out a lease of its own.
	testenv.Await(t, "the pod to report a day later", func() bool {
		pods := must(c.store.Fleet.Pods(t.Context()))
		return len(pods) == 1 && pods[0].Live() && pods[0].Age > day+2*model.PodLease
	})

	if now := must(c.store.Rooms.Get(t.Context(), m.Room())); now == nil || now.State != model.Running || now.Owner != before.Owner {
		t.Errorf("the room was %+v, and is %+v", before, now)
	}
	c.awaitSeatsUsed(1)
	heard := m.Stats().Snapshots
	testenv.Await(t, "more snapshots", func() bool { return m.Stats().Snapshots > heard })
}
