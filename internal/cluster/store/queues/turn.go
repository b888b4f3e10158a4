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

const statusOf = `
	local function status(key, reply)
		for _, value in ipairs(redis.call('HMGET', key, 'waiting', 'usual', 'unmet', 'starved')) do table.insert(reply, value or '') end
		return reply
	end`

var turnScript = lua.Script(statusOf + `
	local time, turn = now(), redis.call('HMGET', KEYS[8], 'turn', 'until')
	if turn[1] and turn[1] ~= ARGV[1] and tonumber(turn[2]) > time then return {} end
	redis.call('HSET', KEYS[8], 'v', ARGV[5], 'turn', ARGV[1], 'until', string.format('%d', time + ARGV[2]))
	redis.call('PEXPIRE', KEYS[8], ARGV[3])
	local lapsed = redis.call('ZRANGEBYSCORE', KEYS[3], '-inf', time, 'LIMIT', 0, ARGV[4])
	if #lapsed > 0 then
		redis.call('HDEL', KEYS[1], unpack(lapsed))
		redis.call('ZREM', KEYS[2], unpack(lapsed))
		redis.call('ZREM', KEYS[3], unpack(lapsed))
		redis.call('HDEL', KEYS[4], unpack(lapsed))
	end
	local closed = redis.call('ZRANGEBYSCORE', KEYS[7], '-inf', time, 'LIMIT', 0, ARGV[4])
	if #closed > 0 then redis.call('ZREM', KEYS[7], unpack(closed)) end
	return status(KEYS[8], {string.format('%d', time), tostring(#lapsed), tostring(redis.call('ZCARD', KEYS[2]))})`)

// TakeTurn clears a queue of what has lapsed, and returns a turn at it, or nil if
// it is another matchmaker's.
func (s *Store) TakeTurn(ctx context.Context, queue, matchmaker string) (*Turn, error) {
	const maxSweeps = 1024
	for sweeps := 1; ; sweeps++ {
		reply, err := turnScript.Run(ctx, s.redis, keys.Queue(queue),
			matchmaker, turnLease.Milliseconds(), statusLife.Milliseconds(), lua.Batch, record.Format).StringSlice()
		if err != nil || len(reply) == 0 {
			return nil, err
		}
		if lua.Number(reply[1]) < lua.Batch || sweeps == maxSweeps {
			return &Turn{queue, readStatus(reply[3:]), s, matchmaker, lua.Milliseconds(reply[0]).Milliseconds(), lua.Number(reply[2])}, nil
		}
	}
}

var endTurnScript = lua.Script(`
	if redis.call('HGET', KEYS[8], 'turn') == ARGV[1] then
		redis.call('HDEL', KEYS[8], 'turn', 'until')
		redis.call('HSET', KEYS[8], 'waiting', ARGV[2], 'usual', ARGV[3], 'unmet', ARGV[4], 'starved', ARGV[5])
	end
	return 0`)

// End publishes the turn's Status, and lets others have a go.
func (t *Turn) End(ctx context.Context) error {
	return endTurnScript.Run(ctx, t.store.redis, keys.Queue(t.Queue), t.holder, t.Waiting, t.Usual.Milliseconds(), t.Unmet, t.Starved.Milliseconds()).Err()
}

var statusScript = lua.Script(statusOf + ` return status(KEYS[8], {})`)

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
	left, err := s.redis.PTTL(ctx, keys.Queue(queue)[7]).Result()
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
		rows, err := t.store.redis.ZRangeWithScores(ctx, keys.Queue(t.Queue)[1], int64(from), int64(to)).Result()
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
		replies = append(replies, pipe.HMGet(ctx, keys.Queue(t.Queue)[0], fields...))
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

// Openings returns the queue's rooms that take people, until they allow so many.
// They are those that match q as it is now, and are of a build unless that is empty.
func (t *Turn) Openings(ctx context.Context, q queue.Queue, build string, people int) (openings []cluster.Opening, err error) {
	const atOnce, most = 64, 4096
	s := t.store
	offered, err := s.redis.ZRevRange(ctx, keys.Queue(t.Queue)[6], 0, int64(min(atOnce+16*people, most)-1)).Result()
	for batch := range slices.Chunk(offered, atOnce) {
		found, failure := s.rooms.Openings(ctx, batch, q, build)
		for _, o := range found {
			if o.Allows <= 0 { // Its pod offers it again if that changes.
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
