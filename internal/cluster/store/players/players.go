// Package players keeps the one ticket or seat that each player holds.
package players

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// A Store keeps what players hold. It is safe for concurrent use.
type Store struct {
	redis redis.UniversalClient
}

// New returns the store on a connection.
func New(client redis.UniversalClient) *Store {
	return &Store{redis: client}
}

// holdLife must outlast a ticket's place in its queue.
const holdLife = 2 * cluster.TicketLease

// Held is what a player has, with what only the queues need to know of it.
type Held struct {
	cluster.Holding
	Request string // identifies what the ticket asks for
	Fresh   bool   // the call that returned it made the ticket
}

func readHeld(fields map[string]string, err error) (Held, error) {
	holding := cluster.Holding{
		Ticket: cluster.TicketID(fields["ticket"]), Queue: fields["queue"], Room: fields["room"], Seat: lua.Number(fields["seat"]),
		Asker: fields["asker"],
	}
	held := Held{Holding: holding, Fresh: fields["fresh"] != ""}
	if holding.Room != "" {
		held.SeatTicket = cluster.TicketID(fields["ask"])
	} else {
		held.Request = fields["ask"]
	}
	return held, err
}

// Holding returns what a player has.
func (s *Store) Holding(ctx context.Context, player string) (cluster.Holding, error) {
	held, err := readHeld(lua.Hash(lua.ReadHash.Run(ctx, s.redis, keys.Player(player))))
	return held.Holding, err
}

// maxRequestDelay is how much older than the last one a request may be and still count as
// overtaken by it. A larger difference means that some gateway's clock is wrong.
const maxRequestDelay = 10 * time.Second

// holdScript gives a player a ticket if they have nothing, and returns what they have. The
// asker is empty for a party's other members. A connection that is only renewing changes
// nothing once another connection has asked.
var holdScript = lua.Script(`
	local format, ticket, queue, request, life, asker, isNew, askedAt, maxDelay = unpack(ARGV)
	local lastAsker, lastAskedAt, heldTicket, heldRoom = unpack(redis.call('HMGET', KEYS[1], 'asker', 'asked', 'ticket', 'room'))
	local delay = (lastAskedAt or 0) - askedAt
	local takesOver = isNew == '1' and (delay <= 0 or delay > tonumber(maxDelay))
	local fresh = false
	if asker == '' or takesOver or not lastAsker or lastAsker == asker then
		if asker ~= '' then redis.call('HSET', KEYS[1], 'asker', asker) end
		if takesOver then redis.call('HSET', KEYS[1], 'asked', askedAt) end
		fresh = not heldTicket and not heldRoom
		if fresh then redis.call('HSET', KEYS[1], 'v', format, 'ticket', ticket, 'queue', queue, 'ask', request) end
		if not heldRoom then redis.call('PEXPIRE', KEYS[1], life) end
	end
	local reply = redis.call('HGETALL', KEYS[1])
	if fresh then
		table.insert(reply, 'fresh')
		table.insert(reply, '1')
	end
	return reply`)

// Hold gives a ticket to those of some members who have nothing, and returns what each has.
func (s *Store) Hold(ctx context.Context, t cluster.Ticket, members []cluster.Member, request string, by cluster.Asker) ([]Held, error) {
	replies, err := lua.Each(ctx, s.redis, holdScript, members, func(m cluster.Member) lua.Call {
		args := []any{
			record.Format, string(t.ID), t.Queue, request, holdLife.Milliseconds(),
			by.ID, by.New, max(0, by.At.UnixMilli()), maxRequestDelay.Milliseconds(),
		}
		return lua.Call{Keys: keys.Player(m.ID), Args: args}
	})
	if err != nil {
		return nil, err
	}
	held := make([]Held, len(members))
	for i, reply := range replies {
		held[i], err = readHeld(lua.Hash(reply))
		if err != nil {
			return nil, err
		}
	}
	return held, nil
}

var seatScript = lua.Script(`
	local ticket, room, seat, life = unpack(ARGV)
	if redis.call('HGET', KEYS[1], 'ticket') == ticket then
		redis.call('HDEL', KEYS[1], 'ticket', 'queue')
		redis.call('HSET', KEYS[1], 'room', room, 'seat', seat, 'ask', ticket)
		if life == '0' then redis.call('PERSIST', KEYS[1]) else redis.call('PEXPIRE', KEYS[1], life) end
	end
	return 0`)

// Seat exchanges the tickets that a match's players still hold for their seats.
// A seat in a running room expires unless its pod confirms it, since the pod does not know of it yet.
func (s *Store) Seat(ctx context.Context, m cluster.Match) error {
	var life time.Duration
	if m.Late {
		life = 2 * cluster.LateHold
	}
	_, err := lua.Each(ctx, s.redis, seatScript, m.Seats, func(seat cluster.MatchSeat) lua.Call {
		return lua.Call{Keys: keys.Player(seat.ID), Args: []any{string(seat.Ticket), m.Room, seat.Seat, life.Milliseconds()}}
	})
	return err
}

var confirmScript = lua.Script(`
	if redis.call('HGET', KEYS[1], 'room') == ARGV[1] then redis.call('PERSIST', KEYS[1]) end
	return 0`)

// Confirm keeps the seats of some players who have joined a running room from expiring.
func (s *Store) Confirm(ctx context.Context, room string, players []string) error {
	_, err := lua.Each(ctx, s.redis, confirmScript, players, func(player string) lua.Call { return lua.Call{Keys: keys.Player(player), Args: []any{room}} })
	return err
}

var reseatScript = lua.Script(`
	if redis.call('HEXISTS', KEYS[1], 'room') + redis.call('HEXISTS', KEYS[1], 'ticket') == 0 then
		redis.call('HSET', KEYS[1], 'v', ARGV[1], 'room', ARGV[2], 'seat', ARGV[3])
		redis.call('PERSIST', KEYS[1])
	end
	return 0`)

// Reseat gives their seats back to those of a room's players who have nothing, because Redis
// has lost it. holders has the player in each seat, or "".
func (s *Store) Reseat(ctx context.Context, room string, holders []string) error {
	var seats []int
	for seat, player := range holders {
		if player != "" {
			seats = append(seats, seat)
		}
	}
	_, err := lua.Each(ctx, s.redis, reseatScript, seats, func(seat int) lua.Call {
		return lua.Call{Keys: keys.Player(holders[seat]), Args: []any{record.Format, room, seat}}
	})
	return err
}

var dropScript = lua.Script(`
	local field, value, seatTicket, life = unpack(ARGV)
	local held = redis.call('HMGET', KEYS[1], field, 'ask')
	if held[1] ~= value or (seatTicket ~= '' and held[2] and held[2] ~= seatTicket) then return 0 end
	redis.call('HDEL', KEYS[1], 'ticket', 'queue', 'ask', 'room', 'seat')
	redis.call('PEXPIRE', KEYS[1], life)
	return 0`)

// drop frees those of some players whose key has a value in a field.
func (s *Store) drop(ctx context.Context, players []string, field, value string, seatTicket cluster.TicketID) error {
	_, err := lua.Each(ctx, s.redis, dropScript, players, func(player string) lua.Call {
		return lua.Call{Keys: keys.Player(player), Args: []any{field, value, string(seatTicket), cluster.TicketLease.Milliseconds()}}
	})
	return err
}

// DropTicket frees those of some players who hold a ticket.
func (s *Store) DropTicket(ctx context.Context, ticket cluster.TicketID, players []string) error {
	return s.drop(ctx, players, "ticket", string(ticket), "")
}

// Unseat frees a player to queue again, if their seat is in room and was given for ticket.
// A player who has left the room and been seated in it again therefore keeps the new seat.
// If ticket is empty, or the seat's record names none, any seat in room is freed.
func (s *Store) Unseat(ctx context.Context, room, player string, ticket cluster.TicketID) error {
	return s.drop(ctx, []string{player}, "room", room, ticket)
}

// UnseatAll frees those of some players whose seats are in a room that has ended.
func (s *Store) UnseatAll(ctx context.Context, room string, players []string) error {
	return s.drop(ctx, players, "room", room, "")
}

var forgetScript = lua.Script(`
	if redis.call('HEXISTS', KEYS[1], 'room') + redis.call('HEXISTS', KEYS[1], 'ticket') > 0 then return 0 end
	redis.call('DEL', KEYS[1])
	return 1`)

// Forget deletes what is left of a player who holds nothing, and reports false if they hold something.
func (s *Store) Forget(ctx context.Context, player string) (bool, error) {
	forgotten, err := forgetScript.Run(ctx, s.redis, keys.Player(player)).Bool()
	if !forgotten {
		return false, err
	}
	return true, s.redis.Del(ctx, keys.PartyOf(player)).Err()
}
