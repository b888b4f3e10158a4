package rules

import (
	"slices"

	"github.com/tickyard/tickyard/internal/cluster/queue"
)

// maxSteps bounds one search. Only large teams with parties of many sizes can
// use it up, and then the match is the fullest that was found.
const maxSteps = 4096

// A slot is a place on a team for a ticket of some size.
type slot struct{ team, size int }

// A packer searches for the way to fit parties into teams that seats the most
// people. Taking them as they come would not do: a party of 3 that is let into
// two teams of 4 can keep four parties of 2 from ever playing.
type packer struct {
	queue     queue.Queue
	available []int // tickets, by size
	steps     int

	slots, best  []slot
	most, atMost int // people in best, and in the best that there could be
}

// pack returns the slots to fill beside a first ticket on team 0. It leaves
// available as it was.
func pack(q queue.Queue, first int, available []int) []slot {
	p := packer{queue: q, available: available, most: first, atMost: first}
	for size, n := range available {
		p.atMost += size * n
	}
	p.atMost = min(p.atMost, q.MaxPlayers)
	p.search(0, q.TeamSize-first, q.TeamSize, first)
	return p.best
}

// search goes on from a team that has some room left. It adds tickets in order
// of size, no larger than largest, so that it tries no set twice.
func (p *packer) search(team, room, largest, people int) {
	later := p.queue.Teams - team - 1
	p.steps++
	if p.most == p.atMost || p.steps > maxSteps || people+room+later*p.queue.TeamSize <= p.most {
		p.keep(people)
		return
	}
	for size := min(room, largest, p.queue.MaxPlayers-people); size > 0; size-- {
		if p.available[size] > 0 {
			p.available[size]--
			p.slots = append(p.slots, slot{team, size})
			p.search(team, room-size, size, people+size)
			p.slots = p.slots[:len(p.slots)-1]
			p.available[size]++
		}
	}
	if later > 0 && room < p.queue.TeamSize {
		p.search(team+1, p.queue.TeamSize, p.queue.TeamSize, people)
	}
	p.keep(people)
}

func (p *packer) keep(people int) {
	if people > p.most {
		p.most, p.best = people, slices.Clone(p.slots)
	}
}
