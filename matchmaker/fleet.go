package matchmaker

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/queue"
	"github.com/tickyard/tickyard/internal/store"
)

// A fleet chooses pods for rooms. It does no I/O.
type fleet struct {
	pods     []store.Pod // the live ones
	spread   bool
	deployed map[string]time.Duration // how long ago each build's first pod started
}

func newFleet(pods []store.Pod, spread bool) *fleet {
	f := &fleet{spread: spread, deployed: map[string]time.Duration{}}
	for _, pod := range pods {
		if !pod.Live() {
			continue
		}
		f.pods = append(f.pods, pod)
		for _, b := range pod.Builds {
			f.deployed[b.Build] = max(f.deployed[b.Build], pod.Age)
		}
	}
	return f
}

// A host is a pod whose build can run a queue's matches.
type host struct {
	*store.Pod
	deployed time.Duration
}

// hosts are those of one queue.
type hosts struct {
	list   []host
	seats  int
	spread bool
	unfit  error // why some pod with the game is not among them
	game   string
}

func (f *fleet) hostsOf(q queue.Queue) *hosts {
	h, checked := &hosts{seats: q.Seats(), spread: f.spread, game: q.Game}, map[string]error{}
	for i := range f.pods {
		build, runs := f.pods[i].Build(q.Game)
		if !runs {
			continue
		}
		if _, ok := checked[build.Build]; !ok {
			checked[build.Build] = q.Check(build.Rules)
		}
		if err := checked[build.Build]; err != nil {
			h.unfit = fmt.Errorf("the queue does not fit the build on pod %s: %w", f.pods[i].ID, err)
		} else {
			h.list = append(h.list, host{&f.pods[i], f.deployed[build.Build]})
		}
	}
	return h
}

// choose returns the pod for one more room, and counts its seats as used. Of
// those with room it takes the newest build, and then the fullest, or the
// emptiest if rooms are spread.
func (h *hosts) choose() (store.Pod, error) {
	h.list = slices.DeleteFunc(h.list, func(p host) bool { return p.Used+h.seats > p.MaxSeats })
	if len(h.list) == 0 {
		return store.Pod{}, cmp.Or(h.unfit, fmt.Errorf("no live pod runs %s and has %d seats free", h.game, h.seats))
	}
	best := slices.MinFunc(h.list, func(a, b host) int {
		fuller := cmp.Compare(a.MaxSeats-a.Used, b.MaxSeats-b.Used)
		if h.spread {
			fuller = -fuller
		}
		return cmp.Or(cmp.Compare(a.deployed, b.deployed), fuller, cmp.Compare(a.ID, b.ID))
	})
	best.Used += h.seats
	return *best.Pod, nil
}
