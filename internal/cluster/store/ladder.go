package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// ratedLife is how long a ladder remembers that it has counted a result.
const ratedLife = 7 * 24 * time.Hour

// ladderKeys are the KEYS of the script that rates a result. A ladder is the
// ratings of one queue.
//
//	1 players    hash    player → Contender
//	2 board      sorted  player by score
//	3 rated:ID   string  the result, with what it changed
func ladderKeys(queue, result string) []string {
	tag := prefix + "{ladder:" + queue + "}:"
	return []string{tag + "players", tag + "board", tag + "rated:" + result}
}

// A Contender is one player's record on a ladder.
type Contender struct {
	Name string `json:"name"`
	rating.Rating
	Matches int `json:"matches"`

	stored string // empty for a newcomer
}

// Public returns the rating as players and studios see it.
func (c Contender) Public() control.Rating {
	return control.Rating{Mu: c.Mu, Sigma: c.Sigma, Score: c.Ordinal()}
}

// Contenders returns some players' records. A newcomer has the first rating.
func (s *Store) Contenders(ctx context.Context, queue string, players ...string) ([]Contender, error) {
	if len(players) == 0 {
		return nil, nil
	}
	texts, err := s.redis.HMGet(ctx, ladderKeys(queue, "")[0], players...).Result()
	contenders := make([]Contender, len(texts))
	for i, value := range texts {
		contenders[i].Rating = rating.New()
		if text, known := value.(string); known && err == nil {
			contenders[i], err = decode[Contender](text)
			contenders[i].stored = text
		}
	}
	return contenders, err
}

var rateScript = script(`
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
	if err := s.redis.SAdd(ctx, laddersKey, r.Queue).Err(); err != nil {
		return r, err
	}
	r.Standings = slices.Clone(r.Standings)
	for range 8 { // another result may change one of them meanwhile
		contenders, err := s.Contenders(ctx, r.Queue, players...)
		if err != nil {
			return r, err
		}
		for i, c := range contenders {
			before[i] = c.Rating
		}
		var changes []any
		for i, after := range rate(r.Standings, before) {
			was, is := contenders[i], Contender{Name: r.Standings[i].Name, Rating: after, Matches: contenders[i].Matches + 1}
			r.Standings[i].Rating = &control.RatingChange{Before: was.Public(), After: is.Public()}
			changes = append(changes, players[i], was.stored, encode(is), is.Ordinal())
		}
		text, err := rateScript.Run(ctx, s.redis, ladderKeys(r.Queue, r.ID), append([]any{encode(r), ratedLife.Milliseconds()}, changes...)...).Text()
		if err != nil {
			return r, err
		}
		if text != "" {
			return decode[control.Result](text)
		}
	}
	return r, errors.New("its players' ratings keep changing")
}

// Leaderboard returns a page of a ladder, and a player's place on it unless
// player is empty.
func (s *Store) Leaderboard(ctx context.Context, queue string, offset, limit int, player string) (control.Leaderboard, error) {
	board, pipe := ladderKeys(queue, "")[1], s.redis.Pipeline()
	listed, total, place := pipe.ZRevRange(ctx, board, int64(offset), int64(offset+limit-1)), pipe.ZCard(ctx, board), pipe.ZRevRank(ctx, board, player)
	_, err := pipe.Exec(ctx)
	if err = ignore(err, redis.Nil); err != nil {
		return control.Leaderboard{}, err
	}
	players := append(listed.Val(), player)
	contenders, err := s.Contenders(ctx, queue, players...)
	page := control.Leaderboard{Items: []control.Ranked{}, Total: int(total.Val())}
	for i, c := range contenders {
		ranked := control.Ranked{Rank: offset + i + 1, Player: control.Player{ID: players[i], Name: c.Name}, Rating: c.Public(), Matches: c.Matches}
		if i < len(players)-1 {
			page.Items = append(page.Items, ranked)
		} else if place.Err() == nil {
			ranked.Rank, page.Player = int(place.Val())+1, &ranked
		}
	}
	return page, err
}
