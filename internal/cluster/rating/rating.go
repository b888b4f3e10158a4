// Package rating estimates players' skill from the results of their matches.
//
// It is the Plackett-Luce update of Weng and Lin, "A Bayesian Approximation
// Method for Online Ranking", with the constants that the OpenSkill libraries use.
package rating

import (
	"math"
	"slices"
)

const (
	newMu    = 25.0
	newSigma = newMu / 3
	beta     = newSigma / 2 // how far one performance strays from skill
	tau      = newMu / 300  // how far skill drifts between matches, which keeps sigma from collapsing
	kappa    = 0.0001       // the least share of a variance that one match leaves
)

// A Rating is a belief about a player's skill: a normal distribution.
type Rating struct {
	Mu    float64 `json:"mu"`
	Sigma float64 `json:"sigma"`
}

// New returns the rating of a player of whom nothing is known.
func New() Rating { return Rating{newMu, newSigma} }

// Ordinal returns a skill that the player almost surely has, to sort a
// leaderboard by. A new player's is 0.
func (r Rating) Ordinal() float64 { return r.Mu - 3*r.Sigma }

// Rate returns the players' ratings after a match, in the shape of teams, which
// it leaves as they are. There must be one rank for each team: lower is better,
// and equal ranks are a tie.
//
// A team is as strong as the sum of its players, so a smaller one is expected
// to lose. An empty team takes no part, and a team with no rival learns nothing.
func Rate(teams [][]Rating, ranks []int) [][]Rating {
	rated := make([][]Rating, len(teams))
	var sides []*side
	for i, team := range teams {
		rated[i] = slices.Clone(team)
		if len(team) > 0 {
			sides = append(sides, &side{players: rated[i], rank: ranks[i]})
		}
	}
	if len(sides) < 2 {
		return rated
	}

	var variance float64
	for _, s := range sides {
		s.sum()
		variance += s.variance + beta*beta
	}
	spread := math.Sqrt(variance)

	// The model reads a result as a series of contests: everyone for first place,
	// then those who are left for the next, and so on.
	for left := slices.Clone(sides); len(left) > 0; {
		left = contest(left, spread)
	}
	for _, s := range sides {
		s.update(spread)
	}
	return rated
}

// A side is a team in the course of being rated.
type side struct {
	players      []Rating
	rank         int
	mu, variance float64 // the sums over players

	// Sums over the contests that it was in.
	surprise    float64 // its share of the win, less its chance of winning
	information float64 // how open the outcome was
}

// sum lets each player's skill drift, and adds them up.
func (s *side) sum() {
	for i := range s.players {
		p := &s.players[i]
		p.Sigma = math.Hypot(p.Sigma, tau)
		s.mu += p.Mu
		s.variance += p.Sigma * p.Sigma
	}
}

// contest scores the contest for the best rank among sides, and returns the
// sides that lost it.
func contest(sides []*side, spread float64) []*side {
	best, strongest := math.MaxInt, math.Inf(-1)
	for _, s := range sides {
		best, strongest = min(best, s.rank), max(strongest, s.mu)
	}
	// Odds are relative to the strongest, or those of large teams would overflow.
	odds := func(s *side) float64 { return math.Exp((s.mu - strongest) / spread) }
	var total, winners float64
	for _, s := range sides {
		total += odds(s)
		if s.rank == best {
			winners++
		}
	}
	for _, s := range sides {
		chance := odds(s) / total
		s.information += chance * (1 - chance)
		s.surprise -= chance
		if s.rank == best {
			s.surprise += 1 / winners
		}
	}
	return slices.DeleteFunc(sides, func(s *side) bool { return s.rank == best })
}

// update shares what the match showed among the players: the less that was
// known of one, the more their rating moves.
func (s *side) update(spread float64) {
	gamma := math.Sqrt(s.variance) / spread // damps the fall in sigma
	for i := range s.players {
		p := &s.players[i]
		step := p.Sigma * p.Sigma / spread
		p.Mu += step * s.surprise
		p.Sigma *= math.Sqrt(max(1-gamma*step/spread*s.information, kappa))
	}
}
