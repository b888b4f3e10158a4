package worker

import (
	"math"
	"slices"

	"github.com/tickyard/tickyard/internal/cluster/rating"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// rate returns the ratings of a match's players after it. A team has the best
// rank of those who stayed. Whoever left is rated as if their team came last.
func rate(standings []control.Standing, before []rating.Rating) []rating.Rating {
	const last = math.MaxInt32
	var numbers, ranks []int // of each team
	var teams [][]rating.Rating
	type place struct{ team, member int }
	places := make([]place, len(standings))
	for i, s := range standings {
		team := slices.Index(numbers, s.Team)
		if team < 0 {
			team = len(numbers)
			numbers = append(numbers, s.Team)
			ranks = append(ranks, last-1)
			teams = append(teams, nil)
		}
		if !s.Left {
			ranks[team] = min(ranks[team], s.Rank)
		}
		places[i] = place{team, len(teams[team])}
		teams[team] = append(teams[team], before[i])
	}

	played, after := rating.Rate(teams, ranks), make([]rating.Rating, len(standings))
	for i, p := range places {
		after[i] = played[p.team][p.member]
		if standings[i].Left {
			lost := slices.Clone(ranks)
			lost[p.team] = last
			after[i] = rating.Rate(teams, lost)[p.team][p.member]
		}
	}
	return after
}
