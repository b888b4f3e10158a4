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
// is repeated, which does no harm.
func scriptArgs(m cluster.Match, first ...any) []any {
	for _, seat := range m.Seats {
		first = append(first, string(seat.Ticket))
	}
	return first
}

var claimScript = lua.Script(`
	local match, tickets = ARGV[1], {unpack(ARGV, 5)}
	if redis.call('HEXISTS', KEYS[5], match) == 1 then return 1 end
	for _, ticket in ipairs(tickets) do
		if redis.call('HEXISTS', KEYS[1], ticket) == 0 then return 0 end
	end
	redis.call('HDEL', KEYS[1], unpack(tickets))
	redis.call('ZREM', KEYS[2], unpack(tickets))
	redis.call('ZREM', KEYS[3], unpack(tickets))
	for _, ticket in ipairs(tickets) do redis.call('HSET', KEYS[4], ticket, ARGV[2]) end
	redis.call('HSET', KEYS[5], match, ARGV[3])
	redis.call('ZADD', KEYS[6], now() + ARGV[4], match)
	return 1`)

// Claim takes all of a match's tickets out of their queue, or, if any is no
// longer waiting, none. It reports which, for each match.
func (s *Store) Claim(ctx context.Context, matches ...cluster.Match) ([]bool, error) {
	return lua.Bools(lua.Each(ctx, s.redis, claimScript, matches, func(m cluster.Match) lua.Call {
		return lua.Call{Keys: keys.Queue(m.Queue.Name), Args: scriptArgs(m, m.ID, m.Room, record.Encode(m), cluster.ClaimLease.Milliseconds())}
	}))
}

var reclaimScript = lua.Script(`
	local reply, time = {}, now()
	for _, match in ipairs(redis.call('ZRANGEBYSCORE', KEYS[6], '-inf', time, 'LIMIT', 0, ARGV[1])) do
		redis.call('ZADD', KEYS[6], time + ARGV[2], match)
		table.insert(reply, redis.call('HGET', KEYS[5], match) or '')
	end
	return reply`)

// Reclaim takes over up to limit of a queue's matches whose claims have lapsed.
func (s *Store) Reclaim(ctx context.Context, queue string, limit int) ([]cluster.Match, error) {
	texts, err := reclaimScript.Run(ctx, s.redis, keys.Queue(queue), limit, cluster.ClaimLease.Milliseconds()).StringSlice()
	if err != nil {
		return nil, err
	}
	return record.DecodeAll[cluster.Match](s.skipped, texts), nil
}

var completeScript = lua.Script(`
	if redis.call('HDEL', KEYS[5], ARGV[1]) == 0 then return 0 end
	redis.call('ZREM', KEYS[6], ARGV[1])
	local deadline = now() + ARGV[2]
	for i = 3, #ARGV do redis.call('ZADD', KEYS[3], deadline, ARGV[i]) end
	return 0`)

// Complete ends the queue's part in a match whose players have their seats.
func (s *Store) Complete(ctx context.Context, m cluster.Match) error {
	return completeScript.Run(ctx, s.redis, keys.Queue(m.Queue.Name), scriptArgs(m, m.ID, cluster.TicketLease.Milliseconds())...).Err()
}

var offerScript = lua.Script(`
	local deadline = now() + ARGV[1]
	for i = 2, #ARGV do redis.call('ZADD', KEYS[7], deadline, ARGV[i]) end
	return 0`)

// Offer tells the matchmakers that some of a queue's rooms take people.
func (s *Store) Offer(ctx context.Context, queue string, rooms ...string) error {
	_, err := lua.Each(ctx, s.redis, offerScript, slices.Collect(slices.Chunk(rooms, lua.Batch)), func(rooms []string) lua.Call {
		args := []any{cluster.OfferLease.Milliseconds()}
		for _, room := range rooms {
			args = append(args, room)
		}
		return lua.Call{Keys: keys.Queue(queue), Args: args}
	})
	return err
}

// Withdraw says that a room no longer does.
func (s *Store) Withdraw(ctx context.Context, queue, room string) error {
	return s.redis.ZRem(ctx, keys.Queue(queue)[6], room).Err()
}
