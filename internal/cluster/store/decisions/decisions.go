// Package decisions keeps the scaler's latest decisions.
package decisions

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// A Store keeps the decisions. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	skipped *record.Skipped
}

// New returns the store on a connection.
func New(client redis.UniversalClient, skipped *record.Skipped) *Store {
	return &Store{redis: client, skipped: skipped}
}

const (
	decisionsLife = 7 * 24 * time.Hour
	// MaxKept is how many of the scaler's decisions are kept.
	MaxKept = 100
)

var decideScript = lua.Script(`
	redis.call('ZREMRANGEBYSCORE', KEYS[1], ARGV[1], ARGV[1])
	redis.call('ZADD', KEYS[1], ARGV[1], ARGV[2])
	redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -ARGV[3] - 1)
	redis.call('PEXPIRE', KEYS[1], ARGV[4])
	return 0`)

// Record stores a decision, in place of any with the same Since.
func (s *Store) Record(ctx context.Context, d cluster.Decision) error {
	return decideScript.Run(ctx, s.redis, []string{keys.Decisions}, d.Since.UnixMicro(), record.Encode(d), MaxKept, decisionsLife.Milliseconds()).Err()
}

// Latest returns the scaler's latest decisions, newest first. There are none if no
// scaler has run for a week.
func (s *Store) Latest(ctx context.Context) ([]cluster.Decision, error) {
	records, err := s.redis.ZRevRange(ctx, keys.Decisions, 0, MaxKept-1).Result()
	if err != nil {
		return nil, err
	}
	return record.DecodeAll[cluster.Decision](s.skipped, records), nil
}
