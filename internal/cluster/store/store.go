// Package store keeps the cluster's state in Redis.
//
// Keys fall into groups, each under its own hash tag: the fleet, a queue, a
// player, a party, a room, a ladder and the results. A script touches one group
// only, so the layout suits Redis Cluster, and flows that span groups are steps
// that are each safe to repeat. They must be anyway: the client runs a script
// again after a timeout. Every deadline is read from Redis's clock, never from a
// service's, and every script's work is bounded.
package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// Format is the version that every record carries.
const Format = 1

const prefix = "tickyard:"

// A Store is a connection to Redis. It is safe for concurrent use.
type Store struct {
	redis redis.UniversalClient
	roll  atomic.Pointer[roll]
}

// script makes a Lua script in which now() is Redis's time in milliseconds.
func script(body string) *redis.Script {
	return redis.NewScript(`
		local function now()
			local t = redis.call('TIME')
			return t[1] * 1000 + math.floor(t[2] / 1000)
		end
	` + body)
}

// A call is one run of a script.
type call struct {
	keys []string
	args []any
}

// each runs a script once for each of some items, in one round trip, and returns
// the replies in order.
func each[T any](ctx context.Context, s *Store, script *redis.Script, items []T, describe func(T) call) ([]*redis.Cmd, error) {
	pipe, calls, replies := s.redis.Pipeline(), make([]call, len(items)), make([]*redis.Cmd, len(items))
	for i, item := range items {
		calls[i] = describe(item)
		replies[i] = script.EvalSha(ctx, pipe, calls[i].keys, calls[i].args...)
	}
	_, _ = pipe.Exec(ctx) // each reply has its own error
	for i, c := range calls {
		if redis.HasErrorPrefix(replies[i].Err(), "NOSCRIPT") {
			replies[i] = script.Run(ctx, s.redis, c.keys, c.args...)
		}
		if err := replies[i].Err(); err != nil {
			return nil, err
		}
	}
	return replies, nil
}

// bools reads the replies of scripts that answer 1 or 0.
func bools(replies []*redis.Cmd, err error) ([]bool, error) {
	answers := make([]bool, len(replies))
	for i, reply := range replies {
		answers[i], _ = reply.Bool()
	}
	return answers, err
}

func number(text string) int {
	n, _ := strconv.Atoi(text) // a missing field is 0
	return n
}

// milliseconds reads a length of time that a script worked out.
func milliseconds(text string) time.Duration {
	n, _ := strconv.ParseInt(text, 10, 64)
	return time.Duration(n) * time.Millisecond
}

type envelope[T any] struct {
	Format int `json:"v"`
	Value  T   `json:"value"`
}

func encode[T any](value T) string {
	text, err := json.Marshal(envelope[T]{Format, value})
	if err != nil { // records hold only what came from JSON or can always become it
		panic(err)
	}
	return string(text)
}

func decode[T any](text string) (T, error) {
	var e envelope[T]
	if err := json.Unmarshal([]byte(text), &e); err != nil {
		return e.Value, fmt.Errorf("a %T in Redis is damaged: %w", e.Value, err)
	}
	return e.Value, checkFormat(strconv.Itoa(e.Format))
}

func decodeAll[T any](texts []string) ([]T, error) {
	values := make([]T, len(texts))
	for i, text := range texts {
		var err error
		if values[i], err = decode[T](text); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func checkFormat(version string) error {
	if version != strconv.Itoa(Format) {
		return fmt.Errorf("a record in Redis has format %q, and this release reads format %d; upgrade it", version, Format)
	}
	return nil
}

// hash reads a script's HGETALL reply, which is nil if there is no record.
func hash(reply *redis.Cmd) (map[string]string, error) {
	pairs, err := reply.StringSlice()
	if err != nil || len(pairs) == 0 {
		return nil, err
	}
	fields := make(map[string]string, len(pairs)/2)
	for i := 0; i+1 < len(pairs); i += 2 {
		fields[pairs[i]] = pairs[i+1]
	}
	return fields, checkFormat(fields["v"])
}
