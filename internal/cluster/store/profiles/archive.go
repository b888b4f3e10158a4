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

// Import gives players profiles, and returns how many. It skips those whose own have had at least
// as many changes, and replaces a record that cannot be read.
func (s *Store) Import(ctx context.Context, profiles ...Listed) (added int, _ error) {
	for range maxTries {
		newer, err := s.prepareImport(ctx, profiles)
		if err != nil {
			return added, err
		}
		written, err := lua.Bools(lua.Each(ctx, s.redis, importScript, newer, func(r replacement) lua.Call {
			return lua.Call{Keys: []string{keys.Profile(r.Player)}, Args: []any{r.was, record.Encode(r.Profile)}}
		}))
		if err != nil {
			return added, err
		}
		profiles = nil
		for _, r := range lua.Refused(newer, written) {
			profiles = append(profiles, r.Listed)
		}
		added += len(newer) - len(profiles)
		if len(profiles) == 0 {
			return added, nil
		}
	}
	return added, ErrContended
}

// A replacement is a profile with the text that it is to replace.
type replacement struct {
	Listed
	was string
}

// prepareImport puts some profiles' players in the index, and returns the profiles that are newer than theirs.
func (s *Store) prepareImport(ctx context.Context, profiles []Listed) (newer []replacement, _ error) {
	pipe, stored := s.redis.Pipeline(), make([]*redis.StringCmd, len(profiles))
	for i, p := range profiles {
		pipe.ZAdd(ctx, keys.ProfileIndex, redis.Z{Member: p.Player})
		stored[i] = pipe.Get(ctx, keys.Profile(p.Player))
	}
	replies, _ := pipe.Exec(ctx) // Each reply has its own error.
	for _, reply := range replies {
		if err := lua.Ignore(reply.Err(), redis.Nil); err != nil {
			return nil, err
		}
	}
	for i, p := range profiles {
		if own, _ := decode(stored[i].Val()); own.Revision < p.Revision {
			newer = append(newer, replacement{p, stored[i].Val()})
		}
	}
	return newer, nil
}

// Delete removes some players' profiles.
func (s *Store) Delete(ctx context.Context, players ...string) error {
	pipe := s.redis.Pipeline()
	for _, player := range players {
		pipe.Del(ctx, keys.Profile(player))
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	}
	return s.redis.ZRem(ctx, keys.ProfileIndex, players).Err()
}
