package fleet

import (
	"context"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
)

var reserveScript = lua.Script(`
	local pod, room, seats = ARGV[1], ARGV[3], tonumber(ARGV[4])
	local deadline = redis.call('ZSCORE', KEYS[3], pod)
	if not deadline or tonumber(deadline) <= now() or redis.call('HGET', KEYS[2], pod) ~= ARGV[2] then return 0 end
	if redis.call('HEXISTS', KEYS[5], room) == 1 then return 1 end
	if (redis.call('HGET', KEYS[4], pod) or 0) + seats > tonumber(ARGV[5]) then return 0 end
	redis.call('HSET', KEYS[5], room, seats)
	redis.call('HINCRBY', KEYS[4], pod, seats)
	redis.call('ZADD', KEYS[8], 0, room .. ' ' .. pod)
	return 1`)

// Reserve sets rooms' seats aside on their pods, and reports for each whether
// the pod is live and had them free.
func (s *Store) Reserve(ctx context.Context, placements ...cluster.Placement) ([]bool, error) {
	return lua.Bools(lua.Each(ctx, s.redis, reserveScript, placements, func(p cluster.Placement) lua.Call {
		return lua.Call{Keys: keys.Fleet(p.Pod.ID), Args: []any{p.Pod.ID, p.Pod.Instance, p.Room, p.Queue.Seats(), p.Pod.MaxSeats}}
	}))
}

var registerScript = lua.Script(`
	if redis.call('HSETNX', KEYS[5], ARGV[2], ARGV[3]) == 1 then redis.call('HINCRBY', KEYS[4], ARGV[1], ARGV[3]) end
	redis.call('ZADD', KEYS[8], 0, ARGV[2] .. ' ' .. ARGV[1])
	return 0`)

// Register puts a room that a pod is running back in its ledger, even if the pod is full.
func (s *Store) Register(ctx context.Context, pod string, m cluster.Match) error {
	return registerScript.Run(ctx, s.redis, keys.Fleet(pod), pod, m.Room, m.Queue.Seats()).Err()
}

var releaseScript = lua.Script(`
	local seats = redis.call('HGET', KEYS[5], ARGV[2])
	if seats then
		redis.call('HDEL', KEYS[5], ARGV[2])
		redis.call('ZREM', KEYS[8], ARGV[2] .. ' ' .. ARGV[1])
		if redis.call('HINCRBY', KEYS[4], ARGV[1], -seats) <= 0 then redis.call('HDEL', KEYS[4], ARGV[1]) end
	end
	return 0`)

// Release frees the seats that a room has on a pod, if it has any.
func (s *Store) Release(ctx context.Context, pod, room string) error {
	return releaseScript.Run(ctx, s.redis, keys.Fleet(pod), pod, room).Err()
}

// Ledger returns the rooms that have seats reserved on a pod.
func (s *Store) Ledger(ctx context.Context, pod string) ([]string, error) {
	return s.redis.HKeys(ctx, keys.Fleet(pod)[4]).Result()
}

// RoomIDs returns, in order, the first rooms after one that have seats on a pod, or
// on any if pod is empty. With none left it returns none.
func (s *Store) RoomIDs(ctx context.Context, pod, after string, limit int) ([]string, error) {
	if pod != "" {
		ids, err := s.Ledger(ctx, pod)
		ids = slices.DeleteFunc(ids, func(id string) bool { return id <= after })
		slices.Sort(ids)
		return ids[:min(len(ids), limit)], err
	}
	// "!" follows the space that parts an entry's room from its pod.
	ids, err := s.redis.ZRangeByLex(ctx, keys.Fleet("")[7], &redis.ZRangeBy{Min: "[" + after + "!", Max: "+", Count: int64(limit)}).Result()
	for i, entry := range ids {
		ids[i], _, _ = strings.Cut(entry, " ")
	}
	return slices.Compact(ids), err // a room that is moving is on two pods
}
