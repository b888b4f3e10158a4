package store

import (
	"context"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/queue"
)

// ClaimLease is how long a matchmaker has a match to itself before another
// may carry on with it.
const ClaimLease = 2 * time.Second

// A Match is who plays what. It is all that a pod needs to start a room.
type Match struct {
	ID    string      `json:"id"` // the room's, unless it is Late
	Room  string      `json:"room"`
	Late  bool        `json:"late,omitzero"` // its players join a room that is running
	Queue queue.Queue `json:"queue"`         // as it was when the match formed
	Seed  uint64      `json:"seed,string"`
	Seats []MatchSeat `json:"seats"` // of its people
}

// A MatchSeat is a seat that has been found for a player.
type MatchSeat struct {
	Seat   int      `json:"seat"`
	Ticket TicketID `json:"ticket"`
	Member
}

// scriptArgs returns first, followed by the ids of the match's tickets. A party's
// is repeated, which does no harm.
func (m Match) scriptArgs(first ...any) []any {
	for _, seat := range m.Seats {
		first = append(first, string(seat.Ticket))
	}
	return first
}

var claimScript = script(`
	local match, tickets = ARGV[1], {unpack(ARGV, 5)}
	if redis.call('HEXISTS', KEYS[5], match) == 1 then return 1 end
	for _, ticket in ipairs(tickets) do
		if redis.call('HEXISTS', KEYS[1], ticket) == 0 then return 0 end
	end
	redis.call('HDEL', KEYS[1], unpack(tickets))
	redis.call('ZREM', KEYS[2], unpack(tickets))
	redis.call('ZREM', KEYS[3], unpack(tickets))
	for _, ticket in ipairs(tickets) do redis.call('HSET', KEYS[4], ticket, ARGV[2]) end
	redis.call('HSET', KEYS[5], match, ARGV[3])
	redis.call('ZADD', KEYS[6], now() + ARGV[4], match)
	return 1`)

// Claim takes all of a match's tickets out of their queue, or, if any is no
// longer waiting, none. It reports which, for each match.
func (s *Store) Claim(ctx context.Context, matches ...Match) ([]bool, error) {
	return bools(each(ctx, s, claimScript, matches, func(m Match) call {
		return call{queueKeys(m.Queue.Name), m.scriptArgs(m.ID, m.Room, encode(m), ClaimLease.Milliseconds())}
	}))
}

var reclaimScript = script(`
	local reply, time = {}, now()
	for _, match in ipairs(redis.call('ZRANGEBYSCORE', KEYS[6], '-inf', time, 'LIMIT', 0, ARGV[1])) do
		redis.call('ZADD', KEYS[6], time + ARGV[2], match)
		table.insert(reply, redis.call('HGET', KEYS[5], match))
	end
	return reply`)

// Reclaim takes over up to limit of a queue's matches whose claims have lapsed.
func (s *Store) Reclaim(ctx context.Context, queue string, limit int) ([]Match, error) {
	texts, err := reclaimScript.Run(ctx, s.redis, queueKeys(queue), limit, ClaimLease.Milliseconds()).StringSlice()
	if err != nil {
		return nil, err
	}
	return decodeAll[Match](texts)
}

var completeScript = script(`
	if redis.call('HDEL', KEYS[5], ARGV[1]) == 0 then return 0 end
	redis.call('ZREM', KEYS[6], ARGV[1])
	local deadline = now() + ARGV[2]
	for i = 3, #ARGV do redis.call('ZADD', KEYS[3], deadline, ARGV[i]) end
	return 0`)

// Complete ends the queue's part in a match whose players have their seats.
func (s *Store) Complete(ctx context.Context, m Match) error {
	return completeScript.Run(ctx, s.redis, queueKeys(m.Queue.Name), m.scriptArgs(m.ID, TicketLease.Milliseconds())...).Err()
}
