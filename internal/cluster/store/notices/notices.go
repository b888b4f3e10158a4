// Package notices keeps the stream of bans, kicks and announcements that every gateway and pod reads.
package notices

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// A Store keeps the notices. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	skipped *record.Skipped

	records redis.UniversalClient // It is nil unless the records store is apart.
	region  string
}

// New returns the store on a connection.
func New(client redis.UniversalClient, skipped *record.Skipped) *Store {
	return &Store{redis: client, skipped: skipped}
}

const (
	// Every gateway and pod reads each notice within a moment, so few need keeping.
	maxNotices = 10_000
	noticeLife = 10 * time.Minute
)

// Post adds notices, each in every region if it is for all of them. This region has them even if the
// others cannot be told.
func (s *Store) Post(ctx context.Context, notices ...cluster.Notice) error {
	if err := s.PostHere(ctx, notices...); err != nil || s.records == nil {
		return err
	}
	shared := slices.DeleteFunc(slices.Clone(notices), func(n cluster.Notice) bool { return !n.IsForAllRegions() })
	if err := post(ctx, s.records, shared, "region", s.region); err != nil {
		return fmt.Errorf("only this region has been told: %w", err)
	}
	return nil
}

// PostHere adds notices to this region's own Redis, and so does not need the records store.
func (s *Store) PostHere(ctx context.Context, notices ...cluster.Notice) error {
	return post(ctx, s.redis, notices)
}

func post(ctx context.Context, client redis.UniversalClient, notices []cluster.Notice, moreFields ...any) error {
	if len(notices) == 0 {
		return nil
	}
	pipe := client.Pipeline()
	for _, n := range notices {
		fields := append([]any{"notice", record.Encode(n)}, moreFields...)
		pipe.XAdd(ctx, &redis.XAddArgs{Stream: keys.Notices, MaxLen: maxNotices, Approx: true, Values: fields})
	}
	pipe.Expire(ctx, keys.Notices, noticeLife)
	_, err := pipe.Exec(ctx)
	return err
}

var nowScript = lua.Script(`return now()`)

// After returns the first of the notices after a mark, and the mark to ask with
// next. An empty mark stands for now.
func (s *Store) After(ctx context.Context, mark string) ([]cluster.Notice, string, error) {
	if mark == "" {
		now, err := nowScript.Run(ctx, s.redis, []string{keys.Notices}).Int64()
		if err != nil {
			return nil, "", err
		}
		mark = strconv.FormatInt(now-1, 10) + "-0"
	}
	entries, err := s.redis.XRangeN(ctx, keys.Notices, "("+mark, "+", lua.Page).Result()
	var notices []cluster.Notice
	for _, entry := range entries {
		text, _ := entry.Values["notice"].(string)
		if n, readable := record.DecodeOrSkip[cluster.Notice](s.skipped, text); readable {
			notices = append(notices, n)
		}
		mark = entry.ID
	}
	return notices, mark, err
}
