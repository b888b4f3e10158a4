// Package renames keeps the names that operators have given to players.
package renames

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
)

// A Store keeps the names. It is safe for concurrent use.
type Store struct{ redis redis.UniversalClient }

// New returns the store on a connection.
func New(client redis.UniversalClient) *Store { return &Store{redis: client} }

// Get returns the names of those of some players who have been given one.
func (s *Store) Get(ctx context.Context, players ...string) (map[string]string, error) {
	return s.GetLater(ctx, s.redis, players)()
}

// GetLater is [Store.Get] in a pipeline. Call what it returns after that has run.
func (s *Store) GetLater(ctx context.Context, pipe redis.Cmdable, players []string) func() (map[string]string, error) {
	if len(players) == 0 {
		return func() (map[string]string, error) { return nil, nil }
	}
	reply := pipe.HMGet(ctx, keys.Renames, players...)
	return func() (map[string]string, error) {
		names := map[string]string{}
		for i, value := range reply.Val() {
			if name, given := value.(string); given {
				names[players[i]] = name
			}
		}
		return names, reply.Err()
	}
}

// Set gives some players names. An empty one lets its player choose their own again.
func (s *Store) Set(ctx context.Context, names map[string]string) error {
	pipe := s.redis.Pipeline()
	for player, name := range names {
		if name == "" {
			pipe.HDel(ctx, keys.Renames, player)
		} else {
			pipe.HSet(ctx, keys.Renames, player, name)
		}
	}
	_, err := pipe.Exec(ctx)
	return err
}

// Scan returns some players, each followed by their name, and the cursor for more, which is 0 at
// the start and at the end.
func (s *Store) Scan(ctx context.Context, cursor uint64, about int) (pairs []string, next uint64, err error) {
	return s.redis.HScan(ctx, keys.Renames, cursor, "", int64(about)).Result()
}
