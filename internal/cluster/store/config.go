package store

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/queue"
)

const (
	configKey = prefix + "config"
	pausedKey = prefix + "paused" // a set of queues
)

// maxRetired is how many removed queues are remembered.
const maxRetired = 64

// A Config is the cluster's configuration.
type Config struct {
	queue.Config
	// Retired names the queues that were removed last. Matchmakers still finish
	// their matches and clear away their tickets.
	Retired []string `json:"retired,omitzero"`
	// Paused names the queues that take tickets and start no matches.
	Paused []string `json:"-"`
}

// Queue returns the queue of a name, and whether there is one.
func (c Config) Queue(name string) (queue.Queue, bool) {
	if i := slices.IndexFunc(c.Queues, func(q queue.Queue) bool { return q.Name == name }); i >= 0 {
		return c.Queues[i], true
	}
	return queue.Queue{}, false
}

// Names returns those of the queues.
func (c Config) Names() (names []string) {
	for _, q := range c.Queues {
		names = append(names, q.Name)
	}
	return names
}

// Config returns the configuration. It has no queues if none has been stored.
func (s *Store) Config(ctx context.Context) (Config, error) {
	pipe := s.redis.Pipeline()
	text, paused := pipe.Get(ctx, configKey), pipe.SMembers(ctx, pausedKey)
	if _, err := pipe.Exec(ctx); err != nil {
		return Config{}, ignore(err, redis.Nil)
	}
	c, err := decode[Config](text.Val())
	c.Paused = paused.Val()
	return c, err
}

// Pause has a queue start no matches, or start them again.
func (s *Store) Pause(ctx context.Context, queue string, paused bool) error {
	if paused {
		return s.redis.SAdd(ctx, pausedKey, queue).Err()
	}
	return s.redis.SRem(ctx, pausedKey, queue).Err()
}

// SetConfig stores a configuration in place of the last.
func (s *Store) SetConfig(ctx context.Context, next queue.Config) error {
	last, err := s.Config(ctx)
	if err != nil {
		return err
	}
	c := Config{Config: next, Retired: last.Retired}
	for _, q := range last.Queues {
		c.Retired = append(c.Retired, q.Name)
	}
	c.Retired = slices.DeleteFunc(c.Retired, func(name string) bool { _, kept := c.Queue(name); return kept })
	c.Retired = c.Retired[max(0, len(c.Retired)-maxRetired):]
	return s.redis.Set(ctx, configKey, encode(c), 0).Err()
}
