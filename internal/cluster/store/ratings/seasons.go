package ratings

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/token"
)

// A Season is a queue's ladder that has ended. The season that is being played has no name.
type Season struct {
	Queue   string
	Name    string
	EndedAt time.Time
}

// Ladder returns the name by which the store's other methods reach the season's ratings.
func (s Season) Ladder() string {
	if s.Name == "" {
		return s.Queue
	}
	return s.Queue + keys.SeasonSeparator + s.Name
}

// Why a season cannot end.
var (
	ErrSeasonExists = errors.New("the queue already has a season of that name")
	ErrSeasonEmpty  = errors.New("nobody has a rating in this season yet")
)

// Seasons are in the order in which they ended.
type Seasons []Season

// Of returns the seasons of one queue.
func (all Seasons) Of(queue string) (some Seasons) {
	for _, s := range all {
		if s.Queue == queue {
			some = append(some, s)
		}
	}
	return some
}

// At returns the season that a queue was in at some time.
func (all Seasons) At(queue string, at time.Time) Season {
	for _, s := range all.Of(queue) {
		if s.EndedAt.After(at) {
			return s
		}
	}
	return Season{Queue: queue}
}

// Began returns when a queue's present season began, or zero if it is the first.
func (all Seasons) Began(queue string) (at time.Time) {
	for _, s := range all.Of(queue) {
		at = s.EndedAt
	}
	return at
}

// Seasons returns the seasons that have ended, of all queues.
func (s *Store) Seasons(ctx context.Context) (all Seasons, _ error) {
	rows, err := s.redis.ZRangeWithScores(ctx, keys.Seasons, 0, -1).Result()
	for _, row := range rows {
		queue, name, _ := strings.Cut(row.Member.(string), keys.SeasonSeparator)
		all = append(all, Season{Queue: queue, Name: name, EndedAt: time.UnixMilli(int64(row.Score)).UTC()})
	}
	return all, err
}

// AddSeason lists a season, unless it is listed.
func (s *Store) AddSeason(ctx context.Context, season Season) error {
	return s.redis.ZAddNX(ctx, keys.Seasons, redis.Z{Score: float64(season.EndedAt.UnixMilli()), Member: season.Ladder()}).Err()
}

// The receipt tells a repeat of this call from another with the same name.
var endSeasonScript = lua.Script(`
	local players, board, receipt, hidden, pastPlayers, pastBoard, _, pastHidden = unpack(KEYS)
	if redis.call('EXISTS', receipt) == 1 then return 'ended' end
	if redis.call('EXISTS', pastPlayers) == 1 then return 'exists' end
	if redis.call('EXISTS', players) == 0 then return 'empty' end
	redis.call('SET', receipt, 1, 'PX', ARGV[1])
	redis.call('RENAME', players, pastPlayers)
	if redis.call('EXISTS', board) == 1 then redis.call('RENAME', board, pastBoard) end
	if redis.call('EXISTS', hidden) == 1 then redis.call('ZUNIONSTORE', pastHidden, 1, hidden) end
	return 'ended'`)

// EndSeason keeps a queue's ladder under a season's name, and starts an empty one.
func (s *Store) EndSeason(ctx context.Context, season Season) error {
	// It is listed first, so that no crash leaves ratings that an export or an erasure would miss.
	if err := s.AddSeason(ctx, season); err != nil {
		return err
	}
	scriptKeys := append(keys.Ladder(season.Queue, token.NewID()), keys.Ladder(season.Ladder(), "")...)
	reply, err := endSeasonScript.Run(ctx, s.redis, scriptKeys, recordedLife.Milliseconds()).Text()
	switch reply {
	case "exists":
		return ErrSeasonExists
	case "empty":
		return errors.Join(ErrSeasonEmpty, s.redis.ZRem(ctx, keys.Seasons, season.Ladder()).Err())
	}
	return err
}
