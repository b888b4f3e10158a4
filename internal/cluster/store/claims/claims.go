// Package claims decides which of several processes does a piece of work.
package claims

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/token"
)

// A Store keeps the claims. It is safe for concurrent use.
type Store struct{ redis redis.UniversalClient }

// New returns the store on a connection.
func New(client redis.UniversalClient) *Store { return &Store{redis: client} }

var claimScript = lua.Script(`
	local claimant, life = unpack(ARGV)
	redis.call('SET', KEYS[1], claimant, 'NX', 'PX', life)
	return redis.call('GET', KEYS[1]) == claimant and 1 or 0`)

// Claim reports whether the caller is the first to claim some work. If so, all later claims to it
// fail until life has passed.
func (s *Store) Claim(ctx context.Context, work string, life time.Duration) (bool, error) {
	return claimScript.Run(ctx, s.redis, []string{keys.Claim(work)}, token.NewID(), life.Milliseconds()).Bool()
}
