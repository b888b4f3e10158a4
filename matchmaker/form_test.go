package matchmaker

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tickyard/tickyard/internal/queue"
	"github.com/tickyard/tickyard/internal/store"
	"github.com/tickyard/tickyard/internal/testenv"
)

func TestMatchesKeepTheQueuesRules(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		q := queue.Queue{
			Teams: rapid.IntRange(1, 4).Draw(t, "teams"), TeamSize: rapid.IntRange(1, 4).Draw(t, "size"),
			Wait: 5 * time.Second, Bots: rapid.Bool().Draw(t, "bots"),
		}
		q.MinPlayers = rapid.IntRange(1, q.Seats()).Draw(t, "min")
		waits := rapid.SliceOfN(rapid.IntRange(0, 10), 0, 40).Draw(t, "waits")
		slices.Sort(waits)
		var tickets []store.Ticket
		for i, wait := range slices.Backward(waits) {
			tickets = append(tickets, store.Ticket{ID: strconv.Itoa(i), Waited: time.Duration(wait) * time.Second})
		}

		next := 0
		for _, seats := range form(q, tickets) {
			first, sizes, people := next, make([]int, q.Teams), make([]int, q.Teams)
			for _, seat := range seats {
				if sizes[seat.Team]++; seat.Ticket == nil {
					continue
				}
				if seat.Ticket.ID != tickets[next].ID {
					t.Fatalf("ticket %s was seated out of turn, or twice", seat.Ticket.ID)
				}
				people[seat.Team]++
				next++
			}
			switch n := next - first; {
			case slices.Max(sizes) > q.TeamSize, slices.Max(people)-slices.Min(people) > 1:
				t.Fatalf("teams of %v, with %v people", sizes, people)
			case n < q.MinPlayers, n < q.Seats() && tickets[first].Waited < q.Wait:
				t.Fatalf("%d people started after %v", n, tickets[first].Waited)
			case q.Bots && len(seats) != q.Seats(), !q.Bots && len(seats) != n:
				t.Fatalf("%d seats for %d people", len(seats), n)
			}
		}
		if rest := tickets[next:]; len(rest) >= q.Seats() || (len(rest) >= q.MinPlayers && rest[0].Waited >= q.Wait) {
			t.Fatalf("%d tickets were passed over", len(rest))
		}
	})
}
