// Package erasures remembers which players have been erased, so that nothing older brings them back.
package erasures

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/cluster/token"
)

// A Store keeps the erasures. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	skipped *record.Skipped
}

// New returns the store on a connection.
func New(client redis.UniversalClient, skipped *record.Skipped) *Store {
	return &Store{redis: client, skipped: skipped}
}

// An Erasure records that a player's data was deleted.
type Erasure struct {
	Player string    `json:"player"`
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	// FinishedAt is zero while Redis may still have something of the player's.
	FinishedAt time.Time `json:"finished_at,omitzero"`
}

var beginScript = lua.Script(`
	local records, players, pending, revision = unpack(KEYS)
	redis.call('HSET', records, ARGV[1], ARGV[2])
	redis.call('ZADD', players, 0, ARGV[1])
	redis.call('SET', revision, ARGV[3])
	return redis.call('SADD', pending, ARGV[1])`)

// Begin stores erasures as pending, each in place of any earlier one of the same player.
func (s *Store) Begin(ctx context.Context, erasures ...Erasure) error {
	_, err := lua.Each(ctx, s.redis, beginScript, erasures, func(e Erasure) lua.Call {
		return lua.Call{Keys: keys.Erasures(), Args: []any{e.Player, record.Encode(e), token.NewID()}}
	})
	return err
}

var finishScript = lua.Script(`
	local records, _, pending, revision = unpack(KEYS)
	if redis.call('HGET', records, ARGV[1]) ~= ARGV[2] then return 0 end
	redis.call('HSET', records, ARGV[1], ARGV[3])
	redis.call('SET', revision, ARGV[4])
	return redis.call('SREM', pending, ARGV[1])`)

// Finish ends pending erasures, except those that others have replaced. An imported erasure keeps
// the time at which it first finished.
func (s *Store) Finish(ctx context.Context, now time.Time, erasures ...Erasure) error {
	_, err := lua.Each(ctx, s.redis, finishScript, erasures, func(e Erasure) lua.Call {
		finished := e
		if e.FinishedAt.IsZero() {
			finished.FinishedAt = now
		}
		return lua.Call{Keys: keys.Erasures(), Args: []any{e.Player, record.Encode(e), record.Encode(finished), token.NewID()}}
	})
	return err
}

// Revision returns a text that changes whenever an erasure begins or finishes. It is empty if none
// has since a release that kept no revision.
func (s *Store) Revision(ctx context.Context) (string, error) {
	revision, err := s.redis.Get(ctx, keys.Erasures()[3]).Result()
	return revision, lua.Ignore(err, redis.Nil)
}

// Get returns the erasures of those of some players who have one. One that cannot be read counts
// as unfinished, since leaving it out would let its player be written back.
func (s *Store) Get(ctx context.Context, players ...string) (ByPlayer, error) {
	if len(players) == 0 {
		return nil, nil
	}
	values, err := s.redis.HMGet(ctx, keys.Erasures()[0], players...).Result()
	found := ByPlayer{}
	for i, value := range values {
		if text, stored := value.(string); stored {
			e, _ := record.DecodeOrSkip[Erasure](s.skipped, text)
			e.Player = players[i]
			found[e.Player] = e
		}
	}
	return found, err
}

// Pending returns up to 4,096 of the erasures that have yet to finish.
func (s *Store) Pending(ctx context.Context) (ByPlayer, error) {
	players, err := s.redis.SRandMemberN(ctx, keys.Erasures()[2], lua.Page).Result()
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, players...)
}

// List returns the first erasures after a player's, by player.
func (s *Store) List(ctx context.Context, after string, limit int) (list []Erasure, _ error) {
	players, err := s.redis.ZRangeByLex(ctx, keys.Erasures()[1], &redis.ZRangeBy{Min: "(" + after, Max: "+", Count: int64(limit)}).Result()
	if err != nil {
		return nil, err
	}
	found, err := s.Get(ctx, players...)
	if err != nil {
		return nil, err
	}
	for _, player := range players {
		list = append(list, found[player])
	}
	return list, nil
}
