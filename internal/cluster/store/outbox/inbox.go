package outbox

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/events"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/results"
)

// seenSpan is how much older than a region's newest item another may be, and still be remembered.
const seenSpan = results.MinRemembered

// An inbox is the records store's end of a [Forwarder].
type inbox struct {
	records redis.UniversalClient
	script  *redis.Script
	keys    []string
}

// receiveScript makes an inbox's script from three functions. isFull() holds back the rest of a
// batch. isNew(id, at, remembered) judges an item that is not among those seen, and returns nil if
// there is no telling. add(id, at, body) stores an item.
//
// The arguments after the second are three for each item: its id, its time and its body.
func receiveScript(functions string) *redis.Script {
	return lua.Script(`local progress, seen, due, bodies = unpack(KEYS)
	` + functions + `
		local lastCount, span = tonumber(ARGV[1]), ARGV[2]
		local stored = redis.call('HMGET', progress, 'count', 'newest')
		local before, newest = tonumber(stored[1] or 0), tonumber(stored[2] or 0)
		local count, horizon, handled, tooOld = before, newest - span, 0, {}
		for i = 3, #ARGV, 3 do
			if before < lastCount or isFull() then break end
			local id, at = ARGV[i], tonumber(ARGV[i + 1])
			local new = not redis.call('ZSCORE', seen, id) and isNew(id, at, at > horizon)
			if new then
				add(id, at, ARGV[i + 2])
				redis.call('ZADD', seen, ARGV[i + 1], id)
				count, newest = count + 1, math.max(newest, math.min(at, now()))
			elseif new == nil then
				table.insert(tooOld, id)
			end
			handled = handled + 1
		end
		if count > before then
			redis.call('HSET', progress, 'count', string.format('%d', count), 'newest', string.format('%d', newest))
			redis.call('ZREMRANGEBYSCORE', seen, '-inf', string.format('%d', newest - span))
		end
		return {string.format('%d', count), tostring(handled), unpack(tooOld)}`)
}

// The index of results remembers ids too, for as long as results are kept.
var receiveResultsScript = receiveScript(`
	local index, indexProgress = KEYS[5], KEYS[6]
	local function isFull() return false end
	local function isNew(id, at, remembered)
		if redis.call('ZSCORE', index, id) then return false end
		return remembered or at > tonumber(redis.call('HGET', indexProgress, 'pruned') or 0) or nil
	end
	local function add(id, at, body)
		redis.call('ZADD', index, now(), id)
		redis.call('HSET', bodies, id, body)
		redis.call('ZADD', due, math.max(math.min(at, now()), 0), id)
	end`)

var receiveReportsScript = receiveScript(events.AddInLua + fmt.Sprintf(`
	local function isFull() return redis.call('ZCARD', due) >= %d end
	local function isNew(id, at, remembered) return remembered or nil end
	local function add(id, at, body) addEvent(due, bodies, id, body) end`, events.MaxWaiting))

// A receipt is the records store's answer to a batch.
type receipt struct {
	count   int      // of all the items that it has received from the region
	handled int      // how many of the batch's first items need not be sent again
	tooOld  []string // the ids of those of them that it has left out
}

// receive hands over a batch, unless the count of received items has fallen below lastCount.
func (in inbox) receive(ctx context.Context, lastCount int, items []item) (receipt, error) {
	args := []any{lastCount, seenSpan.Milliseconds()}
	for _, item := range items {
		args = append(args, item.id, item.at, item.body)
	}
	reply, err := in.script.Run(ctx, in.records, in.keys, args...).StringSlice()
	if err != nil {
		return receipt{}, err
	}
	return receipt{count: lua.Number(reply[0]), handled: lua.Number(reply[1]), tooOld: reply[2:]}, nil
}
