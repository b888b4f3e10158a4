package gateway

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/tickyard/tickyard/internal/queue"
	"github.com/tickyard/tickyard/internal/store"
)

// A view is used for viewLife. One that lacks what a caller is looking for is
// used only for viewRetry, as the thing may be new.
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
	queues []queue.Queue
	pods   []store.Pod
	readAt time.Time
}

// view returns a recent view, or an empty one and an error.
func (c *catalog) view(ctx context.Context) (view, error) {
	return c.viewWith(ctx, func(v view) bool { return len(v.queues) > 0 && len(v.pods) > 0 })
}

// viewWith returns a recent view, and reads again if it does not satisfy has.
func (c *catalog) viewWith(ctx context.Context, has func(view) bool) (view, error) {
	if v := c.latest.Load(); v != nil {
		if age := time.Since(v.readAt); age < viewRetry || (age < viewLife && has(*v)) {
			return *v, nil
		}
	}
	v, err, _ := c.reading.Do("", func() (_ any, err error) {
		ctx := context.WithoutCancel(ctx) // others may be waiting too; the store has timeouts
		v := view{readAt: time.Now()}
		if v.queues, err = c.store.Queues(ctx); err != nil {
			return view{}, err
		}
		if v.pods, err = c.store.Pods(ctx); err != nil {
			return view{}, err
		}
		c.latest.Store(&v)
		return v, nil
	})
	return v.(view), err
}

// pod returns the first pod that satisfies match, and whether there is one.
func (c *catalog) pod(ctx context.Context, match func(store.Pod) bool) (store.Pod, bool, error) {
	v, err := c.viewWith(ctx, func(v view) bool { return slices.ContainsFunc(v.pods, match) })
	if i := slices.IndexFunc(v.pods, match); i >= 0 {
		return v.pods[i], true, nil
	}
	return store.Pod{}, false, err
}

func (v view) queue(name string) (queue.Queue, bool) {
	if i := slices.IndexFunc(v.queues, func(q queue.Queue) bool { return q.Name == name }); i >= 0 {
		return v.queues[i], true
	}
	return queue.Queue{}, false
}

// build returns a live pod's build of a game.
func (v view) build(game string) (store.Build, bool) {
	for _, pod := range v.pods {
		if build, ok := pod.Build(game); ok && pod.Live() {
			return build, true
		}
	}
	return store.Build{}, false
}
