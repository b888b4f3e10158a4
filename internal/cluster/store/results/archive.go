package results

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// Get returns a result that has been recorded and is still kept, or nil.
func (s *Store) Get(ctx context.Context, id string) (*control.Result, error) {
	text, err := s.redis.Get(ctx, keys.Result(id)).Result()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return record.Decode[*control.Result](text)
}

// List returns a page of the results that are kept, newest first, with the place
// of each. It starts after a place, or at the newest. A result that has yet to be
// recorded, or has just lapsed, is nil.
func (s *Store) List(ctx context.Context, after string, limit int) (results []*control.Result, places []string, err error) {
	at, last, _ := strings.Cut(after, ":")
	by := redis.ZRangeBy{Min: "-inf", Max: "+inf", Count: int64(limit)}
	if after != "" {
		by.Max = strconv.FormatInt(lua.Milliseconds(at).Milliseconds(), 10)
	}
	pipe := s.redis.Pipeline()
	var replies []*redis.StringCmd
	for len(replies) == 0 { // results of the same moment may fill whole pages
		rows, err := s.redis.ZRevRangeByScoreWithScores(ctx, keys.Results()[0], &by).Result()
		if len(rows) == 0 {
			return nil, nil, err
		}
		for _, row := range rows {
			if id, moment := row.Member.(string), strconv.FormatInt(int64(row.Score), 10); moment != at || id < last {
				replies, places = append(replies, pipe.Get(ctx, keys.Result(id))), append(places, moment+":"+id)
			}
		}
		by.Offset += by.Count
	}
	_, _ = pipe.Exec(ctx) // each reply has its own error
	results = make([]*control.Result, len(replies))
	for i, reply := range replies {
		switch text, err := reply.Result(); {
		case err == nil:
			results[i], _ = record.DecodeOrSkip[*control.Result](s.skipped, text)
		case !errors.Is(err, redis.Nil):
			return nil, nil, err
		}
	}
	return results, places, nil
}

// Import keeps a result for a time after its match ended, without rating or
// announcing it. It reports false if it is already kept, or is too old to be.
func (s *Store) Import(ctx context.Context, r control.Result, keep time.Duration) (bool, error) {
	left := min(keep, time.Until(r.EndedAt.Add(keep)))
	if left < time.Second {
		return false, nil
	}
	pipe := s.redis.Pipeline()
	added := pipe.SetNX(ctx, keys.Result(r.ID), record.Encode(r), left)
	pipe.ZAddNX(ctx, keys.Results()[0], redis.Z{Score: float64(r.EndedAt.UnixMilli()), Member: r.ID})
	_, err := pipe.Exec(ctx)
	return added.Val(), err
}

var pruneScript = lua.Script(`
	local old = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', now() - ARGV[1], 'LIMIT', 0, ARGV[2])
	if #old > 0 then redis.call('ZREM', KEYS[1], unpack(old)) end
	return 0`)

// Prune drops some of the results that are older than keep from the index.
func (s *Store) Prune(ctx context.Context, keep time.Duration) error {
	return pruneScript.Run(ctx, s.redis, keys.Results(), keep.Milliseconds(), 4*lua.Batch).Err()
}
