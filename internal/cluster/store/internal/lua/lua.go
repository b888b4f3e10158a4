// Package lua runs Redis scripts and reads their replies.
package lua

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
)

// Batch is the most items that one run of a script works on, and Page the most that one
// command reads.
const (
	Batch = 256
	Page  = 4096
)

// Script makes a Lua script in which now() is Redis's time in milliseconds.
func Script(body string) *redis.Script {
	return redis.NewScript(`
		local function now()
			local t = redis.call('TIME')
			return t[1] * 1000 + math.floor(t[2] / 1000)
		end
	` + body)
}

// ReadHash returns all of the hash that is its first key.
var ReadHash = Script(`return redis.call('HGETALL', KEYS[1])`)

// A Call is one run of a script.
type Call struct {
	Keys []string
	Args []any
}

// Each runs a script once for each of some items, and returns the replies in order. It takes
// one round trip, or two if Redis does not have the script yet.
func Each[T any](ctx context.Context, client redis.UniversalClient, s *redis.Script, items []T, describe func(T) Call) ([]*redis.Cmd, error) {
	pipe := client.Pipeline()
	calls, replies := make([]Call, len(items)), make([]*redis.Cmd, len(items))
	for i, item := range items {
		calls[i] = describe(item)
		replies[i] = s.EvalSha(ctx, pipe, calls[i].Keys, calls[i].Args...)
	}
	_, _ = pipe.Exec(ctx) // Each reply has its own error.
	for i, c := range calls {
		if redis.HasErrorPrefix(replies[i].Err(), "NOSCRIPT") {
			replies[i] = s.Eval(ctx, pipe, c.Keys, c.Args...)
		}
	}
	_, _ = pipe.Exec(ctx) // An empty pipeline sends nothing.
	for _, reply := range replies {
		if err := reply.Err(); err != nil {
			return nil, err
		}
	}
	return replies, nil
}

// Bools reads the replies of scripts that answer 1 or 0.
func Bools(replies []*redis.Cmd, err error) ([]bool, error) {
	answers := make([]bool, len(replies))
	for i, reply := range replies {
		answers[i], _ = reply.Bool()
	}
	return answers, err
}

// Count returns how many scripts answered 1.
func Count(replies []*redis.Cmd, err error) (count int, _ error) {
	for _, reply := range replies {
		if yes, _ := reply.Bool(); yes {
			count++
		}
	}
	return count, err
}

// Refused returns the items whose scripts answered 0.
func Refused[T any](items []T, answers []bool) (refused []T) {
	for i, yes := range answers {
		if !yes {
			refused = append(refused, items[i])
		}
	}
	return refused
}

// Number reads a whole number.
func Number(text string) int {
	n, _ := strconv.Atoi(text) // a missing field is 0
	return n
}

// Milliseconds reads a length of time that a script worked out.
func Milliseconds(text string) time.Duration {
	n, _ := strconv.ParseInt(text, 10, 64)
	return time.Duration(n) * time.Millisecond
}

// Pairs reads part of a script's reply that is names and values in turn.
func Pairs(part any) map[string]string {
	values, _ := part.([]any)
	fields := make(map[string]string, len(values)/2)
	for pair := range slices.Chunk(values, 2) {
		fields[pair[0].(string)] = pair[1].(string)
	}
	return fields
}

// Hash reads a script's HGETALL reply, which is nil if there is no record.
func Hash(reply *redis.Cmd) (map[string]string, error) {
	values, err := reply.StringSlice()
	if err != nil || len(values) == 0 {
		return nil, err
	}
	fields := make(map[string]string, len(values)/2)
	for i := 0; i+1 < len(values); i += 2 {
		fields[values[i]] = values[i+1]
	}
	return fields, record.CheckFormat(fields["v"])
}

// Ignore returns nil for an error that is one of those expected.
func Ignore(err error, expected ...error) error {
	for _, e := range expected {
		if errors.Is(err, e) {
			return nil
		}
	}
	return err
}
