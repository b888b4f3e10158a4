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

// script makes a script that has names for [scriptKeys].
func script(body string) *redis.Script {
	return lua.Script(`
		local party, members, order, leases, forward, chat = unpack(KEYS)
	` + body)
}

func scriptKeys(code string) []string {
	return append(keys.Party(code), keys.PartyForward(code), keys.PartyChat(code))
}

// partyScript applies a verb to one player's place in a party: create, join, update, renew, away
// or leave. It answers "none" or "full", or else "ok" or "moved" followed by the party's queue and its
// count of chat messages. Three values follow for each member: their record, and 1 or 0 for whether
// they are away and whether they are playing.
var partyScript = script(`
	local verb, player, lease, leaderLease, body, format, queue, maxSize = unpack(ARGV)
	local time = now()
	local function remove(member)
		redis.call('HDEL', members, member)
		redis.call('ZREM', order, member)
		redis.call('ZREM', leases, member)
		redis.call('HDEL', party, 'playing:' .. member)
	end
	-- The leader's deadline is stored like any other, since it also says whether they are away.
	local leader = redis.call('ZRANGE', order, 0, 0)[1]
	for _, member in ipairs(redis.call('ZRANGEBYSCORE', leases, '-inf', time)) do
		local renewed = redis.call('ZSCORE', leases, member) - lease
		if member ~= leader or renewed + leaderLease <= time then remove(member) end
	end
	if verb == 'leave' then remove(player) end
	local size, inside = redis.call('ZCARD', order), redis.call('HEXISTS', members, player) == 1
	local moved = redis.call('EXISTS', forward) == 1

	if verb == 'create' and not inside then
		if size > 0 or moved then return {'full'} end
		redis.call('HSET', party, 'v', format, 'queue', queue, 'most', maxSize)
	elseif size == 0 then
		redis.call('DEL', party, chat)
		return {'none'}
	elseif not inside and (verb == 'renew' or verb == 'update' or (verb == 'join' and moved)) then
		return {'none'}
	elseif verb == 'join' and not inside and size >= tonumber(redis.call('HGET', party, 'most')) then
		return {'full'}
	end
	if verb == 'create' or verb == 'join' or verb == 'update' then
		redis.call('HSET', members, player, body)
		if not inside then redis.call('ZADD', order, redis.call('HINCRBY', party, 'count', 1), player) end
	end
	-- A connection renews its lease often, so a member who has used a quarter of theirs has none.
	local awayBelow = time + lease * 0.75
	if verb == 'away' then
		redis.call('ZADD', leases, 'XX', awayBelow, player)
	elseif verb ~= 'leave' then
		redis.call('ZADD', leases, time + lease, player)
	end
	for _, key in ipairs({party, members, order, leases}) do redis.call('PEXPIRE', key, leaderLease) end

	local ids, playingFields, away = redis.call('ZRANGE', order, 0, -1), {}, {}
	for i, id in ipairs(ids) do playingFields[i] = 'playing:' .. id end
	for _, id in ipairs(redis.call('ZRANGEBYSCORE', leases, '-inf', awayBelow)) do away[id] = true end
	local bodies, playing = redis.call('HMGET', members, unpack(ids)), redis.call('HMGET', party, unpack(playingFields))
	local reply = {moved and 'moved' or 'ok', redis.call('HGET', party, 'queue'), redis.call('HGET', party, 'said') or '0'}
	for i, id in ipairs(ids) do
		table.insert(reply, bodies[i])
		table.insert(reply, away[id] and '1' or '0')
		table.insert(reply, playing[i] or '0')
	end
	return reply`)

func (s *Store) apply(ctx context.Context, code, verb, player string, more ...any) (cluster.Party, error) {
	args := append([]any{verb, player, cluster.PartyLease.Milliseconds(), cluster.LeaderLease.Milliseconds()}, more...)
	reply, err := partyScript.Run(ctx, s.redis, scriptKeys(code), args...).StringSlice()
	switch {
	case err != nil:
		return cluster.Party{}, err
	case reply[0] == "none":
		return cluster.Party{}, cluster.ErrNoParty
	case reply[0] == "full":
		return cluster.Party{}, cluster.ErrPartyFull
	}
	party := cluster.Party{Code: code, Queue: reply[1], Moved: reply[0] == "moved", Said: lua.Number(reply[2])}
	for values := range slices.Chunk(reply[3:], 3) {
		if m, readable := record.DecodeOrSkip[cluster.Member](s.skipped, values[0]); readable {
			m.Away = values[1] == "1"
			m.Playing = values[2] == "1"
			party.Members = append(party.Members, m)
		}
	}
	_, inside := party.Member(player)
	if verb != "leave" && verb != "away" && !inside {
		return cluster.Party{}, fmt.Errorf("the player's place in party %s: %w", code, record.ErrUnreadable)
	}
	return party, nil
}

// Create makes a party for up to maxSize players, or a private room if queue is not empty. Its
// code names a region, unless that is empty.
func (s *Store) Create(ctx context.Context, region string, leader cluster.Member, queue string, maxSize int) (p cluster.Party, err error) {
	for range 4 { // The script answers that the party is full if the code is in use.
		p, err = s.apply(ctx, cluster.NewPartyCode(region), "create", leader.ID, record.Encode(leader), record.Format, queue, maxSize)
		if !errors.Is(err, cluster.ErrPartyFull) {
			break
		}
	}
	if err != nil {
		return p, err
	}
	return p, s.switchParty(ctx, leader.ID, p.Code)
}

// Join adds a player to a party, or changes their data and team in it.
func (s *Store) Join(ctx context.Context, code string, m cluster.Member) (cluster.Party, error) {
	p, err := s.apply(ctx, code, "join", m.ID, record.Encode(m))
	if err != nil {
		return p, err
	}
	return p, s.switchParty(ctx, m.ID, code)
}

// Update replaces a member's record. Unlike [Store.Join], it does not bring back one who has been removed.
func (s *Store) Update(ctx context.Context, code string, m cluster.Member) (cluster.Party, error) {
	return s.apply(ctx, code, "update", m.ID, record.Encode(m))
}

// QueueOf returns the queue of the private room that has a code, or "" if there is none.
func (s *Store) QueueOf(ctx context.Context, code string) (string, error) {
	queue, err := s.redis.HGet(ctx, keys.Party(code)[0], "queue").Result()
	return queue, lua.Ignore(err, redis.Nil)
}

// switchParty records which party a player is in, and takes them out of the one before.
func (s *Store) switchParty(ctx context.Context, player, code string) error {
	before, err := s.redis.SetArgs(ctx, keys.PartyOf(player), code, redis.SetArgs{TTL: cluster.LeaderLease, Get: true}).Result()
	if err == nil && before != code {
		_, err = s.apply(ctx, before, "leave", player)
	}
	return lua.Ignore(err, redis.Nil, cluster.ErrNoParty)
}

// Renew renews a player's place in their party, and returns it. The error is
// [cluster.ErrNoParty] if they have none.
func (s *Store) Renew(ctx context.Context, player string) (cluster.Party, error) {
	code, err := s.redis.GetEx(ctx, keys.PartyOf(player), cluster.LeaderLease).Result()
	if errors.Is(err, redis.Nil) {
		return cluster.Party{}, cluster.ErrNoParty
	}
	if err != nil {
		return cluster.Party{}, err
	}
	return s.apply(ctx, code, "renew", player)
}

// StepAway notes that a party's member has lost their connection.
func (s *Store) StepAway(ctx context.Context, code, player string) error {
	_, err := s.apply(ctx, code, "away", player)
	return lua.Ignore(err, cluster.ErrNoParty)
}

var playingScript = script(`
	local player, playing = unpack(ARGV)
	if redis.call('HEXISTS', members, player) == 1 then redis.call('HSET', party, 'playing:' .. player, playing) end
	return 0`)

// SetPlaying notes whether a party's member has a seat in a match.
func (s *Store) SetPlaying(ctx context.Context, code, player string, playing bool) error {
	return playingScript.Run(ctx, s.redis, scriptKeys(code), player, playing).Err()
}

// Remove takes a player out of one party. If they have since joined another, they stay in that.
func (s *Store) Remove(ctx context.Context, code, player string) error {
	_, err := s.apply(ctx, code, "leave", player)
	return lua.Ignore(err, cluster.ErrNoParty)
}

// Leave takes a player out of their party, if they have one.
func (s *Store) Leave(ctx context.Context, player string) error {
	code, err := s.redis.GetDel(ctx, keys.PartyOf(player)).Result()
	if err == nil {
		_, err = s.apply(ctx, code, "leave", player)
	}
	return lua.Ignore(err, redis.Nil, cluster.ErrNoParty)
}
