package policy

import (
	"cmp"
	"slices"
	"time"
)

// A Fleet is a snapshot of the Deployment of roomd and its players.
type Fleet struct {
	Replicas int  // as the Deployment asks for
	Rolling  bool // Some of its pods are of an earlier template.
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
	Marked      bool // It is marked as the first for Kubernetes to remove.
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

// Seats returns the seats of the pods that take rooms, and the seats in use on all pods.
func (f Fleet) Seats() (total, used int) {
	for _, p := range f.Pods {
		used += p.Used
		if p.State == Serving {
			total += p.Seats
		}
	}
	return total, used
}

func (f Fleet) inState(states ...State) []Pod {
	return slices.DeleteFunc(slices.Clone(f.Pods), func(p Pod) bool { return !slices.Contains(states, p.State) })
}

// removing reports whether Kubernetes has yet to choose a pod to remove.
func (f Fleet) removing() bool { return len(f.Pods)-len(f.inState(Stopping)) > f.Replicas }

// unready counts the replicas that are starting, or do not even exist.
func (f Fleet) unready() int { return f.Replicas - len(f.inState(Serving, Silent, Held, Spare)) }

// usable rounds a pod's free seats down to a multiple of the largest room. Otherwise a few free
// seats on each of many pods could count as a buffer while matches wait.
func (f Fleet) usable(seats int) int {
	return seats - seats%max(f.Room, 1)
}

// unavailable returns how many of a pod's usable seats a new room cannot have.
func (f Fleet) unavailable(p Pod) int {
	if p.Overloaded && p.State == Serving {
		return f.usable(p.Seats)
	}
	return f.usable(p.Seats) - f.usable(max(p.Seats-p.Used, 0))
}

// replicasNeeded returns how many replicas would seat the players of the pods in some states
// and those who wait, with a buffer left over. Pods that are out of service are added to that.
func (f Fleet) replicasNeeded(buffer int, of ...State) int {
	seats := f.Waiting + buffer
	for _, p := range f.inState(of...) {
		seats += f.unavailable(p)
	}
	// An upgrade may change the size of a pod, so new pods are assumed to be like the newest.
	newest := slices.MinFunc(f.inState(Serving, Held, Spare), func(a, b Pod) int { return cmp.Compare(a.Age, b.Age) })
	each := max(f.usable(newest.Seats), 1)
	return max((seats+each-1)/each, 1) + len(f.inState(Held, Silent))
}

// emptiest returns the serving pod with the fewest players to move, and of those the
// youngest, whose node is the likeliest to have nothing else on it.
func (f Fleet) emptiest() (Pod, bool) {
	serving := f.inState(Serving)
	if len(serving) < 2 { // The pod's rooms need somewhere to go.
		return Pod{}, false
	}
	return slices.MinFunc(serving, func(a, b Pod) int {
		return cmp.Or(cmp.Compare(a.Used, b.Used), cmp.Compare(a.Age, b.Age), cmp.Compare(a.Name, b.Name))
	}), true
}
