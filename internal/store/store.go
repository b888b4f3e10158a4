// Package store keeps the cluster's state in Redis.
//
// Keys fall into four groups, each under its own hash tag: the fleet, a queue,
// a player and a room. A script touches one group only, so the layout suits
// Redis Cluster, and flows that span groups are steps that are each safe to
// repeat. They must be anyway: the client runs a script again after a timeout.
// Every deadline is read from Redis's clock, never from a service's.
package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/queue"
)

// format is the version that every record carries.
const format = 1

const (
	prefix    = "tickyard:"
	configKey = prefix + "config"
)

// A Store is a connection to Redis. It is safe for concurrent use.
type Store struct{ redis redis.UniversalClient }

// script makes a Lua script in which now() is Redis's time in milliseconds.
func script(body string) *redis.Script {
	return redis.NewScript(`
		local function now()
			local t = redis.call('TIME')
			return t[1] * 1000 + math.floor(t[2] / 1000)
		end
	` + body)
}

// milliseconds reads a length of time that a script worked out.
func milliseconds(text string) time.Duration {
	n, _ := strconv.ParseInt(text, 10, 64)
	return time.Duration(n) * time.Millisecond
}

type envelope[T any] struct {
	Format int `json:"v"`
	Value  T   `json:"value"`
}

func encode[T any](value T) string {
	text, err := json.Marshal(envelope[T]{format, value})
	if err != nil { // records hold only what came from JSON or can always become it
		panic(err)
	}
	return string(text)
}

func decode[T any](text string) (T, error) {
	var e envelope[T]
	if err := json.Unmarshal([]byte(text), &e); err != nil {
		return e.Value, fmt.Errorf("a %T in Redis is damaged: %w", e.Value, err)
	}
	return e.Value, checkFormat(strconv.Itoa(e.Format))
}

func decodeAll[T any](texts []string) ([]T, error) {
	values := make([]T, len(texts))
	for i, text := range texts {
		var err error
		if values[i], err = decode[T](text); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func checkFormat(version string) error {
	if version != strconv.Itoa(format) {
		return fmt.Errorf("a record in Redis has format %q, and this release reads format %d; upgrade it", version, format)
	}
	return nil
}

// hash reads a script's HGETALL reply, which is nil if there is no record.
func hash(reply *redis.Cmd) (map[string]string, error) {
	pairs, err := reply.StringSlice()
	if err != nil || len(pairs) == 0 {
		return nil, err
	}
	fields := make(map[string]string, len(pairs)/2)
	for i := 0; i+1 < len(pairs); i += 2 {
		fields[pairs[i]] = pairs[i+1]
	}
	return fields, checkFormat(fields["v"])
}

// SetQueues stores the queue configuration.
func (s *Store) SetQueues(ctx context.Context, queues []queue.Queue) error {
	return s.redis.Set(ctx, configKey, encode(queues), 0).Err()
}

// Queues returns the queue configuration, or nil if there is none.
func (s *Store) Queues(ctx context.Context) ([]queue.Queue, error) {
	text, err := s.redis.Get(ctx, configKey).Result()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return decode[[]queue.Queue](text)
}
