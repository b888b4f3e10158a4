package rules

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/testenv"
)

func drawQueue(t *rapid.T) queue.Queue {
	q := queue.Queue{
		Teams: rapid.IntRange(1, 3).Draw(t, "teams"), TeamSize: rapid.IntRange(1, 4).Draw(t, "size"), Wait: 5 * time.Second,
		Bots: rapid.Bool().Draw(t, "bots"), Rated: rapid.Bool().Draw(t, "rated"), SkillWindow: 3, SkillWiden: 1,
	}
	q.MaxPlayers = q.Seats() - rapid.IntRange(0, q.Seats()-1).Draw(t, "spare")
	q.MinPlayers = q.MaxPlayers - rapid.IntRange(0, q.MaxPlayers-1).Draw(t, "short")
	return q
}

func drawTickets(t *rapid.T, most int, groups ...string) []Ticket {
	tickets := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Ticket {
		ticket := Ticket{
			Size: rapid.IntRange(1, 5).Draw(t, "size"), Skill: float64(rapid.IntRange(10, 40).Draw(t, "skill")),
			Waited: time.Duration(rapid.IntRange(0, 20).Draw(t, "waited")) * time.Second,
			Group:  rapid.SampledFrom(append([]string{"", "", ""}, groups...)).Draw(t, "group"),
		}
		ticket.Expect = 2 * len(ticket.Group)
		return ticket
	}), 0, most).Draw(t, "tickets")
	slices.SortStableFunc(tickets, func(a, b Ticket) int { return cmp.Compare(b.Waited, a.Waited) })
	return tickets
}

func teamSizes(teams int, tickets []Ticket, m Match) (sizes []int, people int) {
	sizes = make([]int, teams)
	for n, i := range m.Tickets {
		people += tickets[i].Size
		if m.Teams != nil {
			sizes[m.Teams[n]] += tickets[i].Size
		}
	}
	return sizes, people
}

// A match gives each ticket one team, so no party can be split.
func TestNobodyIsInTwoMatchesAndNoTeamIsOverSize(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		q, tickets := drawQueue(t), drawTickets(t, 40, "a", "bb")
		var openings []*Opening
		offered := map[*Opening]Opening{}
		for range rapid.IntRange(0, 3).Draw(t, "openings") {
			o := &Opening{Free: rapid.SliceOfN(rapid.IntRange(0, q.TeamSize), q.Teams, q.Teams).Draw(t, "free"), Allows: rapid.IntRange(0, 6).Draw(t, "allows")}
			openings, offered[o] = append(openings, o), Opening{Free: slices.Clone(o.Free), Allows: o.Allows}
		}
		seen := map[int]bool{}
		for _, m := range Form(q, tickets, openings) {
			for _, i := range m.Tickets {
				first, ticket := tickets[m.Tickets[0]], tickets[i]
				if seen[i] || (m.Teams == nil && ticket.Group != first.Group) || (m.Teams != nil && ticket.Group != "" && ticket.Size >= ticket.Expect) {
					t.Fatalf("ticket %d is in a second match, or among strangers: %+v", i, m)
				}
				seen[i] = true
			}
			sizes, people := teamSizes(q.Teams, tickets, m)
			room, isOpening := offered[m.Opening]
			delete(offered, m.Opening)
			if !isOpening {
				room = Opening{Free: slices.Repeat([]int{q.TeamSize}, q.Teams), Allows: q.MaxPlayers}
			}
			for team, size := range sizes {
				if size > room.Free[team] || people > room.Allows || isOpening != (m.Opening != nil) {
					t.Fatalf("teams of %v, where there is %+v", sizes, room)
				}
			}
			if !isOpening && m.Teams != nil && !slices.ContainsFunc(m.Tickets, func(anchor int) bool { return mayStart(q, tickets, anchor, m.Tickets, people) }) {
				t.Fatalf("%+v may not start", m)
			}
		}
	})
}

// mayStart restates the queue's rules for a set of tickets.
func mayStart(q queue.Queue, tickets []Ticket, anchor int, chosen []int, people int) bool {
	a := tickets[anchor]
	for _, i := range chosen {
		if q.Rated && math.Abs(tickets[i].Skill-a.Skill) > q.SkillWindow+a.Waited.Seconds() {
			return false
		}
	}
	lonely := len(chosen) == 1 && q.Teams > 1 && !q.Bots && q.MinPlayers > 1
	return !lonely && people <= q.MaxPlayers && (people == q.MaxPlayers || (people >= q.MinPlayers && a.Waited >= q.Wait))
}

// canPlay tries every way of putting some of the others on teams beside an anchor.
func canPlay(q queue.Queue, tickets []Ticket, anchor int, others []int) bool {
	sizes := make([]int, q.Teams)
	sizes[0] = tickets[anchor].Size
	var try func(chosen, rest []int, people int) bool
	try = func(chosen, rest []int, people int) bool {
		if slices.Max(sizes) > q.TeamSize {
			return false
		}
		if len(rest) == 0 {
			return mayStart(q, tickets, anchor, chosen, people)
		}
		found, size := try(chosen, rest[1:], people), tickets[rest[0]].Size
		for team := 0; team < q.Teams && !found; team++ {
			sizes[team] += size
			found = try(append(chosen, rest[0]), rest[1:], people+size)
			sizes[team] -= size
		}
		return found
	}
	return try([]int{anchor}, slices.DeleteFunc(slices.Clone(others), func(i int) bool { return i == anchor }), sizes[0])
}

func TestATicketIsLeftOnlyIfOlderOnesTookAllThatItCouldPlayWith(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		q, tickets := drawQueue(t), drawTickets(t, 9)
		matches := Form(q, tickets, nil)
		oldest := map[int]int{} // of each ticket's match
		for _, m := range matches {
			for _, i := range m.Tickets {
				oldest[i] = slices.Min(m.Tickets)
			}
		}
		for anchor := range tickets {
			var available []int
			for i := range tickets {
				if first, matched := oldest[i]; !matched || first > anchor {
					available = append(available, i)
				}
			}
			if _, matched := oldest[anchor]; !matched && canPlay(q, tickets, anchor, available) {
				t.Fatalf("ticket %d was passed over for %+v", anchor, matches)
			}
		}
	})
}

func TestNoTicketWaitsForEverWhileOthersKeepComing(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		q := drawQueue(t)
		size := rapid.IntRange(1, min(q.TeamSize, max(q.MaxPlayers-1, 1))).Draw(t, "size")
		tickets := []Ticket{{Size: size, Skill: float64(rapid.IntRange(-20, 70).Draw(t, "skill"))}}
		for range 60 + q.MaxPlayers { // seconds: enough for the window to reach the crowd
			for range rapid.IntRange(1, 4).Draw(t, "arrivals") {
				tickets = append(tickets, Ticket{Size: 1, Skill: float64(rapid.IntRange(20, 30).Draw(t, "theirs"))})
			}
			for _, m := range Form(q, tickets, nil) {
				for _, i := range m.Tickets {
					tickets[i].Size = 0
				}
			}
			if tickets[0].Size == 0 {
				return
			}
			tickets = slices.DeleteFunc(tickets, func(t Ticket) bool { return t.Size == 0 })
			for i := range tickets {
				tickets[i].Waited += time.Second
			}
		}
		t.Fatal("it is still waiting")
	})
}

var fours = queue.Queue{Teams: 2, TeamSize: 4, MinPlayers: 8, MaxPlayers: 8, Rated: true, SkillWindow: 50, SkillWiden: 1}

func TestTeamsAreBalanced(t *testing.T) {
	var tickets []Ticket
	for _, skill := range []float64{40, 38, 35, 30, 20, 15, 12, 10} {
		tickets = append(tickets, Ticket{Size: 1, Skill: skill})
	}
	m, lead := Form(fours, tickets, nil)[0], 0.0
	for n, i := range m.Tickets {
		lead += tickets[i].Skill * float64(1-2*m.Teams[n])
	}
	if math.Abs(lead) > 2 {
		t.Errorf("teams %v differ by %v", m.Teams, lead)
	}

	casual := queue.Queue{Teams: 2, TeamSize: 4, MinPlayers: 1, MaxPlayers: 8, Bots: true}
	tickets = []Ticket{{Size: 1}, {Size: 2}, {Size: 1}}
	if sizes, _ := teamSizes(2, tickets, Form(casual, tickets, nil)[0]); sizes[0] != 2 || sizes[1] != 2 {
		t.Errorf("teams of %v", sizes)
	}
}

func TestAnAnchorTakesTheNearestInSkill(t *testing.T) {
	duel := queue.Queue{Teams: 2, TeamSize: 1, MinPlayers: 2, MaxPlayers: 2, Rated: true, SkillWindow: 3, SkillWiden: 1}
	tickets := []Ticket{{Size: 1, Skill: 25, Waited: 9 * time.Second}, {Size: 1, Skill: 35}, {Size: 1, Skill: 23}, {Size: 1, Skill: 28}}
	if got := Form(duel, tickets, nil); len(got) != 1 || !slices.Equal(got[0].Tickets, []int{0, 2}) {
		t.Errorf("%+v", got)
	}
}

func TestRunningMatchesAreFilledFirstAndTheFullestFirst(t *testing.T) {
	thin, full := &Opening{Free: []int{3, 4}, Allows: 7}, &Opening{Free: []int{0, 1}, Allows: 1}
	got := Form(fours, []Ticket{{Size: 2}, {Size: 1}, {Size: 1}}, []*Opening{thin, full})
	if len(got) != 2 || got[1].Opening != full || got[1].Tickets[0] != 1 || !slices.Equal(got[0].Teams, []int{1, 0}) {
		t.Errorf("%+v", got)
	}
}

func TestARematchWaitsForEverybodyAndThenGivesUp(t *testing.T) {
	q := queue.Queue{Teams: 4, TeamSize: 1, MinPlayers: 2, MaxPlayers: 4}
	again := Ticket{Size: 1, Group: "room", Expect: 3, Waited: RematchWait - 1}
	if got := Form(q, []Ticket{again, again, {Size: 1}}, nil); len(got) != 0 {
		t.Errorf("too soon: %+v", got)
	}
	if got := Form(q, []Ticket{again, {Size: 1}, again, again}, nil); len(got) != 1 || !slices.Equal(got[0].Tickets, []int{0, 2, 3}) {
		t.Errorf("with all three: %+v", got)
	}
	again.Waited++
	if got := Form(q, []Ticket{again, {Size: 1}}, nil); len(got) != 1 || got[0].Teams == nil {
		t.Errorf("after the wait: %+v", got)
	}
}

func BenchmarkForm(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		random, tickets := rand.New(rand.NewPCG(1, 1)), make([]Ticket, n)
		for i := range tickets {
			tickets[i] = Ticket{Size: 1 + random.IntN(4)*random.IntN(2), Skill: 25 + 8*random.NormFloat64()}
		}
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				Form(fours, tickets, nil)
			}
		})
	}
}
