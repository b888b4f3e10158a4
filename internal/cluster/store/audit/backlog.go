package audit

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

const maxBacklog = 10_000

// A Backlog keeps, in a region's own Redis, the changes that were made while the audit log could
// not be reached. It is safe for concurrent use.
type Backlog struct {
	redis   redis.UniversalClient
	skipped *record.Skipped
}

// NewBacklog returns the backlog on a connection.
func NewBacklog(client redis.UniversalClient, skipped *record.Skipped) *Backlog {
	return &Backlog{redis: client, skipped: skipped}
}

var backlogBeginScript = lua.Script(`
	local entries, answer = unpack(KEYS)
	local pending, lease, id, change, limit = unpack(ARGV)
	local earlier = redis.call('GET', answer)
	if earlier and earlier ~= pending then return earlier end
	if redis.call('HLEN', entries) >= tonumber(limit) then return 'full' end
	redis.call('SET', answer, pending, 'PX', lease)
	redis.call('HSET', entries, id, change)
	return 'begun'`)

// Begin is like [Store.Begin], but leaves the change without a number.
func (b *Backlog) Begin(ctx context.Context, key string, c *Change, pending Answer) (*Answer, error) {
	reply, err := backlogBeginScript.Run(ctx, b.redis, keys.AuditBacklog(key),
		record.Encode(pending), changeLease.Milliseconds(), c.ID, record.Encode(c), maxBacklog).Text()
	switch {
	case err != nil || reply == "begun":
		return nil, err
	case reply == "full":
		return nil, errors.New("too many entries are already waiting for the records store")
	}
	return record.Decode[*Answer](reply)
}

// Finish is like [Store.Finish]. It also takes a change that began in the audit log itself.
func (b *Backlog) Finish(ctx context.Context, key string, c Change, a *Answer) error {
	return finish(ctx, b.redis, keys.AuditBacklog(key), c.ID, c, a)
}

// Ship moves the changes to the audit log, oldest first. It leaves those that are still being
// made. Several admins may ship at once.
func (b *Backlog) Ship(ctx context.Context, log *Store) error {
	entries := keys.AuditBacklog("")[0]
	texts, err := b.redis.HVals(ctx, entries).Result()
	changes := slices.DeleteFunc(record.DecodeAll[Change](b.skipped, texts), func(c Change) bool {
		return c.Status == 0 && time.Since(c.At) < changeLease
	})
	if len(changes) == 0 {
		return err
	}
	slices.SortFunc(changes, func(x, y Change) int { return x.At.Compare(y.At) })
	for batch := range slices.Chunk(changes, lua.Batch) {
		if err := log.add(ctx, batch); err != nil {
			return err
		}
		var ids []string
		for _, c := range batch {
			ids = append(ids, c.ID)
		}
		if err := b.redis.HDel(ctx, entries, ids...).Err(); err != nil {
			return err
		}
	}
	return nil
}
