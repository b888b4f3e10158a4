package store

import (
	"context"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	noticesKey = prefix + "notices" // a stream
	// Every gateway and pod reads each notice within a moment, so few need keeping.
	maxNotices = 10_000
	noticeLife = 10 * time.Minute
)

// A Notice is an operator's word to every gateway and pod. It has one of Ban, Unban,
// Kick and Announce.
type Notice struct {
	Ban      *Ban   `json:"ban,omitzero"`
	Unban    bool   `json:"unban,omitzero"`
	Kick     bool   `json:"kick,omitzero"`
	Announce bool   `json:"announce,omitzero"`
	Text     string `json:"text,omitzero"` // the reason, or the announcement
	// Whom it concerns. An announcement with neither is for everybody.
	Player string `json:"player,omitzero"`
	Room   string `json:"room,omitzero"`
}

// Expulsion returns what to tell a player whom a notice takes out of their match or
// queue, or nil if it does not.
func (n Notice) Expulsion() *control.Problem {
	switch {
	case n.Ban != nil:
		return n.Ban.Problem()
	case n.Kick:
		return because(control.Kicked, "an operator has removed you", n.Text)
	}
	return nil
}

// Post adds a notice.
func (s *Store) Post(ctx context.Context, n Notice) error {
	pipe := s.redis.Pipeline()
	pipe.XAdd(ctx, &redis.XAddArgs{Stream: noticesKey, MaxLen: maxNotices, Approx: true, Values: []any{"notice", encode(n)}})
	pipe.Expire(ctx, noticesKey, noticeLife)
	_, err := pipe.Exec(ctx)
	return err
}

// Notices returns the first of the notices after a mark, and the mark to ask with
// next. An empty mark stands for now. Notices of a later format are passed over.
func (s *Store) Notices(ctx context.Context, mark string) ([]Notice, string, error) {
	if mark == "" {
		now, err := nowScript.Run(ctx, s.redis, []string{noticesKey}).Int64()
		if err != nil {
			return nil, "", err
		}
		mark = strconv.FormatInt(now-1, 10) + "-0"
	}
	entries, err := s.redis.XRangeN(ctx, noticesKey, "("+mark, "+", page).Result()
	var notices []Notice
	for _, entry := range entries {
		text, _ := entry.Values["notice"].(string)
		if n, err := decode[Notice](text); err == nil {
			notices = append(notices, n)
		}
		mark = entry.ID
	}
	return notices, mark, err
}

var nowScript = script(`return now()`)
