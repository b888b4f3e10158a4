package cli

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/tickyard/tickyard/internal/cluster/process"
)

// A serviceGroup runs several services in one process.
type serviceGroup struct {
	*errgroup.Group
	ctx context.Context
	env process.Env
}

// newServiceGroup also returns a context that ends with ctx, or when a service fails.
func newServiceGroup(ctx context.Context, env process.Env) (serviceGroup, context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	return serviceGroup{group, ctx, env}, ctx
}

// start runs a service, and waits until it is ready or the group's context has ended.
func (g serviceGroup) start(name string, run func(process.Env) error) {
	own, started := g.env, make(chan struct{})
	own.Metrics = prometheus.WrapRegistererWith(prometheus.Labels{"service": name}, g.env.Metrics)
	own.Ready = func() { close(started) }
	g.Go(func() error { return run(own) })
	select {
	case <-started:
	case <-g.ctx.Done():
	}
}
