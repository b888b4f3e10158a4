package ratings

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A ladder keeps a receipt for each result that it counts, which is the result with the changes
// that it made. Whoever tries to count the result again gets the receipt instead.
const (
	// A receipt lasts for unrecordedLife, or until recordedLife after the result is recorded.
	unrecordedLife = 7 * 24 * time.Hour
	recordedLife   = 10 * time.Minute
	// maxDelay is how long after taking a result a matchmaker may still count it. One that was
	// frozen for longer could find the receipt gone, and count the result twice.
	maxDelay = recordedLife / 2
	// maxTries bounds the tries at a result whose players' ratings others keep changing.
	maxTries = 8
)

// The arguments after the fourth are four for each player: their id, their record as it was
// read, their new record, and their score.
var rateScript = script(`
	local result, life, deadline, endedAt = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
	local counted = redis.call('GET', receipt)
	if counted then return counted end
	if now() > deadline then return 'late' end
	if endedAt < tonumber(redis.call('GET', began) or endedAt) then return 'earlier' end
	for i = 5, #ARGV, 4 do
		if (redis.call('HGET', players, ARGV[i]) or '') ~= ARGV[i + 1] then return 'changed' end
	end
	for i = 5, #ARGV, 4 do
		put(ARGV[i], ARGV[i + 2], ARGV[i + 3])
	end
	redis.call('SET', receipt, result, 'PX', life)
	return result`)

// A Formula takes a result's standings with each one's rating, and returns the new ratings.
type Formula func([]control.Standing, []rating.Rating) []rating.Rating

// Rate counts a result in the season in which it ended, unless it has been counted, and returns it
// with the changes that it made. takenAt is when, on Redis's clock, the caller found it unrecorded.
func (s *Store) Rate(ctx context.Context, r control.Result, takenAt time.Time, formula Formula) (control.Result, error) {
	if err := s.redis.SAdd(ctx, keys.Ladders, r.Queue).Err(); err != nil {
		return r, err
	}
	ladder := r.Queue
	for range maxTries {
		rated, changes, err := s.compute(ctx, ladder, r, formula)
		if err != nil {
			return r, err
		}
		args := append([]any{record.Encode(rated), unrecordedLife.Milliseconds(), takenAt.Add(maxDelay).UnixMilli(), r.EndedAt.UnixMilli()}, changes...)
		reply, err := rateScript.Run(ctx, s.redis, keys.Ladder(ladder, r.ID), args...).Text()
		switch {
		case err != nil:
			return r, err
		case reply == "late":
			return r, fmt.Errorf("it was taken more than %v ago, and may have been counted since", maxDelay)
		case reply == "earlier":
			ladder, err = s.ladderOf(ctx, r)
			if err != nil {
				return r, err
			}
			continue
		case reply == "changed":
			continue
		}
		rated, err = record.Decode[control.Result](reply)
		if err != nil {
			return r, err
		}
		return rated, nil
	}
	return r, errors.New("its players' ratings keep changing")
}

// compute returns a result with the changes that it would make now, and those changes as
// rateScript takes them.
func (s *Store) compute(ctx context.Context, ladder string, r control.Result, formula Formula) (rated control.Result, changes []any, err error) {
	everyone := r.Everyone()
	players := make([]string, len(everyone))
	for i, standing := range everyone {
		players[i] = standing.Player
	}
	contenders, err := s.Contenders(ctx, ladder, players...)
	if err != nil {
		return r, nil, err
	}
	if err := s.nameNewcomers(ctx, players, contenders); err != nil {
		return r, nil, err
	}
	before := make([]rating.Rating, len(contenders))
	for i, c := range contenders {
		if c.unreadable { // It may be a later release's, so it must not be written over.
			return r, nil, fmt.Errorf("the rating of %q: %w", players[i], record.ErrUnreadable)
		}
		before[i] = c.Rating
	}
	for i, after := range formula(everyone, before) {
		was := contenders[i]
		is := Contender{Name: everyone[i].Name, Rating: after, Matches: was.Matches + 1, Renamed: was.Renamed}
		if was.Renamed {
			is.Name = was.Name
		}
		everyone[i].Rating = &control.RatingChange{Before: was.Public(), After: is.Public()}
		if players[i] != "" { // An erased player has no id, and gets no rating.
			changes = append(changes, players[i], was.stored, record.Encode(is), is.Ordinal())
		}
	}
	stayed := len(r.Standings)
	r.Standings = everyone[:stayed:stayed]
	if r.Finishers != nil {
		r.Finishers = everyone[stayed:]
	}
	return r, changes, nil
}

// nameNewcomers gives the contenders who are new to a ladder any names that operators chose for
// them. A player who was renamed during their first match would otherwise enter under the old one.
func (s *Store) nameNewcomers(ctx context.Context, players []string, contenders []Contender) error {
	if !slices.ContainsFunc(contenders, func(c Contender) bool { return !c.Listed() }) {
		return nil
	}
	given, err := s.renames.Get(ctx, players...)
	for i, player := range players {
		if name := given[player]; name != "" {
			contenders[i].Name = name
			contenders[i].Renamed = true
		}
	}
	return err
}

// Recorded lets the receipt of a result expire, now that the results store remembers it.
func (s *Store) Recorded(ctx context.Context, r control.Result) error {
	return s.redis.Expire(ctx, keys.Receipt(r.Queue, r.ID), recordedLife).Err()
}

// voidedLife outlasts the longest time for which a result can be kept.
const voidedLife = 31 * 24 * time.Hour

// Void subtracts from each player's rating what a result added to it, unless that has been done.
// The match still counts as played, so that importing an older backup does not undo this.
func (s *Store) Void(ctx context.Context, r control.Result) error {
	const noDeadline = math.MaxInt64
	for range maxTries {
		ladder, err := s.ladderOf(ctx, r)
		if err != nil {
			return err
		}
		changes, err := s.reversal(ctx, ladder, r)
		if err != nil {
			return err
		}
		args := append([]any{"voided", voidedLife.Milliseconds(), noDeadline, r.EndedAt.UnixMilli()}, changes...)
		reply, err := rateScript.Run(ctx, s.redis, keys.Ladder(ladder, "void:"+r.ID), args...).Text()
		if reply != "changed" && reply != "earlier" {
			return err
		}
	}
	return errors.New("its players' ratings keep changing")
}

// reversal returns the changes that take a result back, as rateScript takes them.
func (s *Store) reversal(ctx context.Context, ladder string, r control.Result) (changes []any, _ error) {
	for _, standing := range r.Everyone() {
		found, err := s.Contenders(ctx, ladder, standing.Player)
		if err != nil {
			return nil, err
		}
		c, change := found[0], standing.Rating
		if change == nil || !c.Listed() || c.unreadable {
			continue
		}
		before, after := change.Before, change.After
		c.Mu -= after.Mu - before.Mu
		if after.Sigma > 0 { // Only an imported result can have none.
			// The doubt grows by the factor by which it shrank, but not past what it was then.
			c.Sigma = min(c.Sigma*before.Sigma/after.Sigma, max(c.Sigma, before.Sigma))
		}
		changes = append(changes, standing.Player, c.stored, record.Encode(c), c.Ordinal())
	}
	return changes, nil
}

// ladderOf returns the ladder of the season in which a result ended.
func (s *Store) ladderOf(ctx context.Context, r control.Result) (string, error) {
	all, err := s.PastSeasons(ctx)
	for _, season := range all.Of(r.Queue) {
		if season.EndedAt.After(r.EndedAt) {
			return season.Ladder(), nil
		}
	}
	return r.Queue, err
}
