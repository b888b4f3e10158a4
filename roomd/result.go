package roomd

import (
	"fmt"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

func (r *room) result(id string, standings []control.Standing) *control.Result {
	q := r.record.Queue
	return &control.Result{
		ID: id, Room: r.record.Room, Queue: q.Name, Game: q.Game, Rated: q.Rated,
		EndedAt: time.Now().UTC().Truncate(time.Millisecond), Ticks: int(r.core.Frame().Tick()), Standings: standings,
	}
}

// goneAfter is how long a player must have had no link, when a rated match ends, to
// count as having left it.
const goneAfter = 5 * netcode.Second

// standings ranks those who are playing, and after them those who left a rated
// match.
func (r *room) standings() []control.Standing {
	standings := slices.Clone(r.leavers)
	var ranks []int
	for _, ranked := range r.core.Standings() {
		s := &r.seats[ranked.Seat]
		if !s.Bot && s.Player == "" {
			continue
		}
		awaited := s.session == "" && r.restores == 0 // they may still be loading the game
		left := r.record.Queue.Rated && !awaited && s.heldUntil != 0 && s.heldUntil-r.loop.now <= holdAway-goneAfter
		standings = append(standings, control.Standing{Occupant: s.Occupant, Rank: ranked.Rank, Points: ranked.Points, Figures: ranked.Figures, Left: left})
		if !left {
			ranks = append(ranks, ranked.Rank)
		}
	}
	slices.Sort(ranks)
	ranks = slices.Compact(ranks)
	for i, s := range standings {
		if standings[i].Rank = 1 + slices.Index(ranks, s.Rank); s.Left {
			standings[i].Rank = 1 + len(ranks)
		}
	}
	slices.SortFunc(standings, func(a, b control.Standing) int { return a.Seat - b.Seat })
	return standings
}

// depart notes how a player who is leaving stands. In an arena that is their
// result, which it reports and returns.
func (r *room) depart(s *seat) *control.Result {
	r.loop.watch.enter(r)
	defer r.survivePanic()
	q := r.record.Queue
	if !q.Rated && (!q.Arena || s.session == "") {
		return nil
	}
	standing, all := control.Standing{Occupant: s.Occupant}, r.standings()
	if i := slices.IndexFunc(all, func(other control.Standing) bool { return other.Seat == s.Seat }); i >= 0 {
		standing = all[i]
	}
	if standing.Left = true; q.Rated {
		r.leavers = append(r.leavers, standing)
		return nil
	}
	r.departures++
	result := r.result(fmt.Sprintf("%s-%d-%d", r.record.Room, r.epoch(), r.departures), []control.Standing{standing})
	r.pod.report(r, result)
	return result
}

// finish ends a match with its result. If nobody ever came to a rated one, which may be
// our fault, nobody loses.
func (r *room) finish() {
	if r.record.Queue.Rated && !r.attended {
		r.end(cluster.Outcome{Reason: "the match ended before anybody had joined"})
	} else {
		r.end(cluster.Outcome{Result: r.result(r.record.Room, r.standings())})
	}
}

// endIfDeserted ends a room that has no people left, or a rated match that has only
// one team's, who should not have to play on alone for their win.
func (r *room) endIfDeserted() {
	r.loop.watch.enter(r)
	defer r.survivePanic()
	var teams []int
	for _, s := range r.seats {
		if s.Player != "" && !slices.Contains(teams, s.Team) {
			teams = append(teams, s.Team)
		}
	}
	if r.record.Queue.Rated && r.attended && len(teams) <= 1 {
		r.finish()
	} else if len(teams) == 0 {
		r.end(cluster.Outcome{Reason: "everybody left"})
	}
}
