package store

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/token"
)

// This file has the ways in which a running room keeps and changes its owner.

// checkpointLife is how long a checkpoint outlasts its last writing.
const checkpointLife = 10 * time.Minute

// OrphanHold is how long the room of a lost pod waits for one of its players.
const OrphanHold = 90 * time.Second

// ServerLost is why such a room is closed.
const ServerLost = "the match's server was lost"

// A Standing is what the directory thinks of a pod's claim to a room.
type Standing int

// The standings.
const (
	Lost    Standing = iota // it has ended, or has a newer owner
	Owned                   // it is the pod's
	Unknown                 // Redis has lost what the pod was told; see [Store.Reassert]
)

// standingOf starts a script whose ARGV begins with an owner. Where Redis is behind
// that owner, the higher epoch wins.
const standingOf = `
	local room, standing = redis.call('HMGET', KEYS[1], 'state', 'epoch', 'token'), 0
	if room[1] ~= 'ended' and room[2] == ARGV[1] and room[3] == ARGV[2] then
		standing = 1
	elseif not room[1] or (room[1] ~= 'ended' and tonumber(room[2]) < tonumber(ARGV[1])) then
		standing = 2
	end`

var checkpointScript = script(standingOf + `
	if standing ~= 1 then return standing end
	if ARGV[3] == '' then redis.call('DEL', KEYS[2]) else redis.call('SET', KEYS[2], ARGV[3], 'PX', ARGV[4]) end
	redis.call('HSET', KEYS[1], 'state', 'running', 'crashes', ARGV[5], 'saved', 1, 'glance', ARGV[6])
	redis.call('HDEL', KEYS[1], 'heir')
	return 1`)

// A Checkpoint is a room's state, as its pod codes it. With none, the last is
// deleted, since to go back that far would be worse than to end.
type Checkpoint struct {
	Room   *Room
	State  []byte
	Glance Glance
}

// Save stores the checkpoints of rooms that are still their pod's, which shows
// that they need no heir, and returns the standing of each.
func (s *Store) Save(ctx context.Context, checkpoints ...Checkpoint) ([]Standing, error) {
	replies, err := each(ctx, s, checkpointScript, checkpoints, func(c Checkpoint) call {
		return call{roomKeys(c.Room.Room), []any{c.Room.Epoch, c.Room.Token, c.State, checkpointLife.Milliseconds(), c.Room.Crashes, encode(c.Glance)}}
	})
	standings := make([]Standing, len(replies))
	for i, reply := range replies {
		n, _ := reply.Int()
		standings[i] = Standing(n)
	}
	return standings, err
}

var standingScript = script(standingOf + ` return standing`)

// Standing returns that of a room's owner, and changes nothing.
func (s *Store) Standing(ctx context.Context, r *Room) (Standing, error) {
	n, err := standingScript.Run(ctx, s.redis, roomKeys(r.Room), r.Epoch, r.Token).Int()
	return Standing(n), err
}

var reassertScript = script(standingOf + `
	if standing == 2 then
		redis.call('DEL', KEYS[1])
		redis.call('HSET', KEYS[1], 'state', 'running', 'epoch', ARGV[1], unpack(ARGV, 3))
	end
	return standing ~= 0 and 1 or 0`)

var reseatScript = script(`
	if redis.call('HEXISTS', KEYS[1], 'room') + redis.call('HEXISTS', KEYS[1], 'ticket') == 0 then
		redis.call('HSET', KEYS[1], 'v', ARGV[1], 'room', ARGV[2], 'seat', ARGV[3])
		redis.call('PERSIST', KEYS[1])
	end
	return 0`)

// Reassert writes a running room and its players' seats back into a directory that
// has lost them, and reports whether the room is then its pod's. holders has the
// player in each seat, or "".
func (s *Store) Reassert(ctx context.Context, r *Room, holders []string) (bool, error) {
	args, seats := append([]any{r.Epoch, r.Token, "v", Format, "restores", r.Restores}, r.fields()...), []int{}
	for seat, player := range holders {
		if player != "" {
			args, seats = append(args, holderField(seat), player), append(seats, seat)
		}
	}
	owned, err := reassertScript.Run(ctx, s.redis, roomKeys(r.Room), args...).Bool()
	if owned {
		_, err = each(ctx, s, reseatScript, seats, func(seat int) call { return call{playerKeys(holders[seat]), []any{Format, r.Room, seat}} })
	}
	return owned, err
}

// Next returns a room as it will be under its next owner, on a pod.
func (r Room) Next(p Pod) *Room {
	r.Site, r.Instance, r.Heir = Site{Owner{r.Epoch + 1, token.NewID()}, Running, p.ID}, p.Instance, ""
	if build, ok := p.Build(r.Queue.Game); ok {
		r.Bundle = build.Bundle // the last pod's may go with it
	}
	return &r
}

var passScript = script(`
	local room = redis.call('HMGET', KEYS[1], 'state', 'token')
	if room[1] ~= 'running' then return 0 end
	for i = 8, #ARGV do
		if room[2] == ARGV[i] then
			redis.call('HSET', KEYS[1], 'epoch', ARGV[1], 'token', ARGV[2], 'pod', ARGV[3], 'instance', ARGV[4],
				'bundle', ARGV[5], 'restores', ARGV[6], 'crashes', ARGV[7])
			redis.call('HDEL', KEYS[1], 'heir')
			return 1
		end
	end
	return room[2] == ARGV[2] and 1 or 0`)

// Pass gives a running room to its [Room.Next] owner, if it is still one of from's,
// and reports whether that owner then has it.
func (s *Store) Pass(ctx context.Context, next *Room, from ...Owner) (bool, error) {
	args := []any{next.Epoch, next.Token, next.Pod, next.Instance, next.Bundle, next.Restores, next.Crashes}
	for _, o := range from {
		args = append(args, o.Token)
	}
	return passScript.Run(ctx, s.redis, roomKeys(next.Room), args...).Bool()
}

var nameHeirScript = script(ifOwned + `
	if room[1] == 'running' then redis.call('HSET', KEYS[1], 'heir', ARGV[3]) end
	return 0`)

// NameHeir notes the pod that has seats for a room whose own has fallen silent.
func (s *Store) NameHeir(ctx context.Context, r *Room, pod string) error {
	return nameHeirScript.Run(ctx, s.redis, roomKeys(r.Room), r.Epoch, r.Token, pod).Err()
}

// ErrNoCheckpoint reports a room that has had checkpoints, and has none now.
var ErrNoCheckpoint = errors.New("its checkpoint is gone")

var loadScript = script(`return redis.call('GET', KEYS[2]) or (redis.call('HEXISTS', KEYS[1], 'saved') == 0 and '')`)

// Load returns a room's checkpoint, which is empty if it has never had one.
func (s *Store) Load(ctx context.Context, room string) ([]byte, error) {
	text, err := loadScript.Run(ctx, s.redis, roomKeys(room)).Text()
	if errors.Is(err, redis.Nil) {
		return nil, ErrNoCheckpoint
	}
	return []byte(text), err
}
