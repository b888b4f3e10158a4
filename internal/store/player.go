package store

import (
	"context"
	"strconv"
)

// A player's key is a hash that holds one ticket (ticket, body) or one seat
// (room, seat). Being a single key, it settles every race between gateways and
// matchmakers: whatever else happens, a player is told of one seat.
//
// It also names the connection that asked last (asker), and keeps that for a
// while after the rest has gone, so that an older one cannot queue them again.
func playerKeys(player string) []string { return []string{prefix + "{player:" + player + "}"} }

// A Holding is what a player has: a ticket, a seat, or neither.
type Holding struct {
	Ticket *Ticket
	Room   string
	Seat   int
	Asker  string // the connection that the ticket or the seat is for
}

// An Asker is a connection that wants a match for its player.
type Asker struct {
	ID  string
	New bool // the player has just asked, so it takes over from any other
}

func readHolding(fields map[string]string, err error) (Holding, error) {
	if err != nil || fields["ticket"] == "" {
		seat, _ := strconv.Atoi(fields["seat"])
		return Holding{Room: fields["room"], Seat: seat, Asker: fields["asker"]}, err
	}
	t, err := decode[Ticket](fields["body"])
	return Holding{Ticket: &t, Asker: fields["asker"]}, err
}

var readScript = script(`return redis.call('HGETALL', KEYS[1])`)

// Holding returns what a player has.
func (s *Store) Holding(ctx context.Context, player string) (Holding, error) {
	return readHolding(hash(readScript.Run(ctx, s.redis, playerKeys(player))))
}

var holdScript = script(`
	local held = redis.call('HMGET', KEYS[1], 'asker', 'ticket', 'room')
	if ARGV[6] == '1' or not held[1] or held[1] == ARGV[5] then
		redis.call('HSET', KEYS[1], 'v', ARGV[1], 'asker', ARGV[5])
		if not held[2] and not held[3] then redis.call('HSET', KEYS[1], 'ticket', ARGV[2], 'body', ARGV[3]) end
		if not held[3] then redis.call('PEXPIRE', KEYS[1], ARGV[4]) end
	end
	return redis.call('HGETALL', KEYS[1])`)

// hold gives a player a ticket if they have nothing, and returns what they have.
func (s *Store) hold(ctx context.Context, t Ticket, by Asker) (Holding, error) {
	life := 2 * TicketLease // it must outlast the ticket's place in the queue
	return readHolding(hash(holdScript.Run(ctx, s.redis, playerKeys(t.Player.ID), format, t.ID, encode(t), life.Milliseconds(), by.ID, by.New)))
}

var seatScript = script(`
	if redis.call('HGET', KEYS[1], 'ticket') == ARGV[2] then
		redis.call('HDEL', KEYS[1], 'ticket', 'body')
		redis.call('HSET', KEYS[1], 'v', ARGV[1], 'room', ARGV[3], 'seat', ARGV[4])
		redis.call('PERSIST', KEYS[1])
	end
	return 0`)

// Seat exchanges a player's ticket for a seat, if they still hold it.
func (s *Store) Seat(ctx context.Context, t Ticket, room string, seat int) error {
	return seatScript.Run(ctx, s.redis, playerKeys(t.Player.ID), format, t.ID, room, seat).Err()
}

var dropScript = script(`
	if redis.call('HGET', KEYS[1], ARGV[1]) == ARGV[2] then
		redis.call('HDEL', KEYS[1], 'ticket', 'body', 'room', 'seat')
		redis.call('PEXPIRE', KEYS[1], ARGV[3])
	end
	return 0`)

// Unseat frees a player to queue again, if their seat is in room.
func (s *Store) Unseat(ctx context.Context, player, room string) error {
	return dropScript.Run(ctx, s.redis, playerKeys(player), "room", room, TicketLease.Milliseconds()).Err()
}

func (s *Store) dropTicket(ctx context.Context, t Ticket) error {
	return dropScript.Run(ctx, s.redis, playerKeys(t.Player.ID), "ticket", t.ID, TicketLease.Milliseconds()).Err()
}
