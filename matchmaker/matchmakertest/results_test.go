package matchmakertest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/store/results"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// duel returns the result of a rated duel that ends now.
func (s *stage) duel(winner, loser string) *control.Result {
	id := token.NewID()
	return &control.Result{ID: id, Room: id, Queue: "duel", Game: "tally", Rated: true, EndedAt: s.Now().UTC(), Standings: []control.Standing{
		{Occupant: control.Occupant{Seat: 0, Team: 0, Player: winner}, Rank: 1},
		{Occupant: control.Occupant{Seat: 1, Team: 1, Player: loser}, Rank: 2},
	}}
}

func (s *stage) report(r *control.Result) { ok(s.store.Records.Results.Report(s.ctx, r)) }

func (s *stage) matchesOf(player string) int {
	return must(s.store.Records.Ratings.Contenders(s.ctx, "duel", player))[0].Matches
}

// copiesOf counts the keys that hold a result.
func (s *stage) copiesOf(r *control.Result) int {
	return len(must(s.redis.Direct().Keys(s.ctx, "*"+r.Room+"*").Result()))
}

func TestAResultHasOneContentAfterRedisRestartsFromAnOldSnapshot(t *testing.T) {
	s := newStage(t, 2)
	s.Run(time.Second)
	snapshot := s.Now()
	var ended []*control.Result
	for i := range 6 {
		s.Run(3 * time.Second)
		ended = append(ended, s.duel("ada", fmt.Sprint("rival", i%2)))
		s.report(ended[i])
	}
	s.Run(time.Second)
	s.redis.StartFrom(snapshot)

	// The pods notice one after another, in no useful order.
	for _, r := range slices.Backward(ended) {
		s.report(r)
		s.Run(300 * time.Millisecond)
	}
	s.Run(5 * time.Second)
	for i, r := range ended {
		bodies := s.deliveries[r.ID]
		expect(t, fmt.Sprint("deliveries of result ", i), len(bodies), 2)
		if len(slices.Compact(bodies)) != 1 {
			t.Errorf("result %d was delivered with different contents:\n%s", i, strings.Join(bodies, "\n"))
		}
	}
	expect(t, "ada's matches", s.matchesOf("ada"), 6)
}

func TestAPlayersResultsAreRatedInTheOrderInWhichTheyEnded(t *testing.T) {
	s := newStage(t, 0)
	var ended []*control.Result
	for i := range 300 { // That is more than one turn takes.
		s.Run(time.Millisecond)
		ended = append(ended, s.duel("ada", fmt.Sprint("rival", i)))
	}
	for _, r := range slices.Backward(ended) {
		s.report(r)
	}
	s.matchmaker()
	s.matchmaker()
	s.await("the results", 10*time.Second, func() bool { return len(s.deliveries) == len(ended) })

	var last *control.RatingChange
	for i, r := range ended {
		change := must(s.store.Records.Results.Get(s.ctx, r.ID)).Standings[0].Rating
		if last != nil && change.Before != last.After {
			t.Fatalf("result %d starts from %+v, want the rating after the one before, %+v", i, change.Before, last.After)
		}
		last = change
	}
}

func TestAResultIsKeptOnceAndOnlyForAsLongAsTheSettingSays(t *testing.T) {
	s := newStage(t, 0)
	m := s.matchmaker()
	result := s.duel("ada", "bo")
	s.report(result)
	s.Run(time.Second)
	m.Stop()
	s.Run(results.MinRemembered)
	expect(t, "copies after a quarter of the hour", s.copiesOf(result), 1)

	s.config.KeepResults = time.Minute
	s.matchmaker()
	s.Run(time.Second)
	expect(t, "copies once results.keep is a minute", s.copiesOf(result), 0)

	s.report(result) // Its pod was cut off from Redis just as it reported it.
	s.Run(time.Second)
	expect(t, "ada's matches", s.matchesOf("ada"), 1)
	expect(t, "deliveries", len(s.deliveries[result.ID]), 1)
}

func TestAResultWithASuffixIsFoundByItsRoom(t *testing.T) {
	s := newStage(t, 1)
	match, departure := s.duel("ada", "bo"), s.duel("cy", "dee")
	match.ID += "-k2x7ab"
	departure.ID += "-1-1"
	s.report(match)
	s.report(departure)
	s.Run(time.Second)

	stored := s.store.Records.Results
	for _, id := range []string{match.ID, match.Room} {
		if found := must(stored.Get(s.ctx, id)); found == nil || found.ID != match.ID {
			t.Errorf("%s gives %+v, want the result %s", id, found, match.ID)
		}
	}
	expect(t, "the result of an arena's room", must(stored.Get(s.ctx, departure.Room)), nil)
	listed, _, err := stored.List(s.ctx, "", 9)
	ok(err)
	expect(t, "results listed", len(listed), 2)

	must(stored.Prune(s.ctx, 0))
	expect(t, "the result of the room once it is pruned", must(stored.Get(s.ctx, match.Room)), nil)
}

func TestAnUnreadableRatingHoldsUpOnlyItsOwnResults(t *testing.T) {
	s := newStage(t, 1)
	ok(s.redis.Direct().HSet(s.ctx, "tickyard:{ladder:duel}:players", "ada", "junk").Err())
	s.report(s.duel("ada", "bo"))
	s.Run(time.Millisecond)
	s.report(s.duel("bo", "cy"))
	s.Run(time.Second)
	expect(t, "results delivered", len(s.deliveries), 1)
	expect(t, "cy's matches", s.matchesOf("cy"), 1)
}
