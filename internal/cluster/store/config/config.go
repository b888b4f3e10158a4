// Package config keeps the configuration, which queues are paused, and whether the region is closed.
package config

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// A Store keeps the configuration. It is safe for concurrent use.
type Store struct {
	redis redis.UniversalClient
}

// New returns the store on a connection.
func New(client redis.UniversalClient) *Store {
	return &Store{redis: client}
}

// maxRetired is how many removed queues are remembered.
const maxRetired = 64

// Get returns the configuration. It has no queues if none has been stored.
func (s *Store) Get(ctx context.Context) (cluster.Config, error) {
	pipe := s.redis.Pipeline()
	text, paused := pipe.Get(ctx, keys.Config), pipe.SMembers(ctx, keys.Paused)
	closed := pipe.Exists(ctx, keys.Closed)
	if _, err := pipe.Exec(ctx); err != nil {
		return cluster.Config{}, lua.Ignore(err, redis.Nil)
	}
	c, err := record.Decode[cluster.Config](text.Val())
	c.Paused = paused.Val()
	c.Closed = closed.Val() > 0 && len(c.Regions) > 0 // With no regions, nothing could open it again.
	return c, err
}

// A Redis that is full refuses a script only if its first write can take memory, so this one
// starts by deleting. Storing a lower results.keep is how an operator frees such a Redis.
var setScript = lua.Script(`
	redis.call('DEL', KEYS[1])
	redis.call('SET', KEYS[1], ARGV[1])
	return 0`)

// Set stores a configuration in place of the last, even one that cannot be read.
func (s *Store) Set(ctx context.Context, next queue.Config) error {
	last, err := s.Get(ctx)
	if lua.Ignore(err, record.ErrUnreadable) != nil {
		return err
	}
	c := cluster.Config{Config: next, Retired: last.Retired}
	for _, q := range last.Queues {
		c.Retired = append(c.Retired, q.Name)
	}
	c.Retired = slices.DeleteFunc(c.Retired, func(name string) bool { return slices.Contains(c.Names(), name) })
	c.Retired = c.Retired[max(0, len(c.Retired)-maxRetired):]
	return setScript.Run(ctx, s.redis, []string{keys.Config}, record.Encode(c)).Err()
}

// Pause has a queue start no matches, or start them again.
func (s *Store) Pause(ctx context.Context, queue string, paused bool) error {
	if paused {
		return s.redis.SAdd(ctx, keys.Paused, queue).Err()
	}
	return s.redis.SRem(ctx, keys.Paused, queue).Err()
}

// SetClosed closes the region to new matches, or opens it again.
func (s *Store) SetClosed(ctx context.Context, closed bool) error {
	if closed {
		return s.redis.Set(ctx, keys.Closed, "1", 0).Err()
	}
	return s.redis.Del(ctx, keys.Closed).Err()
}
