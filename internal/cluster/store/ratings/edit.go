package ratings

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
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

// Remove takes a player off a ladder.
func (s *Store) Remove(ctx context.Context, ladder, player string) error {
	return removeScript.Run(ctx, s.redis, keys.Ladder(ladder, ""), player).Err()
}

var editScript = script(`
	local player, was, is, score, show = unpack(ARGV)
	if (redis.call('HGET', players, player) or '') ~= was then return 0 end
	if show == '1' then redis.call('ZREM', hidden, player) end
	if is ~= '' then put(player, is, score) end
	return 1`)

// edit changes a player's record, and tries again if a match changes it first. change reports
// whether there is anything to store. With show, the player is no longer hidden.
func (s *Store) edit(ctx context.Context, ladder, player string, show bool, change func(*Contender) bool) error {
	for range maxTries {
		found, err := s.Contenders(ctx, ladder, player)
		if err != nil {
			return err
		}
		c, is := found[0], ""
		if c.unreadable { // It may be a later release's, so it must not be written over.
			return fmt.Errorf("the rating of %q: %w", player, record.ErrUnreadable)
		}
		if change(&c) {
			is = string(record.Encode(c))
		}
		written, err := editScript.Run(ctx, s.redis, keys.Ladder(ladder, ""), player, c.stored, is, c.Ordinal(), show).Bool()
		if written || err != nil {
			return err
		}
	}
	return errors.New("the player's rating keeps changing")
}

// Rename changes a player's name on a ladder, and keeps later results from changing it back. An
// empty name lets the next result do so.
func (s *Store) Rename(ctx context.Context, ladder, player, name string) error {
	return s.edit(ctx, ladder, player, false, func(c *Contender) bool {
		c.Renamed = name != ""
		if c.Renamed {
			c.Name = name
		}
		return c.Listed()
	})
}

var hideScript = script(`
	redis.call('ZADD', hidden, ARGV[2], ARGV[1])
	return redis.call('ZREM', board, ARGV[1])`)

// Hide takes a player off a leaderboard, and keeps their rating. until is zero for ever.
func (s *Store) Hide(ctx context.Context, ladder, player string, until time.Time) error {
	end := "+inf"
	if !until.IsZero() {
		end = strconv.FormatInt(until.UnixMilli(), 10)
	}
	return hideScript.Run(ctx, s.redis, keys.Ladder(ladder, ""), player, end).Err()
}

// Show puts a hidden player back on a leaderboard.
func (s *Store) Show(ctx context.Context, ladder, player string) error {
	return s.edit(ctx, ladder, player, true, (*Contender).Listed)
}

var dueScript = script(`return redis.call('ZRANGEBYSCORE', hidden, '-inf', now(), 'LIMIT', 0, ARGV[1])`)

// DueToShow returns some of the players whose time off a leaderboard is over.
func (s *Store) DueToShow(ctx context.Context, ladder string) ([]string, error) {
	return dueScript.Run(ctx, s.redis, keys.Ladder(ladder, ""), lua.Batch).StringSlice()
}
