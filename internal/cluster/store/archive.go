package store

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// This file goes through the lasting records, and takes them in from elsewhere.

// Results returns a page of the results that are kept, newest first, with the place
// of each. It starts after a place, or at the newest. A result that has yet to be
// recorded, or has just lapsed, is nil.
func (s *Store) Results(ctx context.Context, after string, limit int) (results []*control.Result, places []string, err error) {
	at, last, _ := strings.Cut(after, ":")
	by := redis.ZRangeBy{Min: "-inf", Max: "+inf", Count: int64(limit)}
	if after != "" {
		by.Max = strconv.FormatInt(milliseconds(at).Milliseconds(), 10)
	}
	pipe := s.redis.Pipeline()
	var replies []*redis.StringCmd
	for len(replies) == 0 { // results of the same moment may fill whole pages
		rows, err := s.redis.ZRevRangeByScoreWithScores(ctx, resultsKeys()[0], &by).Result()
		if len(rows) == 0 {
			return nil, nil, err
		}
		for _, row := range rows {
			if id, moment := row.Member.(string), strconv.FormatInt(int64(row.Score), 10); moment != at || id < last {
				replies, places = append(replies, pipe.Get(ctx, resultKey(id))), append(places, moment+":"+id)
			}
		}
		by.Offset += by.Count
	}
	_, _ = pipe.Exec(ctx) // each reply has its own error
	results = make([]*control.Result, len(replies))
	for i, reply := range replies {
		if err = reply.Err(); err == nil {
			results[i], err = decode[*control.Result](reply.Val())
		}
		if err = ignore(err, redis.Nil); err != nil {
			return nil, nil, err
		}
	}
	return results, places, nil
}

// AddResult keeps a result for a time after its match ended, without rating or
// announcing it. It reports false if it is already kept, or is too old to be.
func (s *Store) AddResult(ctx context.Context, r control.Result, keep time.Duration) (bool, error) {
	left := min(keep, time.Until(r.EndedAt.Add(keep)))
	if left < time.Second {
		return false, nil
	}
	pipe := s.redis.Pipeline()
	added := pipe.SetNX(ctx, resultKey(r.ID), encode(r), left)
	pipe.ZAddNX(ctx, resultsKeys()[0], redis.Z{Score: float64(r.EndedAt.UnixMilli()), Member: r.ID})
	_, err := pipe.Exec(ctx)
	return added.Val(), err
}

// laddersKey is the set of queues that have ratings, removed ones too.
const laddersKey = prefix + "ladders"

// Ladders returns the queues that have ratings, in order.
func (s *Store) Ladders(ctx context.Context) ([]string, error) {
	queues, err := s.redis.SMembers(ctx, laddersKey).Result()
	slices.Sort(queues)
	return queues, err
}

// ScanLadder returns some of a queue's contenders by player, and the cursor for more,
// which is 0 at the start and at the end. One may be returned twice.
func (s *Store) ScanLadder(ctx context.Context, queue string, cursor uint64, about int) (map[string]Contender, uint64, error) {
	pairs, cursor, err := s.redis.HScan(ctx, ladderKeys(queue, "")[0], cursor, "", int64(about)).Result()
	contenders := map[string]Contender{}
	for pair := range slices.Chunk(pairs, 2) {
		if contenders[pair[0]], err = decode[Contender](pair[1]); err != nil {
			return nil, 0, fmt.Errorf("the rating of %q: %w", pair[0], err)
		}
	}
	return contenders, cursor, err
}

var addContenderScript = script(`
	local was = redis.call('HGET', KEYS[1], ARGV[1])
	if was and cjson.decode(was).value.matches >= tonumber(ARGV[4]) then return 0 end
	redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
	redis.call('ZADD', KEYS[2], ARGV[3], ARGV[1])
	return 1`)

// AddContender puts a player on a ladder, and reports false if they are on it with at
// least as many matches.
func (s *Store) AddContender(ctx context.Context, queue, player string, c Contender) (bool, error) {
	if err := s.redis.SAdd(ctx, laddersKey, queue).Err(); err != nil {
		return false, err
	}
	return addContenderScript.Run(ctx, s.redis, ladderKeys(queue, ""), player, encode(c), c.Ordinal(), c.Matches).Bool()
}
