package store

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// PartyLease is how long a member stays in a party without being renewed:
// enough to reload a page.
const PartyLease = 30 * time.Second

// partyKeys are the KEYS of the party script:
//
//	1 party    hash    v, queue, most, count
//	2 members  hash    player → Member
//	3 order    sorted  player by when they joined
//	4 leases   sorted  player by deadline
func partyKeys(code string) []string {
	tag := prefix + "{party:" + code + "}"
	return []string{tag, tag + ":members", tag + ":order", tag + ":leases"}
}

// partyOfKey holds the code of a player's party. A player is in a party only if
// both name each other.
func partyOfKey(player string) string { return playerKeys(player)[0] + ":party" }

// A Party is players who queue together, or who share a private room.
type Party struct {
	Code    string
	Queue   string   // a private room's, or empty
	Members []Member // the leader first
}

// Why a player is not in a party.
var (
	ErrNoParty   = errors.New("there is no such party")
	ErrPartyFull = errors.New("the party is full")
)

var partyScript = script(`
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

func (s *Store) onParty(ctx context.Context, code, verb, player string, more ...any) (Party, error) {
	reply, err := partyScript.Run(ctx, s.redis, partyKeys(code), append([]any{verb, player, PartyLease.Milliseconds()}, more...)...).StringSlice()
	switch {
	case err != nil:
		return Party{}, err
	case reply[0] == "none":
		return Party{}, ErrNoParty
	case reply[0] == "full":
		return Party{}, ErrPartyFull
	}
	end := 3 + number(reply[2])
	members, err := decodeAll[Member](reply[3:end])
	for i, m := range members {
		members[i].Away = slices.Contains(reply[end:], m.ID)
	}
	return Party{code, reply[1], members}, err
}

// A code is six characters that are hard to mistake for each other.
const (
	alphabet   = "23456789ABCDEFGHJKMNPQRSTVWXYZ"
	codeLength = 6
)

// ValidCode reports whether a party could have a code.
func ValidCode(code string) bool {
	return len(code) == codeLength && strings.Trim(code, alphabet) == ""
}

func newCode() string {
	code := make([]byte, codeLength)
	_, _ = rand.Read(code) // it never fails
	for i, b := range code {
		code[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(code)
}

// CreateParty makes a party for up to so many players, or a private room if
// queue is not empty.
func (s *Store) CreateParty(ctx context.Context, leader Member, queue string, most int) (p Party, err error) {
	for range 4 { // a code may be in use
		if p, err = s.onParty(ctx, newCode(), "create", leader.ID, encode(leader), Format, queue, most); !errors.Is(err, ErrPartyFull) {
			break
		}
	}
	return p, s.enter(ctx, leader.ID, p, err)
}

// JoinParty adds a player to a party, or changes their data and team in it.
func (s *Store) JoinParty(ctx context.Context, code string, m Member) (Party, error) {
	p, err := s.onParty(ctx, code, "join", m.ID, encode(m))
	return p, s.enter(ctx, m.ID, p, err)
}

// enter names a player's party, and takes them out of the one before.
func (s *Store) enter(ctx context.Context, player string, p Party, err error) error {
	if err != nil {
		return err
	}
	before, err := s.redis.SetArgs(ctx, partyOfKey(player), p.Code, redis.SetArgs{TTL: PartyLease, Get: true}).Result()
	if err == nil && before != p.Code {
		_, err = s.onParty(ctx, before, "leave", player)
	}
	return ignore(err, redis.Nil, ErrNoParty)
}

// PartyOf renews a player's place in their party, and returns it. The error is
// [ErrNoParty] if they have none.
func (s *Store) PartyOf(ctx context.Context, player string) (Party, error) {
	code, err := s.redis.GetEx(ctx, partyOfKey(player), PartyLease).Result()
	if errors.Is(err, redis.Nil) {
		return Party{}, ErrNoParty
	}
	if err != nil {
		return Party{}, err
	}
	return s.onParty(ctx, code, "renew", player)
}

// StepAway notes that a party's member has lost their connection.
func (s *Store) StepAway(ctx context.Context, code, player string) error {
	_, err := s.onParty(ctx, code, "away", player)
	return ignore(err, ErrNoParty)
}

// LeaveParty takes a player out of their party, if they have one.
func (s *Store) LeaveParty(ctx context.Context, player string) error {
	code, err := s.redis.GetDel(ctx, partyOfKey(player)).Result()
	if err == nil {
		_, err = s.onParty(ctx, code, "leave", player)
	}
	return ignore(err, redis.Nil, ErrNoParty)
}

// ignore returns nil for an error that is one of those expected.
func ignore(err error, expected ...error) error {
	for _, e := range expected {
		if errors.Is(err, e) {
			return nil
		}
	}
	return err
}
