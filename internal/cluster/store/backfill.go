package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/queue"
)

// A person joins a running room in three steps. A matchmaker sets a seat aside in
// the room's key (holder:N, late:N for who they are, and due:N for how long). The
// pod reads that when the player arrives. Then the pod writes who is in its seats,
// which settles it. A seat that is not claimed is free again when it falls due.

const (
	// LateHold is how long a seat in a running room waits for its player.
	LateHold = 30 * time.Second
	// OfferLease is how long a room counts as taking people after its pod said so.
	OfferLease = 6 * time.Second
)

// freeSeats defines a function that lists a room's free seats, and says how many
// more people it allows.
const freeSeats = `
	local function free(key)
		local room, seats, time = redis.call('HMGET', key, 'state', 'seats', 'people'), {}, now()
		if not room[1] or room[1] == 'ended' then return seats, 0 end
		for seat = 0, room[2] - 1 do
			local held = redis.call('HMGET', key, 'holder:' .. seat, 'due:' .. seat)
			if not held[1] or (held[2] and tonumber(held[2]) <= time) then table.insert(seats, seat) end
		end
		return seats, room[3] - (room[2] - #seats)
	end`

var offerScript = script(`
	local deadline = now() + ARGV[1]
	for i = 2, #ARGV do redis.call('ZADD', KEYS[7], deadline, ARGV[i]) end
	return 0`)

// Offer tells the matchmakers that some of a queue's rooms take people.
func (s *Store) Offer(ctx context.Context, queue string, rooms ...string) error {
	_, err := each(ctx, s, offerScript, slices.Collect(slices.Chunk(rooms, sweepBatch)), func(rooms []string) call {
		args := []any{OfferLease.Milliseconds()}
		for _, room := range rooms {
			args = append(args, room)
		}
		return call{queueKeys(queue), args}
	})
	return err
}

// Withdraw says that a room no longer does.
func (s *Store) Withdraw(ctx context.Context, queue, room string) error {
	return s.redis.ZRem(ctx, queueKeys(queue)[6], room).Err()
}

// An Opening is a running room that takes people.
type Opening struct {
	Room   string
	Seats  []int // that are free
	Allows int   // how many more people
}

var openingScript = script(freeSeats + `
	local seats, allows = free(KEYS[1])
	local room = redis.call('HMGET', KEYS[1], 'shape', 'build')
	if room[1] ~= ARGV[1] or (ARGV[2] ~= '' and room[2] ~= ARGV[2]) then allows = 0 end
	return {allows, unpack(seats)}`)

// Openings returns the queue's rooms that take people, until they allow so many.
// They are those that match q as it is now, and are of a build unless that is empty.
func (t *Turn) Openings(ctx context.Context, q queue.Queue, build string, people int) (openings []Opening, err error) {
	const atOnce, most = 64, 4096
	s, shape := t.store, q.Shape()
	rooms, err := s.redis.ZRevRange(ctx, queueKeys(t.Queue)[6], 0, int64(min(atOnce+16*people, most)-1)).Result()
	for batch := range slices.Chunk(rooms, atOnce) {
		replies, failure := each(ctx, s, openingScript, batch, func(room string) call { return call{roomKeys(room), []any{shape, build}} })
		for i, reply := range replies {
			numbers, _ := reply.Int64Slice()
			if numbers[0] <= 0 { // its pod offers it again, in case that changes
				failure = errors.Join(failure, s.Withdraw(ctx, t.Queue, batch[i]))
				continue
			}
			o := Opening{Room: batch[i], Allows: int(numbers[0])}
			for _, seat := range numbers[1:] {
				o.Seats = append(o.Seats, int(seat))
			}
			openings, people = append(openings, o), people-o.Allows
		}
		if failure != nil || people <= 0 {
			return openings, failure
		}
	}
	return openings, err
}

var setAsideScript = script(freeSeats + `
	if redis.call('HGET', KEYS[1], 'late:' .. ARGV[2]) == ARGV[4] then return 1 end
	local seats, allows = free(KEYS[1])
	local open = {}
	for _, seat in ipairs(seats) do open[tostring(seat)] = true end
	for i = 2, #ARGV, 3 do
		allows = allows - 1
		if not open[ARGV[i]] or allows < 0 then return 0 end
	end
	local due = string.format('%d', now() + ARGV[1])
	for i = 2, #ARGV, 3 do
		redis.call('HSET', KEYS[1], 'holder:' .. ARGV[i], ARGV[i + 1], 'late:' .. ARGV[i], ARGV[i + 2], 'due:' .. ARGV[i], due)
	end
	return 1`)

// SetAside holds all of a late match's seats in its room, or, if any is taken or
// the room has ended, none. It reports which, for each match.
func (s *Store) SetAside(ctx context.Context, matches ...Match) ([]bool, error) {
	return bools(each(ctx, s, setAsideScript, matches, func(m Match) call {
		args := []any{LateHold.Milliseconds()}
		for _, seat := range m.Seats {
			args = append(args, seat.Seat, seat.ID, encode(seat))
		}
		return call{roomKeys(m.Room), args}
	}))
}

var giveBackScript = script(`
	if redis.call('HGET', KEYS[1], 'late:' .. ARGV[1]) == ARGV[2] then
		redis.call('HDEL', KEYS[1], 'holder:' .. ARGV[1], 'late:' .. ARGV[1], 'due:' .. ARGV[1])
	end
	return 0`)

// GiveBack undoes [Store.SetAside].
func (s *Store) GiveBack(ctx context.Context, room string, seats ...MatchSeat) error {
	_, err := each(ctx, s, giveBackScript, seats, func(seat MatchSeat) call { return call{roomKeys(room), []any{seat.Seat, encode(seat)}} })
	return err
}

var lateScript = script(`
	local held = redis.call('HMGET', KEYS[1], 'late:' .. ARGV[1], 'due:' .. ARGV[1])
	return held[1] and tonumber(held[2]) > now() and held[1]`)

// Latecomer returns who a seat of a running room is set aside for, or nil.
func (s *Store) Latecomer(ctx context.Context, room string, seat int) (*MatchSeat, error) {
	text, err := lateScript.Run(ctx, s.redis, roomKeys(room), seat).Text()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	late, err := decode[MatchSeat](text)
	return &late, err
}

var settleScript = script(ifOwned + `
	if room[1] == 'ended' then return 0 end
	for i = 3, #ARGV do
		local seat = i - 3
		if ARGV[i] ~= '' then
			redis.call('HSET', KEYS[1], 'holder:' .. seat, ARGV[i])
			redis.call('HDEL', KEYS[1], 'late:' .. seat, 'due:' .. seat)
		elseif redis.call('HEXISTS', KEYS[1], 'due:' .. seat) == 0 then
			redis.call('HDEL', KEYS[1], 'holder:' .. seat)
		end
	end
	return 1`)

// Settle records who is in each of a room's seats, with "" for no person. Those
// in arrived came late, and keep their seats from now on.
func (s *Store) Settle(ctx context.Context, r *Room, holders, arrived []string) error {
	args := []any{r.Epoch, r.Token}
	for _, player := range holders {
		args = append(args, player)
	}
	owned, err := settleScript.Run(ctx, s.redis, roomKeys(r.Room), args...).Bool()
	if owned {
		_, err = each(ctx, s, keepScript, arrived, func(player string) call { return call{playerKeys(player), []any{r.Room}} })
	}
	return err
}
