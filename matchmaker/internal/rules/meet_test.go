package rules

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/testenv"
)

var (
	regionNames = []string{"eu", "us", "asia"}
	reach       = queue.Reach{MoveAfter: 5 * time.Second, Cap: 100 * time.Millisecond, Widen: 10 * time.Millisecond, Limit: 250 * time.Millisecond}
)

func drawRegions(t *rapid.T) (regions []RegionQueue) {
	for _, name := range regionNames {
		r := RegionQueue{Region: name}
		r.HasSeats = rapid.Bool().Draw(t, "has seats")
		for i, ticket := range drawTickets(t, 5) {
			r.Tickets = append(r.Tickets, cluster.WaitingTicket{
				ID: cluster.Terms{Size: ticket.Size, Skill: ticket.Skill}.NewID(), Owner: name + strconv.Itoa(i), Waited: ticket.Waited,
				LatencyMS: rapid.MapOf(rapid.SampledFrom(regionNames), rapid.IntRange(0, 300)).Draw(t, "latencies"),
			})
		}
		regions = append(regions, r)
	}
	return regions
}

func TestEachMeetingMakesAMatchAndMovesOnlyThoseWhoMayMove(t *testing.T) {
	meetings := 0
	testenv.Property(t, func(t *rapid.T) {
		q, regions := drawQueue(t), drawRegions(t)
		q.Reach = reach
		seen := map[string]bool{}
		for _, m := range Meet(q, regions) {
			meetings++
			host := regions[slices.Index(regionNames, m.Region)]
			var tickets []Ticket
			movers := 0
			for _, ticket := range m.Tickets {
				if seen[ticket.Owner] {
					t.Errorf("%s is in two meetings", ticket.Owner)
				}
				seen[ticket.Owner] = true
				tickets = append(tickets, TicketOf(ticket.ID, ticket.Waited))
				if slices.ContainsFunc(host.Tickets, func(own cluster.WaitingTicket) bool { return own.ID == ticket.ID }) {
					continue
				}
				movers++
				ms, measured := ticket.LatencyMS[m.Region]
				allowed := min(250, 100+10*int(ticket.Waited.Seconds()))
				if !measured || ms > allowed || ticket.Waited < 5*time.Second {
					t.Errorf("%+v is moved to %s, and may go %d ms after 5 s", ticket, m.Region, allowed)
				}
			}
			if matches := Form(q, tickets, nil); len(matches) == 0 || movers == 0 || !host.HasSeats {
				t.Errorf("%+v makes %d matches with %d movers; its region has seats: %t", m, len(matches), movers, host.HasSeats)
			}
		}
	})
	if meetings == 0 {
		t.Error("no case had a meeting")
	}
}

func TestWhoMeetsWhere(t *testing.T) {
	duel := queue.Queue{Teams: 2, TeamSize: 1, MinPlayers: 2, MaxPlayers: 2, Rated: true, SkillWindow: 3, SkillWiden: 0.1, Reach: reach}
	ticket := func(owner string, skill float64, eu, us int) cluster.WaitingTicket {
		id := cluster.Terms{Size: 1, Skill: skill}.NewID()
		return cluster.WaitingTicket{ID: id, Owner: owner, Waited: 10 * time.Second, LatencyMS: control.Latencies{"eu": eu, "us": us}}
	}
	type tickets = []cluster.WaitingTicket
	for name, c := range map[string]struct {
		inEU, inUS tickets
		want       string
	}{
		"where the worst round trip is lowest": {tickets{ticket("ada", 25, 10, 90)}, tickets{ticket("bo", 25, 120, 10)}, "[us ada bo]"},
		"the other way round":                  {tickets{ticket("ada", 25, 10, 120)}, tickets{ticket("bo", 25, 90, 10)}, "[eu ada bo]"},
		"not outside the skill window":         {tickets{ticket("ada", 25, 10, 90)}, tickets{ticket("bo", 35, 90, 10)}, "[]"},
		"not one who has a match at home":      {tickets{ticket("ada", 25, 10, 20), ticket("al", 25, 10, 20)}, tickets{ticket("bo", 25, 20, 10)}, "[]"},
		"not a player with themselves":         {tickets{ticket("ada", 25, 10, 90)}, tickets{ticket("ada", 25, 10, 90)}, "[]"},
	} {
		var got []string
		for _, m := range Meet(duel, []RegionQueue{
			{"eu", cluster.QueueState{HasSeats: true, Tickets: c.inEU}}, {"us", cluster.QueueState{HasSeats: true, Tickets: c.inUS}},
		}) {
			got = append(got, m.Region)
			for _, ticket := range m.Tickets {
				got = append(got, ticket.Owner)
			}
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}
