// Package results keeps the results of matches, and the lists of those that wait to be recorded
// or delivered.
//
// Each stage has two lists. A matchmaker of the first release reads only the first, v1. It drops the
// fields that it does not know and adds no event for a hook, so a result that needs either goes in v2.
package results

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/events"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// turnLease is how long a matchmaker that has died keeps the others from recording. A turn
	// takes a dozen round trips, so it needs farTurnLease in a records store that is apart.
	turnLease    = 2 * time.Second
	farTurnLease = 8 * time.Second
	// farTakeBytes keeps a reply from such a store well within its timeout.
	farTakeBytes = 1 << 20
	// postponeFor is how long a result that cannot be worked on stays out of the others' way.
	postponeFor = time.Minute
	// stayLife is how long a stay's result is remembered. That outlasts its arena's last checkpoint.
	stayLife = 15 * time.Minute
)

// A Store keeps the results. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	skipped *record.Skipped
	forHook bool

	lists, eventList []string // as [keys.Results] and [keys.Events]
	turnLease        time.Duration
	takeBytes        int // Take stops at the result that passes this.
}

// New returns the store on a connection.
func New(client redis.UniversalClient, skipped *record.Skipped) *Store {
	return &Store{
		redis: client, skipped: skipped, turnLease: turnLease, takeBytes: math.MaxInt32,
		lists: keys.Results(), eventList: keys.Events(string(cluster.ResultEvent)),
	}
}

// NewRegional returns a region's store in a records store that is apart. The results that wait are the
// region's own, so its own webhook and hooks get them. Those that are kept are every region's.
func NewRegional(records redis.UniversalClient, region string, skipped *record.Skipped) *Store {
	return &Store{
		redis: records, skipped: skipped, turnLease: farTurnLease, takeBytes: farTakeBytes,
		lists: keys.RegionResults(region), eventList: keys.RegionEvents(region, string(cluster.ResultEvent)),
	}
}

// ForHook returns a view of the store for reporting the results of one game, which has a Result
// hook or not.
func (s *Store) ForHook(hasHook bool) *Store {
	view := *s
	view.forHook = hasHook
	return &view
}

// listFor returns the list in which a result waits at each stage.
func (s *Store) listFor(r *control.Result) int {
	const v1, v2 = 1, 2
	if s.forHook || r.Early || len(r.Finishers) > 0 {
		return v2
	}
	return v1
}

// script makes a script that has names for [keys.Results], and two functions. listOf says which
// of a stage's lists has a result, if any does. keepProgress puts off the expiry of the progress key
// until 30 days from now.
func script(body string) *redis.Script {
	return lua.Script(`
		local index, bodies, progress = KEYS[1], KEYS[2], KEYS[5]
		local unrecorded, undelivered = {KEYS[3], KEYS[6]}, {KEYS[4], KEYS[7]}
		local stages = {unrecorded = unrecorded, undelivered = undelivered}
		local function listOf(stage, id)
			for list, key in ipairs(stage) do
				if redis.call('ZSCORE', key, id) then return list end
			end
		end
		local function keepProgress() redis.call('EXPIRE', progress, 30 * 24 * 3600) end
	` + body)
}

// A Stage is the results that wait for the same work.
type Stage string

// The stages, in order.
const (
	Unrecorded  Stage = "unrecorded"
	Undelivered Stage = "undelivered"
)

var reportScript = script(`
	local id, body, endedAt, list = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[5])
	if redis.call('ZSCORE', index, id) then return 1 end
	local prunedUntil = redis.call('HGET', progress, 'pruned')
	if prunedUntil and endedAt <= tonumber(prunedUntil) then return 0 end
	local stay, stayLife = KEYS[8], ARGV[4]
	if stay and not redis.call('SET', stay, id, 'NX', 'PX', stayLife) then return 1 end
	redis.call('ZADD', index, now(), id)
	redis.call('HSET', bodies, id, body)
	redis.call('ZADD', unrecorded[list], math.max(math.min(endedAt, now()), 0), id)
	return 1`)

// Report hands a result to the matchmakers, unless they have had it. It skips a result that
// ended before the last one that was pruned, since that result may have been pruned too, and
// would then count twice.
func (s *Store) Report(ctx context.Context, r *control.Result) error {
	return s.report(ctx, s.lists, r)
}

// ReportStay is [Store.Report] for the result of one player's stay in a seat, which the ticket that won
// the seat names. It keeps only the stay's first result. A second comes about if a pod dies
// after reporting one, and the arena is restored with the player still in it.
func (s *Store) ReportStay(ctx context.Context, r *control.Result, player string, ticket cluster.TicketID) error {
	if ticket == "" { // The seat was given out by the first release.
		return s.Report(ctx, r)
	}
	return s.report(ctx, append(slices.Clone(s.lists), keys.ReportedStay(r.Room, string(ticket), player)), r)
}

func (s *Store) report(ctx context.Context, scriptKeys []string, r *control.Result) error {
	accepted, err := reportScript.Run(ctx, s.redis, scriptKeys, r.ID, record.Encode(r), r.EndedAt.UnixMilli(), stayLife.Milliseconds(), s.listFor(r)).Bool()
	if err == nil && !accepted {
		s.skipped.Add(fmt.Errorf("result %s ended at %s, which is too long ago to tell whether it has been counted", r.ID, r.EndedAt))
	}
	return err
}

// A Turn is the answer to a matchmaker that asks to record results. Taking turns keeps the
// results in order. Nothing is recorded twice if two matchmakers overlap.
type Turn struct {
	Granted bool
	Began   time.Time // on Redis's clock
	// Recorded counts the results that the cluster has recorded. It falls only if Redis has
	// lost writes.
	Recorded int
}

var takeTurnScript = script(`
	local matchmaker, lease, seen, time = ARGV[1], ARGV[2], tonumber(ARGV[3]), now()
	local holder, deadline, recorded = unpack(redis.call('HMGET', progress, 'turn', 'until', 'recorded'))
	recorded = tonumber(recorded or 0)
	local taken = holder and holder ~= matchmaker and tonumber(deadline) > time
	local function anyDue(key) return #redis.call('ZRANGEBYSCORE', key, '-inf', time, 'LIMIT', 0, 1) > 0 end
	if taken or recorded < seen or not (anyDue(unrecorded[1]) or anyDue(unrecorded[2])) then
		return {0, time, recorded}
	end
	redis.call('HSET', progress, 'turn', matchmaker, 'until', string.format('%d', time + lease))
	keepProgress()
	return {1, time, recorded}`)

// TakeTurn grants a matchmaker the turn at recording, if there are results to record and no
// other has the turn. seen is the count of recorded results that it saw last. It gets no turn
// if the count has fallen below that.
func (s *Store) TakeTurn(ctx context.Context, matchmaker string, seen int) (Turn, error) {
	reply, err := takeTurnScript.Run(ctx, s.redis, s.lists, matchmaker, s.turnLease.Milliseconds(), seen).Int64Slice()
	if err != nil {
		return Turn{}, err
	}
	return Turn{Granted: reply[0] == 1, Began: time.UnixMilli(reply[1]), Recorded: int(reply[2])}, nil
}

var endTurnScript = script(`
	local holder, recorded = unpack(redis.call('HMGET', progress, 'turn', 'recorded'))
	if holder == ARGV[1] then redis.call('HDEL', progress, 'turn', 'until') end
	return tonumber(recorded or 0)`)

// EndTurn lets other matchmakers record, and returns the count of recorded results.
func (s *Store) EndTurn(ctx context.Context, matchmaker string) (recorded int, err error) {
	return endTurnScript.Run(ctx, s.redis, s.lists, matchmaker).Int()
}

var takeScript = script(`
	local stage, limit, lease, bytesLeft = stages[ARGV[1]], ARGV[2], ARGV[3], tonumber(ARGV[4])
	local due, reply, time = {}, {}, now()
	for _, key in ipairs(stage) do
		local rows = redis.call('ZRANGEBYSCORE', key, '-inf', time, 'WITHSCORES', 'LIMIT', 0, limit)
		for i = 1, #rows, 2 do table.insert(due, {key = key, id = rows[i], at = tonumber(rows[i + 1])}) end
	end
	table.sort(due, function(a, b) return a.at < b.at or (a.at == b.at and a.id < b.id) end)
	for i = 1, math.min(#due, tonumber(limit)) do
		local id = due[i].id
		if lease ~= '0' then redis.call('ZADD', due[i].key, time + lease, id) end
		local body = redis.call('HGET', bodies, id) or ''
		table.insert(reply, id)
		table.insert(reply, body)
		bytesLeft = bytesLeft - #body
		if bytesLeft < 0 then break end
	end
	return reply`)

// Take returns up to limit of the results that are due at a stage, and keeps them from the
// other matchmakers for a while. Unrecorded results come in the order in which they ended. A
// lease of 0 leaves that order as it is.
func (s *Store) Take(ctx context.Context, st Stage, limit int, lease time.Duration) ([]control.Result, error) {
	reply, err := takeScript.Run(ctx, s.redis, s.lists, string(st), limit, lease.Milliseconds(), s.takeBytes).StringSlice()
	var due []control.Result
	for row := range slices.Chunk(reply, 2) {
		result, readable := record.DecodeOrSkip[control.Result](s.skipped, row[1])
		if readable {
			due = append(due, result)
		} else {
			_ = s.Postpone(ctx, st, row[0]) // If this fails, the next call tries again.
		}
	}
	return due, err
}

var postponeScript = script(`
	local stage, id, after = stages[ARGV[1]], ARGV[2], ARGV[3]
	local list = listOf(stage, id)
	if list then redis.call('ZADD', stage[list], now() + after, id) end
	return 0`)

// Postpone puts off a result that cannot be worked on, so that it does not hold up the rest.
func (s *Store) Postpone(ctx context.Context, st Stage, id string) error {
	return postponeScript.Run(ctx, s.redis, s.lists, string(st), id, postponeFor.Milliseconds()).Err()
}

var recordedScript = script(events.AddInLua + `
	local id, body, event = ARGV[1], ARGV[2], ARGV[3]
	local list = listOf(unrecorded, id)
	if not list then return 0 end
	if event ~= '' then addEvent(KEYS[8], KEYS[9], id, event) end
	redis.call('ZREM', unrecorded[list], id)
	if body == '' then
		redis.call('HDEL', bodies, id)
	else
		redis.call('HSET', bodies, id, body)
		redis.call('ZADD', undelivered[list], 0, id)
	end
	redis.call('HINCRBY', progress, 'recorded', 1)
	keepProgress()
	return 1`)

// Record keeps a result readable for a time, and passes it on to be delivered or
// not. It reports whether this call was the one that did so.
func (s *Store) Record(ctx context.Context, r control.Result, keep time.Duration, deliver bool) (bool, error) {
	return s.record(ctx, r, keep, deliver, "")
}

// RecordWithEvent is like [Store.Record], and in the same step adds the event for a studio's
// Result hook. So a result has exactly one. The event's life starts at now.
func (s *Store) RecordWithEvent(ctx context.Context, r control.Result, keep time.Duration, deliver bool, now time.Time) (bool, error) {
	return s.record(ctx, r, keep, deliver, record.Encode(cluster.Event{ID: r.ID, At: now, Result: &r}))
}

func (s *Store) keysWithEvents() []string {
	return slices.Concat(s.lists, s.eventList)
}

func (s *Store) record(ctx context.Context, r control.Result, keep time.Duration, deliver bool, event string) (bool, error) {
	text := record.Encode(r)
	if err := s.redis.Set(ctx, keys.Result(r.ID), text, keep).Err(); err != nil {
		return false, err
	}
	if err := copyUnderRoom(ctx, s.redis, r.ID, text, keep); err != nil {
		return false, err
	}
	if !deliver {
		text = ""
	}
	return recordedScript.Run(ctx, s.redis, s.keysWithEvents(), r.ID, text, event).Bool()
}

var settledScript = script(`
	local id, eventsDue = ARGV[1], KEYS[8]
	if listOf(unrecorded, id) or redis.call('ZSCORE', eventsDue, id) then return 0 end
	return redis.call('ZSCORE', index, id) and 1 or 0`)

// Settled reports whether a result has been recorded, and waits for no hook.
func (s *Store) Settled(ctx context.Context, id string) (bool, error) {
	return settledScript.Run(ctx, s.redis, s.keysWithEvents(), id).Bool()
}

var redeliverScript = script(`
	local id, after = ARGV[1], ARGV[2]
	local list = listOf(undelivered, id)
	if not list then return 0 end
	if after ~= '0' then
		redis.call('ZADD', undelivered[list], now() + after, id)
	else
		redis.call('ZREM', undelivered[list], id)
		redis.call('HDEL', bodies, id)
	end
	return 0`)

// Redeliver has a result delivered again after a time, or never if that is 0.
func (s *Store) Redeliver(ctx context.Context, id string, after time.Duration) error {
	return redeliverScript.Run(ctx, s.redis, s.lists, id, after.Milliseconds()).Err()
}
