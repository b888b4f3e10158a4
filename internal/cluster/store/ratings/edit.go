package ratings

import (
	"context"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
)

var removeScript = lua.Script(`
	redis.call('ZREM', KEYS[2], ARGV[1])
	return redis.call('HDEL', KEYS[1], ARGV[1])`)

// Remove takes a player off a ladder.
func (s *Store) Remove(ctx context.Context, ladder, player string) error {
	return removeScript.Run(ctx, s.redis, keys.Ladder(ladder, ""), player).Err()
}
