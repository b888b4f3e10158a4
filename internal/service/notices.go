package service

import (
	"context"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/store"
)

// noticesEvery is how soon a notice is read if its hint is lost.
const noticesEvery = 500 * time.Millisecond

// FollowNotices passes on each notice that is posted from now until ctx ends. The
// function that it returns does that, and is for a goroutine of its own.
func (e Env) FollowNotices(ctx context.Context, heed func(store.Notice)) func() error {
	_, mark, _ := e.Store.Notices(ctx, "") // or it starts from when Redis is back
	return func() error {
		wake := make(chan struct{}, 1)
		stop, err := e.Bus.Watch(bus.Notices, wake)
		if err != nil {
			return err
		}
		defer stop()
		for ctx.Err() == nil {
			var notices []store.Notice
			notices, mark, _ = e.Store.Notices(ctx, mark) // the service's other work reports an outage
			for _, n := range notices {
				heed(n)
			}
			select {
			case <-wake:
			case <-time.After(noticesEvery):
			case <-ctx.Done():
			}
		}
		return nil
	}
}
