// Package replica keeps a copy of the bans and the policy in a region's own Redis, and brings the
// other regions' notices there. So gateways and pods need no word with the records store to enforce them.
//
// A notice about a ban only says whose ban to read again. The region hears of it when its copy
// changes, whether a notice or a comparison of the whole list brought that about. Any number of
// matchmakers may do this at once, since each write is refused if another has come first.
package replica

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/bans"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/cluster/store/notices"
	"github.com/tickyard/tickyard/internal/cluster/store/policy"
)

const (
	// staleAfter is how long the notices may go unread before some may have been missed.
	staleAfter = 5 * time.Second
	// maxNoticeAge is how late a kick or an announcement may still reach the region.
	maxNoticeAge = time.Minute
	// pageSize is how many notices or bans one step reads.
	pageSize = 4 * lua.Batch
)

// A Store keeps a region's copy. It is safe for concurrent use.
type Store struct {
	// Policy is the copy of the policy, for reading.
	Policy *policy.Store

	own, records redis.UniversalClient
	region       string
	skipped      *record.Skipped
}

// New returns the copy in one Redis of what is in another.
func New(own, records redis.UniversalClient, region string, skipped *record.Skipped) *Store {
	return &Store{Policy: policy.NewCopy(own), own: own, records: records, region: region, skipped: skipped}
}

// script makes a script that has names for [keys.Replica]. The fields of progress are:
//
//	cursor, read        the last of the records store's notices that has been read; when they were last read
//	edits               how many times notices have led to bans being read again
//	gaps, covered       how many times notices may have been missed; how many of those a comparison has followed
//	compared, claimed   when the last comparison of the whole list ended; when the last began
func script(body string) *redis.Script {
	return lua.Script(`
		local notices, bans, progress = unpack(KEYS)
		local function get(field) return tonumber(redis.call('HGET', progress, field) or 0) end
		local function stamp(field) redis.call('HSET', progress, field, string.format('%d', now())) end
	` + body)
}

// copyBansInLua defines copyBans(first) for a script. Its arguments from the first on are three for
// each player: their id, their ban or an empty string, and the notice to post if that is news.
var copyBansInLua = notices.PostInLua + `
	local function copyBans(first, region)
		local changed = 0
		for i = first, #ARGV, 3 do
			local player, ban = ARGV[i], ARGV[i + 1]
			if (redis.call('HGET', bans, player) or '') ~= ban then
				if ban == '' then redis.call('HDEL', bans, player) else redis.call('HSET', bans, player, ban) end
				post(notices, ARGV[i + 2], region)
				changed = changed + 1
			end
		end
		return changed
	end
`

var followScript = script(copyBansInLua + `
	local region, from, to, staleAfter, overflowed, relayed = unpack(ARGV, 1, 6)
	if (redis.call('HGET', progress, 'cursor') or '') ~= from then return 0 end
	if overflowed == '1' or now() - get('read') > tonumber(staleAfter) then redis.call('HINCRBY', progress, 'gaps', 1) end
	redis.call('HSET', progress, 'cursor', to)
	stamp('read')
	local firstBan = 7 + relayed
	for i = 7, firstBan - 1 do post(notices, ARGV[i], region) end
	if #ARGV >= firstBan then redis.call('HINCRBY', progress, 'edits', 1) end
	return relayed + copyBans(firstBan, region)`)

// Follow takes in the next of the records store's notices, and reports whether that has added any
// to the region's own.
func (s *Store) Follow(ctx context.Context) (posted bool, _ error) {
	from, err := s.progress(ctx, "cursor")
	if err != nil {
		return false, err
	}
	entries, err := notices.New(s.records, s.skipped).Entries(ctx, from, pageSize)
	if err != nil {
		return false, err
	}
	to := from
	var relayed []any
	var players []string
	for _, e := range entries {
		to = e.ID
		switch {
		case e.Notice == nil:
		case e.Notice.Ban != nil || e.Notice.Unban:
			players = append(players, e.Notice.Player)
		case e.Notice.IsForAllRegions() && !e.IsFrom(s.region) && e.Age < maxNoticeAge:
			relayed = append(relayed, record.Encode(e.Notice))
		}
	}
	current, err := s.readBans(ctx, players)
	if err != nil {
		return false, err
	}
	overflowed := len(entries) == pageSize // The stream may have dropped some that came before.
	args := append([]any{s.region, from, to, staleAfter.Milliseconds(), overflowed, len(relayed)}, relayed...)
	count, err := followScript.Run(ctx, s.own, keys.Replica(), append(args, current...)...).Int()
	return count > 0, err
}

func (s *Store) progress(ctx context.Context, field string) (string, error) {
	value, err := s.own.HGet(ctx, keys.Replica()[2], field).Result()
	return value, lua.Ignore(err, redis.Nil)
}

// readBans returns some players' bans from the records store, as copyBans takes them.
func (s *Store) readBans(ctx context.Context, players []string) (args []any, _ error) {
	if len(players) == 0 {
		return nil, nil
	}
	pipe := s.records.Pipeline()
	now, stored := pipe.Time(ctx), pipe.HMGet(ctx, keys.Bans()[0], players...)
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	for i, value := range stored.Val() {
		text, _ := value.(string)
		ban, _ := record.Decode[*cluster.Ban](text) // One that is missing or cannot be read does not hold.
		notice := cluster.Notice{Player: players[i], Unban: true}
		if ban.Holds(now.Val()) {
			notice = cluster.Notice{Player: players[i], Ban: ban}
		}
		args = append(args, players[i], text, record.Encode(notice))
	}
	return args, nil
}

var banScript = script(`
	local isCurrent = now() - get('read') <= tonumber(ARGV[2]) and get('covered') == get('gaps')
	return {isCurrent and 'current' or '', redis.call('HGET', bans, ARGV[1]) or ''}`)

// Ban returns a player's ban, which may have ended, or nil. It asks the records store only if the copy
// is behind, as it is when the region has no matchmaker. If that fails, the copy has to do.
func (s *Store) Ban(ctx context.Context, player string) (*cluster.Ban, error) {
	reply, err := banScript.Run(ctx, s.own, keys.Replica(), player, staleAfter.Milliseconds()).StringSlice()
	if err != nil {
		return nil, err
	}
	isCurrent, copied := reply[0] != "", reply[1]
	if !isCurrent {
		if ban, err := bans.New(s.records, s.skipped).Get(ctx, player); err == nil {
			return ban, nil
		}
	}
	if copied == "" {
		return nil, nil
	}
	return record.Decode[*cluster.Ban](copied)
}

// CopyPolicy brings the copy of the policy up to date, and returns it. last is what the previous
// call returned, and saves reading a word list that has not changed.
func (s *Store) CopyPolicy(ctx context.Context, last policy.Snapshot) (policy.Snapshot, error) {
	current, err := policy.New(s.records).Refresh(ctx, last)
	if err != nil {
		return last, err
	}
	copied, err := s.Policy.Refresh(ctx, current)
	if err != nil || copied.Equal(current.Policy) {
		return current, err
	}
	return current, s.Policy.Replace(ctx, current.Policy)
}
