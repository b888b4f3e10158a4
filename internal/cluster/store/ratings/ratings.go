// Package ratings keeps a ladder for each rated queue: its players' ratings and its leaderboard.
package ratings

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/cluster/store/renames"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Store keeps the ladders. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	skipped *record.Skipped
	renames *renames.Store
}

// New returns the store on a connection.
func New(client redis.UniversalClient, skipped *record.Skipped) *Store {
	return &Store{redis: client, skipped: skipped, renames: renames.New(client)}
}

// A Contender is one player's record on a ladder.
type Contender struct {
	Name string `json:"name"`
	rating.Rating
	Matches int `json:"matches"`
	// Renamed says that an operator chose the name, so no result changes it.
	Renamed bool `json:"renamed,omitzero"`

	stored     string // It is empty for a player who is not on the ladder.
	unreadable bool
}

// Listed reports whether the player has a record on the ladder.
func (c Contender) Listed() bool { return c.stored != "" }

// Public returns the rating as players and studios see it.
func (c Contender) Public() control.Rating {
	return control.Rating{Mu: c.Mu, Sigma: c.Sigma, Score: c.Ordinal()}
}

// Contenders returns some players' records. A player who is not on the ladder has the first
// rating, and so does one whose record cannot be read.
func (s *Store) Contenders(ctx context.Context, queue string, players ...string) ([]Contender, error) {
	return s.ContendersLater(ctx, s.redis, queue, players)()
}

// ContendersLater is [Store.Contenders] in a pipeline. Call what it returns after that has run.
func (s *Store) ContendersLater(ctx context.Context, pipe redis.Cmdable, queue string, players []string) func() ([]Contender, error) {
	if len(players) == 0 {
		return func() ([]Contender, error) { return nil, nil }
	}
	reply := pipe.HMGet(ctx, keys.Contenders(queue), players...)
	return func() ([]Contender, error) { return s.decodeContenders(reply.Val()), reply.Err() }
}

func (s *Store) decodeContenders(values []any) []Contender {
	contenders := make([]Contender, len(values))
	for i, value := range values {
		contenders[i].Rating = rating.New()
		text, known := value.(string)
		if !known {
			continue
		}
		c, readable := record.DecodeOrSkip[Contender](s.skipped, text)
		if readable {
			contenders[i] = c
		}
		contenders[i].stored, contenders[i].unreadable = text, !readable
	}
	return contenders
}

// Leaderboard returns a page of a ladder, and a player's place on it unless
// player is empty.
func (s *Store) Leaderboard(ctx context.Context, queue string, offset, limit int, player string) (control.Leaderboard, error) {
	board, pipe := keys.Board(queue), s.redis.Pipeline()
	listed := pipe.ZRevRange(ctx, board, int64(offset), int64(offset+limit-1))
	total := pipe.ZCard(ctx, board)
	place := pipe.ZRevRank(ctx, board, player)
	_, err := pipe.Exec(ctx)
	if lua.Ignore(err, redis.Nil) != nil {
		return control.Leaderboard{}, err
	}
	players := append(listed.Val(), player)
	contenders, err := s.Contenders(ctx, queue, players...)
	page := control.Leaderboard{Items: []control.Ranked{}, Total: int(total.Val())}
	for i, c := range contenders {
		ranked := control.Ranked{Rank: offset + i + 1, Player: control.Player{ID: players[i], Name: c.Name}, Rating: c.Public(), Matches: c.Matches}
		switch {
		case c.unreadable:
		case i < len(players)-1:
			page.Items = append(page.Items, ranked)
		case place.Err() == nil:
			ranked.Rank = int(place.Val()) + 1
			page.Player = &ranked
		}
	}
	return page, err
}

// Ladders returns the queues that have ratings, in order.
func (s *Store) Ladders(ctx context.Context) ([]string, error) {
	queues, err := s.redis.SMembers(ctx, keys.Ladders).Result()
	slices.Sort(queues)
	return queues, err
}

// Scan returns some of a queue's contenders by player, and the cursor for more,
// which is 0 at the start and at the end. One may be returned twice.
func (s *Store) Scan(ctx context.Context, queue string, cursor uint64, about int) (map[string]Contender, uint64, error) {
	pairs, cursor, err := s.redis.HScan(ctx, keys.Contenders(queue), cursor, "", int64(about)).Result()
	contenders := map[string]Contender{}
	for pair := range slices.Chunk(pairs, 2) {
		if c, readable := record.DecodeOrSkip[Contender](s.skipped, pair[1]); readable {
			contenders[pair[0]] = c
		}
	}
	return contenders, cursor, err
}

var addContenderScript = script(`
	local was = redis.call('HGET', players, ARGV[1])
	local readable, newer = pcall(function() return cjson.decode(was).value.matches >= tonumber(ARGV[4]) end)
	if readable and newer then return 0 end
	put(ARGV[1], ARGV[2], ARGV[3])
	return 1`)

// An Entry is a player with their record.
type Entry struct {
	Player string
	Contender
}

// Import puts players on a ladder, and returns how many. It skips those who are on it with at
// least as many matches.
func (s *Store) Import(ctx context.Context, ladder string, entries ...Entry) (int, error) {
	queue, _, _ := strings.Cut(ladder, keys.SeasonSeparator)
	if err := s.redis.SAdd(ctx, keys.Ladders, queue).Err(); err != nil {
		return 0, err
	}
	var players []string
	for _, e := range entries {
		players = append(players, e.Player)
	}
	given, err := s.renames.Get(ctx, players...)
	if err != nil {
		return 0, err
	}
	return lua.Count(lua.Each(ctx, s.redis, addContenderScript, entries, func(e Entry) lua.Call {
		if name := given[e.Player]; name != "" {
			e.Name = name
			e.Renamed = true
		}
		return lua.Call{Keys: keys.Ladder(ladder, ""), Args: []any{e.Player, record.Encode(e.Contender), e.Ordinal(), e.Matches}}
	}))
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
