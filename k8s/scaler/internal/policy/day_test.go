package policy

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tickyard/tickyard/internal/testenv/expect"
)

// The simulated cluster. Times are in seconds.
const (
	podSeats, roomSeats = 1000, 8
	podStart            = 40
	day, launch         = 24 * 3600, 18 * 3600
)

// arrivals is how many players ask for a match in a second: a tide between 2 and 20,
// and a launch that adds 150 within a minute and fades over the next hours.
func arrivals(second int) float64 {
	rate := 11 - 9*math.Cos(2*math.Pi*float64(second)/day)
	if since := float64(second - launch); since > 0 {
		rate += 150 * min(since/60, 1) * math.Exp(-since/2400)
	}
	return rate
}

type simPod struct {
	Pod
	readyAt int
	ends    []int // of its rooms
}

func (p *simPod) takes() bool { return p.State == Serving && len(p.ends) < podSeats/roomSeats }

// A world is Kubernetes, the matchmaker and the pods, as far as the policy can tell.
type world struct {
	random      *rand.Rand
	markIgnored float64 // how often Kubernetes ignores a mark
	now         int
	replicas    int
	pods        []*simPod
	made        int
	queue       []int // when each waiting player came

	longestWait, busyRemoved int
}

func (w *world) step() {
	for range int(arrivals(w.now)*(0.5+w.random.Float64()) + w.random.Float64()) {
		w.queue = append(w.queue, w.now)
	}
	w.reconcile()
	for _, p := range w.pods {
		p.ends = slices.DeleteFunc(p.ends, func(end int) bool { return end <= w.now })
		if p.State == Starting && w.now >= p.readyAt {
			p.State = Serving
		}
	}
	for _, p := range w.pods {
		for moves := 0; moves < 8 && len(p.ends) > 0 && (p.State == Spare || p.State == Stopping) && w.place(p.ends[0]); moves++ {
			p.ends = p.ends[1:]
		}
	}
	for len(w.queue) >= roomSeats && w.place(w.now+120+w.random.IntN(60)) {
		// This counts the wait for seats, and not the wait for other players.
		w.longestWait = max(w.longestWait, w.now-w.queue[roomSeats-1])
		w.queue = w.queue[roomSeats:]
	}
	w.pods = slices.DeleteFunc(w.pods, func(p *simPod) bool { return p.State == Stopping && len(p.ends) == 0 })
}

// place puts a room on the fullest pod that has seats for it.
func (w *world) place(end int) bool {
	var best *simPod
	for _, p := range w.pods {
		if p.takes() && (best == nil || len(p.ends) > len(best.ends)) {
			best = p
		}
	}
	if best != nil {
		best.ends = append(best.ends, end)
	}
	return best != nil
}

// reconcile adds or removes pods as a ReplicaSet does.
func (w *world) reconcile() {
	active := slices.DeleteFunc(slices.Clone(w.pods), func(p *simPod) bool { return p.State == Stopping })
	for range w.replicas - len(active) {
		w.made++
		w.pods = append(w.pods, &simPod{Pod: Pod{Name: strconv.Itoa(w.made), Seats: podSeats}, readyAt: w.now + podStart})
	}
	if len(active) <= w.replicas {
		return
	}
	obeysMarks := w.random.Float64() >= w.markIgnored
	rank := func(p *simPod) int {
		return slices.Index([]bool{p.State == Starting, p.Marked && obeysMarks, true}, true)
	}
	slices.SortStableFunc(active, func(a, b *simPod) int { return cmp.Compare(rank(a), rank(b)) })
	for _, p := range active[:len(active)-w.replicas] {
		p.State = Stopping
		if len(p.ends) > 0 {
			w.busyRemoved++
		}
	}
}

func (w *world) fleet() Fleet {
	f := Fleet{Replicas: w.replicas, Waiting: len(w.queue), Room: roomSeats}
	for _, p := range w.pods {
		p.Used, p.Age = len(p.ends)*roomSeats, time.Duration(w.now-p.readyAt)*time.Second
		f.Pods = append(f.Pods, p.Pod)
	}
	return f
}

func (w *world) obey(d Decision) {
	i := slices.IndexFunc(w.pods, func(p *simPod) bool { return p.Name == d.Pod })
	switch d.Action {
	case Grow, Shrink:
		w.replicas = d.Replicas
	case Drain:
		w.pods[i].State = Spare
	case Mark:
		w.pods[i].Marked = true
	case Undo:
		w.pods[i].State, w.pods[i].Marked = Serving, false
	}
}

func TestADayWithALaunchSpike(t *testing.T) {
	l := Limits{MinPods: 2, MaxPods: 40, Buffer: 500, CoolDown: 5 * time.Minute}
	for name, markIgnored := range map[string]float64{"marks are obeyed": 0, "a third of marks are ignored": 1.0 / 3} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := &world{random: rand.New(rand.NewPCG(1, 2)), markIgnored: markIgnored, replicas: l.MinPods, now: -podStart - 1}
			w.reconcile()
			var m Memory
			var paid, least, peak, grewAt, waitAtLaunch int
			reasons := map[string]int{}
			for w.now = 0; w.now < day; w.now++ {
				w.longestWait = 0
				w.step()
				f := w.fleet()
				var d Decision
				d, m = Decide(l, m, f, time.Unix(int64(w.now), 0))
				w.obey(d)

				_, used := f.Seats()
				paid += w.replicas
				least += max((used+l.Buffer+podSeats-1)/podSeats, l.MinPods)
				peak = max(peak, w.replicas)
				reasons[d.Reason]++
				switch {
				case w.replicas < l.MinPods || w.replicas > l.MaxPods:
					t.Fatalf("second %d: %d pods", w.now, w.replicas)
				case d.Action == Grow:
					grewAt = w.now
				case d.Action == Shrink && time.Duration(w.now-grewAt)*time.Second < l.CoolDown:
					t.Fatalf("second %d: shrank %d s after growing", w.now, w.now-grewAt)
				}
				if w.now > launch && w.now < launch+300 {
					waitAtLaunch = max(waitAtLaunch, w.longestWait)
				} else if w.longestWait > 0 && markIgnored == 0 {
					t.Fatalf("second %d: a match waited %d s for seats", w.now, w.longestWait)
				}
			}
			t.Logf("peak of %d pods, longest wait at the launch %d s, %.1f%% more pod-hours than the least, %d busy pods removed; %v",
				peak, waitAtLaunch, 100*float64(paid-least)/float64(least), w.busyRemoved, reasons)
			expect.AtMost(t, "the longest wait at the launch", waitAtLaunch, podStart)
			expect.AtLeast(t, "the peak of pods", peak, 20)
			expect.Equal(t, "the pods at the end", w.replicas, l.MinPods)
			expect.AtMost(t, "the pod-seconds paid for", paid, least*110/100)
			expect.AtMost(t, "the times that it shrank", reasons["Shrinking"], 2*peak)
			expect.Equal(t, "a pod was removed with rooms on it", w.busyRemoved > 0, markIgnored > 0)
			expect.AtLeast(t, "drains undone because another pod was removed", reasons["OtherPodRemoved"], w.busyRemoved)
		})
	}
}
