// Package rules decides who plays with whom. It does no I/O: tickets and open
// seats go in, and matches come out.
package rules

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/rating"
)

// RematchWait is how long those who want a rematch wait for the rest, before
// they join the queue like anybody else.
const RematchWait = cluster.RematchWait

// A Ticket is one player, or a party that stays on one team.
type Ticket struct {
	Size   int
	Skill  float64 // the mean of its players'
	Waited time.Duration
	// Tickets of one Group play each other and nobody else, once they add up to
	// Expect players. A private room is a group of one ticket.
	Group  string
	Expect int
}

// TicketOf returns the ticket that has an id.
func TicketOf(id cluster.TicketID, waited time.Duration) Ticket {
	terms := id.Terms()
	skill := cmp.Or(terms.Skill, rating.New().Mu) // A ticket from before the queue was rated has none.
	return Ticket{Size: terms.Size, Skill: skill, Waited: waited, Group: terms.Group, Expect: terms.Expect}
}

// A Match is some tickets that should play now.
type Match struct {
	Tickets []int // indexes of what Form was given
	// Teams has a team for each ticket. It is nil for a group, whose players
	// bring their own.
	Teams []int
	// Opening is the running match that they join, or nil for a new one.
	Opening *Opening
}

// Form returns the matches that can be made from a queue's tickets, both oldest
// first. It uses up the openings.
func Form(q queue.Queue, tickets []Ticket, openings []*Opening) []Match {
	matches, public := formGroups(q, tickets)
	backfilled, public := backfill(tickets, public, openings)
	matches = append(matches, backfilled...)

	// Each ticket in turn is the anchor, and has the first pick of all that are
	// left. So none loses out to a younger one, and its window only widens.
	p := newPool(q, tickets, public)
	hopeless := map[int]bool{} // by size; without skill, a younger anchor can do no better
	for _, anchor := range public {
		t := tickets[anchor]
		if p.taken[anchor] || hopeless[t.Size] || t.Size > min(q.TeamSize, q.MaxPlayers) {
			continue
		}
		window := math.Inf(1)
		if q.Rated {
			window = q.SkillWindow + q.SkillWiden*t.Waited.Seconds()
		}
		m, people := p.gather(anchor, window)
		ready := people == q.MaxPlayers || (people >= q.MinPlayers && t.Waited >= q.Wait)
		if ready && (len(m.Tickets) > 1 || !q.NeedsOpponents()) {
			p.take(m.Tickets)
			matches = append(matches, balance(q, tickets, m))
		} else if !q.Rated {
			hopeless[t.Size] = true
		}
	}
	slices.SortFunc(matches, func(a, b Match) int { return slices.Min(a.Tickets) - slices.Min(b.Tickets) })
	return matches
}

// formGroups returns the groups that are complete, and the tickets that are
// open to any match.
func formGroups(q queue.Queue, tickets []Ticket) (matches []Match, public []int) {
	groups, people := map[string][]int{}, map[string]int{}
	for i, t := range tickets {
		if t.Group != "" {
			groups[t.Group] = append(groups[t.Group], i)
			people[t.Group] += t.Size
		}
	}
	public = make([]int, 0, len(tickets))
	for i, t := range tickets {
		if t.Group == "" {
			public = append(public, i)
			continue
		}
		switch group, n := groups[t.Group], people[t.Group]; {
		case n >= t.Expect && n <= q.MaxPlayers:
			if group[0] == i {
				matches = append(matches, Match{Tickets: group})
			}
		case t.Size < t.Expect && tickets[group[0]].Waited >= RematchWait:
			public = append(public, i)
		}
	}
	return matches, public
}
