package results

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// MinRemembered is the least age at which a result should be pruned. A result that reaches
// Redis later than its peers were pruned is not counted, so this leaves time for whoever has
// to finish ending a room.
const MinRemembered = cluster.OutcomeLife + 5*time.Minute

// pruneAtOnce is how many results one call of Prune deletes.
const pruneAtOnce = 2 * lua.Batch

// roomOf returns the room in an id of the form ROOM-SUFFIX, which a match has if it may have
// been played twice. The id of an arena player's result has more dashes.
func roomOf(id string) (room string, suffixed bool) {
	room, _, _ = strings.Cut(id, "-")
	random := room[strings.LastIndex(room, "_")+1:] // It may follow a region's name.
	return room, len(random) == token.IDLength && strings.Count(id, "-") == 1
}

// copyUnderRoom has a match's result found by its room's id too, if its own id has a suffix
// and the room has no other result.
func copyUnderRoom(ctx context.Context, client redis.Cmdable, id, text string, keep time.Duration) error {
	room, suffixed := roomOf(id)
	if !suffixed {
		return nil
	}
	return client.SetNX(ctx, keys.Result(room), text, keep).Err()
}

// Get returns a result that has been recorded and is still kept, or nil. The id is the
// result's own or, for the result of a whole match, its room's.
func (s *Store) Get(ctx context.Context, id string) (*control.Result, error) {
	text, err := s.redis.Get(ctx, keys.Result(id)).Result()
	if err != nil {
		return nil, lua.Ignore(err, redis.Nil)
	}
	return record.Decode[*control.Result](text)
}

// List returns a page of the results that are kept, newest first, with the place of each. It
// starts after a place, or at the newest. A result is nil if it has yet to be recorded, has
// just expired or cannot be read.
func (s *Store) List(ctx context.Context, after string, limit int) (results []*control.Result, places []string, err error) {
	ids, places, err := s.readIndex(ctx, after, limit)
	if len(ids) == 0 {
		return nil, nil, err
	}
	pipe, replies := s.redis.Pipeline(), make([]*redis.StringCmd, len(ids))
	for i, id := range ids {
		replies[i] = pipe.Get(ctx, keys.Result(id))
	}
	_, _ = pipe.Exec(ctx) // Each reply has its own error.
	results = make([]*control.Result, len(ids))
	for i, reply := range replies {
		text, err := reply.Result()
		if errors.Is(err, redis.Nil) {
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		result, readable := record.DecodeOrSkip[control.Result](s.skipped, text)
		if readable && result.ID == ids[i] { // A copy under a room's id is listed under its own.
			results[i] = &result
		}
	}
	return results, places, nil
}

// readIndex returns the ids that follow a place in the index, with their own places. A place
// is the millisecond of a report, a colon and the id.
func (s *Store) readIndex(ctx context.Context, after string, limit int) (ids, places []string, err error) {
	afterMoment, afterID, _ := strings.Cut(after, ":")
	by := redis.ZRangeBy{Min: "-inf", Max: "+inf", Count: int64(limit)}
	if after != "" {
		by.Max = strconv.FormatInt(lua.Milliseconds(afterMoment).Milliseconds(), 10)
	}
	for len(ids) == 0 { // Results of the same moment that have been listed may fill whole pages.
		rows, err := s.redis.ZRevRangeByScoreWithScores(ctx, keys.ResultIndex, &by).Result()
		if len(rows) == 0 {
			return nil, nil, err
		}
		for _, row := range rows {
			id, moment := row.Member.(string), strconv.FormatInt(int64(row.Score), 10)
			if moment != afterMoment || id < afterID {
				ids = append(ids, id)
				places = append(places, moment+":"+id)
			}
		}
		by.Offset += by.Count
	}
	return ids, places, nil
}

// Import keeps results for a time after their matches ended, without rating or announcing them,
// and returns how many. It skips those that are already kept, or are too old to be.
func (s *Store) Import(ctx context.Context, keep time.Duration, results ...control.Result) (added int, _ error) {
	pipe := s.redis.Pipeline()
	var replies []*redis.BoolCmd
	for _, r := range results {
		left := min(keep, time.Until(r.EndedAt.Add(keep)))
		if left < time.Second {
			continue
		}
		text := record.Encode(r)
		replies = append(replies, pipe.SetNX(ctx, keys.Result(r.ID), text, left))
		_ = copyUnderRoom(ctx, pipe, r.ID, text, left) // Exec returns its error.
		pipe.ZAddNX(ctx, keys.ResultIndex, redis.Z{Score: float64(r.EndedAt.UnixMilli()), Member: r.ID})
	}
	_, err := pipe.Exec(ctx)
	for _, reply := range replies {
		if reply.Val() {
			added++
		}
	}
	return added, err
}

var oldScript = script(`return redis.call('ZRANGEBYSCORE', index, '-inf', now() - ARGV[1], 'LIMIT', 0, ARGV[2])`)

// A Redis that is full refuses a script only if its first write can take memory, so this
// one starts by deleting.
var forgetScript = script(`
	local newest = redis.call('ZSCORE', index, ARGV[#ARGV])
	redis.call('ZREM', index, unpack(ARGV))
	if newest and tonumber(newest) > tonumber(redis.call('HGET', progress, 'pruned') or 0) then
		redis.call('HSET', progress, 'pruned', newest)
		keepProgress()
	end
	return 0`)

// Prune deletes some of the results that were reported more than keep ago, and reports
// whether there may be more. It works when Redis is full.
func (s *Store) Prune(ctx context.Context, keep time.Duration) (more bool, err error) {
	ids, err := oldScript.Run(ctx, s.redis, keys.Results(), keep.Milliseconds(), pruneAtOnce).StringSlice()
	if len(ids) == 0 {
		return false, err
	}
	pipe, args := s.redis.Pipeline(), make([]any, len(ids))
	for i, id := range ids {
		args[i] = id
		pipe.Del(ctx, keys.Result(id))
		if room, suffixed := roomOf(id); suffixed {
			pipe.Del(ctx, keys.Result(room))
		}
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return false, err
	}
	err = forgetScript.Run(ctx, s.redis, keys.Results(), args...).Err()
	return err == nil && len(ids) == pruneAtOnce, err
}
