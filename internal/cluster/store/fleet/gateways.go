package fleet

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
)

// Gateways keeps the gateways' leases. A pod cannot tell a player who stays away from one whose
// gateway cannot bring them back, so it learns how the gateways are doing with each heartbeat.
type Gateways struct{ redis redis.UniversalClient }

// lostGatewayMemory is how long a gateway whose lease has expired is taken to be failing its
// players. By then a load balancer has stopped sending it any.
const lostGatewayMemory = 30 * time.Second

// isObstructed is a Lua expression for [cluster.Orders.Obstructed], in a script that has the
// names pod and lostGatewayMemory.
const isObstructed = `(
	redis.call('ZCOUNT', gateways, now() - lostGatewayMemory, now()) > 0 or
	tonumber(redis.call('ZSCORE', unreached, pod) or 0) > now())`

var gatewayHeartbeatScript = lua.Script(`
	local gateways, unreached = unpack(KEYS)
	local instance, ownLease, lease, memory = unpack(ARGV)
	redis.call('ZADD', gateways, now() + ownLease, instance)
	redis.call('ZREMRANGEBYSCORE', gateways, '-inf', now() - memory)
	redis.call('PEXPIRE', gateways, lease + memory)
	if #ARGV > 4 then
		redis.call('ZREMRANGEBYSCORE', unreached, '-inf', now())
		for i = 5, #ARGV do redis.call('ZADD', unreached, now() + lease, ARGV[i]) end
		redis.call('PEXPIRE', unreached, lease)
	end
	return 0`)

// Heartbeat renews a gateway's lease, and notes the pods that it cannot reach.
func (g Gateways) Heartbeat(ctx context.Context, health cluster.GatewayHealth) error {
	ownLease := cluster.GatewayLease
	if health.RedisFailing {
		ownLease = 0
	}
	args := []any{health.Instance, ownLease.Milliseconds(), cluster.GatewayLease.Milliseconds(), lostGatewayMemory.Milliseconds()}
	for _, pod := range health.Unreached {
		args = append(args, pod)
	}
	return gatewayHeartbeatScript.Run(ctx, g.redis, []string{keys.FleetGateways, keys.FleetUnreached}, args...).Err()
}

var retireGatewayScript = lua.Script(`
	local gateways, instance = KEYS[1], ARGV[1]
	redis.call('ZREM', gateways, instance)
	if redis.call('ZCOUNT', gateways, now() + 1, '+inf') == 0 then
		redis.call('ZADD', gateways, now(), instance)
		redis.call('PEXPIRE', gateways, ARGV[2])
	end
	return 0`)

// Retire forgets a gateway that is stopping, since its players can come back through
// another. If there is no other, it counts as lost.
func (g Gateways) Retire(ctx context.Context, instance string) error {
	return retireGatewayScript.Run(ctx, g.redis, []string{keys.FleetGateways}, instance, lostGatewayMemory.Milliseconds()).Err()
}
