package fleet

import (
	"context"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// releaseMemory is Lua that frees the memory which room has reserved on pod.
const releaseMemory = `
	local bytes = redis.call('HGET', memoryLedger, room)
	if bytes then
		redis.call('HDEL', memoryLedger, room)
		if redis.call('HINCRBY', usedMemory, pod, '-' .. bytes) <= 0 then redis.call('HDEL', usedMemory, pod) end
	end`

var reserveScript = script(`
	local instance, room, seats, maxSeats, memory, maxMemory = unpack(ARGV, 2)
	local deadline = redis.call('ZSCORE', leases, pod)
	if not deadline or tonumber(deadline) <= now() or redis.call('HGET', instances, pod) ~= instance then return 0 end
	if redis.call('HEXISTS', ledger, room) == 1 then return 1 end
	if (redis.call('HGET', used, pod) or 0) + seats > tonumber(maxSeats) then return 0 end
	if maxMemory ~= '0' and memory ~= '0' then
		if (redis.call('HGET', usedMemory, pod) or 0) + memory > tonumber(maxMemory) then return 0 end
		if redis.call('HSETNX', memoryLedger, room, memory) == 1 then redis.call('HINCRBY', usedMemory, pod, memory) end
	end
	redis.call('HSET', ledger, room, seats)
	redis.call('HINCRBY', used, pod, seats)
	redis.call('ZADD', rooms, 0, room .. ' ' .. pod)
	return 1`)

// Reserve sets rooms' seats and memory aside on their pods, and reports for each whether
// the pod is live and had them free.
func (s *Store) Reserve(ctx context.Context, placements ...cluster.Placement) ([]bool, error) {
	return lua.Bools(lua.Each(ctx, s.redis, reserveScript, placements, func(p cluster.Placement) lua.Call {
		build, _ := p.Pod.Build(p.Queue.Game)
		return lua.Call{
			Keys: keys.Fleet(p.Pod.ID),
			Args: []any{p.Pod.ID, p.Pod.Instance, p.Room, p.Queue.Seats(), p.Pod.MaxSeats, build.MemoryFor(p.Queue), p.Pod.MaxMemory},
		}
	}))
}

// registerRoom is Lua that puts room in pod's ledger with its seats, and returns.
const registerRoom = `
	if redis.call('HSETNX', ledger, room, seats) == 1 then redis.call('HINCRBY', used, pod, seats) end
	redis.call('ZADD', rooms, 0, room .. ' ' .. pod)
	return 0`

var registerScript = script(`
	local room, seats = ARGV[2], ARGV[3]` + registerRoom)

// Register puts a room that a pod is running back in its ledger, even if the pod is full.
// The room's memory is not reserved, since the pod's heartbeats already count it.
func (s *Store) Register(ctx context.Context, pod string, m cluster.Match) error {
	return registerScript.Run(ctx, s.redis, keys.Fleet(pod), pod, m.Room, m.Queue.Seats()).Err()
}

var reportOrphanScript = script(`
	local room, seats, instance, description = unpack(ARGV, 2)
	if redis.call('HEXISTS', instances, pod) == 0 then
		` + addInstance + `
		redis.call('ZADD', leases, now(), pod)
	end` + registerRoom)

// ReportOrphan makes sure that the matchmakers' sweep finds a running room whose pod seems to be
// lost. The sweep goes by the ledgers, and a pod can die between taking a room and registering it.
//
// If the fleet has forgotten the pod, it gets a placeholder with no address, whose lease has
// expired. A pod that is alive after all replaces that with its next heartbeat.
func (s *Store) ReportOrphan(ctx context.Context, r *cluster.Room) error {
	placeholder := cluster.Pod{ID: r.Pod, Instance: "placeholder-" + r.Instance}
	args := []any{r.Pod, r.Room, r.Queue.Seats(), placeholder.Instance, record.Encode(placeholder)}
	return reportOrphanScript.Run(ctx, s.redis, keys.Fleet(r.Pod), args...).Err()
}

var releaseScript = script(`
	local room = ARGV[2]
	local seats = redis.call('HGET', ledger, room)
	if seats then
		redis.call('HDEL', ledger, room)
		redis.call('ZREM', rooms, room .. ' ' .. pod)
		if redis.call('HINCRBY', used, pod, -seats) <= 0 then redis.call('HDEL', used, pod) end
	end` + releaseMemory + `
	return 0`)

// Release frees the seats and the memory that a room has on a pod, if it has any.
func (s *Store) Release(ctx context.Context, pod, room string) error {
	return releaseScript.Run(ctx, s.redis, keys.Fleet(pod), pod, room).Err()
}

// Ledger returns the rooms that have seats reserved on a pod, in order.
func (s *Store) Ledger(ctx context.Context, pod string) ([]string, error) {
	rooms, err := s.redis.HKeys(ctx, keys.Ledger(pod)).Result()
	slices.Sort(rooms)
	return rooms, err
}

// RoomIDs returns, in order, the first rooms after one that have seats on a pod, or
// on any if pod is empty. With none left it returns none.
func (s *Store) RoomIDs(ctx context.Context, pod, after string, limit int) ([]string, error) {
	if pod != "" {
		ids, err := s.Ledger(ctx, pod)
		ids = slices.DeleteFunc(ids, func(id string) bool { return id <= after })
		return ids[:min(len(ids), limit)], err
	}
	// An entry is a room, a space and a pod, and "!" is the first character after a space.
	ids, err := s.redis.ZRangeByLex(ctx, keys.FleetRooms, &redis.ZRangeBy{Min: "[" + after + "!", Max: "+", Count: int64(limit)}).Result()
	for i, entry := range ids {
		ids[i], _, _ = strings.Cut(entry, " ")
	}
	return slices.Compact(ids), err // A room that is moving is on two pods.
}
