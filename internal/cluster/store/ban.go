package store

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// banKeys are the KEYS of every ban script:
//
//	1 records  hash    player → Ban
//	2 players  sorted  player, by name
//	3 ends     sorted  player by when their ban ends, if it does
func banKeys() []string {
	const tag = prefix + "{bans}:"
	return []string{tag + "records", tag + "players", tag + "ends"}
}

// A Ban keeps a player out.
type Ban struct {
	Player string    `json:"player"`
	Reason string    `json:"reason,omitzero"`
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	Until  time.Time `json:"until,omitzero"` // zero for ever
}

// Holds reports whether a ban has yet to end. A nil one does not hold.
func (b *Ban) Holds() bool { return b != nil && (b.Until.IsZero() || time.Now().Before(b.Until)) }

// Problem words a ban for its player.
func (b *Ban) Problem() *control.Problem {
	what := "you are banned"
	if !b.Until.IsZero() {
		what += " until " + b.Until.UTC().Format("2 January 2006, 15:04 MST")
	}
	return because(control.Banned, what, b.Reason)
}

func because(code control.Code, what, reason string) *control.Problem {
	if reason != "" {
		what += ": " + reason
	}
	return &control.Problem{Code: code, Message: what}
}

const lift = `
	local function lift(...)
		redis.call('ZREM', KEYS[2], ...)
		redis.call('ZREM', KEYS[3], ...)
		return redis.call('HDEL', KEYS[1], ...)
	end`

var banScript = script(lift + `
	local ended = redis.call('ZRANGEBYSCORE', KEYS[3], '-inf', now(), 'LIMIT', 0, 16)
	if #ended > 0 then lift(unpack(ended)) end
	if ARGV[4] == '0' and redis.call('HEXISTS', KEYS[1], ARGV[1]) == 1 then return 0 end
	redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
	redis.call('ZADD', KEYS[2], 0, ARGV[1])
	if ARGV[3] == '0' then redis.call('ZREM', KEYS[3], ARGV[1]) else redis.call('ZADD', KEYS[3], ARGV[3], ARGV[1]) end
	return 1`)

// SetBan stores a ban, and clears away a few that have ended. Unless told to replace
// it, it leaves one that the player has. It reports whether it stored this one.
func (s *Store) SetBan(ctx context.Context, b Ban, replace bool) (bool, error) {
	return banScript.Run(ctx, s.redis, banKeys(), b.Player, encode(b), max(b.Until.UnixMilli(), 0), replace).Bool()
}

var unbanScript = script(lift + ` return lift(ARGV[1])`)

// Unban lifts a player's ban, if they have one.
func (s *Store) Unban(ctx context.Context, player string) error {
	return unbanScript.Run(ctx, s.redis, banKeys(), player).Err()
}

// BanOf returns the ban that holds for a player, or nil.
func (s *Store) BanOf(ctx context.Context, player string) (*Ban, error) {
	text, err := s.redis.HGet(ctx, banKeys()[0], player).Result()
	if err != nil {
		return nil, ignore(err, redis.Nil)
	}
	b, err := decode[*Ban](text)
	if !b.Holds() {
		b = nil
	}
	return b, err
}

var bansScript = script(`
	local players = redis.call('ZRANGEBYLEX', KEYS[2], '(' .. ARGV[1], '+', 'LIMIT', 0, ARGV[2])
	return #players > 0 and redis.call('HMGET', KEYS[1], unpack(players)) or {}`)

// Bans returns the first bans after a player's, by player. Some may have ended.
func (s *Store) Bans(ctx context.Context, after string, limit int) ([]Ban, error) {
	texts, err := bansScript.Run(ctx, s.redis, banKeys(), after, limit).StringSlice()
	if err != nil {
		return nil, err
	}
	return decodeAll[Ban](texts)
}
