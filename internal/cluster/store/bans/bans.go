// Package bans keeps the bans.
package bans

import (
	"context"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// A Store keeps the bans. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	skipped *record.Skipped
}

// New returns the store on a connection.
func New(client redis.UniversalClient, skipped *record.Skipped) *Store {
	return &Store{redis: client, skipped: skipped}
}

// script makes a script that has names for [keys.Bans], and a function that lifts some
// players' bans.
func script(body string) *redis.Script {
	return lua.Script(`
		local records, players, ends = unpack(KEYS)
		local function lift(...)
			redis.call('ZREM', players, ...)
			redis.call('ZREM', ends, ...)
			return redis.call('HDEL', records, ...)
		end
	` + body)
}

var banScript = script(`
	local player, ban, endsAt, replace = unpack(ARGV)
	local ended = redis.call('ZRANGEBYSCORE', ends, '-inf', now(), 'LIMIT', 0, 16)
	if #ended > 0 then lift(unpack(ended)) end
	if replace == '0' and redis.call('HEXISTS', records, player) == 1 then return 0 end
	redis.call('HSET', records, player, ban)
	redis.call('ZADD', players, 0, player)
	if endsAt == '0' then redis.call('ZREM', ends, player) else redis.call('ZADD', ends, endsAt, player) end
	return 1`)

// Set stores a ban, and clears away a few that have ended. Unless told to replace
// it, it leaves one that the player has. It reports whether it stored this one.
func (s *Store) Set(ctx context.Context, b cluster.Ban, replace bool) (bool, error) {
	call := banCall(b, replace)
	return banScript.Run(ctx, s.redis, call.Keys, call.Args...).Bool()
}

// Import stores the bans of players who have none, and returns those bans.
func (s *Store) Import(ctx context.Context, bans ...cluster.Ban) (added []cluster.Ban, _ error) {
	stored, err := lua.Bools(lua.Each(ctx, s.redis, banScript, bans, func(b cluster.Ban) lua.Call { return banCall(b, false) }))
	for i, isNew := range stored {
		if isNew {
			added = append(added, bans[i])
		}
	}
	return added, err
}

func banCall(b cluster.Ban, replace bool) lua.Call {
	return lua.Call{Keys: keys.Bans(), Args: []any{b.Player, record.Encode(b), max(b.Until.UnixMilli(), 0), replace}}
}

var unbanScript = script(`return lift(ARGV[1])`)

// Lift lifts a player's ban, if they have one.
func (s *Store) Lift(ctx context.Context, player string) error {
	return unbanScript.Run(ctx, s.redis, keys.Bans(), player).Err()
}

// Get returns the ban that holds for a player, or nil.
func (s *Store) Get(ctx context.Context, player string) (*cluster.Ban, error) {
	text, err := s.redis.HGet(ctx, keys.Bans()[0], player).Result()
	if err != nil {
		return nil, lua.Ignore(err, redis.Nil)
	}
	b, err := record.Decode[*cluster.Ban](text)
	if !b.Holds(time.Now()) {
		b = nil
	}
	return b, err
}

// Ends returns when the bans that hold for some players end, which is zero for never.
func (s *Store) Ends(ctx context.Context, players ...string) (map[string]time.Time, error) {
	if len(players) == 0 {
		return nil, nil
	}
	values, err := s.redis.HMGet(ctx, keys.Bans()[0], players...).Result()
	ends := map[string]time.Time{}
	for i, value := range values {
		text, stored := value.(string)
		if !stored {
			continue
		}
		b, err := record.Decode[*cluster.Ban](text)
		if err != nil {
			return nil, err
		}
		if b.Holds(time.Now()) {
			ends[players[i]] = b.Until
		}
	}
	return ends, err
}

var listScript = script(`
	local reply = {}
	for _, player in ipairs(redis.call('ZRANGEBYLEX', players, '(' .. ARGV[1], '+', 'LIMIT', 0, ARGV[2])) do
		table.insert(reply, player)
		table.insert(reply, redis.call('HGET', records, player) or '')
	end
	return reply`)

// List returns the first bans after a player's, by player. Some may have ended.
func (s *Store) List(ctx context.Context, after string, limit int) ([]cluster.Ban, error) {
	var bans []cluster.Ban
	for len(bans) == 0 { // An empty page would be taken for the end of the list.
		reply, err := listScript.Run(ctx, s.redis, keys.Bans(), after, limit).StringSlice()
		if err != nil || len(reply) == 0 {
			return nil, err
		}
		for row := range slices.Chunk(reply, 2) {
			after = row[0]
			if ban, readable := record.DecodeOrSkip[cluster.Ban](s.skipped, row[1]); readable {
				bans = append(bans, ban)
			}
		}
	}
	return bans, nil
}
