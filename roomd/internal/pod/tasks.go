package pod

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

// tasks is a group of tasks that are stopped together.
type tasks struct {
	scheduler sched.Scheduler
	ctx       context.Context
	cancel    context.CancelFunc
	running   atomic.Int64
	finished  *sched.Signal
}

func newTasks(s sched.Scheduler) *tasks {
	t := &tasks{scheduler: s, finished: sched.NewSignal(s)}
	t.ctx, t.cancel = s.WithCancel(context.Background())
	return t
}

func (t *tasks) start(task func(context.Context)) {
	t.running.Add(1)
	t.scheduler.Go(func() {
		task(t.ctx)
		if t.running.Add(-1) == 0 {
			t.finished.Raise()
		}
	})
}

// stop cancels the tasks' context, and waits up to timeout for them to return.
func (t *tasks) stop(timeout time.Duration) {
	t.cancel()
	awaitCondition(t.scheduler, t.finished, timeout, func() bool { return t.running.Load() == 0 })
}

// awaitCondition waits up to timeout for a condition, which it checks each time a signal is raised.
func awaitCondition(s sched.Scheduler, changed *sched.Signal, timeout time.Duration, holds func() bool) {
	deadline := s.Now().Add(timeout)
	for !holds() && s.Now().Before(deadline) {
		changed.Wait(context.Background(), deadline.Sub(s.Now()))
	}
}
