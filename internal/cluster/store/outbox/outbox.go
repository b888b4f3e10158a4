// Package outbox forwards results and the rules' reports from a region's own Redis, where its pods
// leave them, to the region's lists in the records store.
//
// An item may be sent any number of times, and is received once. The records store remembers the
// ids of the newest items from each region. "Newest" is measured against that region's other items
// and not against a clock, so an outage of any length makes it forget nothing.
//
// The region keeps what it has sent for a while. The records store counts what it has received, and
// if that count ever falls, the region sends it all again.
package outbox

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
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// turnLease is how long a matchmaker that has died keeps the others from forwarding.
	turnLease = 2 * time.Second
	// A batch ends at batchItems, or with the item that takes it past batchBytes.
	batchItems = 4 * lua.Batch
	batchBytes = 512 << 10
	// sentLife is how long an item can be sent again.
	sentLife = cluster.OutcomeLife
)

// A Forwarder forwards one kind of item. It is safe for concurrent use.
type Forwarder struct {
	own     redis.UniversalClient
	keys    []string
	inbox   inbox
	skipped *record.Skipped
	// timeOf returns when a stored item happened.
	timeOf func(body string) (time.Time, error)
}

// ForResults returns the forwarder of a region's results.
func ForResults(own, records redis.UniversalClient, region string, skipped *record.Skipped) *Forwarder {
	const kind = "results"
	from, to := keys.Results(), keys.RegionResults(region)
	const bodies, unrecordedV1, progress, unrecordedV2 = 1, 2, 4, 5
	return &Forwarder{
		own: own, skipped: skipped,
		keys:  append(keys.Outbox(kind), from[bodies], from[unrecordedV2], from[unrecordedV1]),
		inbox: inbox{records, receiveResultsScript, append(keys.Inbox(region, kind), to[unrecordedV2], to[bodies], keys.ResultIndex, from[progress])},
		timeOf: func(body string) (time.Time, error) {
			result, err := record.Decode[control.Result](body)
			return result.EndedAt, err
		},
	}
}

// ForReports returns the forwarder of the events for a region's Report hook.
func ForReports(own, records redis.UniversalClient, region string, skipped *record.Skipped) *Forwarder {
	const kind = string(cluster.ReportEvent)
	from := keys.Events(kind)
	const due, bodies = 0, 1
	return &Forwarder{
		own: own, skipped: skipped,
		keys:  append(keys.Outbox(kind), from[bodies], from[due]),
		inbox: inbox{records, receiveReportsScript, append(keys.Inbox(region, kind), keys.RegionEvents(region, kind)...)},
		timeOf: func(body string) (time.Time, error) {
			event, err := record.Decode[cluster.Event](body)
			return event.At, err
		},
	}
}

// script makes a script for the region's own Redis. The items wait in one or more lists, and
// oldest(limit) returns the first of them all. dequeue(id) returns the score that an item had.
func script(body string) *redis.Script {
	return lua.Script(`
		local progress, sent, bodies = unpack(KEYS)
		local lists = {unpack(KEYS, 4)}
		local function oldest(limit)
			local items = {}
			for _, list in ipairs(lists) do
				local rows = redis.call('ZRANGE', list, 0, limit - 1, 'WITHSCORES')
				for i = 1, #rows, 2 do table.insert(items, {id = rows[i], at = tonumber(rows[i + 1])}) end
			end
			table.sort(items, function(a, b) return a.at < b.at or (a.at == b.at and a.id < b.id) end)
			while #items > limit do table.remove(items) end
			return items
		end
		local function count()
			local sum = 0
			for _, list in ipairs(lists) do sum = sum + redis.call('ZCARD', list) end
			return sum
		end
		local function dequeue(id)
			for _, list in ipairs(lists) do
				local score = redis.call('ZSCORE', list, id)
				if score then
					redis.call('ZREM', list, id)
					return score
				end
			end
		end
	` + body)
}

// The reply is empty if there is nothing to do, or another matchmaker has the turn. Otherwise it has
// the records store's count as it was last seen, and then each item's id, score and body.
var takeScript = script(`
	local matchmaker, lease, limit, bytesLeft = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
	if count() == 0 and redis.call('EXISTS', sent) == 0 then return {} end
	local holder, deadline, received = unpack(redis.call('HMGET', progress, 'turn', 'until', 'received'))
	if holder and holder ~= matchmaker and tonumber(deadline) > now() then return {} end
	redis.call('HDEL', progress, 'turn') -- A Redis that is full runs a script that starts by deleting.
	redis.call('HSET', progress, 'turn', matchmaker, 'until', string.format('%d', now() + lease))
	local reply = {received or '0'}
	for _, item in ipairs(oldest(limit)) do
		local body = redis.call('HGET', bodies, item.id) or ''
		table.insert(reply, item.id)
		table.insert(reply, string.format('%d', item.at))
		table.insert(reply, body)
		bytesLeft = bytesLeft - #body
		if bytesLeft < 0 then break end
	end
	return reply`)

// The arguments after the third are the ids that have been received.
var markSentScript = script(`
	local received, life, limit = unpack(ARGV)
	for _, entry in ipairs(redis.call('ZRANGEBYSCORE', sent, '-inf', now() - life, 'LIMIT', 0, limit)) do
		redis.call('ZREM', sent, entry)
		redis.call('HDEL', bodies, string.match(entry, ' (.*)'))
	end
	for i = 4, #ARGV do
		local score = dequeue(ARGV[i])
		if score then redis.call('ZADD', sent, now(), score .. ' ' .. ARGV[i]) end
	end
	if tonumber(received) > tonumber(redis.call('HGET', progress, 'received') or 0) then
		redis.call('HSET', progress, 'received', received)
	end
	return 0`)

// An Outcome is what one call of [Forwarder.Forward] did.
type Outcome struct {
	Sent int
	// RolledBack says that the records store has lost items, which now wait again.
	RolledBack bool
}

// Forward sends the oldest items that wait, unless another matchmaker is doing so. Taking turns keeps
// the items in order. Nothing is received twice if two matchmakers overlap.
func (f *Forwarder) Forward(ctx context.Context, matchmaker string) (Outcome, error) {
	taken, err := takeScript.Run(ctx, f.own, f.keys, matchmaker, turnLease.Milliseconds(), batchItems, batchBytes).StringSlice()
	if len(taken) == 0 {
		return Outcome{}, err
	}
	lastCount, items := lua.Number(taken[0]), f.parse(taken[1:])
	receipt, err := f.inbox.receive(ctx, lastCount, items)
	if err != nil {
		return Outcome{}, err
	}
	if receipt.count < lastCount {
		return Outcome{RolledBack: true}, f.requeueSent(ctx, receipt.count)
	}
	for _, id := range receipt.tooOld {
		f.skipped.Add(fmt.Errorf("%s happened too long before the region's others to tell whether it has been counted", id))
	}
	args := []any{receipt.count, sentLife.Milliseconds(), 2 * batchItems}
	for _, item := range items[:receipt.handled] {
		args = append(args, item.id)
	}
	return Outcome{Sent: receipt.handled}, markSentScript.Run(ctx, f.own, f.keys, args...).Err()
}

type item struct {
	id, body string
	at       int64 // in Unix milliseconds
}

func (f *Forwarder) parse(rows []string) (items []item) {
	for row := range slices.Chunk(rows, 3) {
		next := item{id: row[0], at: lua.Milliseconds(row[1]).Milliseconds(), body: row[2]}
		// One that cannot be read is sent all the same. It is counted where it is worked on.
		if at, err := f.timeOf(next.body); err == nil {
			next.at = at.UnixMilli()
		}
		items = append(items, next)
	}
	return items
}

// The count is lowered last, so that a matchmaker that takes over half way goes on with this.
var requeueScript = script(`
	local received, limit = unpack(ARGV)
	local entries = redis.call('ZRANGE', sent, 0, limit - 1)
	for _, entry in ipairs(entries) do
		local score, id = string.match(entry, '(.-) (.*)')
		redis.call('ZREM', sent, entry)
		if redis.call('HEXISTS', bodies, id) == 1 then redis.call('ZADD', lists[1], score, id) end
	end
	if #entries == 0 then redis.call('HSET', progress, 'received', received) end
	return #entries`)

func (f *Forwarder) requeueSent(ctx context.Context, received int) error {
	for {
		moved, err := requeueScript.Run(ctx, f.own, f.keys, received, batchItems).Int()
		if err != nil || moved == 0 {
			return err
		}
	}
}

// A Backlog is the items that wait to be forwarded.
type Backlog struct {
	Count  int
	Oldest time.Duration // the age of the first
}

var backlogScript = script(`
	local first = oldest(1)[1]
	return {count(), first and math.max(now() - first.at, 0) or 0}`)

// Backlog measures the items that wait.
func (f *Forwarder) Backlog(ctx context.Context) (Backlog, error) {
	reply, err := backlogScript.Run(ctx, f.own, f.keys).Int64Slice()
	if err != nil {
		return Backlog{}, err
	}
	return Backlog{Count: int(reply[0]), Oldest: time.Duration(reply[1]) * time.Millisecond}, nil
}

var shedScript = script(`
	local excess, reply = math.min(count() - ARGV[1], tonumber(ARGV[2])), {}
	if excess <= 0 then return reply end
	for _, item in ipairs(oldest(excess)) do
		dequeue(item.id)
		table.insert(reply, redis.call('HGET', bodies, item.id) or '')
		redis.call('HDEL', bodies, item.id)
	end
	return reply`)

// Shed deletes some of the oldest items if more than limit wait, and returns them as they were stored.
func (f *Forwarder) Shed(ctx context.Context, limit int) ([]string, error) {
	return shedScript.Run(ctx, f.own, f.keys, limit, lua.Batch).StringSlice()
}
