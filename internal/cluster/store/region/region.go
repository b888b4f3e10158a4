// Package region keeps, in a region's own Redis, which region that is and what it knows of the others.
package region

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/cluster/token"
)

// turnLease is how long a matchmaker that has died keeps the others from speaking for the region.
// It leaves one of them time to take over before the region's own lease ends.
const turnLease = cluster.RegionLease / 2

// A Store keeps a region's own records. It is safe for concurrent use.
type Store struct{ redis redis.UniversalClient }

// New returns the store on a connection.
func New(client redis.UniversalClient) *Store { return &Store{redis: client} }

// script makes a script that has names for [keys.Region].
func script(body string) *redis.Script {
	return lua.Script(`
		local identity, name, turn, outlook = unpack(KEYS)
	` + body)
}

var turnScript = script(`
	local matchmaker, region, newID, turnLease, nameLease = unpack(ARGV)
	redis.call('SET', identity, newID, 'NX')
	local granted = (redis.call('GET', turn) or matchmaker) == matchmaker
	if granted then
		redis.call('SET', turn, matchmaker, 'PX', turnLease)
		redis.call('SET', name, region, 'PX', nameLease)
	end
	return {granted and 'granted' or '', redis.call('GET', identity)}`)

// TakeTurn asks that a matchmaker be the one that speaks for the region, or go on being it. It
// also returns the random id of this Redis, which the first call makes.
func (s *Store) TakeTurn(ctx context.Context, matchmaker, name string) (identity string, granted bool, _ error) {
	reply, err := turnScript.Run(ctx, s.redis, keys.Region(),
		matchmaker, name, token.NewID(), turnLease.Milliseconds(), cluster.RegionLease.Milliseconds()).StringSlice()
	if err != nil {
		return "", false, err
	}
	return reply[1], reply[0] != "", nil
}

// Identity returns the random id of this Redis, or "" if no matchmaker of a region has used it.
func (s *Store) Identity(ctx context.Context) (string, error) {
	identity, err := s.redis.Get(ctx, keys.RegionIdentity).Result()
	return identity, lua.Ignore(err, redis.Nil)
}

// Name returns the region that the running matchmakers take this cluster for, or "" if there are none.
func (s *Store) Name(ctx context.Context) (string, error) {
	name, err := s.redis.Get(ctx, keys.RegionName).Result()
	return name, lua.Ignore(err, redis.Nil)
}

// outlookLife outlasts a change of turns between matchmakers.
const outlookLife = cluster.RegionLease + time.Second

// SetOutlook stores what the region's gateways are to know of the others.
func (s *Store) SetOutlook(ctx context.Context, outlook cluster.Outlook) error {
	return s.redis.Set(ctx, keys.RegionOutlook, record.Encode(outlook), outlookLife).Err()
}

// Outlook returns what was last stored, or nil if no matchmaker has been at work lately.
func (s *Store) Outlook(ctx context.Context) (*cluster.Outlook, error) {
	text, err := s.redis.Get(ctx, keys.RegionOutlook).Result()
	if err != nil {
		return nil, lua.Ignore(err, redis.Nil)
	}
	outlook, err := record.Decode[*cluster.Outlook](text)
	if errors.Is(err, record.ErrUnreadable) {
		return &cluster.Outlook{Unknown: true}, nil
	}
	return outlook, err
}
