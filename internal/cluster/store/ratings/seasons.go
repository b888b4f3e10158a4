package ratings

import (
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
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

func (s Season) listing() redis.Z {
	return redis.Z{Score: float64(s.EndedAt.UnixMilli()), Member: s.Ladder()}
}
