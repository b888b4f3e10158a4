// Package fleet keeps the pods: their leases, their drains, and the ledger of the seats that
// each has reserved for rooms.
package fleet

import (
	"context"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// A Store keeps the fleet. It is safe for concurrent use.
type Store struct {
	redis redis.UniversalClient
	cache atomic.Pointer[cache]
}

// New returns the store on a connection.
func New(client redis.UniversalClient) *Store {
	return &Store{redis: client}
}

var heartbeatScript = lua.Script(`
	local pod, instance = ARGV[1], ARGV[2]
	local deadline = redis.call('ZSCORE', KEYS[3], pod)
	if deadline and tonumber(deadline) > now() and redis.call('HGET', KEYS[2], pod) ~= instance then
		return {'taken'}
	end
	if redis.call('HGET', KEYS[2], pod) ~= instance then
		redis.call('HSET', KEYS[1], pod, ARGV[3])
		redis.call('HSET', KEYS[2], pod, instance)
		redis.call('HSET', KEYS[6], pod, string.format('%d', now()))
		redis.call('SET', KEYS[10], string.format('%d +%s %s', now(), pod, instance))
	end
	redis.call('HSET', KEYS[9], pod, ARGV[5])
	redis.call('ZADD', KEYS[3], now() + ARGV[4], pod)
	local reply = redis.call('HKEYS', KEYS[5])
	local drain = redis.call('HMGET', KEYS[7], pod, pod .. ' spare')
	table.insert(reply, 1, drain[2] == instance and 'spare' or drain[1] == instance and 'drain' or 'ok')
	return reply`)

// Heartbeat renews a pod's lease.
func (s *Store) Heartbeat(ctx context.Context, p cluster.Pod) (cluster.Orders, error) {
	reply, err := heartbeatScript.Run(ctx, s.redis, keys.Fleet(p.ID), p.ID, p.Instance, record.Encode(p), cluster.PodLease.Milliseconds(), record.Encode(p.PodState)).StringSlice()
	if err != nil {
		return cluster.Orders{}, err
	}
	if reply[0] == "taken" {
		return cluster.Orders{}, cluster.ErrPodTaken
	}
	return cluster.Orders{Ledger: reply[1:], Drain: reply[0] != "ok", Spare: reply[0] == "spare"}, nil
}

var resignScript = lua.Script(`
	if redis.call('HGET', KEYS[2], ARGV[1]) == ARGV[2] then
		redis.call('ZADD', KEYS[3], now(), ARGV[1])
	end
	return 0`)

// Resign ends a pod's lease at once, so that it gets no more rooms.
func (s *Store) Resign(ctx context.Context, p cluster.Pod) error {
	return resignScript.Run(ctx, s.redis, keys.Fleet(p.ID), p.ID, p.Instance).Err()
}

var forgetScript = lua.Script(`
	local deadline = redis.call('ZSCORE', KEYS[3], ARGV[1])
	if deadline and tonumber(deadline) <= now() and redis.call('EXISTS', KEYS[5]) == 0 then
		redis.call('HDEL', KEYS[1], ARGV[1])
		redis.call('HDEL', KEYS[2], ARGV[1])
		redis.call('HDEL', KEYS[6], ARGV[1])
		redis.call('HDEL', KEYS[7], ARGV[1], ARGV[1] .. ' spare')
		redis.call('HDEL', KEYS[9], ARGV[1])
		redis.call('ZREM', KEYS[3], ARGV[1])
		if redis.call('EXISTS', KEYS[3]) == 1 then redis.call('SET', KEYS[10], string.format('%d -%s', now(), ARGV[1])) else redis.call('DEL', KEYS[10]) end
	end
	return 0`)

// Forget removes a pod, if its lease has lapsed and its ledger is empty.
func (s *Store) Forget(ctx context.Context, pod string) error {
	return forgetScript.Run(ctx, s.redis, keys.Fleet(pod), pod).Err()
}

var drainScript = lua.Script(`
	local instance = redis.call('HGET', KEYS[2], ARGV[1])
	if not instance then return 0 end
	redis.call('HDEL', KEYS[7], ARGV[1] .. ' spare')
	if ARGV[2] == '1' then redis.call('HSET', KEYS[7], ARGV[1], instance) else redis.call('HDEL', KEYS[7], ARGV[1]) end
	return 1`)

// Drain tells a pod to move its rooms away and take no more, or to stop doing so.
// The order lasts as long as the pod's process. It reports whether there is such
// a pod.
func (s *Store) Drain(ctx context.Context, pod string, drain bool) (bool, error) {
	return drainScript.Run(ctx, s.redis, keys.Fleet(pod), pod, drain).Bool()
}

// The scaler's drains are kept with the operators', in the fleet's key 7. A second
// field, "POD spare", says that one is the scaler's. [Store.Drain] deletes that field,
// so whatever an operator says about a pod, before or after, stands.

var spareScript = lua.Script(`
	local instance, mark = redis.call('HGET', KEYS[2], ARGV[1]), ARGV[1] .. ' spare'
	if not instance then return 0 end
	if redis.call('HGET', KEYS[7], ARGV[1]) == instance and redis.call('HGET', KEYS[7], mark) ~= instance then return 0 end
	if ARGV[2] == '1' then redis.call('HSET', KEYS[7], ARGV[1], instance, mark, instance) else redis.call('HDEL', KEYS[7], ARGV[1], mark) end
	return 1`)

// DrainSpare is [Store.Drain] for a pod that is merely not needed. Such a drain has no
// deadline, so it never closes a room. It reports false, and changes nothing, if there
// is no such pod or an operator has drained it.
func (s *Store) DrainSpare(ctx context.Context, pod string, drain bool) (bool, error) {
	return spareScript.Run(ctx, s.redis, keys.Fleet(pod), pod, drain).Bool()
}

// Drainers returns who has told each of some pods to drain.
func (s *Store) Drainers(ctx context.Context, pods []cluster.Pod) (map[string]cluster.Drainer, error) {
	orders, err := s.redis.HGetAll(ctx, keys.Fleet("")[6]).Result()
	drainers := map[string]cluster.Drainer{}
	for _, p := range pods {
		switch p.Instance {
		case orders[p.ID+" spare"]:
			drainers[p.ID] = cluster.Scaler
		case orders[p.ID]:
			drainers[p.ID] = cluster.Operator
		}
	}
	return drainers, err
}
