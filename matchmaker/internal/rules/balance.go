package rules

import (
	"cmp"
	"slices"

	"github.com/tickyard/tickyard/internal/cluster/queue"
)

// balance evens out a match's teams: first their numbers, then their skill.
func balance(q queue.Queue, tickets []Ticket, m Match) Match {
	if q.TeamSize == 1 {
		return m
	}
	if dealt, ok := deal(q, tickets, m.Tickets); ok {
		m = dealt
	}
	if q.Rated {
		trade(q, tickets, m)
	}
	return m
}

// deal gives each ticket, the largest first, to the smallest team. That can fail
// where a tighter packing exists.
func deal(q queue.Queue, tickets []Ticket, chosen []int) (Match, bool) {
	m := Match{Tickets: slices.Clone(chosen)}
	slices.SortStableFunc(m.Tickets, func(a, b int) int { return cmp.Compare(tickets[b].Size, tickets[a].Size) })
	people := make([]int, q.Teams)
	for _, i := range m.Tickets {
		team := slices.Index(people, slices.Min(people))
		people[team] += tickets[i].Size
		if people[team] > q.TeamSize {
			return m, false
		}
		m.Teams = append(m.Teams, team)
	}
	return m, true
}

// trade swaps tickets of one size between teams while that brings their total
// skills closer. Each swap lowers the sum of their squares, so it ends.
func trade(q queue.Queue, tickets []Ticket, m Match) {
	const worthwhile = 1e-6
	weight := func(n int) float64 { return tickets[m.Tickets[n]].Skill * float64(tickets[m.Tickets[n]].Size) }
	totals := make([]float64, q.Teams)
	for n, team := range m.Teams {
		totals[team] += weight(n)
	}
	for {
		bestGain, bestA, bestB := worthwhile, -1, -1
		for a, from := range m.Teams {
			for b, to := range m.Teams[:a] {
				moved := weight(a) - weight(b)
				gain := moved * (totals[from] - totals[to] - moved)
				if gain > bestGain && tickets[m.Tickets[a]].Size == tickets[m.Tickets[b]].Size {
					bestGain, bestA, bestB = gain, a, b
				}
			}
		}
		if bestA < 0 {
			return
		}
		moved := weight(bestA) - weight(bestB)
		totals[m.Teams[bestA]] -= moved
		totals[m.Teams[bestB]] += moved
		m.Teams[bestA], m.Teams[bestB] = m.Teams[bestB], m.Teams[bestA]
	}
}
