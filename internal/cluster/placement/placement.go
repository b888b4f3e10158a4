// Package placement chooses pods for rooms, and reserves their seats and memory there.
package placement

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
)

// A Fleet is the pods that take rooms. It keeps its own copy of them, in which each choice
// counts as one more room.
type Fleet struct {
	pods     []cluster.Pod
	spread   bool
	deployed map[string]time.Duration // how long ago each build's first pod started

	// silent and draining are the pods whose rooms need somewhere to go.
	silent, draining []cluster.Pod
	// undrained are the other pods, whether or not they are overloaded.
	undrained []cluster.Pod
	yielded   bool
}

// NewFleet returns the fleet of those pods that take rooms. With spread, a room goes to the
// emptiest of them instead of the fullest.
func NewFleet(pods []cluster.Pod, spread bool) *Fleet {
	f := &Fleet{spread: spread, deployed: map[string]time.Duration{}}
	for _, pod := range pods {
		switch {
		case !pod.Live():
			f.silent = append(f.silent, pod)
		case pod.Draining:
			f.draining = append(f.draining, pod)
		default:
			f.undrained = append(f.undrained, pod)
		}
		if pod.TakesRooms() {
			// The ledger lacks the rooms that it has lost, and a heartbeat those that have yet to start.
			pod.UsedMemory = max(pod.UsedMemory, pod.RoomsMemory)
			f.pods = append(f.pods, pod)
			for _, b := range pod.Builds {
				f.deployed[b.Build] = max(f.deployed[b.Build], pod.Age)
			}
		}
	}
	return f
}

// A host is a pod whose build can run a queue's matches.
type host struct {
	*cluster.Pod
	deployed time.Duration
	memory   int64 // what one of those matches takes there
}

func (p host) freeSeats() int { return p.MaxSeats - p.Used }

func (p host) hasMemory() bool { return p.MaxMemory == 0 || p.UsedMemory+p.memory <= p.MaxMemory }

// Hosts are the pods that can run one queue's matches.
type Hosts struct {
	list   []host
	game   string
	seats  int
	spread bool
	unfit  error // why some pod with the game is not among them
}

// HostsOf returns the hosts of a queue: those with one build of its game, or with
// any if build is empty.
func (f *Fleet) HostsOf(q queue.Queue, build string) *Hosts {
	h := &Hosts{game: q.Game, seats: q.Seats(), spread: f.spread}
	checked := map[string]error{}
	for i := range f.pods {
		pod := &f.pods[i]
		b, runs := pod.Build(q.Game)
		if !runs || (build != "" && b.Build != build) {
			continue
		}
		if _, ok := checked[b.Build]; !ok {
			checked[b.Build] = q.Check(b.Rules)
		}
		if err := checked[b.Build]; err != nil {
			h.unfit = fmt.Errorf("the queue does not fit the build on pod %s: %w", pod.ID, err)
			continue
		}
		h.list = append(h.list, host{pod, f.deployed[b.Build], b.MemoryFor(q)})
	}
	return h
}

// Choose returns the pod for one more room, and counts the room as being there. Of the pods
// that have space it takes the newest build, and then the fullest, or the emptiest if rooms
// are spread.
func (h *Hosts) Choose() (cluster.Pod, error) {
	best, found := h.best()
	if !found {
		return cluster.Pod{}, h.whyNone()
	}
	best.Used += h.seats
	best.UsedMemory += best.memory
	return *best.Pod, nil
}

func (h *Hosts) best() (best host, found bool) {
	for _, p := range h.list {
		fits := p.freeSeats() >= h.seats && p.hasMemory()
		if fits && (!found || h.compare(p, best) < 0) {
			best, found = p, true
		}
	}
	return best, found
}

// compare puts the better host first.
func (h *Hosts) compare(a, b host) int {
	byFreeSeats := cmp.Compare(a.freeSeats(), b.freeSeats())
	if h.spread {
		byFreeSeats = -byFreeSeats
	}
	return cmp.Or(cmp.Compare(a.deployed, b.deployed), byFreeSeats, cmp.Compare(a.ID, b.ID))
}

func (h *Hosts) whyNone() error {
	for _, p := range h.list {
		if p.freeSeats() >= h.seats {
			return fmt.Errorf("no live pod that runs %s and has %d seats free has %d KiB of memory for another room", h.game, h.seats, p.memory>>10)
		}
	}
	return cmp.Or(h.unfit, fmt.Errorf("no live pod runs %s and has %d seats free", h.game, h.seats))
}

// Build returns the build that one more room would get, or "" if none fits.
func (h *Hosts) Build() string {
	best, found := h.best()
	if !found {
		return ""
	}
	b, _ := best.Build(h.game)
	return b.Build
}

// Withhold keeps one pod from all later choices, if no host has space for another room. It
// takes the host with the most seats free. Otherwise small rooms would take each seat that
// comes free, before a large room had enough.
func (h *Hosts) Withhold() {
	if _, found := h.best(); found {
		return
	}
	largeEnough := slices.DeleteFunc(slices.Clone(h.list), func(p host) bool {
		return p.MaxSeats < h.seats || (p.MaxMemory > 0 && p.MaxMemory < p.memory)
	})
	if len(largeEnough) > 0 {
		emptiest := slices.MaxFunc(largeEnough, func(a, b host) int { return a.freeSeats() - b.freeSeats() })
		emptiest.Used = emptiest.MaxSeats
	}
}
