// Package events keeps the events that wait for a studio's hooks. Each kind of event has a list
// of its own, so a hook that is slow or failing holds up no other.
//
// The keys are in the group of the results, so that recording a result and adding its event
// are one step.
package events

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

const (
	// MaxWaiting bounds the starts that wait, and also the reports. Results have no such bound,
	// since none may be lost.
	MaxWaiting = 100_000
	// markLife is how long Redis remembers the last event that a room has added. An event that
	// is older than maxAge is refused, since it may be a repeat whose mark has expired.
	markLife = 2 * time.Hour
	maxAge   = markLife / 2
	// unreadableRetry is how long an event that cannot be read stays out of the others' way.
	unreadableRetry = time.Minute
	// listLife is longer than an event's life, so that a matchmaker gives up the newest event, and logs
	// and counts it, before its list expires.
	listLife = cluster.EventLife + 24*time.Hour
)

// A Store keeps the events. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	skipped *record.Skipped
	keysOf  func(kind string) []string
}

// New returns the store on a connection.
func New(client redis.UniversalClient, skipped *record.Skipped) *Store {
	return &Store{redis: client, skipped: skipped, keysOf: keys.Events}
}

// NewRegional returns the store of one region's events, in a records store that is apart.
func NewRegional(records redis.UniversalClient, region string, skipped *record.Skipped) *Store {
	return &Store{redis: records, skipped: skipped, keysOf: func(kind string) []string { return keys.RegionEvents(region, kind) }}
}

// AddInLua defines addEvent(due, bodies, id, body) for a script, whose first two arguments are
// the keys of [keys.Events]. A list that nothing has been added to for listLife
// expires, so a hook that has been removed leaves nothing behind.
var AddInLua = fmt.Sprintf(`
	local function addEvent(due, bodies, id, body)
		redis.call('HSET', bodies, id, body)
		redis.call('ZADD', due, now(), id)
		redis.call('PEXPIRE', bodies, %[1]d)
		redis.call('PEXPIRE', due, %[1]d)
	end
`, listLife.Milliseconds())

// The arguments after the third are four for each event: its number, its time, its id and its
// body. The script answers with how many events it had to refuse.
var addScript = lua.Script(AddInLua + `
	local due, bodies, mark = unpack(KEYS)
	local markLife, maxAge, maxWaiting = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
	local last, refused = tonumber(redis.call('GET', mark) or 0), 0
	for i = 4, #ARGV, 4 do
		local number = tonumber(ARGV[i])
		if number > last then
			last = number
			if now() - ARGV[i + 1] > maxAge or redis.call('ZCARD', due) >= maxWaiting then
				refused = refused + 1
			else
				addEvent(due, bodies, ARGV[i + 2], ARGV[i + 3])
			end
		end
	end
	redis.call('SET', mark, last, 'PX', markLife)
	return refused`)

func arguments(number int, e cluster.Event) []any {
	return []any{number, e.At.UnixMilli(), e.ID, record.Encode(e)}
}

// AddStart adds the start of a match, unless it has been added before.
func (s *Store) AddStart(ctx context.Context, e cluster.Event) error {
	return s.add(ctx, cluster.StartEvent, e.Start.Room, arguments(1, e))
}

// AddReports adds those of one match's reports that come after all that have been added before.
func (s *Store) AddReports(ctx context.Context, reports []cluster.Report) error {
	for some := range slices.Chunk(reports, lua.Batch) {
		var args []any
		for _, r := range some {
			args = append(args, arguments(r.Number, r.Event())...)
		}
		if err := s.add(ctx, cluster.ReportEvent, some[0].Room, args); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) add(ctx context.Context, kind cluster.EventKind, room string, events []any) error {
	scriptKeys := append(s.keysOf(string(kind)), keys.EventMark(string(kind), room))
	args := append([]any{markLife.Milliseconds(), maxAge.Milliseconds(), MaxWaiting}, events...)
	refused, err := addScript.Run(ctx, s.redis, scriptKeys, args...).Int()
	for range refused {
		s.skipped.Add(fmt.Errorf("a %s of room %s is more than %v old, or %d others are waiting for the hook", kind, room, maxAge, MaxWaiting))
	}
	return err
}

// A Batch is the answer to [Store.Take].
type Batch struct {
	Events []cluster.Event
	// TakenAt is on Redis's clock.
	TakenAt time.Time
	// Waiting counts all the events of the kind, those that are taken or put off too.
	Waiting int
}

var takeScript = lua.Script(`
	local due, bodies = unpack(KEYS)
	local limit, lease, time = ARGV[1], ARGV[2], now()
	local reply = {string.format('%d', time), tostring(redis.call('ZCARD', due))}
	for _, id in ipairs(redis.call('ZRANGEBYSCORE', due, '-inf', time, 'LIMIT', 0, limit)) do
		redis.call('ZADD', due, time + lease, id)
		table.insert(reply, id)
		table.insert(reply, redis.call('HGET', bodies, id) or '')
	end
	return reply`)

// Take returns up to limit of the events that are due, oldest first, and keeps them from the
// other matchmakers for the length of a lease.
func (s *Store) Take(ctx context.Context, kind cluster.EventKind, limit int, lease time.Duration) (Batch, error) {
	reply, err := takeScript.Run(ctx, s.redis, s.keysOf(string(kind)), limit, lease.Milliseconds()).StringSlice()
	if err != nil {
		return Batch{}, err
	}
	batch := Batch{TakenAt: time.UnixMilli(lua.Milliseconds(reply[0]).Milliseconds()), Waiting: lua.Number(reply[1])}
	for row := range slices.Chunk(reply[2:], 2) {
		event, readable := record.DecodeOrSkip[cluster.Event](s.skipped, row[1])
		if readable && !event.Is(kind) {
			readable = false
			s.skipped.Add(fmt.Errorf("%w: the event %s is not a %s", record.ErrUnreadable, row[0], kind))
		}
		if readable {
			batch.Events = append(batch.Events, event)
		} else {
			_ = s.Retry(ctx, kind, row[0], unreadableRetry) // If this fails, the lease runs out instead.
		}
	}
	return batch, nil
}

var retryScript = lua.Script(`return redis.call('ZADD', KEYS[1], 'XX', now() + ARGV[2], ARGV[1])`)

// Retry has an event taken again after a time, unless it has been removed.
func (s *Store) Retry(ctx context.Context, kind cluster.EventKind, id string, after time.Duration) error {
	return retryScript.Run(ctx, s.redis, s.keysOf(string(kind)), id, after.Milliseconds()).Err()
}

var removeScript = lua.Script(`
	redis.call('ZREM', KEYS[1], ARGV[1])
	return redis.call('HDEL', KEYS[2], ARGV[1])`)

// Remove forgets an event that has been dealt with.
func (s *Store) Remove(ctx context.Context, kind cluster.EventKind, id string) error {
	return removeScript.Run(ctx, s.redis, s.keysOf(string(kind)), id).Err()
}
