package parties

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// forwardLife is how long a party's code leads from a region that it has left to the next.
const forwardLife = 12 * time.Hour

var moveScript = script(`
	local move, life = unpack(ARGV)
	if redis.call('HSETNX', forward, 'move', move) == 1 then
		redis.call('HSET', forward, 'number', (tonumber(redis.call('HGET', party, 'moves')) or 0) + 1)
		redis.call('PEXPIRE', forward, life)
	end
	return 0`)

// Move notes that a party is leaving for another region, unless it has left already. Each member
// then takes their place along with [Store.Depart].
func (s *Store) Move(ctx context.Context, code string, move cluster.PartyMove) error {
	return moveScript.Run(ctx, s.redis, scriptKeys(code), record.Encode(move), forwardLife.Milliseconds()).Err()
}

// MovedTo returns the region that a party has left for, or "".
func (s *Store) MovedTo(ctx context.Context, code string) (string, error) {
	text, err := s.redis.HGet(ctx, keys.PartyForward(code), "move").Result()
	if err != nil {
		return "", lua.Ignore(err, redis.Nil)
	}
	move, err := record.Decode[cluster.PartyMove](text)
	return move.Region, err
}

var placeScript = script(`
	local body, move = redis.call('HGET', members, ARGV[1]), redis.call('HGET', forward, 'move')
	if not body or not move then return {} end
	local queue, most = unpack(redis.call('HMGET', party, 'queue', 'most'))
	return {body, move, redis.call('HGET', forward, 'number'), queue, most, redis.call('ZSCORE', order, ARGV[1])}`)

// Depart takes a player out of a party that has moved, and returns their place in it. A player who
// cannot reach the party's new region is then free to come back.
func (s *Store) Depart(ctx context.Context, code, player string) (cluster.PartyPlace, error) {
	reply, err := placeScript.Run(ctx, s.redis, scriptKeys(code), player).StringSlice()
	if err != nil {
		return cluster.PartyPlace{}, err
	}
	if len(reply) == 0 {
		return cluster.PartyPlace{}, cluster.ErrNoParty
	}
	place := cluster.PartyPlace{
		Number: lua.Number(reply[2]), Code: code, Queue: reply[3], MaxSize: lua.Number(reply[4]), Order: lua.Number(reply[5]),
	}
	if place.Member, err = record.Decode[cluster.Member](reply[0]); err != nil {
		return cluster.PartyPlace{}, err
	}
	if place.PartyMove, err = record.Decode[cluster.PartyMove](reply[1]); err != nil {
		return cluster.PartyPlace{}, err
	}
	return place, s.Leave(ctx, player)
}

// arriveScript answers 0 if the party has made a later move to this region, or has no space left.
// What an earlier stay of the party left here is cleared away.
var arriveScript = script(`
	local number, player, body, position, lease, format, queue, maxSize = unpack(ARGV)
	local arrived = tonumber(redis.call('HGET', party, 'moves')) or 0
	local left = tonumber(redis.call('HGET', forward, 'number')) or 0
	if tonumber(number) < arrived then return 0 end
	if tonumber(number) > arrived then
		redis.call('DEL', party, members, order, leases)
		redis.call('HSET', party, 'v', format, 'queue', queue, 'most', maxSize, 'moves', number)
	end
	if tonumber(number) > left then redis.call('DEL', forward) end
	if redis.call('HEXISTS', members, player) == 0 and redis.call('ZCARD', order) >= tonumber(maxSize) then return 0 end
	redis.call('HSET', members, player, body)
	redis.call('ZADD', order, position, player)
	redis.call('ZADD', leases, now() + lease, player)
	redis.call('HSET', party, 'count', math.max(tonumber(position), tonumber(redis.call('HGET', party, 'count')) or 0))
	for _, key in ipairs({party, members, order, leases}) do redis.call('PEXPIRE', key, lease) end
	return 1`)

// Arrive gives a player their place in a party that is moving here. The first to arrive makes the party.
func (s *Store) Arrive(ctx context.Context, p cluster.PartyPlace) error {
	joined, err := arriveScript.Run(ctx, s.redis, scriptKeys(p.Code), p.Number, p.Member.ID, record.Encode(p.Member), p.Order,
		cluster.PartyLease.Milliseconds(), record.Format, p.Queue, p.MaxSize).Bool()
	switch {
	case err != nil:
		return err
	case !joined:
		return cluster.ErrNoParty
	}
	return s.switchParty(ctx, p.Member.ID, p.Code)
}

// Size returns how many members a party has.
func (s *Store) Size(ctx context.Context, code string) (int, error) {
	size, err := s.redis.HLen(ctx, keys.Party(code)[1]).Result()
	return int(size), err
}
