package policy

import (
	"cmp"
	"slices"
	"time"
)

// A Fleet is the Deployment of roomd and its players, as they stood at one look.
type Fleet struct {
	Replicas int  // as the Deployment asks for
	Rolling  bool // some of its pods are of an earlier template
	Pods     []Pod
	Waiting  int // seats that the queues need
	Room     int // seats of the largest room
	// Stale says why Redis's side of all this cannot be trusted, if it cannot.
	Stale string
}

// A Pod is one of the Deployment's pods.
type Pod struct {
	Name        string
	State       State
	Seats, Used int
	Age         time.Duration
	Overloaded  bool
	Marked      bool // as the first for Kubernetes to remove
}

// A State is what a pod is doing.
type State int

// The states of a pod.
const (
	Starting State = iota // Kubernetes does not have it ready
	Serving
	Silent   // Kubernetes has it ready, but it has no lease in Redis
	Held     // drained by an operator
	Spare    // drained by the scaler
	Stopping // Kubernetes is removing it, and no longer counts it as a replica
)

// Seats returns those of the pods that take rooms, and those in use on any.
func (f Fleet) Seats() (total, used int) {
	for _, p := range f.Pods {
		if used += p.Used; p.State == Serving {
			total += p.Seats
		}
	}
	return total, used
}

func (f Fleet) pods(states ...State) []Pod {
	return slices.DeleteFunc(slices.Clone(f.Pods), func(p Pod) bool { return !slices.Contains(states, p.State) })
}

// removing reports whether Kubernetes has yet to choose a pod to remove.
func (f Fleet) removing() bool { return len(f.Pods)-len(f.pods(Stopping)) > f.Replicas }

// unready counts the replicas that are starting, or do not even exist.
func (f Fleet) unready() int { return f.Replicas - len(f.pods(Serving, Silent, Held, Spare)) }

// usable leaves out of some free seats those that the largest room could not use.
// Otherwise scraps on many pods could pass for a buffer while matches wait.
func (f Fleet) usable(seats int) int {
	return seats - seats%max(f.Room, 1)
}

// taken is how many of a pod's usable seats are not to be had.
func (f Fleet) taken(p Pod) int {
	if p.Overloaded && p.State == Serving {
		return f.usable(p.Seats)
	}
	return f.usable(p.Seats) - f.usable(max(p.Seats-p.Used, 0))
}

// needs returns how many replicas would seat the players of some pods and those who
// wait, with a buffer left over. Pods that are out of service come on top.
func (f Fleet) needs(buffer int, of ...State) int {
	seats := f.Waiting + buffer
	for _, p := range f.pods(of...) {
		seats += f.taken(p)
	}
	// An upgrade may change the size of a pod, and the next will be like the last.
	newest := slices.MinFunc(f.pods(Serving, Held, Spare), func(a, b Pod) int { return cmp.Compare(a.Age, b.Age) })
	each := max(f.usable(newest.Seats), 1)
	return max((seats+each-1)/each, 1) + len(f.pods(Held, Silent))
}

// emptiest returns the serving pod with the fewest players to move, and of those the
// youngest, whose node is the likeliest to have nothing else on it.
func (f Fleet) emptiest() (Pod, bool) {
	serving := f.pods(Serving)
	if len(serving) < 2 { // its rooms need somewhere to go
		return Pod{}, false
	}
	return slices.MinFunc(serving, func(a, b Pod) int {
		return cmp.Or(cmp.Compare(a.Used, b.Used), cmp.Compare(a.Age, b.Age), cmp.Compare(a.Name, b.Name))
	}), true
}
