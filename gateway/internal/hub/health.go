package hub

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
)

const (
	// reportEvery leaves a gateway two more tries before its lease expires. It also bounds each try.
	reportEvery = cluster.GatewayLease / 3
	// retireTimeout is how long a stopping gateway waits for Redis to forget it.
	retireTimeout = 500 * time.Millisecond
)

// reportHealth tells the pods, through Redis, whether this gateway can bring players to them.
// A pod does not count an absence against a player while some gateway cannot. It returns when
// the hub's life ends.
func (h *Hub) reportHealth() {
	health := cluster.GatewayHealth{Instance: rand.Text()}
	for h.life.Err() == nil {
		began := h.tasks.Now()
		health.Unreached = h.pods.TakeUnreached()
		ctx, cancel := h.tasks.WithTimeout(context.Background(), reportEvery)
		health.RedisFailing = h.config.Store.Fleet.GatewayHeartbeat(ctx, health) != nil
		cancel()
		h.tasks.Sleep(h.life, max(0, reportEvery-h.tasks.Now().Sub(began)))
	}
	ctx, cancel := h.tasks.WithTimeout(context.Background(), retireTimeout)
	defer cancel()
	_ = h.config.Store.Fleet.RetireGateway(ctx, health.Instance) // After a failure the gateway counts as lost.
}
