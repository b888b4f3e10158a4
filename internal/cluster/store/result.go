package store

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// resultsKeys are the KEYS of every results script:
//
//	1 index        sorted  result by when it was reported, while it is kept
//	2 bodies       hash    result → Result, while there is work to do on it
//	3 unrecorded   sorted  result by when a matchmaker should next take it
//	4 undelivered  sorted  likewise, for the webhook
func resultsKeys() []string {
	const tag = prefix + "{results}:"
	return []string{tag + "index", tag + "bodies", tag + string(Unrecorded), tag + string(Undelivered)}
}

func resultKey(id string) string { return prefix + "result:" + id }

// A Stage is a list of results that wait for the same work.
type Stage string

// The stages, in order.
const (
	Unrecorded  Stage = "unrecorded"
	Undelivered Stage = "undelivered"
)

func (st Stage) index() int {
	if st == Unrecorded {
		return 3
	}
	return 4
}

var reportScript = script(`
	if redis.call('ZADD', KEYS[1], 'NX', now(), ARGV[1]) == 1 then
		redis.call('HSET', KEYS[2], ARGV[1], ARGV[2])
		redis.call('ZADD', KEYS[3], 0, ARGV[1])
	end
	return 0`)

// Report hands a result to the matchmakers, unless they have had it.
func (s *Store) Report(ctx context.Context, r *control.Result) error {
	return reportScript.Run(ctx, s.redis, resultsKeys(), r.ID, encode(r)).Err()
}

var takeScript = script(`
	local stage, reply, time = KEYS[tonumber(ARGV[1])], {}, now()
	for _, id in ipairs(redis.call('ZRANGEBYSCORE', stage, '-inf', time, 'LIMIT', 0, ARGV[2])) do
		redis.call('ZADD', stage, time + ARGV[3], id)
		table.insert(reply, redis.call('HGET', KEYS[2], id))
	end
	return reply`)

// TakeResults returns up to limit of the results that are due at a stage, and
// keeps them from the other matchmakers for a while.
func (s *Store) TakeResults(ctx context.Context, st Stage, limit int, lease time.Duration) ([]control.Result, error) {
	texts, err := takeScript.Run(ctx, s.redis, resultsKeys(), st.index(), limit, lease.Milliseconds()).StringSlice()
	if err != nil {
		return nil, err
	}
	return decodeAll[control.Result](texts)
}

var recordedScript = script(`
	if redis.call('ZREM', KEYS[3], ARGV[1]) == 0 then return 0 end
	if ARGV[2] == '' then
		redis.call('HDEL', KEYS[2], ARGV[1])
	else
		redis.call('HSET', KEYS[2], ARGV[1], ARGV[2])
		redis.call('ZADD', KEYS[4], 0, ARGV[1])
	end
	return 1`)

// Record keeps a result readable for a time, and passes it on to be delivered or
// not. It reports whether this call was the one that did so.
func (s *Store) Record(ctx context.Context, r control.Result, keep time.Duration, deliver bool) (bool, error) {
	text := encode(r)
	if err := s.redis.Set(ctx, resultKey(r.ID), text, keep).Err(); err != nil {
		return false, err
	}
	if !deliver {
		text = ""
	}
	return recordedScript.Run(ctx, s.redis, resultsKeys(), r.ID, text).Bool()
}

var deliveredScript = script(`
	if ARGV[2] ~= '0' then
		redis.call('ZADD', KEYS[4], 'XX', now() + ARGV[2], ARGV[1])
	elseif redis.call('ZREM', KEYS[4], ARGV[1]) == 1 then
		redis.call('HDEL', KEYS[2], ARGV[1])
	end
	return 0`)

// Redeliver has a result delivered again after a time, or never if that is 0.
func (s *Store) Redeliver(ctx context.Context, id string, after time.Duration) error {
	return deliveredScript.Run(ctx, s.redis, resultsKeys(), id, after.Milliseconds()).Err()
}

var pruneScript = script(`
	local old = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', now() - ARGV[1], 'LIMIT', 0, ARGV[2])
	if #old > 0 then redis.call('ZREM', KEYS[1], unpack(old)) end
	return 0`)

// PruneResults drops some of the results that are older than keep from the index.
func (s *Store) PruneResults(ctx context.Context, keep time.Duration) error {
	return pruneScript.Run(ctx, s.redis, resultsKeys(), keep.Milliseconds(), 4*sweepBatch).Err()
}

// Result returns a result that has been recorded and is still kept, or nil.
func (s *Store) Result(ctx context.Context, id string) (*control.Result, error) {
	text, err := s.redis.Get(ctx, resultKey(id)).Result()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return decode[*control.Result](text)
}
