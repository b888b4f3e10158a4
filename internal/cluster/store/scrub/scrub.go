// Package scrub removes players from the records that they share with others, such as results
// and rooms. No index leads from a player to those, so it scans the keys.
//
// Each write touches one key, and is made only if the value is still as it was read.
package scrub

import (
	"context"
	"fmt"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
)

// scanCount is about how many keys or fields one step of a scan looks at.
const scanCount = 1000

// A Scrubber works on one Redis. It is safe for concurrent use.
type Scrubber struct{ redis redis.UniversalClient }

// New returns the scrubber on a connection.
func New(client redis.UniversalClient) *Scrubber { return &Scrubber{redis: client} }

// A sweep is one pass over the keys.
type sweep struct {
	redis     redis.UniversalClient
	spellings map[string][]string // of each player's id
	found     map[string]bool
}

// Sweep removes some players from every record that is not in use, and returns those whom it
// found anywhere. A player is gone once a sweep does not find them.
func (s *Scrubber) Sweep(ctx context.Context, players []string) (found map[string]bool, err error) {
	pass := &sweep{redis: s.redis, spellings: map[string][]string{}, found: map[string]bool{}}
	for _, player := range players {
		pass.spellings[player] = spellings(player)
	}
	if cluster, ok := s.redis.(*redis.ClusterClient); ok {
		var oneAtATime sync.Mutex
		err = cluster.ForEachMaster(ctx, func(ctx context.Context, node *redis.Client) error {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			return pass.scan(ctx, node)
		})
	} else {
		err = pass.scan(ctx, s.redis)
	}
	return pass.found, err
}

func (s *sweep) note(players ...string) {
	for _, player := range players {
		s.found[player] = true
	}
}

func (s *sweep) scan(ctx context.Context, node redis.Cmdable) error {
	for cursor := uint64(0); ; {
		batch, next, err := node.Scan(ctx, cursor, keys.All, scanCount).Result()
		if err == nil {
			err = s.scrubKeys(ctx, batch)
		}
		if err != nil || next == 0 {
			return err
		}
		cursor = next
	}
}

// scrubKeys reads the strings and the rooms in one round trip, because they are most of the keys.
func (s *sweep) scrubKeys(ctx context.Context, batch []string) error {
	pipe := s.redis.Pipeline()
	texts, rooms := map[string]*redis.StringCmd{}, map[string]*redis.MapStringStringCmd{}
	for _, key := range batch {
		switch keys.KindOf(key) {
		case keys.ResultKind, keys.AnswerKind, keys.CheckpointKind, keys.ReportKind:
			texts[key] = pipe.Get(ctx, key)
		case keys.RoomKind:
			rooms[key] = pipe.HGetAll(ctx, key)
		}
	}
	_, _ = pipe.Exec(ctx) // Each reply has its own error.
	for _, key := range batch {
		var err error
		switch {
		case texts[key] != nil:
			err = s.scrubString(ctx, key, texts[key])
		case rooms[key] != nil:
			err = s.scrubRoom(ctx, key, rooms[key])
		default:
			err = s.scrubOther(ctx, key)
		}
		if err != nil {
			return fmt.Errorf("scrubbing %.100q: %w", key, err)
		}
	}
	return nil
}

var replaceStringScript = lua.Script(`
	if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('SET', KEYS[1], ARGV[2], 'KEEPTTL') end
	return 0`)

var replaceFieldScript = lua.Script(`
	if redis.call('HGET', KEYS[1], ARGV[1]) == ARGV[2] then redis.call('HSET', KEYS[1], ARGV[1], ARGV[3]) end
	return 0`)

func (s *sweep) replaceField(ctx context.Context, key, field, was, is string) error {
	return replaceFieldScript.Run(ctx, s.redis, []string{key}, field, was, is).Err()
}

func (s *sweep) eachField(ctx context.Context, key string, visit func(field, value string) error) error {
	for cursor := uint64(0); ; {
		pairs, next, err := s.redis.HScan(ctx, key, cursor, "", scanCount).Result()
		for i := 0; i < len(pairs) && err == nil; i += 2 {
			err = visit(pairs[i], pairs[i+1])
		}
		if err != nil || next == 0 {
			return err
		}
		cursor = next
	}
}
