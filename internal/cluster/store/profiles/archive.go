package profiles

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// A Listed is a player in the index. Their profile is zero if it is missing or cannot be read.
type Listed struct {
	Player string
	Profile
}

// List returns a page of the players who have profiles, by id. It starts after an id, or at the
// first.
func (s *Store) List(ctx context.Context, after string, limit int) ([]Listed, error) {
	players, err := s.redis.ZRangeByLex(ctx, keys.ProfileIndex, &redis.ZRangeBy{Min: "(" + after, Max: "+", Count: int64(limit)}).Result()
	if len(players) == 0 {
		return nil, err
	}
	pipe, replies := s.redis.Pipeline(), make([]*redis.StringCmd, len(players))
	for i, player := range players {
		replies[i] = pipe.Get(ctx, keys.Profile(player))
	}
	_, _ = pipe.Exec(ctx) // Each reply has its own error.
	listed := make([]Listed, len(players))
	for i, reply := range replies {
		stored, err := reply.Result()
		if lua.Ignore(err, redis.Nil) != nil {
			return nil, err
		}
		listed[i].Player = players[i]
		if stored != "" {
			listed[i].Profile, _ = record.DecodeOrSkip[Profile](s.skipped, stored)
		}
	}
	return listed, nil
}

var importScript = lua.Script(`
	if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
	redis.call('SET', KEYS[1], ARGV[2])
	return 1`)

// Import gives a player a profile, and reports false if theirs has had at least as many changes.
// It replaces a record that cannot be read.
func (s *Store) Import(ctx context.Context, player string, p Profile) (bool, error) {
	if err := s.index(ctx, player); err != nil {
		return false, err
	}
	for range maxTries {
		was, err := s.redis.Get(ctx, keys.Profile(player)).Result()
		if lua.Ignore(err, redis.Nil) != nil {
			return false, err
		}
		if own, _ := decode(was); own.Revision >= p.Revision {
			return false, nil
		}
		written, err := importScript.Run(ctx, s.redis, []string{keys.Profile(player)}, was, record.Encode(p)).Bool()
		if written || err != nil {
			return written, err
		}
	}
	return false, ErrContended
}

// Delete removes a player's profile.
func (s *Store) Delete(ctx context.Context, player string) error {
	if err := s.redis.Del(ctx, keys.Profile(player)).Err(); err != nil {
		return err
	}
	return s.redis.ZRem(ctx, keys.ProfileIndex, player).Err()
}
