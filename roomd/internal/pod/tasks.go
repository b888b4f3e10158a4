package pod

import (
	"context"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/sched"
)

// tasks is a group of tasks that share a context, and are stopped together.
type tasks struct {
	group  *sched.Group
	ctx    context.Context
	cancel context.CancelFunc
}

func newTasks(s sched.Scheduler) *tasks {
	ctx, cancel := s.WithCancel(context.Background())
	return &tasks{group: sched.NewGroup(s), ctx: ctx, cancel: cancel}
}

func (t *tasks) start(task func(context.Context)) {
	t.group.Go(func() { task(t.ctx) })
}

// stop cancels the tasks' context, and waits up to timeout for them to return.
func (t *tasks) stop(timeout time.Duration) {
	t.cancel()
	t.group.WaitAtMost(timeout)
}
