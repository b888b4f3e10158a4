package results

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

var replaceScript = lua.Script(`
	if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
	redis.call('SET', KEYS[1], ARGV[2], 'KEEPTTL')
	return 1`)

// MarkVoided marks a result that is kept, and any copy of it under its room's id.
func (s *Store) MarkVoided(ctx context.Context, id string) error {
	if room, suffixed := roomOf(id); suffixed {
		if err := s.markVoided(ctx, keys.Result(room), id); err != nil {
			return err
		}
	}
	return s.markVoided(ctx, keys.Result(id), id)
}

// markVoided writes only over what it read, so that it cannot put back a player who is being erased.
func (s *Store) markVoided(ctx context.Context, key, id string) error {
	was, err := s.redis.Get(ctx, key).Result()
	if err != nil {
		return lua.Ignore(err, redis.Nil)
	}
	r, err := record.Decode[control.Result](was)
	if err != nil || r.ID != id || r.Voided {
		return err
	}
	r.Voided = true
	written, err := replaceScript.Run(ctx, s.redis, []string{key}, was, record.Encode(r)).Bool()
	if err == nil && !written {
		return errors.New("the result changed just now; try again")
	}
	return err
}
