package store

import (
	"context"
	"time"
)

// A player's key is a hash that holds one ticket (ticket, queue, ask) or one
// seat (room, seat). Being a single key, it settles every race between gateways
// and matchmakers: whatever else happens, a player is told of one seat.
//
// It also names the connection that asked last (asker), and keeps that for a
// while after the rest has gone, so that an older one cannot queue them again.
func playerKeys(player string) []string { return []string{prefix + "{player:" + player + "}"} }

// holdLife must outlast a ticket's place in its queue.
const holdLife = 2 * TicketLease

// A Holding is what a player has: a ticket, a seat, or neither.
type Holding struct {
	Ticket TicketID
	Queue  string // the ticket's
	Room   string
	Seat   int
	Asker  string // the connection that the ticket or the seat is for

	ask   string // what the ticket is for
	fresh bool   // the call that returned it made the ticket
}

func readHolding(fields map[string]string, err error) (Holding, error) {
	return Holding{
		Ticket: TicketID(fields["ticket"]), Queue: fields["queue"], Room: fields["room"], Seat: number(fields["seat"]),
		Asker: fields["asker"], ask: fields["ask"], fresh: fields["fresh"] != "",
	}, err
}

var readScript = script(`return redis.call('HGETALL', KEYS[1])`)

// Holding returns what a player has.
func (s *Store) Holding(ctx context.Context, player string) (Holding, error) {
	return readHolding(hash(readScript.Run(ctx, s.redis, playerKeys(player))))
}

// An Asker is a connection that wants a match for its player.
type Asker struct {
	ID  string
	New bool // the player has just asked, so it takes over from any other
}

// holdScript gives a player a ticket if they have nothing, and returns what they
// have. The asker is empty for a party's other members.
var holdScript = script(`
	local asker, fresh = ARGV[6], false
	local held = redis.call('HMGET', KEYS[1], 'asker', 'ticket', 'room')
	if asker == '' or ARGV[7] == '1' or not held[1] or held[1] == asker then
		if asker ~= '' then redis.call('HSET', KEYS[1], 'asker', asker) end
		fresh = not held[2] and not held[3]
		if fresh then redis.call('HSET', KEYS[1], 'v', ARGV[1], 'ticket', ARGV[2], 'queue', ARGV[3], 'ask', ARGV[4]) end
		if not held[3] then redis.call('PEXPIRE', KEYS[1], ARGV[5]) end
	end
	local reply = redis.call('HGETALL', KEYS[1])
	if fresh then
		table.insert(reply, 'fresh')
		table.insert(reply, '1')
	end
	return reply`)

func (t Ticket) hold(player, ask string, by Asker) call {
	return call{playerKeys(player), []any{Format, string(t.ID), t.Queue, ask, holdLife.Milliseconds(), by.ID, by.New}}
}

var seatScript = script(`
	if redis.call('HGET', KEYS[1], 'ticket') == ARGV[1] then
		redis.call('HDEL', KEYS[1], 'ticket', 'queue', 'ask')
		redis.call('HSET', KEYS[1], 'room', ARGV[2], 'seat', ARGV[3])
		if ARGV[4] == '0' then redis.call('PERSIST', KEYS[1]) else redis.call('PEXPIRE', KEYS[1], ARGV[4]) end
	end
	return 0`)

// Seat exchanges the tickets that a match's players still hold for their seats.
// A late seat lapses unless its pod confirms it, for no pod knows of it yet.
func (s *Store) Seat(ctx context.Context, m Match) error {
	var life time.Duration
	if m.Late {
		life = 2 * LateHold
	}
	_, err := each(ctx, s, seatScript, m.Seats, func(seat MatchSeat) call {
		return call{playerKeys(seat.ID), []any{string(seat.Ticket), m.Room, seat.Seat, life.Milliseconds()}}
	})
	return err
}

var keepScript = script(`
	if redis.call('HGET', KEYS[1], 'room') == ARGV[1] then redis.call('PERSIST', KEYS[1]) end
	return 0`)

var dropScript = script(`
	if redis.call('HGET', KEYS[1], ARGV[1]) == ARGV[2] then
		redis.call('HDEL', KEYS[1], 'ticket', 'queue', 'ask', 'room', 'seat')
		redis.call('PEXPIRE', KEYS[1], ARGV[3])
	end
	return 0`)

// drop frees those of some players whose key has a value in a field.
func (s *Store) drop(ctx context.Context, field, value string, players []string) error {
	_, err := each(ctx, s, dropScript, players, func(player string) call {
		return call{playerKeys(player), []any{field, value, TicketLease.Milliseconds()}}
	})
	return err
}

// Unseat frees players to queue again, if their seats are in room.
func (s *Store) Unseat(ctx context.Context, room string, players ...string) error {
	return s.drop(ctx, "room", room, players)
}
