package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/queue"
)

// PodLease is how long a pod counts as alive after a heartbeat.
const PodLease = 3 * time.Second

const fleetTag = prefix + "{fleet}:"

// fleetKeys are the KEYS of every fleet script:
//
//	1 pods       hash    pod → Pod, as it registered
//	2 instances  hash    pod → the process that holds its lease
//	3 leases     sorted  pod by deadline
//	4 used       hash    pod → the sum of its ledger
//	5 ledger     hash    room → seats, for one pod
//	6 starts     hash    pod → when its process first reported
//	7 drains     hash    pod → the process that was told to drain
//	8 rooms      sorted  "ROOM POD" for each entry of each ledger, by name
//	9 states     hash    pod → its PodState
//	10 edition   string  changes whenever a pod registers or is forgotten
func fleetKeys(pod string) []string {
	return []string{
		fleetTag + "pods", fleetTag + "instances", fleetTag + "leases", fleetTag + "used", fleetTag + "ledger:" + pod,
		fleetTag + "starts", fleetTag + "drains", fleetTag + "rooms", fleetTag + "states", fleetTag + "edition",
	}
}

// A Pod is one roomd as it describes itself.
type Pod struct {
	ID       string  `json:"id"`
	Instance string  `json:"instance"` // differs each time the process starts
	Address  string  `json:"address"`  // where gateways reach it
	MaxSeats int     `json:"max_seats"`
	Builds   []Build `json:"builds"`
	PodState `json:"-"`

	Used   int           `json:"-"` // seats reserved
	Age    time.Duration `json:"-"` // of its process
	Lapsed time.Duration `json:"-"` // since its lease ended; negative while it lasts
}

// A PodState is what each of a pod's heartbeats says.
type PodState struct {
	// It takes no rooms while it is either of these.
	Draining   bool `json:"draining,omitzero"`
	Overloaded bool `json:"overloaded,omitzero"`
	Load       Load `json:"load,omitzero"`
}

// A Load is what a pod had to do since its heartbeat before.
type Load struct {
	Rooms   int           `json:"rooms"`
	Players int           `json:"players"`     // people with a link
	Relayed int           `json:"relayed"`     // those of them who play through a gateway
	Tick    time.Duration `json:"tick_ns"`     // the mean turn of its busiest loop, which steps all of its rooms
	Slowest time.Duration `json:"slowest_ns"`  // the longest turn
	Late    time.Duration `json:"lateness_ns"` // and the latest start of one
}

// Live reports whether the pod's lease still held when it was read.
func (p Pod) Live() bool { return p.Lapsed < 0 }

// A Build is a game as one pod runs it.
type Build struct {
	queue.Rules
	Bundle string `json:"bundle"` // the hash of its client files
}

// Build returns the pod's build of a game.
func (p Pod) Build(game string) (Build, bool) {
	i := slices.IndexFunc(p.Builds, func(b Build) bool { return b.Game == game })
	if i < 0 {
		return Build{}, false
	}
	return p.Builds[i], true
}

// NewestBuild returns the build of a game on the live pod that started last.
func NewestBuild(pods []Pod, game string) (newest Build, found bool) {
	var age time.Duration
	for _, pod := range pods {
		if build, ok := pod.Build(game); ok && pod.Live() && (!found || pod.Age < age) {
			newest, found, age = build, true, pod.Age
		}
	}
	return newest, found
}

// ErrPodTaken reports that a live process already has a pod's id.
var ErrPodTaken = errors.New("another live roomd has this id")

var heartbeatScript = script(`
	local pod, instance = ARGV[1], ARGV[2]
	local deadline = redis.call('ZSCORE', KEYS[3], pod)
	if deadline and tonumber(deadline) > now() and redis.call('HGET', KEYS[2], pod) ~= instance then
		return {'taken'}
	end
	if redis.call('HGET', KEYS[2], pod) ~= instance then
		redis.call('HSET', KEYS[1], pod, ARGV[3])
		redis.call('HSET', KEYS[2], pod, instance)
		redis.call('HSET', KEYS[6], pod, string.format('%d', now()))
		redis.call('SET', KEYS[10], string.format('%d +%s %s', now(), pod, instance))
	end
	redis.call('HSET', KEYS[9], pod, ARGV[5])
	redis.call('ZADD', KEYS[3], now() + ARGV[4], pod)
	local reply = redis.call('HKEYS', KEYS[5])
	local drain = redis.call('HMGET', KEYS[7], pod, pod .. ' spare')
	table.insert(reply, 1, drain[2] == instance and 'spare' or drain[1] == instance and 'drain' or 'ok')
	return reply`)

// Orders are what a pod learns at each heartbeat, without NATS.
type Orders struct {
	Ledger []string // the rooms that have seats reserved on it
	Drain  bool
	Spare  bool // the drain is the scaler's, and has no deadline
}

// Heartbeat renews a pod's lease.
func (s *Store) Heartbeat(ctx context.Context, p Pod) (Orders, error) {
	reply, err := heartbeatScript.Run(ctx, s.redis, fleetKeys(p.ID), p.ID, p.Instance, encode(p), PodLease.Milliseconds(), encode(p.PodState)).StringSlice()
	if err != nil {
		return Orders{}, err
	}
	if reply[0] == "taken" {
		return Orders{}, ErrPodTaken
	}
	return Orders{reply[1:], reply[0] != "ok", reply[0] == "spare"}, nil
}

var drainScript = script(`
	local instance = redis.call('HGET', KEYS[2], ARGV[1])
	if not instance then return 0 end
	redis.call('HDEL', KEYS[7], ARGV[1] .. ' spare')
	if ARGV[2] == '1' then redis.call('HSET', KEYS[7], ARGV[1], instance) else redis.call('HDEL', KEYS[7], ARGV[1]) end
	return 1`)

// Drain tells a pod to move its rooms away and take no more, or to stop doing so.
// The order lasts as long as the pod's process. It reports whether there is such
// a pod.
func (s *Store) Drain(ctx context.Context, pod string, drain bool) (bool, error) {
	return drainScript.Run(ctx, s.redis, fleetKeys(pod), pod, drain).Bool()
}

var enterScript = script(`
	if redis.call('HSETNX', KEYS[5], ARGV[2], ARGV[3]) == 1 then redis.call('HINCRBY', KEYS[4], ARGV[1], ARGV[3]) end
	redis.call('ZADD', KEYS[8], 0, ARGV[2] .. ' ' .. ARGV[1])
	return 0`)

// Enter puts a room that a pod is running back in its ledger, room or no room.
func (s *Store) Enter(ctx context.Context, pod string, m Match) error {
	return enterScript.Run(ctx, s.redis, fleetKeys(pod), pod, m.Room, m.Queue.Seats()).Err()
}

var resignScript = script(`
	if redis.call('HGET', KEYS[2], ARGV[1]) == ARGV[2] then
		redis.call('ZADD', KEYS[3], now(), ARGV[1])
	end
	return 0`)

// Resign ends a pod's lease at once, so that it gets no more rooms.
func (s *Store) Resign(ctx context.Context, p Pod) error {
	return resignScript.Run(ctx, s.redis, fleetKeys(p.ID), p.ID, p.Instance).Err()
}

var reserveScript = script(`
	local pod, room, seats = ARGV[1], ARGV[3], tonumber(ARGV[4])
	local deadline = redis.call('ZSCORE', KEYS[3], pod)
	if not deadline or tonumber(deadline) <= now() or redis.call('HGET', KEYS[2], pod) ~= ARGV[2] then return 0 end
	if redis.call('HEXISTS', KEYS[5], room) == 1 then return 1 end
	if (redis.call('HGET', KEYS[4], pod) or 0) + seats > tonumber(ARGV[5]) then return 0 end
	redis.call('HSET', KEYS[5], room, seats)
	redis.call('HINCRBY', KEYS[4], pod, seats)
	redis.call('ZADD', KEYS[8], 0, room .. ' ' .. pod)
	return 1`)

// Reserve sets rooms' seats aside on their pods, and reports for each whether
// the pod is live and had them free.
func (s *Store) Reserve(ctx context.Context, placements ...Placement) ([]bool, error) {
	return bools(each(ctx, s, reserveScript, placements, func(p Placement) call {
		return call{fleetKeys(p.Pod.ID), []any{p.Pod.ID, p.Pod.Instance, p.Room, p.Queue.Seats(), p.Pod.MaxSeats}}
	}))
}

var releaseScript = script(`
	local seats = redis.call('HGET', KEYS[5], ARGV[2])
	if seats then
		redis.call('HDEL', KEYS[5], ARGV[2])
		redis.call('ZREM', KEYS[8], ARGV[2] .. ' ' .. ARGV[1])
		if redis.call('HINCRBY', KEYS[4], ARGV[1], -seats) <= 0 then redis.call('HDEL', KEYS[4], ARGV[1]) end
	end
	return 0`)

// Release frees the seats that a room has on a pod, if it has any.
func (s *Store) Release(ctx context.Context, pod, room string) error {
	return releaseScript.Run(ctx, s.redis, fleetKeys(pod), pod, room).Err()
}

// Ledger returns the rooms that have seats reserved on a pod.
func (s *Store) Ledger(ctx context.Context, pod string) ([]string, error) {
	return s.redis.HKeys(ctx, fleetKeys(pod)[4]).Result()
}

var forgetScript = script(`
	local deadline = redis.call('ZSCORE', KEYS[3], ARGV[1])
	if deadline and tonumber(deadline) <= now() and redis.call('EXISTS', KEYS[5]) == 0 then
		redis.call('HDEL', KEYS[1], ARGV[1])
		redis.call('HDEL', KEYS[2], ARGV[1])
		redis.call('HDEL', KEYS[6], ARGV[1])
		redis.call('HDEL', KEYS[7], ARGV[1], ARGV[1] .. ' spare')
		redis.call('HDEL', KEYS[9], ARGV[1])
		redis.call('ZREM', KEYS[3], ARGV[1])
		if redis.call('EXISTS', KEYS[3]) == 1 then redis.call('SET', KEYS[10], string.format('%d -%s', now(), ARGV[1])) else redis.call('DEL', KEYS[10]) end
	end
	return 0`)

// Forget removes a pod, if its lease has lapsed and its ledger is empty.
func (s *Store) Forget(ctx context.Context, pod string) error {
	return forgetScript.Run(ctx, s.redis, fleetKeys(pod), pod).Err()
}
