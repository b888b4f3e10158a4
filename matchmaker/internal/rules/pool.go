package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/tickyard/tickyard/internal/cluster/queue"
)

// A pool finds the waiting tickets that are nearest to one in skill, in a time
// that hardly grows with their number.
type pool struct {
	queue   queue.Queue
	tickets []Ticket
	taken   []bool
	buckets []bucket // by size
	place   []int    // of each ticket in its bucket
}

// A bucket is the tickets of one size, by skill and then by age.
type bucket struct {
	tickets []int
	// up and down are union-find links that skip the tickets that are taken. Following up from a
	// place leads to the first free ticket there or above. down leads the other way, and numbers
	// each place one higher, so that 0 can stand for none.
	up, down []int
	near     []int // scratch
}

func newPool(q queue.Queue, tickets []Ticket, public []int) *pool {
	p := &pool{
		queue: q, tickets: tickets, taken: make([]bool, len(tickets)),
		buckets: make([]bucket, q.TeamSize+1), place: make([]int, len(tickets)),
	}
	for _, i := range public {
		if size := tickets[i].Size; size <= q.TeamSize {
			p.buckets[size].tickets = append(p.buckets[size].tickets, i)
		}
	}
	for size := range p.buckets {
		s := &p.buckets[size]
		slices.SortFunc(s.tickets, func(a, b int) int { return cmp.Or(cmp.Compare(p.skill(a), p.skill(b)), a-b) })
		for at, i := range s.tickets {
			p.place[i] = at
			s.up = append(s.up, at)
		}
		s.up = append(s.up, len(s.tickets))
		s.down = slices.Clone(s.up)
	}
	return p
}

func (p *pool) skill(ticket int) float64 {
	if !p.queue.Rated {
		return 0
	}
	return p.tickets[ticket].Skill
}

// follow walks links to their end, and shortens them on the way.
func follow(links []int, at int) int {
	for links[at] != at {
		links[at] = links[links[at]]
		at = links[at]
	}
	return at
}

func (p *pool) take(tickets []int) {
	for _, i := range tickets {
		s, at := &p.buckets[p.tickets[i].Size], p.place[i]
		p.taken[i] = true
		s.up[at] = at + 1
		s.down[at+1] = at
	}
}

// nearest lists up to limit of a bucket's tickets within a window of the anchor.
func (p *pool) nearest(s *bucket, anchor int, window float64, limit int) {
	skill := p.skill(anchor)
	distance := func(at int) float64 {
		if at < 0 || at == len(s.tickets) {
			return math.NaN() // within no window
		}
		return math.Abs(p.skill(s.tickets[at]) - skill)
	}
	start, _ := slices.BinarySearchFunc(s.tickets, skill, func(i int, skill float64) int { return cmp.Compare(p.skill(i), skill) })
	above, below := follow(s.up, start), follow(s.down, start)-1
	s.near = s.near[:0]
	for len(s.near) < limit {
		var next int
		switch up, down := distance(above), distance(below); {
		case up <= window && !(down < up):
			next = above
			above = follow(s.up, above+1)
		case down <= window:
			next = below
			below = follow(s.down, below) - 1
		default:
			return
		}
		if s.tickets[next] != anchor {
			s.near = append(s.near, s.tickets[next])
		}
	}
}

// gather returns the fullest match around an anchor, and how many people it has.
func (p *pool) gather(anchor int, window float64) (m Match, people int) {
	q, first := p.queue, p.tickets[anchor].Size
	available := make([]int, len(p.buckets))
	for size := range p.buckets {
		s := &p.buckets[size]
		if len(s.tickets) > 0 {
			p.nearest(s, anchor, window, (q.MaxPlayers-first)/size)
		}
		available[size] = len(s.near)
	}
	m, people = Match{Tickets: []int{anchor}, Teams: []int{0}}, first
	for _, slot := range pack(q, first, available) {
		s := &p.buckets[slot.size]
		m.Tickets = append(m.Tickets, s.near[len(s.near)-available[slot.size]])
		m.Teams = append(m.Teams, slot.team)
		available[slot.size]--
		people += slot.size
	}
	return m, people
}
