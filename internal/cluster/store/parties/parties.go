// Package parties keeps parties and private rooms.
package parties

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// A Store keeps the parties. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	skipped *record.Skipped
}

// New returns the store on a connection.
func New(client redis.UniversalClient, skipped *record.Skipped) *Store {
	return &Store{redis: client, skipped: skipped}
}

var partyScript = lua.Script(`
	local verb, player, time = ARGV[1], ARGV[2], now()
	local function remove(member)
		redis.call('HDEL', KEYS[2], member)
		redis.call('ZREM', KEYS[3], member)
		redis.call('ZREM', KEYS[4], member)
	end
	for _, member in ipairs(redis.call('ZRANGEBYSCORE', KEYS[4], '-inf', time)) do remove(member) end
	if verb == 'leave' then remove(player) end
	local size, inside = redis.call('ZCARD', KEYS[3]), redis.call('HEXISTS', KEYS[2], player) == 1

	if verb == 'create' and not inside then
		if size > 0 then return {'full'} end
		redis.call('HSET', KEYS[1], 'v', ARGV[5], 'queue', ARGV[6], 'most', ARGV[7])
	elseif size == 0 then
		redis.call('DEL', KEYS[1])
		return {'none'}
	elseif verb == 'renew' and not inside then
		return {'none'}
	elseif verb == 'join' and not inside and size >= tonumber(redis.call('HGET', KEYS[1], 'most')) then
		return {'full'}
	end
	if verb == 'create' or verb == 'join' then
		redis.call('HSET', KEYS[2], player, ARGV[4])
		if not inside then redis.call('ZADD', KEYS[3], redis.call('HINCRBY', KEYS[1], 'count', 1), player) end
	end
	local awayBelow = time + ARGV[3] * 0.75 -- a connection renews its lease long before that
	if verb == 'away' then
		redis.call('ZADD', KEYS[4], 'XX', awayBelow, player)
	elseif verb ~= 'leave' then
		redis.call('ZADD', KEYS[4], time + ARGV[3], player)
	end
	for _, key in ipairs(KEYS) do redis.call('PEXPIRE', key, ARGV[3]) end
	local members = redis.call('HMGET', KEYS[2], unpack(redis.call('ZRANGE', KEYS[3], 0, -1)))
	local reply = {'ok', redis.call('HGET', KEYS[1], 'queue'), tostring(#members), unpack(members)}
	for _, away in ipairs(redis.call('ZRANGEBYSCORE', KEYS[4], '-inf', awayBelow)) do table.insert(reply, away) end
	return reply`)

func (s *Store) onParty(ctx context.Context, code, verb, player string, more ...any) (cluster.Party, error) {
	reply, err := partyScript.Run(ctx, s.redis, keys.Party(code), append([]any{verb, player, cluster.PartyLease.Milliseconds()}, more...)...).StringSlice()
	switch {
	case err != nil:
		return cluster.Party{}, err
	case reply[0] == "none":
		return cluster.Party{}, cluster.ErrNoParty
	case reply[0] == "full":
		return cluster.Party{}, cluster.ErrPartyFull
	}
	end := 3 + lua.Number(reply[2])
	members := record.DecodeAll[cluster.Member](s.skipped, reply[3:end])
	isPlayer := func(m cluster.Member) bool { return m.ID == player }
	if verb != "leave" && verb != "away" && !slices.ContainsFunc(members, isPlayer) {
		return cluster.Party{}, fmt.Errorf("the player's place in party %s: %w", code, record.ErrUnreadable)
	}
	for i, m := range members {
		members[i].Away = slices.Contains(reply[end:], m.ID)
	}
	return cluster.Party{Code: code, Queue: reply[1], Members: members}, nil
}

// Create makes a party for up to so many players, or a private room if
// queue is not empty.
func (s *Store) Create(ctx context.Context, leader cluster.Member, queue string, most int) (p cluster.Party, err error) {
	for range 4 { // a code may be in use
		if p, err = s.onParty(ctx, cluster.NewPartyCode(), "create", leader.ID, record.Encode(leader), record.Format, queue, most); !errors.Is(err, cluster.ErrPartyFull) {
			break
		}
	}
	return p, s.enter(ctx, leader.ID, p, err)
}

// Join adds a player to a party, or changes their data and team in it.
func (s *Store) Join(ctx context.Context, code string, m cluster.Member) (cluster.Party, error) {
	p, err := s.onParty(ctx, code, "join", m.ID, record.Encode(m))
	return p, s.enter(ctx, m.ID, p, err)
}

// enter names a player's party, and takes them out of the one before.
func (s *Store) enter(ctx context.Context, player string, p cluster.Party, err error) error {
	if err != nil {
		return err
	}
	before, err := s.redis.SetArgs(ctx, keys.PartyOf(player), p.Code, redis.SetArgs{TTL: cluster.PartyLease, Get: true}).Result()
	if err == nil && before != p.Code {
		_, err = s.onParty(ctx, before, "leave", player)
	}
	return lua.Ignore(err, redis.Nil, cluster.ErrNoParty)
}

// Renew renews a player's place in their party, and returns it. The error is
// [cluster.ErrNoParty] if they have none.
func (s *Store) Renew(ctx context.Context, player string) (cluster.Party, error) {
	code, err := s.redis.GetEx(ctx, keys.PartyOf(player), cluster.PartyLease).Result()
	if errors.Is(err, redis.Nil) {
		return cluster.Party{}, cluster.ErrNoParty
	}
	if err != nil {
		return cluster.Party{}, err
	}
	return s.onParty(ctx, code, "renew", player)
}

// StepAway notes that a party's member has lost their connection.
func (s *Store) StepAway(ctx context.Context, code, player string) error {
	_, err := s.onParty(ctx, code, "away", player)
	return lua.Ignore(err, cluster.ErrNoParty)
}

// Leave takes a player out of their party, if they have one.
func (s *Store) Leave(ctx context.Context, player string) error {
	code, err := s.redis.GetDel(ctx, keys.PartyOf(player)).Result()
	if err == nil {
		_, err = s.onParty(ctx, code, "leave", player)
	}
	return lua.Ignore(err, redis.Nil, cluster.ErrNoParty)
}
