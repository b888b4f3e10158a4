package matchmaker

import (
	"github.com/tickyard/tickyard/internal/queue"
	"github.com/tickyard/tickyard/internal/store"
)

// form divides a queue's tickets, given oldest first, into the seats of the
// matches that can start now. It does no I/O.
func form(q queue.Queue, tickets []store.Ticket) [][]store.MatchSeat {
	var matches [][]store.MatchSeat
	for len(tickets) >= q.Seats() || (len(tickets) >= q.MinPlayers && tickets[0].Waited >= q.Wait) {
		people := min(len(tickets), q.Seats())
		seats := make([]store.MatchSeat, people)
		if q.Bots {
			seats = make([]store.MatchSeat, q.Seats())
		}
		// Dealing round the teams keeps both their sizes and their people even.
		for i := range seats {
			if seats[i].Team = i % q.Teams; i < people {
				seats[i].Ticket = &tickets[i]
			}
		}
		matches, tickets = append(matches, seats), tickets[people:]
	}
	return matches
}
