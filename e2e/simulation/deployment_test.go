package simulation

import (
	"context"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/testenv/virtual"
	"github.com/tickyard/tickyard/internal/testenv/virtual/memredis"
)

// This file makes several clusters the regions of one game, and has the faults of their records store.
//
// Each region numbers its players from 1. So player1 of two regions is one person with two pages open.

// A recordsPath is a cluster's way to the records store.
type recordsPath struct {
	redis     *virtual.Redis // It is the cluster's own, unless the records store is apart.
	roundTrip time.Duration
	direct    redis.UniversalClient // It meets no delay and no fault.
	users     []*virtual.Process
	cuts      int // how many faults are cutting it
}

// A regionPlan describes a region. If its round trip to the records store is 0, its own Redis is that
// store. Only the first region's can be.
type regionPlan struct {
	name      string
	roundTrip time.Duration
}

// newRegions returns a game whose regions have only Redis and NATS.
func newRegions(w *virtual.World, g *sim.Game, duelLength time.Duration, plans ...regionPlan) *deployment {
	d := new(deployment)
	var listed []queue.Region
	for _, plan := range plans {
		d.addCluster(w, g, duelLength).region = plan.name
		listed = append(listed, queue.Region{Name: plan.name, URL: "http://" + plan.name + ".invalid"})
	}
	records := d.clusters[0].redis
	if plans[0].roundTrip != 0 {
		records = w.NewRedis()
		records.OnWrite = d.recordsWritten
	}
	for i, c := range d.clusters {
		c.config.Regions = listed
		if c.redis != records {
			c.records = recordsPath{redis: records, roundTrip: plans[i].roundTrip, direct: records.Direct()}
			c.store = store.NewRegional(c.redis.Direct(), c.records.direct, c.region)
		}
	}
	return d
}

func newSeededRegions(w *virtual.World, g *sim.Game, duelLength time.Duration) *deployment {
	eu, us := regionPlan{name: "eu"}, regionPlan{"us", w.Between(80*time.Millisecond, 300*time.Millisecond)}
	if w.Chance(0.6) {
		eu.roundTrip = w.Between(time.Millisecond, 100*time.Millisecond)
	}
	return newRegions(w, g, duelLength, eu, us)
}

func (c *testCluster) recordsApart() bool { return c.records.redis != c.redis }

// recordsClient and recordsTag lead to the cluster's lists in the records store.
func (c *testCluster) recordsClient() redis.UniversalClient {
	if c.recordsApart() {
		return c.records.direct
	}
	return c.directory.redis
}

func (c *testCluster) recordsTag() string {
	if c.recordsApart() {
		return resultsTag + "region:" + c.region + ":"
	}
	return resultsTag
}

// storeOf returns the store of a gateway or a matchmaker.
func (c *testCluster) storeOf(p *virtual.Process) *store.Store {
	if !c.recordsApart() {
		return store.New(c.redis.Client(p))
	}
	records := c.records.redis
	c.records.users = append(c.records.users, p)
	c.Path(p, records.Process).Delay = c.records.roundTrip / 2
	c.Path(records.Process, p).Delay = c.records.roundTrip / 2
	c.setCut(p, records.Process, c.records.cuts > 0)
	s := store.NewRegional(c.redis.Client(p), records.RecordsClient(p), c.region)
	p.Go(func() { s.WatchRecords(context.Background(), p, p.Logger()) })
	return s
}

// recordsWritten shows some writes to the result watch of the region that sent them.
func (d *deployment) recordsWritten(from *virtual.Process, writes []memredis.Write) {
	sender := slices.IndexFunc(d.clusters, func(c *testCluster) bool { return slices.Contains(c.processes, from) })
	d.clusters[max(sender, 0)].results.written(writes) // A test's own writes come from no process.
}

// cutFromRecords drops every packet between a region and the records store. That does not count
// among the region's faults, so it excuses nothing that the checks of play would find.
func (c *testCluster) cutFromRecords() (heal func()) {
	change := func(by int) {
		c.records.cuts += by
		for _, p := range c.records.users {
			c.setCut(p, c.records.redis.Process, c.records.cuts > 0)
		}
	}
	c.Tracef("FAULT: %s is cut off from the records store", c.region)
	change(1)
	return func() {
		c.Tracef("OVER: %s is cut off from the records store", c.region)
		change(-1)
	}
}

// crashRecords stops a records store that is no region's own Redis. It will come back from a snapshot
// of some age. Like cutFromRecords, that is no fault of the region's.
func (c *testCluster) crashRecords(age time.Duration) (start func()) {
	snapshot := c.Now().Add(-age)
	c.Tracef("FAULT: the records store is down, and has lost the last %v", age)
	c.records.redis.Stop()
	return func() {
		c.Tracef("OVER: the records store is down")
		c.records.redis.StartFrom(snapshot)
		c.recordsLost = append(c.recordsLost, c.Elapsed())
	}
}
