package store

import (
	"context"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

// queueKeys are the KEYS of every queue script:
//
//	1 tickets  hash    ticket → Ticket, while it waits
//	2 waiting  sorted  ticket by when it came
//	3 leases   sorted  ticket by deadline, waiting or spent
//	4 spent    hash    ticket → "cancelled", or the room it was matched into
//	5 matches  hash    match → Match, until its players are seated
//	6 claims   sorted  match by the deadline of the matchmaker that has it
//	7 open     sorted  running room that takes people, by the deadline of that offer
//	8 status   hash    whose turn it is, and the last turn's Status
func queueKeys(name string) []string {
	tag := prefix + "{queue:" + name + "}:"
	return []string{tag + "tickets", tag + "waiting", tag + "leases", tag + "spent", tag + "matches", tag + "claims", tag + "open", tag + "status"}
}

const (
	// turnLease is how long a matchmaker that has died keeps the others from a queue.
	turnLease = time.Second
	// statusLife is how long a queue's status outlasts its last turn.
	statusLife = time.Minute
	// The most tickets that one script sweeps, and that one command reads.
	sweepBatch = 256
	page       = 4096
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
	return Status{number(fields[0]), milliseconds(fields[1]), number(fields[2]), milliseconds(fields[3])}
}

const statusOf = `
	local function status(key, reply)
		for _, value in ipairs(redis.call('HMGET', key, 'waiting', 'usual', 'unmet', 'starved')) do table.insert(reply, value or '') end
		return reply
	end`

var turnScript = script(statusOf + `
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
		reply, err := turnScript.Run(ctx, s.redis, queueKeys(queue),
			matchmaker, turnLease.Milliseconds(), statusLife.Milliseconds(), sweepBatch, Format).StringSlice()
		if err != nil || len(reply) == 0 {
			return nil, err
		}
		if number(reply[1]) < sweepBatch || sweeps == maxSweeps {
			return &Turn{queue, readStatus(reply[3:]), s, matchmaker, milliseconds(reply[0]).Milliseconds(), number(reply[2])}, nil
		}
	}
}

var endTurnScript = script(`
	if redis.call('HGET', KEYS[8], 'turn') == ARGV[1] then
		redis.call('HDEL', KEYS[8], 'turn', 'until')
		redis.call('HSET', KEYS[8], 'waiting', ARGV[2], 'usual', ARGV[3], 'unmet', ARGV[4], 'starved', ARGV[5])
	end
	return 0`)

// End publishes the turn's Status, and lets others have a go.
func (t *Turn) End(ctx context.Context) error {
	return endTurnScript.Run(ctx, t.store.redis, queueKeys(t.Queue), t.holder, t.Waiting, t.Usual.Milliseconds(), t.Unmet, t.Starved.Milliseconds()).Err()
}

var statusScript = script(statusOf + ` return status(KEYS[8], {})`)

// Statuses returns how some queues stand.
func (s *Store) Statuses(ctx context.Context, queues []string) ([]Status, error) {
	replies, err := each(ctx, s, statusScript, queues, func(name string) call { return call{keys: queueKeys(name)} })
	statuses := make([]Status, len(replies))
	for i, reply := range replies {
		fields, _ := reply.StringSlice()
		statuses[i] = readStatus(fields)
	}
	return statuses, err
}

// A Waiter is a ticket's place in its queue.
type Waiter struct {
	ID     TicketID
	Waited time.Duration
}

// Waiters returns up to limit of the queue's tickets, oldest first. One that is
// cancelled meanwhile can make it miss another, until the next turn.
func (t *Turn) Waiters(ctx context.Context, limit int) ([]Waiter, error) {
	waiters := make([]Waiter, 0, min(t.tickets, limit))
	for from := 0; from < cap(waiters); from += page {
		rows, err := t.store.redis.ZRangeWithScores(ctx, queueKeys(t.Queue)[1], int64(from), int64(min(from+page, cap(waiters))-1)).Result()
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			waiters = append(waiters, Waiter{TicketID(row.Member.(string)), time.Duration(max(t.now-int64(row.Score), 0)) * time.Millisecond})
		}
	}
	return waiters, nil
}

// Tickets returns those of some tickets that are still waiting.
func (t *Turn) Tickets(ctx context.Context, ids []TicketID) (map[TicketID]Ticket, error) {
	pipe := t.store.redis.Pipeline()
	var replies []*redis.SliceCmd
	for chunk := range slices.Chunk(ids, sweepBatch) {
		fields := make([]string, len(chunk))
		for i, id := range chunk {
			fields[i] = string(id)
		}
		replies = append(replies, pipe.HMGet(ctx, queueKeys(t.Queue)[0], fields...))
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	tickets := make(map[TicketID]Ticket, len(ids))
	for _, reply := range replies {
		for _, body := range reply.Val() {
			if text, waiting := body.(string); waiting {
				ticket, err := decode[Ticket](text)
				if tickets[ticket.ID] = ticket; err != nil {
					return nil, err
				}
			}
		}
	}
	return tickets, nil
}
