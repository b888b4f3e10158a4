package admin

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store/ratings"
)

const (
	// showEvery is how often players whose bans have ended are put back on the leaderboards.
	showEvery = 10 * time.Second
	// hideEvery is how often all bans are applied to all leaderboards. That catches the bans of an
	// earlier release, and a ladder that began after a ban.
	hideEvery = time.Hour
)

// maxLaddersAtOnce is below the size of the smallest pool of connections to Redis.
const maxLaddersAtOnce = 6

// eachSeason visits some seasons several at a time, since the records store may be far away.
func eachSeason(seasons ratings.Seasons, visit func(i int, ladder string) error) error {
	var visits errgroup.Group
	visits.SetLimit(maxLaddersAtOnce)
	for i, season := range seasons {
		visits.Go(func() error { return visit(i, season.Ladder()) })
	}
	return visits.Wait()
}

// eachLadder visits every season of every queue, several at a time.
func (a *admin) eachLadder(ctx context.Context, visit func(ladder string) error) error {
	seasons, err := a.Store.Records.Ratings.AllSeasons(ctx)
	if err != nil {
		return err
	}
	return eachSeason(seasons, func(_ int, ladder string) error { return visit(ladder) })
}

// updateListing hides on a leaderboard those of some players who are banned, and shows the others.
// It starts again if their bans have changed meanwhile, or it could undo another admin's work.
func (a *admin) updateListing(ctx context.Context, ladder string, players ...string) error {
	records := a.Store.Records
	banned, err := records.Bans.Ends(ctx, players...)
	for err == nil {
		free := slices.DeleteFunc(slices.Clone(players), func(player string) bool {
			_, isBanned := banned[player]
			return isBanned
		})
		if err := cmp.Or(records.Ratings.Hide(ctx, ladder, banned), records.Ratings.Show(ctx, ladder, free...)); err != nil {
			return err
		}
		applied := banned
		banned, err = records.Bans.Ends(ctx, players...)
		if maps.EqualFunc(applied, banned, time.Time.Equal) {
			break
		}
	}
	return err
}

// updateListings applies some players' bans, or their ends, to every leaderboard. That includes those
// on which they have no rating, since a match that is running may be about to give them one. But
// it leaves no trace there of a player who has been erased.
func (a *admin) updateListings(ctx context.Context, players ...string) error {
	erased, err := a.Store.Records.Erasures.Get(ctx, players...)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(players), func(player string) bool { return erased[player].Player != "" })
	return a.eachLadder(ctx, func(ladder string) error {
		returned, err := a.ratedAmong(ctx, ladder, erased.Players())
		if err != nil {
			return err
		}
		return a.updateListing(ctx, ladder, slices.Concat(others, returned)...)
	})
}

func (a *admin) ratedAmong(ctx context.Context, ladder string, players []string) (rated []string, _ error) {
	found, err := a.Store.Records.Ratings.Contenders(ctx, ladder, players...)
	for i, c := range found {
		if c.Listed() {
			rated = append(rated, players[i])
		}
	}
	return rated, err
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
		if err != nil {
			return err
		}
		return a.updateListing(ctx, ladder, due...)
	})
}

func (a *admin) hideBanned(ctx context.Context) error {
	for after := ""; ; {
		bans, err := a.Store.Records.Bans.List(ctx, after, batchSize)
		if len(bans) == 0 {
			return err
		}
		after = bans[len(bans)-1].Player
		err = a.eachLadder(ctx, func(ladder string) error {
			rated, err := a.ratedAmong(ctx, ladder, playersOf(bans))
			if err != nil {
				return err
			}
			return a.updateListing(ctx, ladder, rated...)
		})
		if err != nil {
			return err
		}
	}
}

func playersOf(bans []cluster.Ban) (players []string) {
	for _, b := range bans {
		players = append(players, b.Player)
	}
	return players
}
