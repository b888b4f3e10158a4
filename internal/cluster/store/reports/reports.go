// Package reports keeps what players have reported about each other, until an operator has seen it.
package reports

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	maxReports = 10_000
	reportLife = 30 * 24 * time.Hour
)

// ErrFull refuses a report. Dropping an old one instead would let a flood of reports hide it.
var ErrFull = errors.New("10,000 reports are waiting; dismiss some with ctl reports dismiss")

// A Store keeps the reports. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	skipped *record.Skipped
}

// New returns the store on a connection.
func New(client redis.UniversalClient, skipped *record.Skipped) *Store {
	return &Store{redis: client, skipped: skipped}
}

var addScript = lua.Script(`
	local index, key = unpack(KEYS)
	local id, report, life, age, most, replace = unpack(ARGV)
	if replace ~= '1' and redis.call('EXISTS', key) == 1 then return 'kept' end
	redis.call('ZREMRANGEBYSCORE', index, '-inf', now() - life)
	if redis.call('ZCARD', index) >= tonumber(most) then return 'full' end
	redis.call('SET', key, report, 'PX', string.format('%d', life - age))
	redis.call('ZADD', index, now() - age, id)
	return 'added'`)

// Add stores a report. It replaces one that the same player made about the same player in the same room.
func (s *Store) Add(ctx context.Context, r control.PlayerReport) error {
	call := addCall(r, 0, true)
	reply, err := addScript.Run(ctx, s.redis, call.Keys, call.Args...).Text()
	if reply == "full" {
		return ErrFull
	}
	return err
}

// Import keeps reports for the rest of their lives, and returns how many. It skips those that are
// already kept, are too old to be, or do not fit.
func (s *Store) Import(ctx context.Context, reports ...control.PlayerReport) (added int, _ error) {
	var calls []lua.Call
	for _, r := range reports {
		if age := max(time.Since(r.At), 0); age <= reportLife-time.Second {
			calls = append(calls, addCall(r, age, false))
		}
	}
	replies, err := lua.Each(ctx, s.redis, addScript, calls, func(call lua.Call) lua.Call { return call })
	for _, reply := range replies {
		if reply.Val() == "added" {
			added++
		}
	}
	return added, err
}

func addCall(r control.PlayerReport, age time.Duration, replace bool) lua.Call {
	r.ID = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q%q%q", r.Room, r.Reporter.ID, r.Reported.ID)))
	return lua.Call{
		Keys: []string{keys.ReportIndex, keys.Report(r.ID)},
		Args: []any{r.ID, record.Encode(r), reportLife.Milliseconds(), age.Milliseconds(), maxReports, replace},
	}
}

// Get returns a report, or nil.
func (s *Store) Get(ctx context.Context, id string) (*control.PlayerReport, error) {
	text, err := s.redis.Get(ctx, keys.Report(id)).Result()
	if err != nil {
		return nil, lua.Ignore(err, redis.Nil)
	}
	return record.Decode[*control.PlayerReport](text)
}

var removeScript = lua.Script(`
	redis.call('ZREM', KEYS[1], ARGV[1])
	return redis.call('DEL', KEYS[2])`)

// Remove deletes a report, if there is one.
func (s *Store) Remove(ctx context.Context, id string) error {
	return removeScript.Run(ctx, s.redis, []string{keys.ReportIndex, keys.Report(id)}, id).Err()
}

// List returns a page of the reports, newest first, after skipping some. A report is nil if it has
// just expired or cannot be read.
func (s *Store) List(ctx context.Context, skip, limit int) ([]*control.PlayerReport, error) {
	ids, err := s.redis.ZRevRange(ctx, keys.ReportIndex, int64(skip), int64(skip+limit-1)).Result()
	if len(ids) == 0 {
		return nil, err
	}
	for i, id := range ids {
		ids[i] = keys.Report(id)
	}
	values, err := s.redis.MGet(ctx, ids...).Result()
	list := make([]*control.PlayerReport, len(values))
	for i, value := range values {
		if text, stored := value.(string); stored {
			list[i], _ = record.DecodeOrSkip[*control.PlayerReport](s.skipped, text)
		}
	}
	return list, err
}
