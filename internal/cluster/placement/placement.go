// Package placement chooses pods for rooms.
package placement

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store"
)

// A Fleet is the pods that take rooms.
type Fleet struct {
	pods     []cluster.Pod
	spread   bool
	deployed map[string]time.Duration // how long ago each build's first pod started
}

// NewFleet returns the fleet of those pods that are live, and neither draining nor
// overloaded.
func NewFleet(pods []cluster.Pod, spread bool) *Fleet {
	f := &Fleet{spread: spread, deployed: map[string]time.Duration{}}
	for _, pod := range pods {
		if !pod.Live() || pod.Draining || pod.Overloaded {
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
	*cluster.Pod
	deployed time.Duration
}

// Hosts are the pods that can run one queue's matches.
type Hosts struct {
	list   []host
	seats  int
	spread bool
	unfit  error // why some pod with the game is not among them
	game   string
}

// HostsOf returns the hosts of a queue: those with one build of its game, or with
// any if build is empty.
func (f *Fleet) HostsOf(q queue.Queue, build string) *Hosts {
	h, checked := &Hosts{seats: q.Seats(), spread: f.spread, game: q.Game}, map[string]error{}
	for i := range f.pods {
		b, runs := f.pods[i].Build(q.Game)
		if !runs || (build != "" && b.Build != build) {
			continue
		}
		if _, ok := checked[b.Build]; !ok {
			checked[b.Build] = q.Check(b.Rules)
		}
		if err := checked[b.Build]; err != nil {
			h.unfit = fmt.Errorf("the queue does not fit the build on pod %s: %w", f.pods[i].ID, err)
		} else {
			h.list = append(h.list, host{&f.pods[i], f.deployed[b.Build]})
		}
	}
	return h
}

// Choose returns the pod for one more room, and counts its seats as used. Of
// those with room it takes the newest build, and then the fullest, or the
// emptiest if rooms are spread.
func (h *Hosts) Choose() (cluster.Pod, error) {
	best, found := h.best()
	if !found {
		return cluster.Pod{}, cmp.Or(h.unfit, fmt.Errorf("no live pod runs %s and has %d seats free", h.game, h.seats))
	}
	best.Used += h.seats
	return *best.Pod, nil
}

func (h *Hosts) best() (best host, found bool) {
	for _, p := range h.list {
		fuller := cmp.Compare(p.free(), best.free())
		if h.spread {
			fuller = -fuller
		}
		if p.free() >= h.seats && (!found || cmp.Or(cmp.Compare(p.deployed, best.deployed), fuller, cmp.Compare(p.ID, best.ID)) < 0) {
			best, found = p, true
		}
	}
	return best, found
}

func (p host) free() int {
	if p.Pod == nil {
		return 0
	}
	return p.MaxSeats - p.Used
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

// Withhold has the fleet count as full the pod that is nearest to having room for one
// more of the queue's matches, if none has.
func (h *Hosts) Withhold() {
	fit := slices.DeleteFunc(slices.Clone(h.list), func(p host) bool { return p.MaxSeats < h.seats })
	if _, found := h.best(); !found && len(fit) > 0 {
		nearest := slices.MaxFunc(fit, func(a, b host) int { return a.free() - b.free() })
		nearest.Used = nearest.MaxSeats
	}
}

// ErrNoRoom is among the causes when [Hosts.Reserve] finds no pod.
var ErrNoRoom = errors.New("no pod can take it")

// Reserve chooses a placement's pod, and sets its seats aside there. Each refusal
// counts as a room on that pod, so the hosts run out.
func (h *Hosts) Reserve(ctx context.Context, s *store.Store, p *cluster.Placement) (err error) {
	for {
		if p.Pod, err = h.Choose(); err != nil {
			return fmt.Errorf("%w: %w", ErrNoRoom, err)
		}
		if reserved, err := s.Fleet.Reserve(ctx, *p); err != nil || reserved[0] {
			return err
		}
	}
}

// NameHeir reserves seats for a room whose pod is lost, unless it has an heir that
// takes rooms. With nowhere to go, it is left for another time.
func (f *Fleet) NameHeir(ctx context.Context, s *store.Store, room *cluster.Room) error {
	if slices.ContainsFunc(f.pods, func(p cluster.Pod) bool { return p.ID == room.Heir }) {
		return nil
	}
	p := cluster.Placement{Match: room.Match}
	if err := f.HostsOf(room.Queue, room.Build).Reserve(ctx, s, &p); errors.Is(err, ErrNoRoom) {
		return nil
	} else if err != nil {
		return err
	}
	return s.Rooms.NameHeir(ctx, room, p.Pod.ID)
}
