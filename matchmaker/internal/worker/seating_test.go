package worker

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/testenv"
	"github.com/tickyard/tickyard/matchmaker/internal/rules"
)

func TestEverybodyGetsASeatOfTheirOwnAndAPartyOneTeam(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		q := queue.Queue{Teams: rapid.IntRange(1, 4).Draw(t, "teams"), TeamSize: rapid.IntRange(1, 4).Draw(t, "size"), MinPlayers: 1}
		q.MaxPlayers = q.Seats()
		var waiting []rules.Ticket
		for _, size := range rapid.SliceOfN(rapid.IntRange(1, q.TeamSize), 1, 12).Draw(t, "parties") {
			waiting = append(waiting, rules.Ticket{Size: size})
		}
		for _, m := range rules.Form(q, waiting, nil) {
			// As a rematch, the same players bring their teams with them.
			rematch, people := rapid.Bool().Draw(t, "rematch"), 0
			var tickets []cluster.Ticket
			for n, i := range m.Tickets {
				ticket := cluster.Ticket{ID: cluster.Terms{}.NewID(), Members: make([]cluster.Member, waiting[i].Size)}
				for member := range ticket.Members {
					ticket.Members[member].Team = &m.Teams[n]
				}
				tickets, people = append(tickets, ticket), people+waiting[i].Size
			}
			seats, teams := map[int]bool{}, m.Teams
			if rematch {
				teams = nil
			}
			for _, s := range newMatch("", q, tickets, teams).Seats {
				seats[s.Seat] = true
				if s.Seat >= q.Seats() || s.Seat%q.Teams != *s.Team {
					t.Fatalf("seat %d for team %d", s.Seat, *s.Team)
				}
			}
			if len(seats) != people {
				t.Fatalf("%d seats for %d people", len(seats), people)
			}
		}
	})
}
