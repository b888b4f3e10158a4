package worker

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

// A group runs a bounded number of tasks at once. Only one task may call its methods.
type group struct {
	scheduler sched.Scheduler
	limit     int64
	running   atomic.Int64
	finished  *sched.Signal
}

func newGroup(s sched.Scheduler, limit int) *group {
	return &group{scheduler: s, limit: int64(limit), finished: sched.NewSignal(s)}
}

// start waits until the group is below its limit, and starts a task.
func (g *group) start(task func()) {
	g.waitUntilBelow(g.limit)
	g.running.Add(1)
	g.scheduler.Go(func() {
		task()
		g.running.Add(-1)
		g.finished.Raise()
	})
}

// wait returns when every task has.
func (g *group) wait() { g.waitUntilBelow(1) }

func (g *group) waitUntilBelow(count int64) {
	for g.running.Load() >= count {
		g.finished.Wait(context.Background(), time.Hour)
	}
}

// forEach works on every item, up to limit of them at once, and returns the first error.
func forEach[T any](s sched.Scheduler, limit int, items []T, work func(T) error) error {
	var once sync.Once
	var first error
	tasks := newGroup(s, limit)
	for _, item := range items {
		tasks.start(func() {
			if err := work(item); err != nil {
				once.Do(func() { first = err })
			}
		})
	}
	tasks.wait()
	return first
}
