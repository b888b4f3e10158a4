// Package profiles keeps one small JSON object for each player, which a studio's code changes.
//
// A change is written only if the profile is still as it was read, and leaves a receipt in the
// same step. Whoever tries the same change again finds the receipt, and does nothing.
package profiles

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/lua"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

const (
	// An event's receipt outlasts the event, or lasts for settledLife after the event is removed.
	unsettledLife = cluster.EventLife + 24*time.Hour
	settledLife   = 10 * time.Minute
	// maxDelay is how long after taking an event a matchmaker may still write its change. One that
	// was frozen for longer could find the receipt gone, and make the change twice.
	maxDelay = settledLife / 2
	// maxTries bounds the tries at a profile that others keep changing.
	maxTries = 16
)

// ErrContended reports a change that was not made, because other changes kept coming first.
var ErrContended = errors.New("the profile keeps changing")

// A Store keeps the profiles. It is safe for concurrent use.
type Store struct {
	redis   redis.UniversalClient
	skipped *record.Skipped
}

// New returns the store on a connection.
func New(client redis.UniversalClient, skipped *record.Skipped) *Store {
	return &Store{redis: client, skipped: skipped}
}

// A Profile is one player's record.
type Profile struct {
	// Data is a JSON object. It is empty for a player who has no profile yet.
	Data json.RawMessage `json:"data"`
	// Revision counts the changes.
	Revision int `json:"revision"`
}

func decode(stored string) (Profile, error) {
	if stored == "" {
		return Profile{}, nil
	}
	return record.Decode[Profile](stored)
}

// Get returns a player's profile.
func (s *Store) Get(ctx context.Context, player string) (Profile, error) {
	return s.GetLater(ctx, s.redis, player)()
}

// GetLater is [Store.Get] in a pipeline. Call what it returns after that has run.
func (s *Store) GetLater(ctx context.Context, pipe redis.Cmdable, player string) func() (Profile, error) {
	reply := pipe.Get(ctx, keys.Profile(player))
	return func() (Profile, error) {
		if err := lua.Ignore(reply.Err(), redis.Nil); err != nil {
			return Profile{}, err
		}
		return decode(reply.Val())
	}
}

// A Change takes a profile's data, and returns the new data, or nil to leave it as it is. It is
// called again if another change comes first.
type Change func(data json.RawMessage) (json.RawMessage, error)

// A receipt names one change to one profile.
type receipt struct {
	id   string
	life time.Duration
	// deadline is when the change may no longer be written, on Redis's clock. It is zero for a
	// change that nobody else would try.
	deadline time.Time
}

func eventReceipt(kind cluster.EventKind, event string) string { return string(kind) + ":" + event }

// Apply makes an event's change to a player's profile, unless it has been made. takenAt is when,
// on Redis's clock, the caller found the event waiting.
func (s *Store) Apply(ctx context.Context, player string, kind cluster.EventKind, event string, takenAt time.Time, change Change) error {
	return s.change(ctx, player, receipt{eventReceipt(kind, event), unsettledLife, takenAt.Add(maxDelay)}, change)
}

// Applied reports whether an event's change to a profile has been made lately.
func (s *Store) Applied(ctx context.Context, player string, kind cluster.EventKind, event string) (bool, error) {
	count, err := s.redis.Exists(ctx, keys.ProfileReceipt(player, eventReceipt(kind, event))).Result()
	return count == 1, err
}

// AllApplied is [Store.Applied] for each of some players.
func (s *Store) AllApplied(ctx context.Context, players []string, kind cluster.EventKind, event string) (bool, error) {
	pipe, replies := s.redis.Pipeline(), make([]*redis.IntCmd, len(players))
	for i, player := range players {
		replies[i] = pipe.Exists(ctx, keys.ProfileReceipt(player, eventReceipt(kind, event)))
	}
	_, err := pipe.Exec(ctx)
	return !slices.ContainsFunc(replies, func(reply *redis.IntCmd) bool { return reply.Val() == 0 }), err
}

// Settle lets an event's receipts expire, now that the event has been removed.
func (s *Store) Settle(ctx context.Context, players []string, kind cluster.EventKind, event string) error {
	pipe := s.redis.Pipeline()
	for _, player := range players {
		pipe.Expire(ctx, keys.ProfileReceipt(player, eventReceipt(kind, event)), settledLife)
	}
	_, err := pipe.Exec(ctx)
	return err
}

// Update makes a change that no event stands behind. It still has a receipt, because the client
// sends a script again if its reply is lost.
func (s *Store) Update(ctx context.Context, player string, change Change) error {
	return s.change(ctx, player, receipt{id: token.NewID(), life: settledLife}, change)
}

var readScript = lua.Script(`
	return {redis.call('GET', KEYS[1]) or '', redis.call('GET', KEYS[2]) or ''}`)

var writeScript = lua.Script(`
	local profile, receipt = unpack(KEYS)
	local was, is, life, deadline = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
	if redis.call('EXISTS', receipt) == 1 then return 'made' end
	if deadline > 0 and now() > deadline then return 'late' end
	if (redis.call('GET', profile) or '') ~= was then return 'changed' end
	if is ~= '' then redis.call('SET', profile, is) end
	redis.call('SET', receipt, 1, 'PX', life)
	return 'made'`)

func (s *Store) change(ctx context.Context, player string, r receipt, change Change) error {
	scriptKeys := []string{keys.Profile(player), keys.ProfileReceipt(player, r.id)}
	for range maxTries {
		found, err := readScript.Run(ctx, s.redis, scriptKeys).StringSlice()
		if err != nil {
			return err
		}
		was, made := found[0], found[1] != ""
		if made {
			return nil
		}
		is, err := s.prepare(ctx, player, was, change)
		if err != nil {
			return err
		}
		reply, err := writeScript.Run(ctx, s.redis, scriptKeys, was, is, r.life.Milliseconds(), r.deadline.UnixMilli()).Text()
		if reply == "late" {
			return fmt.Errorf("the change was taken up more than %v ago, and may have been made since", maxDelay)
		}
		if reply != "changed" {
			return err
		}
	}
	return ErrContended
}

// prepare returns the record that a change makes of a stored one, or "" if it makes no other.
func (s *Store) prepare(ctx context.Context, player, stored string, change Change) (string, error) {
	profile, err := decode(stored)
	if err != nil { // It may be a later release's, so it must not be written over.
		s.skipped.Add(err)
		return "", err
	}
	profile.Data, err = change(profile.Data)
	if err != nil || profile.Data == nil {
		return "", err
	}
	profile.Revision++
	if err := control.CheckProfile(profile.Data); err != nil {
		return "", err
	}
	if stored == "" {
		err = s.index(ctx, player)
	}
	return record.Encode(profile), err
}

// index lists a player before their first profile is written, so that no export misses it.
func (s *Store) index(ctx context.Context, player string) error {
	return s.redis.ZAdd(ctx, keys.ProfileIndex, redis.Z{Member: player}).Err()
}
