package store

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/control"
)

// TicketLease is how long a ticket keeps its place without being renewed. It is
// also how long a spent ticket is remembered, so that a late renewal cannot
// bring it back.
const TicketLease = 10 * time.Second

// queueKeys are the KEYS of every queue script:
//
//	1 tickets  hash    ticket → Ticket, while it waits
//	2 waiting  sorted  ticket by when it came
//	3 leases   sorted  ticket by deadline, waiting or spent
//	4 spent    hash    ticket → "cancelled", or the room it was matched into
//	5 matches  hash    room → Match, until its players are seated
//	6 claims   sorted  room by the deadline of the matchmaker that has it
func queueKeys(name string) []string {
	tag := prefix + "{queue:" + name + "}:"
	return []string{tag + "tickets", tag + "waiting", tag + "leases", tag + "spent", tag + "matches", tag + "claims"}
}

// A Ticket is one player's request for a match.
type Ticket struct {
	ID     string          `json:"id"`
	Queue  string          `json:"queue"`
	Player control.Player  `json:"player"`
	Data   json.RawMessage `json:"data,omitzero"`

	Waited time.Duration `json:"-"`
}

var enqueueScript = script(`
	local ticket = ARGV[1]
	local fate = redis.call('HGET', KEYS[4], ticket)
	if fate then return fate end
	if redis.call('HSETNX', KEYS[1], ticket, ARGV[2]) == 1 then redis.call('ZADD', KEYS[2], now(), ticket) end
	redis.call('ZADD', KEYS[3], now() + ARGV[3], ticket)
	return 'waiting'`)

// Enqueue queues t unless its player already has a ticket or a seat, renews
// the lease of whichever ticket they have, and returns what they hold. The ID
// of t must be new. It does nothing for an asker that another has replaced.
func (s *Store) Enqueue(ctx context.Context, t Ticket, by Asker) (Holding, error) {
	for range 3 {
		h, err := s.hold(ctx, t, by)
		if err != nil || h.Ticket == nil || h.Asker != by.ID {
			return h, err
		}
		held := *h.Ticket
		fate, err := enqueueScript.Run(ctx, s.redis, queueKeys(held.Queue), held.ID, encode(held), TicketLease.Milliseconds()).Text()
		if err != nil || fate != "cancelled" {
			return h, err
		}
		// Another gateway is halfway through cancelling it, or died there.
		if err := s.dropTicket(ctx, held); err != nil {
			return h, err
		}
	}
	return Holding{}, errors.New("the player's ticket keeps being cancelled")
}

var cancelScript = script(`
	local ticket = ARGV[1]
	local fate = redis.call('HGET', KEYS[4], ticket)
	if fate then return fate == 'cancelled' and 1 or 0 end
	redis.call('HDEL', KEYS[1], ticket)
	redis.call('ZREM', KEYS[2], ticket)
	redis.call('HSET', KEYS[4], ticket, 'cancelled')
	redis.call('ZADD', KEYS[3], now() + ARGV[2], ticket)
	return 1`)

// Cancel withdraws a ticket. It reports false if the ticket is already matched.
func (s *Store) Cancel(ctx context.Context, t Ticket) (bool, error) {
	cancelled, err := cancelScript.Run(ctx, s.redis, queueKeys(t.Queue), t.ID, TicketLease.Milliseconds()).Bool()
	if err != nil || !cancelled {
		return false, err
	}
	return true, s.dropTicket(ctx, t)
}

var waitingScript = script(`
	local time, limit = now(), tonumber(ARGV[1])
	for _, ticket in ipairs(redis.call('ZRANGEBYSCORE', KEYS[3], '-inf', time, 'LIMIT', 0, limit)) do
		redis.call('HDEL', KEYS[1], ticket)
		redis.call('ZREM', KEYS[2], ticket)
		redis.call('ZREM', KEYS[3], ticket)
		redis.call('HDEL', KEYS[4], ticket)
	end
	local reply = {}
	local oldest = redis.call('ZRANGE', KEYS[2], 0, limit - 1, 'WITHSCORES')
	for i = 1, #oldest, 2 do
		table.insert(reply, redis.call('HGET', KEYS[1], oldest[i]))
		table.insert(reply, string.format('%d', time - oldest[i + 1]))
	end
	return reply`)

// Waiting removes lapsed tickets from a queue, and returns up to limit of the
// rest, oldest first.
func (s *Store) Waiting(ctx context.Context, queue string, limit int) ([]Ticket, error) {
	reply, err := waitingScript.Run(ctx, s.redis, queueKeys(queue), limit).StringSlice()
	if err != nil {
		return nil, err
	}
	var tickets []Ticket
	for row := range slices.Chunk(reply, 2) {
		t, err := decode[Ticket](row[0])
		if err != nil {
			return nil, err
		}
		t.Waited = milliseconds(row[1])
		tickets = append(tickets, t)
	}
	return tickets, nil
}
