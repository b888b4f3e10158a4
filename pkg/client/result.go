package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A Result is how a match ended, or the player's own time in an arena.
type Result struct {
	ID        string
	Rated     bool
	Standings []Standing // in seat order
	// Again says that an arena was closed under the player, who should queue again.
	Again bool
}

// A Standing is how one player did in a match.
type Standing struct {
	Player
	Rank, Points int
	Figures      map[string]int
	Left         bool // before the end
	// Before and After are set in a rated result from [Client.Result].
	Before, After Rating
}

// A Rating is a player's skill in one queue. Score, which is Mu less three
// Sigmas, is what the leaderboard goes by.
type Rating struct{ Mu, Sigma, Score float64 }

func asResult(r *control.Result) *Result {
	result := &Result{ID: r.ID, Rated: r.Rated}
	for _, s := range r.Standings {
		standing := Standing{Player: asPlayer(s.Occupant), Rank: s.Rank, Points: s.Points, Figures: s.Figures, Left: s.Left}
		if s.Rating != nil {
			standing.Before, standing.After = Rating(s.Rating.Before), Rating(s.Rating.After)
		}
		result.Standings = append(result.Standings, standing)
	}
	return result
}

// Result returns a result as the cluster keeps it. For a moment after its match,
// and once it is no longer kept, the error has [CodeNotFound].
func (c *Client) Result(ctx context.Context, id string) (*Result, error) {
	var r control.Result
	if err := c.gateway.fetch(ctx, http.MethodGet, c.gateway.url.JoinPath("v1/results", url.PathEscape(id)), nil, &r); err != nil {
		return nil, err
	}
	return asResult(&r), nil
}

// A Leaderboard is a page of a rated queue's best players.
type Leaderboard struct {
	Players []Ranked
	Total   int
	Own     *Ranked // nil until the player has a result there
}

// Ranked is a player's place on a leaderboard.
type Ranked struct {
	Rank     int
	ID, Name string
	Rating
	Matches int
}

func asRanked(r control.Ranked) Ranked {
	return Ranked{r.Rank, r.ID, r.Name, Rating(r.Rating), r.Matches}
}

// Leaderboard returns up to limit, at most 100, of a rated queue's players, after
// the first offset of them.
func (c *Client) Leaderboard(ctx context.Context, queue string, offset, limit int) (*Leaderboard, error) {
	u := c.gateway.url.JoinPath("v1/queues", url.PathEscape(queue), "leaderboard")
	u.RawQuery = url.Values{"offset": {strconv.Itoa(offset)}, "limit": {strconv.Itoa(limit)}, "player": {c.ID()}}.Encode()
	var page control.Leaderboard
	if err := c.gateway.fetch(ctx, http.MethodGet, u, nil, &page); err != nil {
		return nil, err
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
