package process

import (
	"context"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
)

// noticesEvery is how soon a notice is read if its hint is lost.
const noticesEvery = 500 * time.Millisecond

// FollowNotices passes on each notice that is posted from now until ctx ends. The
// function that it returns does that, and is for a task of its own.
func FollowNotices(ctx context.Context, scheduler sched.Scheduler, s *store.Store, hints bus.Hints, handle func(cluster.Notice)) func() error {
	_, mark, _ := s.Notices.After(ctx, "") // If this fails, it starts from when Redis is back.
	return func() error {
		hinted := sched.NewSignal(scheduler)
		stop, err := hints.OnHint(bus.Notices, hinted.Raise)
		if err != nil {
			return err
		}
		defer stop()
		for ctx.Err() == nil {
			var posted []cluster.Notice
			posted, mark, _ = s.Notices.After(ctx, mark) // The service's other work reports an outage.
			for _, n := range posted {
				handle(n)
			}
			hinted.Wait(ctx, noticesEvery)
		}
		return nil
	}
}
