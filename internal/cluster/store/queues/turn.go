package queues

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

const (
	// turnLease is how long a matchmaker that has died keeps the others from a queue.
	turnLease = time.Second
	// statusLife is how long a queue's status outlasts its last turn.
	statusLife = time.Minute
)

// A Turn is one matchmaker's go at a queue. Taking turns only saves wasted work,
// since two that read the same tickets would choose the same. [Store.Claim] is
// what keeps a ticket to one match.
type Turn struct {
	Queue string
	Status
	store   *Store
	holder  string
	now     int64 // Redis's milliseconds
	tickets int
}

// A Status is how a queue stood after its last turn.
type Status struct {
	Waiting int           // players
	Usual   time.Duration // how long the latest tickets waited, or 0 if none has been matched
	Unmet   int           // seats of the matches that no pod had room for
	Starved time.Duration // how long the oldest ticket among those has waited
}

func readStatus(fields []string) Status {
	return Status{lua.Number(fields[0]), lua.Milliseconds(fields[1]), lua.Number(fields[2]), lua.Milliseconds(fields[3])}
}

const withStatus = `
	local function withStatus(reply)
		for _, value in ipairs(redis.call('HMGET', status, 'waiting', 'usual', 'unmet', 'starved')) do table.insert(reply, value or '') end
		return reply
	end`

var turnScript = script(withStatus + `
	local matchmaker, lease, life, limit, format = unpack(ARGV)
	local time, holder, deadline = now(), unpack(redis.call('HMGET', status, 'turn', 'until'))
	if holder and holder ~= matchmaker and tonumber(deadline) > time then return {} end
	redis.call('HSET', status, 'v', format, 'turn', matchmaker, 'until', string.format('%d', time + lease))
	redis.call('PEXPIRE', status, life)
	local expired = redis.call('ZRANGEBYSCORE', leases, '-inf', time, 'LIMIT', 0, limit)
	if #expired > 0 then
		redis.call('HDEL', bodies, unpack(expired))
		redis.call('ZREM', waiting, unpack(expired))
		redis.call('ZREM', leases, unpack(expired))
		redis.call('HDEL', spent, unpack(expired))
	end
	local closed = redis.call('ZRANGEBYSCORE', open, '-inf', time, 'LIMIT', 0, limit)
	if #closed > 0 then redis.call('ZREM', open, unpack(closed)) end
	return withStatus({string.format('%d', time), tostring(#expired), tostring(redis.call('ZCARD', waiting))})`)

// TakeTurn clears a queue of what has expired, and returns a turn at it, or nil if
// it is another matchmaker's.
func (s *Store) TakeTurn(ctx context.Context, queue, matchmaker string) (*Turn, error) {
	const maxRuns = 1024 // Each run of the script clears one batch.
	for runs := 1; ; runs++ {
		reply, err := turnScript.Run(ctx, s.redis, keys.Queue(queue),
			matchmaker, turnLease.Milliseconds(), statusLife.Milliseconds(), lua.Batch, record.Format).StringSlice()
		if err != nil || len(reply) == 0 {
			return nil, err
		}
		now, cleared, tickets := lua.Milliseconds(reply[0]), lua.Number(reply[1]), lua.Number(reply[2])
		if cleared < lua.Batch || runs == maxRuns {
			return &Turn{Queue: queue, Status: readStatus(reply[3:]), store: s, holder: matchmaker, now: now.Milliseconds(), tickets: tickets}, nil
		}
	}
}

var peekScript = script(`return {now(), redis.call('ZCARD', waiting)}`)

// Peek returns a turn that is only for reading a queue. It keeps nobody else from theirs, and need not be ended.
func (s *Store) Peek(ctx context.Context, queue string) (*Turn, error) {
	reply, err := peekScript.Run(ctx, s.redis, keys.Queue(queue)).Int64Slice()
	if err != nil {
		return nil, err
	}
	return &Turn{Queue: queue, store: s, now: reply[0], tickets: int(reply[1])}, nil
}

var endTurnScript = script(`
	if redis.call('HGET', status, 'turn') == ARGV[1] then
		redis.call('HDEL', status, 'turn', 'until')
		redis.call('HSET', status, 'waiting', ARGV[2], 'usual', ARGV[3], 'unmet', ARGV[4], 'starved', ARGV[5])
	end
	return 0`)

// End publishes the turn's Status, and lets others have a go.
func (t *Turn) End(ctx context.Context) error {
	return endTurnScript.Run(ctx, t.store.redis, keys.Queue(t.Queue), t.holder, t.Waiting, t.Usual.Milliseconds(), t.Unmet, t.Starved.Milliseconds()).Err()
}

var statusScript = script(withStatus + ` return withStatus({})`)

// Statuses returns how some queues stand.
func (s *Store) Statuses(ctx context.Context, queues []string) ([]Status, error) {
	replies, err := lua.Each(ctx, s.redis, statusScript, queues, func(name string) lua.Call { return lua.Call{Keys: keys.Queue(name)} })
	statuses := make([]Status, len(replies))
	for i, reply := range replies {
		fields, _ := reply.StringSlice()
		statuses[i] = readStatus(fields)
	}
	return statuses, err
}

// Unattended returns how long ago a matchmaker last took a turn at a queue, and so
// how old its [Status] is. It counts up to a minute.
func (s *Store) Unattended(ctx context.Context, queue string) (time.Duration, error) {
	left, err := s.redis.PTTL(ctx, keys.QueueStatus(queue)).Result()
	return statusLife - max(left, 0), err
}

// A Waiter is a ticket's place in its queue.
type Waiter struct {
	ID     cluster.TicketID
	Waited time.Duration
}

// Waiters returns up to limit of the queue's tickets, oldest first. If a ticket is cancelled
// while they are being read, another may be missed until the next turn.
func (t *Turn) Waiters(ctx context.Context, limit int) ([]Waiter, error) {
	count := min(t.tickets, limit)
	waiters := make([]Waiter, 0, count)
	for from := 0; from < count; from += lua.Page {
		to := min(from+lua.Page, count) - 1
		rows, err := t.store.redis.ZRangeWithScores(ctx, keys.Waiting(t.Queue), int64(from), int64(to)).Result()
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			waited := time.Duration(max(t.now-int64(row.Score), 0)) * time.Millisecond
			waiters = append(waiters, Waiter{cluster.TicketID(row.Member.(string)), waited})
		}
	}
	if t.store.unreadable.Len() > 0 {
		waiters = slices.DeleteFunc(waiters, func(w Waiter) bool { return t.store.unreadable.Contains(w.ID) })
	}
	return waiters, nil
}

// Tickets returns those of some tickets that are still waiting.
func (t *Turn) Tickets(ctx context.Context, ids []cluster.TicketID) (map[cluster.TicketID]cluster.Ticket, error) {
	pipe := t.store.redis.Pipeline()
	var replies []*redis.SliceCmd
	for chunk := range slices.Chunk(ids, lua.Batch) {
		fields := make([]string, len(chunk))
		for i, id := range chunk {
			fields[i] = string(id)
		}
		replies = append(replies, pipe.HMGet(ctx, keys.Tickets(t.Queue), fields...))
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	tickets := make(map[cluster.TicketID]cluster.Ticket, len(ids))
	for i, id := range ids {
		text, waiting := replies[i/lua.Batch].Val()[i%lua.Batch].(string)
		if !waiting {
			continue
		}
		ticket, readable := record.DecodeOrSkip[cluster.Ticket](t.store.skipped, text)
		if readable {
			tickets[id] = ticket
		} else {
			t.store.unreadable.Add(id, struct{}{})
		}
	}
	return tickets, nil
}

// Openings returns running rooms of the queue, until they have space for some number of people.
// A room counts only if it has the rules that q has now, and has the given build unless that
// is empty.
func (t *Turn) Openings(ctx context.Context, q queue.Queue, build string, people int) (openings []cluster.Opening, err error) {
	const atOnce, most = 64, 4096
	s := t.store
	advertised, err := s.redis.ZRevRange(ctx, keys.OpenRooms(t.Queue), 0, int64(min(atOnce+16*people, most)-1)).Result()
	for batch := range slices.Chunk(advertised, atOnce) {
		found, failure := s.rooms.Openings(ctx, batch, q, build)
		for _, o := range found {
			if o.Allows <= 0 { // Its pod advertises it again if that changes.
				failure = errors.Join(failure, s.Withdraw(ctx, t.Queue, o.Room))
				continue
			}
			openings = append(openings, o)
			people -= o.Allows
		}
		if failure != nil || people <= 0 {
			return openings, failure
		}
	}
	return openings, err
}
