// Package catalog caches the cluster's queues and pods, so that Redis's load does not grow
// with a gateway's requests.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/gateway/internal/report"
	"github.com/tickyard/tickyard/gateway/internal/routing"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/store/policy"
	"github.com/tickyard/tickyard/internal/cluster/store/queues"
	"github.com/tickyard/tickyard/internal/cluster/wordlist"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// viewLife is how long a view is used.
	viewLife = time.Second
	// A caller may need a queue or a pod that is newer than the view. The view is then read
	// again, as soon as it is minViewAge old.
	minViewAge = 50 * time.Millisecond

	// Patience is how long a player waits for Redis where the gateway can do without it.
	Patience = 500 * time.Millisecond

	// downAfter is how long Redis must have been unreadable for the region to count as down.
	downAfter = cluster.RegionLease + viewLife

	// BundlesPath is the path under which a gateway serves bundles.
	BundlesPath = "/bundles/"
)

// BundlePath returns the path of a bundle's files.
func BundlePath(hash string) string { return BundlesPath + hash + "/" }

// A View is the queues and the pods at one moment. Nobody may change it.
type View struct {
	cluster.Config
	Policy policy.Snapshot
	Words  wordlist.List // compiled from the policy

	statuses []queues.Status // in the order of Config.Queues
	pods     []cluster.Pod
	outlook  *cluster.Outlook // nil with no regions, or if no matchmaker is at work
	readAt   time.Time
}

// Status returns how a queue stands.
func (v View) Status(queue string) queues.Status {
	i := slices.Index(v.Names(), queue)
	if i < 0 {
		return queues.Status{}
	}
	return v.statuses[i]
}

// Build returns the newest build of a game, and whether a live pod runs the game.
func (v View) Build(game string) (cluster.Build, bool) { return cluster.NewestBuild(v.pods, game) }

// A Catalog keeps a recent [View]. It is safe for concurrent use.
type Catalog struct {
	life      context.Context
	scheduler sched.Scheduler
	store     *store.Store
	report    *report.Reporter
	region    string

	latest  atomic.Pointer[View]
	reading *sched.SingleFlight[struct{}, reading]
}

type reading struct {
	view View
	err  error
}

// New returns a catalog that reads Redis until life ends.
func New(life context.Context, scheduler sched.Scheduler, s *store.Store, r *report.Reporter, region string) *Catalog {
	return &Catalog{
		life: life, scheduler: scheduler, store: s, report: r, region: region,
		reading: sched.NewSingleFlight[struct{}, reading](scheduler),
	}
}

// KeepFresh reads now and then even with no request, so that the pods are known if Redis
// goes away. It returns when the catalog's life ends.
func (c *Catalog) KeepFresh() {
	for c.life.Err() == nil {
		_, _ = c.View(c.life) // The requests that fail report an outage.
		c.scheduler.Sleep(c.life, 2*viewLife)
	}
}

// View returns a recent view, or an empty one and an error.
func (c *Catalog) View(ctx context.Context) (View, error) {
	return c.viewWith(ctx, func(v View) bool { return len(v.Queues) > 0 && len(v.pods) > 0 })
}

// Latest returns the last view that was read, or an empty one. It never waits.
func (c *Catalog) Latest() View {
	if v := c.latest.Load(); v != nil {
		return *v
	}
	return View{}
}

// Regions returns the regions as the last view had them. It never waits.
func (c *Catalog) Regions() routing.Map {
	v := c.Latest()
	if _, listed := v.Region(c.region); !listed {
		return routing.Map{Here: c.region}
	}
	m := routing.Map{Here: c.region, Regions: v.Regions, Closed: v.Closed, Outlook: cluster.Outlook{Unknown: true}}
	m.Down = v.outlook == nil || c.scheduler.Now().Sub(v.readAt) > downAfter
	if !m.Down {
		m.Outlook = *v.outlook
	}
	return m
}

// viewWith returns the latest view if it is recent and complete, and otherwise reads another.
func (c *Catalog) viewWith(ctx context.Context, complete func(View) bool) (View, error) {
	if v := c.latest.Load(); v != nil {
		age := c.scheduler.Now().Sub(v.readAt)
		if age < viewLife && complete(*v) {
			return *v, nil
		}
		c.scheduler.Sleep(ctx, minViewAge-age)
	}
	result, ok := c.reading.Do(ctx, struct{}{}, func() reading {
		view, err := c.read()
		return reading{view, err}
	})
	if !ok {
		return View{}, fmt.Errorf("reading the queues and the pods: %w", cmp.Or(ctx.Err(), context.DeadlineExceeded))
	}
	return result.view, result.err
}

// read is bounded by the store's own timeouts.
func (c *Catalog) read() (_ View, err error) {
	v := View{readAt: c.scheduler.Now()}
	v.Config, err = c.store.Config.Get(c.life)
	if err != nil {
		return View{}, err
	}
	last := c.Latest()
	v.Policy, err = c.store.PolicyInForce().Refresh(c.life, last.Policy)
	if err != nil {
		return View{}, err
	}
	v.Words = last.Words
	if !slices.Equal(v.Policy.Words, last.Policy.Words) {
		v.Words = wordlist.New(v.Policy.Words)
	}
	v.statuses, err = c.store.Queues.Statuses(c.life, v.Names())
	if err != nil {
		return View{}, err
	}
	v.pods, err = c.store.Fleet.CachedPods(c.life)
	if err != nil {
		return View{}, err
	}
	if len(v.Regions) > 0 {
		v.outlook, err = c.store.Region.Outlook(c.life)
		if err != nil {
			return View{}, err
		}
	}
	c.latest.Store(&v)
	return v, nil
}

// Pod returns the first pod that matches, or the zero pod. A pod keeps its address, so one
// that is already known is found without Redis.
func (c *Catalog) Pod(ctx context.Context, matches func(cluster.Pod) bool) cluster.Pod {
	hasPod := func(v View) bool { return slices.ContainsFunc(v.pods, matches) }
	v := c.latest.Load()
	if v == nil || !hasPod(*v) {
		ctx, cancel := c.scheduler.WithTimeout(ctx, Patience)
		defer cancel()
		fresh, _ := c.viewWith(ctx, hasPod) // After a failure it has no pods.
		v = &fresh
	}
	i := slices.IndexFunc(v.pods, matches)
	if i < 0 {
		return cluster.Pod{}
	}
	return v.pods[i]
}

// Queue returns a queue and the view that has it, or what to tell the player who named it.
func (c *Catalog) Queue(ctx context.Context, name string) (View, queue.Queue, *control.Problem) {
	v, err := c.viewWith(ctx, func(v View) bool {
		q, _ := v.Queue(name)
		_, runs := v.Build(q.Game)
		return runs
	})
	if err == nil && len(v.Queues) == 0 {
		err = errors.New("no matchmaker has stored any queues")
	}
	if err != nil {
		return v, queue.Queue{}, c.report.Unavailable("find the queue", err)
	}
	q, ok := v.Queue(name)
	if !ok {
		return v, q, control.Problemf(control.UnknownQueue, "there is no queue %.40q; there is %s", name, strings.Join(v.Names(), ", "))
	}
	return v, q, nil
}
