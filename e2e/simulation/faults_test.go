package simulation

import (
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/testenv/virtual"
)

// This file has the ways to break a cluster. Each that lasts returns the function that ends it.

// faultState is what a cluster knows of its faults.
type faultState struct {
	activeFaults int
	calmSince    time.Duration
	isolated     []*virtual.Process
	lostWrites   []time.Duration // when Redis came back without some
	traps        []trap
}

// beginFault returns a function that ends the fault, and has no effect after its first call.
func (c *testCluster) beginFault(undo func(), format string, args ...any) (end func()) {
	c.Tracef("FAULT: "+format, args...)
	c.activeFaults++
	ended := false
	return func() {
		if ended {
			return
		}
		ended = true
		c.Tracef("OVER: "+format, args...)
		undo()
		c.activeFaults--
		c.calmSince = max(c.calmSince, c.Elapsed())
	}
}

// calmFor returns for how long there has been no fault.
func (c *testCluster) calmFor() time.Duration {
	if c.activeFaults > 0 {
		return 0
	}
	return max(0, c.Elapsed()-c.calmSince)
}

func (c *testCluster) lostWritesSince(t time.Duration) bool {
	return slices.ContainsFunc(c.lostWrites, func(at time.Duration) bool { return at >= t })
}

func (d *deployment) recordsLostSince(t time.Duration) bool {
	return slices.ContainsFunc(d.recordsLost, func(at time.Duration) bool { return at >= t })
}

func (c *testCluster) reachable(p *virtual.Process) bool {
	return !p.Dead() && !p.Frozen() && !slices.Contains(c.isolated, p)
}

func (c *testCluster) crash(p *virtual.Process) {
	c.Tracef("FAULT: %v is killed", p)
	c.calmSince = max(c.calmSince, c.Elapsed())
	p.Kill()
}

func (c *testCluster) freeze(p *virtual.Process) (wake func()) {
	p.Freeze()
	return c.beginFault(func() {
		p.Wake()
		c.excuseFreeze(p)
	}, "%v is frozen", p)
}

// excuseFreeze gives a pod that wakes its whole time to drain, since it may only now have
// heard that it must.
func (c *testCluster) excuseFreeze(woken *virtual.Process) {
	for _, p := range c.pods {
		if p.Process == woken && p.exitBy != 0 {
			p.exitBy = c.exitDeadline(p)
		}
	}
}

func (c *testCluster) setCut(a, b *virtual.Process, cut bool) {
	c.Path(a, b).Cut = cut
	c.Path(b, a).Cut = cut
}

// partition cuts the network between one process and some others.
func (c *testCluster) partition(p *virtual.Process, others ...*virtual.Process) (heal func()) {
	return c.beginFault(c.Partition(p, others...), "%v is cut off from %v", p, others)
}

// isolate cuts the network between one process and all others, those that start later too.
func (c *testCluster) isolate(p *virtual.Process) (heal func()) {
	setCut := func(cut bool) {
		for _, other := range c.processes {
			c.setCut(p, other, cut || slices.Contains(c.isolated, other))
		}
	}
	setCut(true)
	c.isolated = append(c.isolated, p)
	return c.beginFault(func() {
		c.isolated = slices.DeleteFunc(c.isolated, func(other *virtual.Process) bool { return other == p })
		setCut(false)
	}, "%v is cut off from everything", p)
}

// slow holds up each message from one process to another, for up to jitter.
func (c *testCluster) slow(from, to *virtual.Process, jitter time.Duration) (heal func()) {
	path := c.Path(from, to)
	path.Jitter = jitter
	return c.beginFault(func() {
		path.Jitter = 0
		c.calmSince = max(c.calmSince, c.Elapsed()+jitter) // Messages that are on their way are still late.
	}, "messages from %v to %v take up to %v", from, to, jitter)
}

// lose drops a share of the requests and replies from one process to another.
func (c *testCluster) lose(from, to *virtual.Process, share float64) (heal func()) {
	path := c.Path(from, to)
	path.Loss = share
	return c.beginFault(func() { path.Loss = 0 }, "%.0f%% of the messages from %v to %v are lost", 100*share, from, to)
}

func (c *testCluster) stopNATS() (start func()) {
	c.nats.Down = true
	return c.beginFault(func() { c.nats.Down = false }, "NATS is down")
}

// stopRedis stops a Redis that will come back with all of its data.
func (c *testCluster) stopRedis() (start func()) {
	c.redis.Stop()
	return c.beginFault(c.redis.Start, "Redis is down")
}

// crashRedis stops a Redis that will come back from a snapshot of some age.
func (c *testCluster) crashRedis(age time.Duration) (start func()) {
	snapshot := c.Now().Add(-age)
	c.redis.Stop()
	return c.beginFault(func() {
		c.redis.StartFrom(snapshot)
		c.lostWrites = append(c.lostWrites, c.Elapsed())
		if !c.recordsApart() {
			c.recordsLost = append(c.recordsLost, c.Elapsed())
		}
		c.directory.reread()
		for _, p := range c.pods {
			p.emptyBy = 0 // An order to drain may be among what is lost.
		}
	}, "Redis is down, and has lost the last %v", age)
}

// A moment is a short step of a protocol, which a fault at a random time would seldom hit.
// Most are the names of calls to a pod.
type moment string

const (
	movePrepared   moment = "prepare"
	moveGathering  moment = "gather"
	moveHandedOver moment = "hand-over"
	restoreAsked   moment = "inherit"
	ownerProbed    moment = "alive"
	seatEnded      moment = "a player hears that their seat is gone"
	seatFinished   moment = "a player hears that they have finished"
)

var moments = []moment{movePrepared, moveGathering, moveHandedOver, restoreAsked, ownerProbed, seatEnded, seatFinished}

// A trap waits for a moment.
type trap struct {
	moment moment
	spring func()
}

// at calls spring, which must not wait, when a moment next comes.
func (c *testCluster) at(m moment, spring func()) { c.traps = append(c.traps, trap{m, spring}) }

func (c *testCluster) reach(m moment) {
	traps := c.traps
	c.traps = nil
	for _, t := range traps {
		if t.moment == m {
			t.spring()
		} else {
			c.traps = append(c.traps, t)
		}
	}
}
