package store

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

const timeout = 2 * time.Second

// ErrURL reports a URL that names no Redis.
var ErrURL = errors.New("not a Redis URL; write redis://[:PASSWORD@]HOST:PORT[/DB]")

func init() { logging.Disable() } // each failure comes back as an error as well

// Open connects to the Redis at a URL.
func Open(ctx context.Context, rawURL string) (*Store, error) {
	options, err := redis.ParseURL(rawURL)
	if err != nil {
		return nil, ErrURL // err would repeat the password
	}
	options.DialTimeout, options.ReadTimeout, options.ContextTimeoutEnabled = timeout, timeout, true
	options.DialerRetries = 1
	s := &Store{redis.NewClient(options)}
	if err := s.redis.Ping(ctx).Err(); err != nil {
		s.Close()
		where, _ := url.Parse(rawURL)
		return nil, fmt.Errorf("cannot reach Redis at %s: %w", where.Redacted(), err)
	}
	return s, nil
}

// Close ends the connection.
func (s *Store) Close() { _ = s.redis.Close() }
