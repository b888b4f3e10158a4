package store

import (
	"context"
	"time"

	"github.com/tickyard/tickyard/internal/queue"
)

// ClaimLease is how long a matchmaker has a match to itself before another
// may carry on with it.
const ClaimLease = 2 * time.Second

// A Match is who plays what. It is all that a pod needs to start a room.
type Match struct {
	Room  string      `json:"room"`
	Queue queue.Queue `json:"queue"` // as it was when the match formed
	Seed  uint64      `json:"seed,string"`
	Seats []MatchSeat `json:"seats"`
}

// A MatchSeat is a seat that a match starts with.
type MatchSeat struct {
	Team   int     `json:"team"`
	Ticket *Ticket `json:"ticket,omitzero"` // nil for a bot
}

// scriptArgs returns first, followed by the ids of the match's tickets.
func (m Match) scriptArgs(first ...any) []any {
	for _, seat := range m.Seats {
		if seat.Ticket != nil {
			first = append(first, seat.Ticket.ID)
		}
	}
	return first
}

var claimScript = script(`
	local room = ARGV[1]
	if redis.call('HEXISTS', KEYS[5], room) == 1 then return 1 end
	for i = 4, #ARGV do
		if redis.call('HEXISTS', KEYS[1], ARGV[i]) == 0 then return 0 end
	end
	for i = 4, #ARGV do
		redis.call('HDEL', KEYS[1], ARGV[i])
		redis.call('ZREM', KEYS[2], ARGV[i])
		redis.call('ZREM', KEYS[3], ARGV[i])
		redis.call('HSET', KEYS[4], ARGV[i], room)
	end
	redis.call('HSET', KEYS[5], room, ARGV[2])
	redis.call('ZADD', KEYS[6], now() + ARGV[3], room)
	return 1`)

// Claim takes all of a match's tickets out of their queue, or, if any is no
// longer waiting, none. It reports which.
func (s *Store) Claim(ctx context.Context, m Match) (bool, error) {
	args := m.scriptArgs(m.Room, encode(m), ClaimLease.Milliseconds())
	return claimScript.Run(ctx, s.redis, queueKeys(m.Queue.Name), args...).Bool()
}

var reclaimScript = script(`
	local reply, time = {}, now()
	for _, room in ipairs(redis.call('ZRANGEBYSCORE', KEYS[6], '-inf', time, 'LIMIT', 0, ARGV[1])) do
		redis.call('ZADD', KEYS[6], time + ARGV[2], room)
		table.insert(reply, redis.call('HGET', KEYS[5], room))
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
	for i = 3, #ARGV do redis.call('ZADD', KEYS[3], now() + ARGV[2], ARGV[i]) end
	return 0`)

// Complete ends the queue's part in a match whose players have their seats.
func (s *Store) Complete(ctx context.Context, m Match) error {
	return completeScript.Run(ctx, s.redis, queueKeys(m.Queue.Name), m.scriptArgs(m.Room, TicketLease.Milliseconds())...).Err()
}
