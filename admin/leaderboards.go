package admin

import (
	"context"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
)

const (
	// showEvery is how often players whose bans have ended are put back on the leaderboards.
	showEvery = 10 * time.Second
	// hideEvery is how often all bans are applied to all leaderboards. That catches the bans of an
	// earlier release, and a ladder that began after a ban.
	hideEvery = time.Hour
)

// eachLadder visits every season of every queue, and stops at the first error.
func (a *admin) eachLadder(ctx context.Context, visit func(ladder string) error) error {
	seasons, err := a.Store.Records.Ratings.AllSeasons(ctx)
	if err != nil {
		return err
	}
	for _, season := range seasons {
		if err := visit(season.Ladder()); err != nil {
			return err
		}
	}
	return nil
}

// updateListing hides a player on a leaderboard if they are banned, and otherwise shows them.
func (a *admin) updateListing(ctx context.Context, ladder, player string) error {
	ban, err := a.Store.Records.Bans.Get(ctx, player)
	switch {
	case err != nil:
		return err
	case ban != nil:
		return a.Store.Records.Ratings.Hide(ctx, ladder, player, ban.Until)
	}
	return a.Store.Records.Ratings.Show(ctx, ladder, player)
}

// hideIfBanned is for a player who has just been put on a ladder.
func (a *admin) hideIfBanned(ctx context.Context, ladder, player string) error {
	ban, err := a.Store.Records.Bans.Get(ctx, player)
	if ban == nil {
		return err
	}
	return a.Store.Records.Ratings.Hide(ctx, ladder, player, ban.Until)
}

// updateListings applies a player's ban, or its end, to every leaderboard. That includes those on
// which they have no rating, since a match that is running may be about to give them one.
func (a *admin) updateListings(ctx context.Context, player string) error {
	erased, err := a.Store.Records.Erasures.Get(ctx, player)
	if err != nil {
		return err
	}
	update := a.updateListing
	if len(erased) > 0 {
		update = a.updateIfRated
	}
	return a.eachLadder(ctx, func(ladder string) error { return update(ctx, ladder, player) })
}

func (a *admin) keepLeaderboards(ctx context.Context) {
	failures := process.FailureLog{Log: a.Log, What: "applying bans to the leaderboards"}
	var hiddenAt time.Time
	for sched.Sleep(ctx, showEvery) {
		err := a.showUnbanned(ctx)
		if err == nil && time.Since(hiddenAt) > hideEvery {
			err = a.hideBanned(ctx)
			if err == nil {
				hiddenAt = time.Now()
			}
		}
		failures.Note(ctx, err)
	}
}

func (a *admin) showUnbanned(ctx context.Context) error {
	return a.eachLadder(ctx, func(ladder string) error {
		due, err := a.Store.Records.Ratings.DueToShow(ctx, ladder)
		for _, player := range due {
			if err := a.updateListing(ctx, ladder, player); err != nil {
				return err
			}
		}
		return err
	})
}

func (a *admin) hideBanned(ctx context.Context) error {
	for after := ""; ; {
		bans, err := a.Store.Records.Bans.List(ctx, after, batchSize)
		if len(bans) == 0 {
			return err
		}
		for _, ban := range bans {
			after = ban.Player
			if err := a.eachLadder(ctx, func(ladder string) error { return a.updateIfRated(ctx, ladder, ban.Player) }); err != nil {
				return err
			}
		}
	}
}

// updateIfRated leaves no trace of a player who is not on the ladder, such as one who has been erased.
func (a *admin) updateIfRated(ctx context.Context, ladder, player string) error {
	found, err := a.Store.Records.Ratings.Contenders(ctx, ladder, player)
	if err != nil || !found[0].Listed() {
		return err
	}
	return a.updateListing(ctx, ladder, player)
}
