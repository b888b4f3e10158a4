package ratings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/cluster/token"
)

// script makes a script that has names for [keys.Ladder]. Its function put stores a player's
// record, and lists them on the leaderboard unless they are hidden.
func script(body string) *redis.Script {
	return lua.Script(`
		local players, board, receipt, hidden, began = unpack(KEYS)
		local function put(player, contender, score)
			redis.call('HSET', players, player, contender)
			if not redis.call('ZSCORE', hidden, player) then redis.call('ZADD', board, score, player) end
		end
	` + body)
}

var removeScript = script(`
	redis.call('ZREM', board, ARGV[1])
	redis.call('ZREM', hidden, ARGV[1])
	return redis.call('HDEL', players, ARGV[1])`)

// Remove takes some players off a ladder.
func (s *Store) Remove(ctx context.Context, ladder string, players ...string) error {
	_, err := lua.Each(ctx, s.redis, removeScript, players, func(player string) lua.Call {
		return lua.Call{Keys: keys.Ladder(ladder, ""), Args: []any{player}}
	})
	return err
}

var editScript = script(`
	local player, was, is, score, show = unpack(ARGV)
	if (redis.call('HGET', players, player) or '') ~= was then return 0 end
	if show == '1' then redis.call('ZREM', hidden, player) end
	if is ~= '' then put(player, is, score) end
	return 1`)

// edit changes some players' records, and tries again for those that a match changes first. change
// reports whether there is anything to store. With show, the players are no longer hidden.
func (s *Store) edit(ctx context.Context, ladder string, players []string, show bool, change func(player string, c *Contender) bool) error {
	for range maxTries {
		found, err := s.Contenders(ctx, ladder, players...)
		if err != nil {
			return err
		}
		edits := make([]lua.Call, len(players))
		for i, c := range found {
			if c.unreadable { // It may be a later release's, so it must not be written over.
				return fmt.Errorf("the rating of %q: %w", players[i], record.ErrUnreadable)
			}
			var is string
			if change(players[i], &c) {
				is = record.Encode(c)
			}
			edits[i] = lua.Call{Keys: keys.Ladder(ladder, ""), Args: []any{players[i], c.stored, is, c.Ordinal(), show}}
		}
		written, err := lua.Bools(lua.Each(ctx, s.redis, editScript, edits, func(edit lua.Call) lua.Call { return edit }))
		players = lua.Refused(players, written)
		if len(players) == 0 || err != nil {
			return err
		}
	}
	return errors.New("the player's rating keeps changing")
}

// Rename changes some players' names on a ladder, and keeps later results from changing them
// back. An empty name lets the next result do so.
func (s *Store) Rename(ctx context.Context, ladder string, names map[string]string) error {
	return s.edit(ctx, ladder, slices.Collect(maps.Keys(names)), false, func(player string, c *Contender) bool {
		c.Renamed = names[player] != ""
		if c.Renamed {
			c.Name = names[player]
		}
		return c.Listed()
	})
}

var hideScript = script(`
	redis.call('ZADD', hidden, ARGV[2], ARGV[1])
	return redis.call('ZREM', board, ARGV[1])`)

// Hide takes some players off a leaderboard, each until a time that is zero for ever. They keep their ratings.
func (s *Store) Hide(ctx context.Context, ladder string, until map[string]time.Time) error {
	_, err := lua.Each(ctx, s.redis, hideScript, slices.Collect(maps.Keys(until)), func(player string) lua.Call {
		end := "+inf"
		if !until[player].IsZero() {
			end = strconv.FormatInt(until[player].UnixMilli(), 10)
		}
		return lua.Call{Keys: keys.Ladder(ladder, ""), Args: []any{player, end}}
	})
	return err
}

// Show puts some players back on a leaderboard, if they are hidden.
func (s *Store) Show(ctx context.Context, ladder string, players ...string) error {
	return s.edit(ctx, ladder, players, true, func(_ string, c *Contender) bool { return c.Listed() })
}

var dueScript = script(`return redis.call('ZRANGEBYSCORE', hidden, '-inf', now(), 'LIMIT', 0, ARGV[1])`)

// DueToShow returns some of the players whose time off a leaderboard is over.
func (s *Store) DueToShow(ctx context.Context, ladder string) ([]string, error) {
	return dueScript.Run(ctx, s.redis, keys.Ladder(ladder, ""), lua.Batch).StringSlice()
}

// Set gives a player a rating. A Sigma of 0 leaves theirs as it is. name is for a player who is not on the ladder yet.
func (s *Store) Set(ctx context.Context, queue, player, name string, r rating.Rating) error {
	if err := s.redis.SAdd(ctx, keys.Ladders, queue).Err(); err != nil {
		return err
	}
	return s.edit(ctx, queue, []string{player}, false, func(_ string, c *Contender) bool {
		c.Name = cmp.Or(c.Name, name)
		c.Rating = rating.Rating{Mu: r.Mu, Sigma: cmp.Or(r.Sigma, c.Sigma)}
		return true
	})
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
