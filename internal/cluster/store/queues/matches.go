package queues

import (
	"context"
	"slices"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// scriptArgs returns first, followed by the ids of the match's tickets. A party's
// ticket is repeated, which does no harm.
func scriptArgs(m cluster.Match, first ...any) []any {
	for _, seat := range m.Seats {
		first = append(first, string(seat.Ticket))
	}
	return first
}

var claimScript = script(`
	local match, room, body, lease = unpack(ARGV, 1, 4)
	local tickets = {unpack(ARGV, 5)}
	if redis.call('HEXISTS', matches, match) == 1 then return 1 end
	for _, ticket in ipairs(tickets) do
		if redis.call('HEXISTS', bodies, ticket) == 0 then return 0 end
	end
	redis.call('HDEL', bodies, unpack(tickets))
	redis.call('ZREM', waiting, unpack(tickets))
	redis.call('ZREM', leases, unpack(tickets))
	for _, ticket in ipairs(tickets) do redis.call('HSET', spent, ticket, room) end
	redis.call('HSET', matches, match, body)
	redis.call('ZADD', claims, now() + lease, match)
	return 1`)

// Claim takes all of a match's tickets out of their queue, or, if any is no
// longer waiting, none. It reports which, for each match.
func (s *Store) Claim(ctx context.Context, matches ...cluster.Match) ([]bool, error) {
	return lua.Bools(lua.Each(ctx, s.redis, claimScript, matches, func(m cluster.Match) lua.Call {
		return lua.Call{Keys: keys.Queue(m.Queue.Name), Args: scriptArgs(m, m.ID, m.Room, record.Encode(m), cluster.ClaimLease.Milliseconds())}
	}))
}

var reclaimScript = script(`
	local limit, lease = unpack(ARGV)
	local reply, time = {}, now()
	for _, match in ipairs(redis.call('ZRANGEBYSCORE', claims, '-inf', time, 'LIMIT', 0, limit)) do
		redis.call('ZADD', claims, time + lease, match)
		table.insert(reply, redis.call('HGET', matches, match) or '')
	end
	return reply`)

// Reclaim takes over up to limit of a queue's matches whose claims have expired.
func (s *Store) Reclaim(ctx context.Context, queue string, limit int) ([]cluster.Match, error) {
	texts, err := reclaimScript.Run(ctx, s.redis, keys.Queue(queue), limit, cluster.ClaimLease.Milliseconds()).StringSlice()
	if err != nil {
		return nil, err
	}
	return record.DecodeAll[cluster.Match](s.skipped, texts), nil
}

var completeScript = script(`
	local match, deadline = ARGV[1], now() + ARGV[2]
	if redis.call('HDEL', matches, match) == 0 then return 0 end
	redis.call('ZREM', claims, match)
	for i = 3, #ARGV do redis.call('ZADD', leases, deadline, ARGV[i]) end
	return 0`)

// Complete ends the queue's part in a match whose players have their seats. Its tickets are
// remembered as spent for one more lease, so that a late renewal cannot queue them again.
func (s *Store) Complete(ctx context.Context, m cluster.Match) error {
	return completeScript.Run(ctx, s.redis, keys.Queue(m.Queue.Name), scriptArgs(m, m.ID, cluster.TicketLease.Milliseconds())...).Err()
}

var advertiseScript = script(`
	local deadline = now() + ARGV[1]
	for i = 2, #ARGV do redis.call('ZADD', open, deadline, ARGV[i]) end
	return 0`)

// Advertise tells the matchmakers that some of a queue's rooms take people.
func (s *Store) Advertise(ctx context.Context, queue string, rooms ...string) error {
	_, err := lua.Each(ctx, s.redis, advertiseScript, slices.Collect(slices.Chunk(rooms, lua.Batch)), func(rooms []string) lua.Call {
		args := []any{cluster.AdvertLease.Milliseconds()}
		for _, room := range rooms {
			args = append(args, room)
		}
		return lua.Call{Keys: keys.Queue(queue), Args: args}
	})
	return err
}

// Withdraw says that a room takes no more people.
func (s *Store) Withdraw(ctx context.Context, queue, room string) error {
	return s.redis.ZRem(ctx, keys.OpenRooms(queue), room).Err()
}
