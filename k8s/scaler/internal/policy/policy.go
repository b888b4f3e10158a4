// Package policy decides how many pods there should be, and the next step toward
// that. It does no I/O and reads no clock.
//
// The fleet grows at once. It shrinks only to the most that it needed at any moment of
// the cool-down, one pod at a time, and in steps that are each decided afresh from what
// can be seen: [Drain], [Mark], [Shrink]. Until the last, [Undo] is free.
package policy

import (
	"fmt"
	"slices"
	"time"
)

const (
	// silenceLimit is how long a pod's silence makes all the data suspect. After an
	// outage of Redis, every healthy pod reports again well within it.
	silenceLimit = 5 * time.Second
	// drainLimit is long enough for a match that cannot be moved to finish.
	drainLimit = 5 * time.Minute
)

// Limits are the operator's settings.
type Limits struct {
	MinPods, MaxPods int
	Buffer           int // seats to keep free
	CoolDown         time.Duration
}

// An Action is one step.
type Action string

// The actions. Grow and Shrink set the replicas, and the rest concern one pod.
const (
	Hold   Action = "hold"
	Grow   Action = "grow"
	Drain  Action = "drain"  // have it move its rooms away
	Mark   Action = "mark"   // make it the first for Kubernetes to remove
	Shrink Action = "shrink" // and leave the removing to Kubernetes
	Undo   Action = "undo"   // take back the drain and the mark
)

// The reasons to hold that call for an operator, if they last.
const (
	StaleData = "StaleData"
	AtMaximum = "AtMaximum"
)

// A Decision is an action with its reason.
type Decision struct {
	Action   Action
	Pod      string
	Replicas int // to set
	Wanted   int // pods that the demand calls for, within the limits
	// Reason is one of a few fixed words, and Message says it with the figures.
	Reason, Message string
	Warning         bool
}

// Memory is what one decision leaves for the next. Its zero value suits a new leader,
// which undoes any shrinking that it finds, and waits out a whole cool-down.
type Memory struct {
	peaks       []peak // oldest and highest first
	replicas    int    // at the last look
	silentSince time.Time
	drainedAt   time.Time
	drainedFrom int // the replicas then
}

// A peak is the last time that so many pods were needed.
type peak struct {
	pods int
	at   time.Time
}

// A look is one decision in the making.
type look struct {
	Limits
	Fleet
	Memory
	now    time.Time
	wanted int
}

// Decide returns the next step. It changes none of its arguments.
func Decide(l Limits, m Memory, f Fleet, now time.Time) (Decision, Memory) {
	k := look{Limits: l, Fleet: f, Memory: m, now: now, wanted: f.Replicas}
	d := k.decide()
	d.Wanted = k.wanted
	return d, k.Memory
}

func (k *look) decide() Decision {
	doubt := k.doubt()
	if k.Replicas > k.replicas || doubt != "" || k.Rolling { // new pods get a cool-down, whoever asked for them
		k.need(k.Replicas)
	}
	k.replicas = k.Replicas
	if doubt != "" {
		if k.Replicas < k.MinPods {
			k.wanted = k.MinPods
			return Decision{Action: Grow, Replicas: k.MinPods}.because("BelowMinimum", "growing from %d pods to the minimum of %d", k.Replicas, k.MinPods)
		}
		return Decision{Action: Hold, Warning: true}.because(StaleData, "holding still: %s", doubt)
	}

	// A room that is moving has seats on two pods. So those that are on their way out
	// never make the fleet grow, though they do keep it from shrinking.
	needed := k.needs(k.Buffer, Serving, Held)
	k.wanted = k.limit(needed)
	k.need(max(k.wanted, min(k.limit(k.needs(k.Buffer, Serving, Held, Stopping)), k.Replicas)))

	if spare := k.pods(Spare); len(spare) > 0 {
		return k.retire(spare[0])
	}
	if i := slices.IndexFunc(k.Pods, func(p Pod) bool { return p.Marked && p.State != Stopping }); i >= 0 {
		return k.undo(k.Pods[i], "DrainEnded", "it was restarted, or an operator has taken it over")
	}
	switch {
	case k.wanted > k.Replicas:
		return Decision{Action: Grow, Replicas: k.wanted}.because("Growing", "growing from %d pods to %d: %s", k.Replicas, k.wanted, k.figures())
	case needed > k.MaxPods && k.Replicas == k.MaxPods:
		return Decision{Action: Hold, Warning: true}.because(AtMaximum, "%d pods are needed, and the maximum is %d: %s", needed, k.MaxPods, k.figures())
	case k.Rolling:
		return k.hold("RollingOut", "not shrinking until the rollout is over")
	case k.peaks[0].pods < k.Replicas:
		return k.shrink()
	case k.wanted < k.Replicas:
		return k.hold("CoolingDown", "%d pods would do, but all %d were needed within the last %s", k.wanted, k.Replicas, k.CoolDown)
	case k.unready() > 0:
		return k.hold("PodsStarting", "%d of %d pods are not ready yet", k.unready(), k.Replicas)
	}
	return k.hold("Steady", "keeping %d pods", k.Replicas)
}

// doubt says why the data is stale, if it is. A few pods that stay silent while the
// rest report are a fact about those pods.
func (k *look) doubt() string {
	silent, heard := k.pods(Silent), k.pods(Serving, Held, Spare)
	if k.Stale != "" || len(silent) == 0 {
		k.silentSince = time.Time{}
	} else if k.silentSince.IsZero() {
		k.silentSince = k.now
	}
	switch {
	case k.Stale != "":
		return k.Stale
	case len(silent) > len(heard) || len(silent) > 0 && k.now.Sub(k.silentSince) < silenceLimit:
		return fmt.Sprintf("%d ready pods, such as %s, do not report to Redis", len(silent), silent[0].Name)
	case len(heard) == 0:
		return "no pod is ready"
	}
	return ""
}

// shrink begins the removal of a pod.
func (k *look) shrink() Decision {
	p, found := k.emptiest()
	switch unready := k.unready(); {
	case k.removing():
		return k.hold("Settling", "waiting for Kubernetes to come down to %d pods", k.Replicas)
	case unready > 0: // which Kubernetes removes first, whatever is marked
		to := max(k.peaks[0].pods, k.Replicas-unready)
		return Decision{Action: Shrink, Replicas: to}.because("Shrinking", "shrinking from %d pods to %d, by pods that are not ready", k.Replicas, to)
	case !found:
		return k.hold("Steady", "keeping the last pod that takes rooms")
	}
	k.drainedAt, k.drainedFrom = k.now, k.Replicas
	return Decision{Action: Drain, Pod: p.Name}.because("Draining", "draining %s, the emptiest pod, as %d of %d have been enough for %s: %s",
		p.Name, k.peaks[0].pods, k.Replicas, k.CoolDown, k.figures())
}

// retire takes the next step with a pod that the scaler has drained.
func (k *look) retire(p Pod) Decision {
	switch {
	case k.drainedAt.IsZero():
		return k.undo(p, "StartedAfresh", "this scaler does not know why it was drained")
	case k.Rolling:
		return k.undo(p, "RollingOut", "a rollout has begun")
	case k.Replicas < k.drainedFrom && k.removing() && k.now.Sub(k.drainedAt) < drainLimit:
		return k.hold("Settling", "waiting for Kubernetes to remove %s", p.Name)
	case k.Replicas < k.drainedFrom:
		return k.undo(p, "OtherPodRemoved", "Kubernetes removed another pod in its place")
	case k.peaks[0].pods >= k.Replicas || k.Replicas > k.drainedFrom:
		return k.undo(p, "NeededAgain", "it may be needed after all: "+k.figures())
	case p.Used > 0 && k.now.Sub(k.drainedAt) >= drainLimit:
		d := k.undo(p, "DrainStuck", fmt.Sprintf("%d of its seats are still in use after %s", p.Used, drainLimit))
		d.Warning = true
		return d
	case p.Used > 0:
		return k.hold("MovingRooms", "%s still has %d seats in use", p.Name, p.Used)
	case !p.Marked: // in a step of its own, so that Kubernetes has seen the mark when it chooses
		return Decision{Action: Mark, Pod: p.Name}.because("Marking", "%s is empty, and is the next to be removed", p.Name)
	}
	return Decision{Action: Shrink, Pod: p.Name, Replicas: k.Replicas - 1}.because("Shrinking", "shrinking from %d pods to %d, by %s", k.Replicas, k.Replicas-1, p.Name)
}

// undo also starts the cool-down afresh, so that what failed is not tried again at once.
func (k *look) undo(p Pod, reason, why string) Decision {
	k.need(k.Replicas)
	return Decision{Action: Undo, Pod: p.Name}.because(reason, "keeping %s: %s", p.Name, why)
}

func (k *look) hold(reason, format string, args ...any) Decision {
	return Decision{Action: Hold}.because(reason, "%s: %s", fmt.Sprintf(format, args...), k.figures())
}

func (d Decision) because(reason, format string, args ...any) Decision {
	d.Reason, d.Message = reason, fmt.Sprintf(format, args...)
	return d
}

func (k *look) figures() string {
	total, used := k.Seats()
	return fmt.Sprintf("%d of %d seats are in use, the queues need %d, and the buffer is %d", used, total, k.Waiting, k.Buffer)
}

func (k *look) limit(pods int) int { return min(max(pods, k.MinPods), k.MaxPods) }

// need notes that so many pods are needed now. It forgets the peaks that are no
// higher, and those from before the cool-down.
func (k *look) need(pods int) {
	passed := func(p peak) bool { return p.pods <= pods || k.now.Sub(p.at) > k.CoolDown }
	k.peaks = append(slices.DeleteFunc(slices.Clone(k.peaks), passed), peak{pods, k.now})
}
