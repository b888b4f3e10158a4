package ratings

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

var rateScript = lua.Script(`
	local done = redis.call('GET', KEYS[3])
	if done then return done end
	for i = 3, #ARGV, 4 do
		if (redis.call('HGET', KEYS[1], ARGV[i]) or '') ~= ARGV[i + 1] then return '' end
	end
	for i = 3, #ARGV, 4 do
		redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 2])
		redis.call('ZADD', KEYS[2], ARGV[i + 3], ARGV[i])
	end
	redis.call('SET', KEYS[3], ARGV[1], 'PX', ARGV[2])
	return ARGV[1]`)

// Rate counts a result on its queue's ladder, unless it has been counted, and
// returns it with the changes that it made. rate is given the standings' ratings,
// and returns the new ones.
func (s *Store) Rate(ctx context.Context, r control.Result, rate func([]control.Standing, []rating.Rating) []rating.Rating) (control.Result, error) {
	players, before := make([]string, len(r.Standings)), make([]rating.Rating, len(r.Standings))
	for i, standing := range r.Standings {
		players[i] = standing.Player
	}
	if err := s.redis.SAdd(ctx, keys.Ladders, r.Queue).Err(); err != nil {
		return r, err
	}
	r.Standings = slices.Clone(r.Standings)
	for range 8 { // another result may change one of them meanwhile
		contenders, err := s.Contenders(ctx, r.Queue, players...)
		if err != nil {
			return r, err
		}
		for i, c := range contenders {
			if c.unreadable { // It may be a later release's, so it must not be written over.
				return r, fmt.Errorf("the rating of %q: %w", players[i], record.ErrUnreadable)
			}
			before[i] = c.Rating
		}
		var changes []any
		for i, after := range rate(r.Standings, before) {
			was, is := contenders[i], Contender{Name: r.Standings[i].Name, Rating: after, Matches: contenders[i].Matches + 1}
			r.Standings[i].Rating = &control.RatingChange{Before: was.Public(), After: is.Public()}
			changes = append(changes, players[i], was.stored, record.Encode(is), is.Ordinal())
		}
		text, err := rateScript.Run(ctx, s.redis, keys.Ladder(r.Queue, r.ID), append([]any{record.Encode(r), ratedLife.Milliseconds()}, changes...)...).Text()
		if err != nil {
			return r, err
		}
		if text != "" {
			return record.Decode[control.Result](text)
		}
	}
	return r, errors.New("its players' ratings keep changing")
}
