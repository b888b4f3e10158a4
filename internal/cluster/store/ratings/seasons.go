package ratings

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Season is one of a queue's ladders. The season that is being played has no name and no end.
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

// Names returns the name of each season.
func (all Seasons) Names() (names []string) {
	for _, s := range all {
		names = append(names, s.Name)
	}
	return names
}

// Began returns when a queue's present season began, or zero if it is the first.
func (all Seasons) Began(queue string) (at time.Time) {
	for _, s := range all.Of(queue) {
		at = s.EndedAt
	}
	return at
}

// PastSeasons returns the seasons that have ended, of all queues.
func (s *Store) PastSeasons(ctx context.Context) (all Seasons, _ error) {
	rows, err := s.redis.ZRangeWithScores(ctx, keys.Seasons, 0, -1).Result()
	for _, row := range rows {
		queue, name, _ := strings.Cut(row.Member.(string), keys.SeasonSeparator)
		all = append(all, Season{Queue: queue, Name: name, EndedAt: time.UnixMilli(int64(row.Score)).UTC()})
	}
	return all, err
}

// PresentSeasons returns the season that is being played in each queue that has had ratings.
func (s *Store) PresentSeasons(ctx context.Context) (all Seasons, _ error) {
	queues, err := s.Ladders(ctx)
	for _, queue := range queues {
		all = append(all, Season{Queue: queue})
	}
	return all, err
}

// AllSeasons returns the present seasons, and then the past ones.
func (s *Store) AllSeasons(ctx context.Context) (Seasons, error) {
	present, err := s.PresentSeasons(ctx)
	if err != nil {
		return nil, err
	}
	past, err := s.PastSeasons(ctx)
	return append(present, past...), err
}

// ladderOf returns the ladder of the season in which a result ended.
func (s *Store) ladderOf(ctx context.Context, r control.Result) (string, error) {
	all, err := s.PastSeasons(ctx)
	for _, season := range all.Of(r.Queue) {
		if season.EndedAt.After(r.EndedAt) {
			return season.Ladder(), nil
		}
	}
	return r.Queue, err
}

func (s Season) listing() redis.Z {
	return redis.Z{Score: float64(s.EndedAt.UnixMilli()), Member: s.Ladder()}
}

// ImportSeason lists a season that ended elsewhere, unless it is listed.
func (s *Store) ImportSeason(ctx context.Context, season Season) error {
	return s.redis.ZAddNX(ctx, keys.Seasons, season.listing()).Err()
}

// The KEYS of the past season's ladder follow those of the present one. The receipt tells a repeat
// of this call from another with the same name.
var endSeasonScript = script(`
	local pastPlayers, pastBoard, _, pastHidden = unpack(KEYS, 6)
	local receiptLife, endedAt = unpack(ARGV)
	if redis.call('EXISTS', receipt) == 1 then return 'ended' end
	if redis.call('EXISTS', pastPlayers) == 1 then return 'exists' end
	if redis.call('EXISTS', players) == 0 then return 'empty' end
	redis.call('SET', receipt, 1, 'PX', receiptLife)
	redis.call('SET', began, endedAt)
	redis.call('RENAME', players, pastPlayers)
	if redis.call('EXISTS', board) == 1 then redis.call('RENAME', board, pastBoard) end
	if redis.call('EXISTS', hidden) == 1 then redis.call('ZUNIONSTORE', pastHidden, 1, hidden) end
	return 'ended'`)

// EndSeason keeps a queue's ladder under a season's name, and starts an empty one. If it fails half
// way, calling it again with the same name finishes the job.
func (s *Store) EndSeason(ctx context.Context, season Season) error {
	exists, err := s.redis.Exists(ctx, keys.Contenders(season.Ladder())).Result()
	if err != nil || exists == 1 {
		return cmp.Or(err, ErrSeasonExists)
	}
	// It is listed first, so that no crash leaves ratings that an export or an erasure would miss.
	if err := s.redis.ZAdd(ctx, keys.Seasons, season.listing()).Err(); err != nil {
		return err
	}
	scriptKeys := append(keys.Ladder(season.Queue, token.NewID()), keys.Ladder(season.Ladder(), "")...)
	reply, err := endSeasonScript.Run(ctx, s.redis, scriptKeys, recordedLife.Milliseconds(), season.EndedAt.UnixMilli()).Text()
	switch reply {
	case "exists":
		return ErrSeasonExists
	case "empty":
		return cmp.Or(s.redis.ZRem(ctx, keys.Seasons, season.Ladder()).Err(), ErrSeasonEmpty)
	}
	return err
}
