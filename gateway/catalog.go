package gateway

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/store/queues"
)

// A view is used for viewLife. A caller who misses something in it, which may be
// new, has it read again once it is as old as viewRetry.
const (
	viewLife  = time.Second
	viewRetry = 50 * time.Millisecond
)

// A catalog caches the queues and the pods, so that Redis's load does not grow
// with the requests.
type catalog struct {
	store   *store.Store
	latest  atomic.Pointer[view]
	reading singleflight.Group
}

type view struct {
	cluster.Config
	statuses []queues.Status // of each queue
	pods     []cluster.Pod
	readAt   time.Time
}

// keepFresh reads now and then even with no request, so that the pods are known if
// Redis goes away.
func (c *catalog) keepFresh(ctx context.Context) {
	for rest := time.Duration(0); sched.Sleep(ctx, rest); rest = 2 * viewLife {
		_, _ = c.view(ctx)
	}
}

// view returns a recent view, or an empty one and an error.
func (c *catalog) view(ctx context.Context) (view, error) {
	return c.viewWith(ctx, func(v view) bool { return len(v.Queues) > 0 && len(v.pods) > 0 })
}

// viewWith returns a recent view, and reads again if it does not satisfy has.
func (c *catalog) viewWith(ctx context.Context, has func(view) bool) (view, error) {
	if v := c.latest.Load(); v != nil {
		age := time.Since(v.readAt)
		if age < viewLife && has(*v) {
			return *v, nil
		}
		sched.Sleep(ctx, viewRetry-age)
	}
	read := c.reading.DoChan("", func() (_ any, err error) {
		ctx := context.WithoutCancel(ctx) // others may be waiting too; the store has timeouts
		v := view{readAt: time.Now()}
		if v.Config, err = c.store.Config.Get(ctx); err != nil {
			return view{}, err
		}
		if v.statuses, err = c.store.Queues.Statuses(ctx, v.Names()); err != nil {
			return view{}, err
		}
		if v.pods, err = c.store.Fleet.CachedPods(ctx); err != nil {
			return view{}, err
		}
		c.latest.Store(&v)
		return v, nil
	})
	select {
	case result := <-read:
		return result.Val.(view), result.Err
	case <-ctx.Done():
		return view{}, ctx.Err()
	}
}

// pod returns the first pod that satisfies match, and whether there is one. Pods
// stay where they are, so one that is known is found without Redis.
func (c *catalog) pod(ctx context.Context, match func(cluster.Pod) bool) (cluster.Pod, bool) {
	has, v := func(v view) bool { return slices.ContainsFunc(v.pods, match) }, c.latest.Load()
	if v == nil || !has(*v) {
		ctx, cancel := context.WithTimeout(ctx, directoryPatience)
		defer cancel()
		fresh, _ := c.viewWith(ctx, has)
		v = &fresh
	}
	if i := slices.IndexFunc(v.pods, match); i >= 0 {
		return v.pods[i], true
	}
	return cluster.Pod{}, false
}

func (v view) status(queue string) queues.Status {
	if i := slices.Index(v.Names(), queue); i >= 0 {
		return v.statuses[i]
	}
	return queues.Status{}
}

func (v view) build(game string) (cluster.Build, bool) { return cluster.NewestBuild(v.pods, game) }
