package store

import (
	"context"
	"time"
)

// The scaler's drains are kept with the operators', in the fleet's key 7. A second
// field, "POD spare", says that one is the scaler's. [Store.Drain] deletes that field,
// so whatever an operator says about a pod, before or after, stands.

var spareScript = script(`
	local instance, mark = redis.call('HGET', KEYS[2], ARGV[1]), ARGV[1] .. ' spare'
	if not instance then return 0 end
	if redis.call('HGET', KEYS[7], ARGV[1]) == instance and redis.call('HGET', KEYS[7], mark) ~= instance then return 0 end
	if ARGV[2] == '1' then redis.call('HSET', KEYS[7], ARGV[1], instance, mark, instance) else redis.call('HDEL', KEYS[7], ARGV[1], mark) end
	return 1`)

// DrainSpare is [Store.Drain] for a pod that is merely not needed. Such a drain has no
// deadline, so it never closes a room. It reports false, and changes nothing, if there
// is no such pod or an operator has drained it.
func (s *Store) DrainSpare(ctx context.Context, pod string, drain bool) (bool, error) {
	return spareScript.Run(ctx, s.redis, fleetKeys(pod), pod, drain).Bool()
}

// A Drainer is who told a pod to drain.
type Drainer int

// Those who drain pods.
const (
	Nobody Drainer = iota
	Operator
	Scaler
)

// Drainers returns who has told each of some pods to drain.
func (s *Store) Drainers(ctx context.Context, pods []Pod) (map[string]Drainer, error) {
	orders, err := s.redis.HGetAll(ctx, fleetKeys("")[6]).Result()
	drainers := map[string]Drainer{}
	for _, p := range pods {
		switch p.Instance {
		case orders[p.ID+" spare"]:
			drainers[p.ID] = Scaler
		case orders[p.ID]:
			drainers[p.ID] = Operator
		}
	}
	return drainers, err
}

// Unattended returns how long ago a matchmaker last took a turn at a queue, and so
// how old its [Status] is. It counts up to a minute.
func (s *Store) Unattended(ctx context.Context, queue string) (time.Duration, error) {
	left, err := s.redis.PTTL(ctx, queueKeys(queue)[7]).Result()
	return statusLife - max(left, 0), err
}

const (
	decisionsKey  = prefix + "scaler:decisions"
	decisionsLife = 7 * 24 * time.Hour
	// MaxDecisions is how many of the scaler's decisions are kept.
	MaxDecisions = 100
)

// A Decision is what the scaler did, and why. While it holds still for one reason it
// keeps rewriting one decision, so the newest also tells whether it is running.
type Decision struct {
	Since time.Time `json:"since"` // when it was first made, which identifies it
	At    time.Time `json:"at"`    // when it was last made, with the figures below

	Action  string `json:"action"` // hold, grow, drain, mark, shrink or undo
	Reason  string `json:"reason"` // one of a few fixed words, as in a Kubernetes Event
	Message string `json:"message"`
	Pod     string `json:"pod,omitzero"`
	Error   string `json:"error,omitzero"` // why the action failed

	Replicas int `json:"replicas"` // before the action
	Wanted   int `json:"wanted"`   // pods that the demand calls for, within the limits
	Seats    int `json:"seats"`    // of the pods that take rooms
	Used     int `json:"used"`
	Waiting  int `json:"waiting"` // seats that the queues need
}

var decideScript = script(`
	redis.call('ZREMRANGEBYSCORE', KEYS[1], ARGV[1], ARGV[1])
	redis.call('ZADD', KEYS[1], ARGV[1], ARGV[2])
	redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -ARGV[3] - 1)
	redis.call('PEXPIRE', KEYS[1], ARGV[4])
	return 0`)

// RecordDecision stores a decision, in place of any with the same Since.
func (s *Store) RecordDecision(ctx context.Context, d Decision) error {
	return decideScript.Run(ctx, s.redis, []string{decisionsKey}, d.Since.UnixMicro(), encode(d), MaxDecisions, decisionsLife.Milliseconds()).Err()
}

// Decisions returns the scaler's latest decisions, newest first. There are none if no
// scaler has run for a week.
func (s *Store) Decisions(ctx context.Context) ([]Decision, error) {
	records, err := s.redis.ZRevRange(ctx, decisionsKey, 0, MaxDecisions-1).Result()
	if err != nil {
		return nil, err
	}
	return decodeAll[Decision](records)
}
