package client

import (
	"context"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Result is how a match ended, or the player's own time in an arena, or their early finish.
type Result struct {
	ID        string
	Rated     bool
	Region    string     // It is where the match was played, if the game has regions.
	Standings []Standing // They are in seat order.
	// Again says that an arena was closed under the player, who should queue again.
	Again bool
	// Early marks the result of one player who finished while the match went on, among so many Entrants.
	Early    bool
	Entrants int
	// Finishers are the people who had such results. They are not among the match's Standings.
	Finishers []Standing
}

// A Standing is how one player did in a match.
type Standing struct {
	Player
	Rank, Points int
	Figures      map[string]int
	Left         bool // The player left before the end.
	// Before and After are set in a rated result from [Client.Result].
	Before, After Rating
}

// A Rating is a player's skill in one queue. Score, which is Mu less three
// Sigmas, is what the leaderboard goes by.
type Rating struct{ Mu, Sigma, Score float64 }

func asResult(r *control.Result) *Result {
	return &Result{
		ID: r.ID, Rated: r.Rated, Region: r.Region, Standings: asStandings(r.Standings),
		Early: r.Early, Entrants: r.Entrants, Finishers: asStandings(r.Finishers),
	}
}

func asStandings(sent []control.Standing) (standings []Standing) {
	for _, s := range sent {
		standing := Standing{Player: asPlayer(s.Occupant), Rank: s.Rank, Points: s.Points, Figures: s.Figures, Left: s.Left}
		if s.Rating != nil {
			standing.Before, standing.After = Rating(s.Rating.Before), Rating(s.Rating.After)
		}
		standings = append(standings, standing)
	}
	return standings
}

// Result returns a result as the cluster keeps it. For a moment after its match,
// and once it is no longer kept, the error has [CodeNotFound].
func (c *Client) Result(ctx context.Context, id string) (*Result, error) {
	r, err := c.inner.Result(ctx, id)
	if err != nil {
		return nil, asError(err)
	}
	return asResult(&r), nil
}

// A Leaderboard is a page of a rated queue's best players.
type Leaderboard struct {
	Players []Ranked
	Total   int
	Own     *Ranked // It is nil until the player has a result in the queue.
}

// Ranked is a player's place on a leaderboard.
type Ranked struct {
	Rank     int
	ID, Name string
	Rating
	Matches int
}

func asRanked(r control.Ranked) Ranked {
	return Ranked{Rank: r.Rank, ID: r.ID, Name: r.Name, Rating: Rating(r.Rating), Matches: r.Matches}
}

// Leaderboard returns up to limit, at most 100, of a rated queue's players, after
// the first offset of them.
func (c *Client) Leaderboard(ctx context.Context, queue string, offset, limit int) (*Leaderboard, error) {
	page, err := c.inner.Leaderboard(ctx, queue, offset, limit)
	if err != nil {
		return nil, asError(err)
	}
	board := &Leaderboard{Total: page.Total}
	for _, r := range page.Items {
		board.Players = append(board.Players, asRanked(r))
	}
	if page.Player != nil {
		board.Own = new(asRanked(*page.Player))
	}
	return board, nil
}
