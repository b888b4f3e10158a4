// Package fleet keeps the pods: their leases, their drains, and the ledger of the seats and
// the memory that each has reserved for rooms. It also keeps the gateways' leases.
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
	Gateways Gateways

	redis   redis.UniversalClient
	skipped *record.Skipped
	cache   atomic.Pointer[cache]
}

// New returns the store on a connection.
func New(client redis.UniversalClient, skipped *record.Skipped) *Store {
	return &Store{Gateways: Gateways{client}, redis: client, skipped: skipped}
}

// script makes a script that has names for [keys.Fleet], and whose first argument is a pod.
func script(body string) *redis.Script {
	return lua.Script(`
		local pods, instances, leases, used, ledger, starts, marks, rooms, states, edition, usedMemory, memoryLedger,
			gateways, unreached = unpack(KEYS)
		local pod = ARGV[1]
	` + body)
}

// The marks of a pod are the fields of one hash that have its id with one of these suffixes.
// A mark holds the instance that it is about, so it says nothing of a later process.
const (
	drainMark    = ""          // The pod was told to drain.
	spareMark    = " spare"    // It was the scaler that told it.
	resignedMark = " resigned" // Its lease was ended early.
)

// addInstance is Lua that makes instance, with its description, the process that holds pod's id.
const addInstance = `
	redis.call('HSET', pods, pod, description)
	redis.call('HSET', instances, pod, instance)
	redis.call('HSET', starts, pod, string.format('%d', now()))
	redis.call('SET', edition, string.format('%d +%s %s', now(), pod, instance))`

var heartbeatScript = script(`
	local instance, description, lease, state, lostGatewayMemory, isDrained, isSpare = unpack(ARGV, 2)
	if redis.call('HGET', instances, pod) ~= instance then
		local deadline = redis.call('ZSCORE', leases, pod)
		if deadline and tonumber(deadline) > now() then return {'taken'} end
		` + addInstance + `
		-- A pod that was forgotten while it was out of reach brings its order to drain back.
		if isDrained == '1' then redis.call('HSET', marks, pod, instance) end
		if isSpare == '1' then redis.call('HSET', marks, pod .. ' spare', instance) end
	end
	redis.call('HSET', states, pod, state)
	redis.call('ZADD', leases, now() + lease, pod)
	local drain, spare, resigned = unpack(redis.call('HMGET', marks, pod, pod .. ' spare', pod .. ' resigned'))
	if resigned then redis.call('HDEL', marks, pod .. ' resigned') end

	-- A service of the first release frees a room's seats and leaves its memory reserved.
	local reply = redis.call('HKEYS', ledger)
	local entries = redis.call('HLEN', memoryLedger)
	if entries > 0 and entries ~= #reply then
		for _, room in ipairs(redis.call('HKEYS', memoryLedger)) do
			if redis.call('HEXISTS', ledger, room) == 0 then
				` + releaseMemory + `
			end
		end
	end
	table.insert(reply, 1, spare == instance and 'spare' or drain == instance and 'drain' or 'ok')
	table.insert(reply, 2, ` + isObstructed + ` and 'obstructed' or 'clear')
	return reply`)

// Heartbeat renews a pod's lease, even one that was resigned.
func (s *Store) Heartbeat(ctx context.Context, p cluster.Pod) (cluster.Orders, error) {
	args := []any{
		p.ID, p.Instance, record.Encode(p), cluster.PodLease.Milliseconds(), record.Encode(p.PodState),
		lostGatewayMemory.Milliseconds(), p.DrainedBy != cluster.Nobody, p.DrainedBy == cluster.Scaler,
	}
	reply, err := heartbeatScript.Run(ctx, s.redis, keys.Fleet(p.ID), args...).StringSlice()
	if err != nil {
		return cluster.Orders{}, err
	}
	if reply[0] == "taken" {
		return cluster.Orders{}, cluster.ErrPodTaken
	}
	return cluster.Orders{Drain: reply[0] != "ok", Spare: reply[0] == "spare", Obstructed: reply[1] == "obstructed", Ledger: reply[2:]}, nil
}

var resignScript = script(`
	local instance = ARGV[2]
	if redis.call('HGET', instances, pod) ~= instance then return 0 end
	local deadline = redis.call('ZSCORE', leases, pod)
	if not deadline or tonumber(deadline) > now() then redis.call('ZADD', leases, now(), pod) end
	redis.call('HSET', marks, pod .. ' resigned', instance)
	return 0`)

// Resign ends the lease of a process that is stopping or gone, so that its pod gets no more
// rooms, and the rooms that it has get heirs at once. It does nothing unless p.Instance still
// holds p.ID, so it never touches a later process with the same id or address.
func (s *Store) Resign(ctx context.Context, p cluster.Pod) error {
	return resignScript.Run(ctx, s.redis, keys.Fleet(p.ID), p.ID, p.Instance).Err()
}

var forgetScript = script(`
	local deadline = redis.call('ZSCORE', leases, pod)
	if not deadline or tonumber(deadline) > now() or redis.call('EXISTS', ledger) == 1 then return 0 end
	for _, hash in ipairs({pods, instances, starts, states, usedMemory}) do redis.call('HDEL', hash, pod) end
	redis.call('HDEL', marks, pod, pod .. ' spare', pod .. ' resigned')
	redis.call('DEL', memoryLedger)
	redis.call('ZREM', leases, pod)
	if redis.call('EXISTS', leases) == 1 then
		redis.call('SET', edition, string.format('%d -%s', now(), pod))
	else
		redis.call('DEL', edition)
	end
	return 0`)

// Forget removes a pod, if its lease has expired and its ledger is empty.
func (s *Store) Forget(ctx context.Context, pod string) error {
	return forgetScript.Run(ctx, s.redis, keys.Fleet(pod), pod).Err()
}

var drainScript = script(`
	local instance = redis.call('HGET', instances, pod)
	if not instance then return 0 end
	redis.call('HDEL', marks, pod .. ' spare')
	if ARGV[2] == '1' then redis.call('HSET', marks, pod, instance) else redis.call('HDEL', marks, pod) end
	return 1`)

// Drain tells a pod to move its rooms away and take no more, or to stop doing so. The order
// lasts as long as the pod's process, and overrides the scaler's. It reports whether there
// is such a pod.
func (s *Store) Drain(ctx context.Context, pod string, drain bool) (bool, error) {
	return drainScript.Run(ctx, s.redis, keys.Fleet(pod), pod, drain).Bool()
}

var drainSpareScript = script(`
	local instance, spare = redis.call('HGET', instances, pod), pod .. ' spare'
	if not instance then return 0 end
	local byOperator = redis.call('HGET', marks, pod) == instance and redis.call('HGET', marks, spare) ~= instance
	if byOperator then return 0 end
	if ARGV[2] == '1' then redis.call('HSET', marks, pod, instance, spare, instance) else redis.call('HDEL', marks, pod, spare) end
	return 1`)

// DrainSpare is [Store.Drain] for a pod that is merely not needed. Such a drain has no
// deadline, so it never closes a room. It reports false, and changes nothing, if there
// is no such pod or an operator has drained it.
func (s *Store) DrainSpare(ctx context.Context, pod string, drain bool) (bool, error) {
	return drainSpareScript.Run(ctx, s.redis, keys.Fleet(pod), pod, drain).Bool()
}

// Drainers returns who has told each of some pods to drain.
func (s *Store) Drainers(ctx context.Context, pods []cluster.Pod) (map[string]cluster.Drainer, error) {
	marks, err := s.redis.HGetAll(ctx, keys.FleetMarks).Result()
	drainers := map[string]cluster.Drainer{}
	for _, p := range pods {
		switch p.Instance {
		case marks[p.ID+spareMark]:
			drainers[p.ID] = cluster.Scaler
		case marks[p.ID+drainMark]:
			drainers[p.ID] = cluster.Operator
		}
	}
	return drainers, err
}
