package roomd

import (
	"slices"
	"strconv"
	"time"

	"github.com/tickyard/tickyard/internal/control"
	"github.com/tickyard/tickyard/internal/store"
)

func (r *room) result(id string, standings []control.Standing) *control.Result {
	q := r.record.Queue
	return &control.Result{
		ID: id, Room: r.record.Room, Queue: q.Name, Game: q.Game, Rated: q.Rated,
		EndedAt: time.Now().UTC().Truncate(time.Millisecond), Ticks: int(r.core.Frame().Tick()), Standings: standings,
	}
}

// standings ranks those who are playing, and after them those who left a rated
// match.
func (r *room) standings() (standings []control.Standing) {
	last := 1
	for _, s := range r.core.Standings() {
		if o := r.seats[s.Seat].Occupant; o.Bot || o.Player != "" {
			standings = append(standings, control.Standing{Occupant: o, Rank: s.Rank, Points: s.Points, Figures: s.Figures})
			last = max(last, s.Rank+1)
		}
	}
	for _, s := range r.leavers {
		s.Rank = last
		standings = append(standings, s)
	}
	slices.SortFunc(standings, func(a, b control.Standing) int { return a.Seat - b.Seat })
	return standings
}

// depart notes how a player who is leaving stands. In an arena that is their
// result, which it reports and returns.
func (r *room) depart(s *seat) *control.Result {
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
	result := r.result(r.record.Room+"-"+strconv.Itoa(r.departures), []control.Standing{standing})
	r.pod.report(r, result)
	return result
}

// deserted returns the outcome of a room that everybody has left. Leaving a rated
// match is a loss even then, unless nobody ever came, which may be our fault.
func (r *room) deserted() store.Outcome {
	if !r.record.Queue.Rated || !r.attended {
		return store.Outcome{Reason: "everybody left"}
	}
	for i := range r.leavers {
		r.leavers[i].Rank = 1
	}
	return store.Outcome{Result: r.result(r.record.Room, r.leavers)}
}
