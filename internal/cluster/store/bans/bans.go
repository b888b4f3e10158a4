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

const lift = `
	local function lift(...)
		redis.call('ZREM', KEYS[2], ...)
		redis.call('ZREM', KEYS[3], ...)
		return redis.call('HDEL', KEYS[1], ...)
	end`

var banScript = lua.Script(lift + `
	local ended = redis.call('ZRANGEBYSCORE', KEYS[3], '-inf', now(), 'LIMIT', 0, 16)
	if #ended > 0 then lift(unpack(ended)) end
	if ARGV[4] == '0' and redis.call('HEXISTS', KEYS[1], ARGV[1]) == 1 then return 0 end
	redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
	redis.call('ZADD', KEYS[2], 0, ARGV[1])
	if ARGV[3] == '0' then redis.call('ZREM', KEYS[3], ARGV[1]) else redis.call('ZADD', KEYS[3], ARGV[3], ARGV[1]) end
	return 1`)

// Set stores a ban, and clears away a few that have ended. Unless told to replace
// it, it leaves one that the player has. It reports whether it stored this one.
func (s *Store) Set(ctx context.Context, b cluster.Ban, replace bool) (bool, error) {
	return banScript.Run(ctx, s.redis, keys.Bans(), b.Player, record.Encode(b), max(b.Until.UnixMilli(), 0), replace).Bool()
}

var unbanScript = lua.Script(lift + ` return lift(ARGV[1])`)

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

var listScript = lua.Script(`
	local reply = {}
	for _, player in ipairs(redis.call('ZRANGEBYLEX', KEYS[2], '(' .. ARGV[1], '+', 'LIMIT', 0, ARGV[2])) do
		table.insert(reply, player)
		table.insert(reply, redis.call('HGET', KEYS[1], player) or '')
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
