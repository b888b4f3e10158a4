package store

import (
	"context"
	"errors"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/queue"
)

const configKey = prefix + "config"

// maxRetired is how many removed queues are remembered.
const maxRetired = 64

// A Config is the cluster's configuration.
type Config struct {
	queue.Config
	// Retired names the queues that were removed last. Matchmakers still finish
	// their matches and clear away their tickets.
	Retired []string `json:"retired,omitzero"`
}

// Queue returns the queue of a name, and whether there is one.
func (c Config) Queue(name string) (queue.Queue, bool) {
	if i := slices.IndexFunc(c.Queues, func(q queue.Queue) bool { return q.Name == name }); i >= 0 {
		return c.Queues[i], true
	}
	return queue.Queue{}, false
}

// Config returns the configuration. It has no queues if none has been stored.
func (s *Store) Config(ctx context.Context) (Config, error) {
	text, err := s.redis.Get(ctx, configKey).Result()
	if errors.Is(err, redis.Nil) {
		return Config{}, nil
	}
	if err != nil {
		return Config{}, err
	}
	return decode[Config](text)
}

// SetConfig stores a configuration in place of the last.
func (s *Store) SetConfig(ctx context.Context, next queue.Config) error {
	last, err := s.Config(ctx)
	if err != nil {
		return err
	}
	c := Config{next, last.Retired}
	for _, q := range last.Queues {
		c.Retired = append(c.Retired, q.Name)
	}
	c.Retired = slices.DeleteFunc(c.Retired, func(name string) bool { _, kept := c.Queue(name); return kept })
	c.Retired = c.Retired[max(0, len(c.Retired)-maxRetired):]
	return s.redis.Set(ctx, configKey, encode(c), 0).Err()
}
