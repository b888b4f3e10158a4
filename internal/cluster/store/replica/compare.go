package replica

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
)

const (
	// compareEvery bounds how long a ban stays unknown if its notice was never posted.
	compareEvery = 10 * time.Minute
	// claimLease is how long a matchmaker that has begun a comparison keeps the others from one.
	claimLease = 10 * time.Second
	// maxTries bounds the tries at a page of bans while notices keep changing the copy.
	maxTries = 8
)

// The reply is the count of gaps that the comparison will cover, or 0 if none is due. The first
// read of the notices counts as a gap.
var claimScript = script(`
	local every, lease = tonumber(ARGV[1]), tonumber(ARGV[2])
	local isDue = get('covered') < get('gaps') or now() - get('compared') > every
	if not isDue or get('gaps') == 0 or now() - get('claimed') < lease then return 0 end
	stamp('claimed')
	return get('gaps')`)

// The reply is how many bans have changed, or -1 if notices have come first.
var repairScript = script(copyBansInLua + `
	if get('edits') ~= tonumber(ARGV[2]) then return -1 end
	stamp('claimed')
	return copyBans(3, ARGV[1])`)

var finishScript = script(`
	redis.call('HSET', progress, 'covered', math.max(get('covered'), math.min(tonumber(ARGV[1]), get('gaps'))))
	stamp('compared')
	return 0`)

// Compare goes through all the bans and corrects the copy, if notices may have been missed or that has
// not been done for a while. It reports whether that has added any notices to the region's own.
func (s *Store) Compare(ctx context.Context) (posted bool, _ error) {
	gaps, err := claimScript.Run(ctx, s.own, keys.Replica(), compareEvery.Milliseconds(), claimLease.Milliseconds()).Int()
	if gaps == 0 {
		return false, err
	}
	added, err := s.repairAll(ctx, s.records, keys.Bans()[0])
	lifted := 0
	if err == nil {
		lifted, err = s.repairAll(ctx, s.own, keys.Replica()[1])
	}
	if err == nil {
		err = finishScript.Run(ctx, s.own, keys.Replica(), gaps).Err()
	}
	s.own.HDel(ctx, keys.Replica()[2], "claimed") // If this fails, the claim expires.
	return added+lifted > 0, err
}

// repairAll copies the bans of all the players in a hash, and returns how many of them have changed.
func (s *Store) repairAll(ctx context.Context, client redis.UniversalClient, hash string) (changed int, _ error) {
	for cursor := uint64(0); ; {
		pairs, next, err := client.HScan(ctx, hash, cursor, "", pageSize).Result()
		if err != nil {
			return changed, err
		}
		var players []string
		for pair := range slices.Chunk(pairs, 2) {
			players = append(players, pair[0])
		}
		count, err := s.repair(ctx, players)
		changed += count
		if err != nil || next == 0 {
			return changed, err
		}
		cursor = next
	}
}

func (s *Store) repair(ctx context.Context, players []string) (changed int, _ error) {
	for range maxTries {
		edits, err := s.progress(ctx, "edits")
		if err != nil {
			return 0, err
		}
		current, err := s.readBans(ctx, players)
		if err != nil {
			return 0, err
		}
		args := append([]any{s.region, lua.Number(edits)}, current...)
		changed, err = repairScript.Run(ctx, s.own, keys.Replica(), args...).Int()
		if changed >= 0 {
			return changed, err
		}
	}
	return 0, errors.New("the bans keep changing")
}
