package hub

import (
	"context"
	"time"

	"github.com/tickyard/tickyard/gateway/internal/seat"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store/fleet"
	"github.com/tickyard/tickyard/internal/cluster/token"
)

const (
	// reportEvery leaves a gateway two more tries before its lease expires. It also bounds each try.
	reportEvery = cluster.GatewayLease / 3
	// retireTimeout is how long a stopping gateway waits for Redis to forget it.
	retireTimeout = 500 * time.Millisecond
)

// reportHealth tells the pods, through Redis, whether this gateway can bring players to them.
// A pod does not count an absence against a player while some gateway cannot. It returns when
// life ends.
func reportHealth(life context.Context, clock sched.Scheduler, gateways fleet.Gateways, pods *seat.Pods) {
	health := cluster.GatewayHealth{Instance: token.NewID()}
	for life.Err() == nil {
		began := clock.Now()
		health.Unreached = pods.TakeUnreached()
		ctx, cancel := clock.WithTimeout(context.Background(), reportEvery)
		health.RedisFailing = gateways.Heartbeat(ctx, health) != nil
		cancel()
		clock.Sleep(life, max(0, reportEvery-clock.Now().Sub(began)))
	}
	ctx, cancel := clock.WithTimeout(context.Background(), retireTimeout)
	defer cancel()
	_ = gateways.Retire(ctx, health.Instance) // After a failure the gateway counts as lost.
}
