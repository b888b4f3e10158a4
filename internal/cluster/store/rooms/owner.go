package rooms

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// This file has the ways in which a running room keeps and changes its owner.

// checkpointLife is how long a checkpoint outlasts its last writing.
const checkpointLife = 10 * time.Minute

// ownershipOf starts a script whose ARGV begins with an owner. Where Redis is behind
// that owner, the higher epoch wins.
const ownershipOf = `
	local room, ownership = redis.call('HMGET', KEYS[1], 'state', 'epoch', 'token'), 0
	if room[1] ~= 'ended' and room[2] == ARGV[1] and room[3] == ARGV[2] then
		ownership = 1
	elseif not room[1] or (room[1] ~= 'ended' and tonumber(room[2]) < tonumber(ARGV[1])) then
		ownership = 2
	end`

var checkpointScript = lua.Script(ownershipOf + `
	if ownership ~= 1 then return ownership end
	if ARGV[3] == '' then redis.call('DEL', KEYS[2]) else redis.call('SET', KEYS[2], ARGV[3], 'PX', ARGV[4]) end
	redis.call('HSET', KEYS[1], 'state', 'running', 'crashes', ARGV[5], 'saved', 1, 'glance', ARGV[6])
	redis.call('HDEL', KEYS[1], 'heir')
	return 1`)

// Save stores the checkpoints of rooms that are still their pod's, which shows
// that they need no heir, and returns the ownership of each.
func (s *Store) Save(ctx context.Context, checkpoints ...cluster.Checkpoint) ([]cluster.Ownership, error) {
	replies, err := lua.Each(ctx, s.redis, checkpointScript, checkpoints, func(c cluster.Checkpoint) lua.Call {
		return lua.Call{Keys: keys.Room(c.Room.Room), Args: []any{c.Room.Epoch, c.Room.Token, c.State, checkpointLife.Milliseconds(), c.Room.Crashes, record.Encode(c.Summary)}}
	})
	ownerships := make([]cluster.Ownership, len(replies))
	for i, reply := range replies {
		n, _ := reply.Int()
		ownerships[i] = cluster.Ownership(n)
	}
	return ownerships, err
}

var loadScript = lua.Script(`return redis.call('GET', KEYS[2]) or (redis.call('HEXISTS', KEYS[1], 'saved') == 0 and '')`)

// Load returns a room's checkpoint, which is empty if it has never had one.
func (s *Store) Load(ctx context.Context, room string) ([]byte, error) {
	text, err := loadScript.Run(ctx, s.redis, keys.Room(room)).Text()
	if errors.Is(err, redis.Nil) {
		return nil, cluster.ErrNoCheckpoint
	}
	return []byte(text), err
}

var ownershipScript = lua.Script(ownershipOf + ` return ownership`)

// Ownership says whether a room is still r's owner's, and changes nothing.
func (s *Store) Ownership(ctx context.Context, r *cluster.Room) (cluster.Ownership, error) {
	n, err := ownershipScript.Run(ctx, s.redis, keys.Room(r.Room), r.Epoch, r.Token).Int()
	return cluster.Ownership(n), err
}

var reassertScript = lua.Script(ownershipOf + `
	if ownership == 2 then
		redis.call('DEL', KEYS[1])
		redis.call('HSET', KEYS[1], 'state', 'running', 'epoch', ARGV[1], unpack(ARGV, 3))
	elseif ownership == 1 then
		redis.call('HSET', KEYS[1], 'state', 'running')
	end
	return ownership ~= 0 and 1 or 0`)

// Reassert writes a running room and its players' seats back into a directory that
// has lost them, and reports whether the room is then its pod's. holders has the
// player in each seat, or "".
func (s *Store) Reassert(ctx context.Context, r *cluster.Room, holders []string) (bool, error) {
	args := append([]any{r.Epoch, r.Token, "v", record.Format, "restores", r.Restores}, initialFields(r)...)
	for seat, player := range holders {
		if player != "" {
			args = append(args, holderField(seat), player)
		}
	}
	owned, err := reassertScript.Run(ctx, s.redis, keys.Room(r.Room), args...).Bool()
	if owned {
		err = s.players.Reseat(ctx, r.Room, holders)
	}
	return owned, err
}

var transferScript = lua.Script(`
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

// Transfer gives a running room to its [cluster.Room.Next] owner, if it is still one of from's,
// and reports whether that owner then has it.
func (s *Store) Transfer(ctx context.Context, next *cluster.Room, from ...cluster.Owner) (bool, error) {
	args := []any{next.Epoch, next.Token, next.Pod, next.Instance, next.Bundle, next.Restores, next.Crashes}
	for _, o := range from {
		args = append(args, o.Token)
	}
	return transferScript.Run(ctx, s.redis, keys.Room(next.Room), args...).Bool()
}

var nameHeirScript = lua.Script(`
	local epoch, token, formerHeir, heir = unpack(ARGV)
	local room = redis.call('HMGET', KEYS[1], 'state', 'epoch', 'token', 'heir', 'pod')
	if room[1] ~= 'running' then return 0 end
	if room[2] == epoch and room[3] == token and (room[4] or '') == formerHeir then
		redis.call('HSET', KEYS[1], 'heir', heir)
		return 1
	end
	return (room[4] == heir or room[5] == heir) and 1 or 0`)

// A Succession is a room whose pod is silent, and the pod that has seats for it.
type Succession struct {
	Room *cluster.Room
	Heir string
}

// NameHeirs records the heir of each of some rooms, if the room still has the owner and the
// heir that it was read with. It reports for each whether the room needs those seats, because
// the pod is now its heir or has restored it meanwhile.
func (s *Store) NameHeirs(ctx context.Context, successions []Succession) ([]bool, error) {
	return lua.Bools(lua.Each(ctx, s.redis, nameHeirScript, successions, func(n Succession) lua.Call {
		return lua.Call{Keys: keys.Room(n.Room.Room), Args: []any{n.Room.Epoch, n.Room.Token, n.Room.Heir, n.Heir}}
	}))
}

// NameHeir is [Store.NameHeirs] for one room.
func (s *Store) NameHeir(ctx context.Context, r *cluster.Room, pod string) (bool, error) {
	named, err := s.NameHeirs(ctx, []Succession{{r, pod}})
	return err == nil && named[0], err
}
