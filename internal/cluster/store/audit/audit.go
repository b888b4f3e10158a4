// Package audit keeps the log of operators' changes, and the answers that their repeats get.
package audit

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// A Store keeps the audit log. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	skipped *record.Skipped
}

// New returns the store on a connection.
func New(client redis.UniversalClient, skipped *record.Skipped) *Store {
	return &Store{redis: client, skipped: skipped}
}

const (
	// MaxEntries is how many of the latest changes the audit log keeps.
	MaxEntries = 100_000
	// answerLife is how long a repeat of a change gets the first one's answer, and
	// changeLease how long one that never finishes keeps its repeats waiting.
	answerLife  = 24 * time.Hour
	changeLease = 30 * time.Second
)

// A Change is an operator's request, as the audit log has it.
type Change struct {
	Number int `json:"-"`
	// ID is random. It keeps a change that is written twice, or also through a [Backlog], to one entry.
	ID      string    `json:"id,omitzero"`
	Region  string    `json:"region,omitzero"` // the one that it concerns, if it is not for all
	At      time.Time `json:"at"`
	By      string    `json:"by"`
	Address string    `json:"address"`
	Action  string    `json:"action"`
	Target  string    `json:"target,omitzero"`
	Body    string    `json:"body,omitzero"`
	Status  int       `json:"status,omitzero"` // 0 until it has finished
}

// An Answer is what a change was answered, kept for its repeats.
type Answer struct {
	Request string `json:"request"` // a hash
	Try     string `json:"try"`     // random, for each time that it is sent
	Status  int    `json:"status,omitzero"`
	Type    string `json:"type,omitzero"`
	Body    []byte `json:"body,omitzero"`
}

// script makes a script that has names for [keys.Audit] and for the key of a change's number.
// Its function enter writes a change, unless that key shows that it has been written before.
func script(body string) *redis.Script {
	return lua.Script(`
		local last, entries, answer, numbered = unpack(KEYS)
		local function enter(change, maxEntries, life)
			local number = numbered and redis.call('GET', numbered)
			if number then return number end
			number = tostring(redis.call('INCR', last))
			if numbered then redis.call('SET', numbered, number, 'PX', life) end
			redis.call('HSET', entries, number, change)
			redis.call('HDEL', entries, number - maxEntries)
			return number
		end
	` + body)
}

func (c Change) keys(key string) []string {
	if c.ID == "" {
		return keys.Audit(key)
	}
	return append(keys.Audit(key), keys.AuditNumber(c.ID))
}

var beginScript = script(`
	local pending, lease, change, maxEntries, life = unpack(ARGV)
	local earlier = redis.call('GET', answer)
	if earlier and earlier ~= pending then return {'0', earlier} end
	redis.call('SET', answer, pending, 'PX', lease)
	return {enter(change, maxEntries, life), ''}`)

// Begin writes a change to the audit log before it is made, and numbers it. If its
// key has been used, it writes nothing, and returns the answer so far.
func (s *Store) Begin(ctx context.Context, key string, c *Change, pending Answer) (*Answer, error) {
	reply, err := beginScript.Run(ctx, s.redis, c.keys(key),
		record.Encode(pending), changeLease.Milliseconds(), record.Encode(c), MaxEntries, answerLife.Milliseconds()).StringSlice()
	if err != nil {
		return nil, err
	}
	c.Number = lua.Number(reply[0])
	if c.Number == 0 {
		return record.Decode[*Answer](reply[1])
	}
	return nil, nil
}

// Finish notes how a change went. With no answer, a repeat makes it afresh.
func (s *Store) Finish(ctx context.Context, key string, c Change, a *Answer) error {
	return finish(ctx, s.redis, keys.Audit(key)[1:], strconv.Itoa(c.Number), c, a)
}

var finishScript = lua.Script(`
	local entries, answer = unpack(KEYS)
	local field, change, final, life = unpack(ARGV)
	redis.call('HSET', entries, field, change)
	if final == '' then redis.call('DEL', answer) else redis.call('SET', answer, final, 'PX', life) end
	return 0`)

func finish(ctx context.Context, client redis.UniversalClient, entriesAndAnswer []string, field string, c Change, a *Answer) error {
	var answer string
	if a != nil {
		answer = record.Encode(a)
	}
	return finishScript.Run(ctx, client, entriesAndAnswer, field, record.Encode(c), answer, answerLife.Milliseconds()).Err()
}

var addScript = script(`
	local change, maxEntries, life = unpack(ARGV)
	return redis.call('HSET', entries, enter(change, maxEntries, life), change)`)

// add writes changes that have been made, each over the entry that it began with if it has one.
func (s *Store) add(ctx context.Context, changes []Change) error {
	_, err := lua.Each(ctx, s.redis, addScript, changes, func(c Change) lua.Call {
		return lua.Call{Keys: c.keys(""), Args: []any{record.Encode(c), MaxEntries, answerLife.Milliseconds()}}
	})
	return err
}

var listScript = script(`
	local reply, from = {}, tonumber(ARGV[1]) - 1
	if from < 0 then from = tonumber(redis.call('GET', last) or 0) end
	for number = from, math.max(from - ARGV[2], 0) + 1, -1 do
		local entry = redis.call('HGET', entries, number)
		if not entry then break end
		table.insert(reply, tostring(number))
		table.insert(reply, entry)
	end
	return reply`)

// List returns the changes before one, or the latest if that is 0, newest first.
func (s *Store) List(ctx context.Context, before, limit int) ([]Change, error) {
	var changes []Change
	for len(changes) == 0 { // An empty page would be taken for the end of the log.
		reply, err := listScript.Run(ctx, s.redis, keys.Audit(""), strconv.Itoa(before), limit).StringSlice()
		if err != nil || len(reply) == 0 {
			return nil, err
		}
		for row := range slices.Chunk(reply, 2) {
			before = lua.Number(row[0])
			if c, readable := record.DecodeOrSkip[Change](s.skipped, row[1]); readable {
				c.Number = before
				changes = append(changes, c)
			}
		}
	}
	return changes, nil
}
