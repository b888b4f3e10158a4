// Package results keeps the results of matches, and the lists of those that wait to be recorded
// or delivered.
package results

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Store keeps the results. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	skipped *record.Skipped
}

// New returns the store on a connection.
func New(client redis.UniversalClient, skipped *record.Skipped) *Store {
	return &Store{redis: client, skipped: skipped}
}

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

var reportScript = lua.Script(`
	if redis.call('ZADD', KEYS[1], 'NX', now(), ARGV[1]) == 1 then
		redis.call('HSET', KEYS[2], ARGV[1], ARGV[2])
		redis.call('ZADD', KEYS[3], 0, ARGV[1])
	end
	return 0`)

// Report hands a result to the matchmakers, unless they have had it.
func (s *Store) Report(ctx context.Context, r *control.Result) error {
	return reportScript.Run(ctx, s.redis, keys.Results(), r.ID, record.Encode(r)).Err()
}

var takeScript = lua.Script(`
	local stage, reply, time = KEYS[tonumber(ARGV[1])], {}, now()
	for _, id in ipairs(redis.call('ZRANGEBYSCORE', stage, '-inf', time, 'LIMIT', 0, ARGV[2])) do
		redis.call('ZADD', stage, time + ARGV[3], id)
		table.insert(reply, redis.call('HGET', KEYS[2], id) or '')
	end
	return reply`)

// Take returns up to limit of the results that are due at a stage, and
// keeps them from the other matchmakers for a while.
func (s *Store) Take(ctx context.Context, st Stage, limit int, lease time.Duration) ([]control.Result, error) {
	texts, err := takeScript.Run(ctx, s.redis, keys.Results(), st.index(), limit, lease.Milliseconds()).StringSlice()
	if err != nil {
		return nil, err
	}
	return record.DecodeAll[control.Result](s.skipped, texts), nil
}

var recordedScript = lua.Script(`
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
	text := record.Encode(r)
	if err := s.redis.Set(ctx, keys.Result(r.ID), text, keep).Err(); err != nil {
		return false, err
	}
	if !deliver {
		text = ""
	}
	return recordedScript.Run(ctx, s.redis, keys.Results(), r.ID, text).Bool()
}

var deliveredScript = lua.Script(`
	if ARGV[2] ~= '0' then
		redis.call('ZADD', KEYS[4], 'XX', now() + ARGV[2], ARGV[1])
	elseif redis.call('ZREM', KEYS[4], ARGV[1]) == 1 then
		redis.call('HDEL', KEYS[2], ARGV[1])
	end
	return 0`)

// Redeliver has a result delivered again after a time, or never if that is 0.
func (s *Store) Redeliver(ctx context.Context, id string, after time.Duration) error {
	return deliveredScript.Run(ctx, s.redis, keys.Results(), id, after.Milliseconds()).Err()
}
