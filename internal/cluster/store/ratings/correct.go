package ratings

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/keys"
	"github.com/tickyard/tickyard/internal/cluster/store/internal/record"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// voidedLife outlasts the longest time for which a result can be kept.
const voidedLife = 31 * 24 * time.Hour

// Set gives a player a rating. A Sigma of 0 leaves theirs as it is. name is for a player who is not on the ladder yet.
func (s *Store) Set(ctx context.Context, queue, player, name string, r rating.Rating) error {
	if err := s.redis.SAdd(ctx, keys.Ladders, queue).Err(); err != nil {
		return err
	}
	return s.edit(ctx, queue, player, false, func(c *Contender) bool {
		c.Name = cmp.Or(c.Name, name)
		c.Rating = rating.Rating{Mu: r.Mu, Sigma: cmp.Or(r.Sigma, c.Sigma)}
		return true
	})
}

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
