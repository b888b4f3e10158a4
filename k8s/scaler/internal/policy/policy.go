// Package policy decides how many pods there should be, and the next step toward
// that. It does no I/O and reads no clock.
//
// The fleet grows at once. It shrinks only to the most that it needed at any moment of the
// cool-down, and one pod at a time. Removing a pod takes three steps, each decided afresh from
// what can be seen: [Drain], [Mark] and [Shrink]. Until the last of them, [Undo] costs nothing.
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
	Drain  Action = "drain"  // Have the pod move its rooms away.
	Mark   Action = "mark"   // Make the pod the first for Kubernetes to remove.
	Shrink Action = "shrink" // Lower the replicas, so that Kubernetes removes a pod.
	Undo   Action = "undo"   // Take back the drain and the mark.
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
	replicas    int    // at the last decision
	silentSince time.Time
	drainedAt   time.Time
	drainedFrom int // the replicas then
}

// A peak is the last time that so many pods were needed.
type peak struct {
	pods int
	at   time.Time
}

// An evaluation is the working state of one decision.
type evaluation struct {
	Limits
	Fleet
	Memory
	now    time.Time
	wanted int
}

// Decide returns the next step. It changes none of its arguments.
func Decide(l Limits, m Memory, f Fleet, now time.Time) (Decision, Memory) {
	e := evaluation{Limits: l, Fleet: f, Memory: m, now: now, wanted: f.Replicas}
	d := e.decide()
	d.Wanted = e.wanted
	return d, e.Memory
}

func (e *evaluation) decide() Decision {
	stale := e.staleReason()
	// New pods get a cool-down, whoever asked for them.
	if e.Replicas > e.replicas || stale != "" || e.Rolling {
		e.recordNeed(e.Replicas)
	}
	e.replicas = e.Replicas
	if stale != "" {
		if e.Replicas < e.MinPods {
			e.wanted = e.MinPods
			return Decision{Action: Grow, Replicas: e.MinPods}.because("BelowMinimum", "growing from %d pods to the minimum of %d", e.Replicas, e.MinPods)
		}
		return Decision{Action: Hold, Warning: true}.because(StaleData, "holding still: %s", stale)
	}

	// A room that is moving has seats on two pods. So pods that are stopping never make the fleet
	// grow, though they do keep it from shrinking.
	needed := e.replicasNeeded(e.Buffer, Serving, Held)
	e.wanted = e.clamp(needed)
	e.recordNeed(max(e.wanted, min(e.clamp(e.replicasNeeded(e.Buffer, Serving, Held, Stopping)), e.Replicas)))

	if spare := e.inState(Spare); len(spare) > 0 {
		return e.retire(spare[0])
	}
	if i := slices.IndexFunc(e.Pods, func(p Pod) bool { return p.Marked && p.State != Stopping }); i >= 0 {
		return e.undo(e.Pods[i], "DrainEnded", "it was restarted, or an operator has taken it over")
	}
	switch {
	case e.wanted > e.Replicas:
		return Decision{Action: Grow, Replicas: e.wanted}.because("Growing", "growing from %d pods to %d: %s", e.Replicas, e.wanted, e.describeDemand())
	case needed > e.MaxPods && e.Replicas == e.MaxPods:
		return Decision{Action: Hold, Warning: true}.because(AtMaximum, "%d pods are needed, and the maximum is %d: %s", needed, e.MaxPods, e.describeDemand())
	case e.Rolling:
		return e.hold("RollingOut", "not shrinking until the rollout is over")
	case e.peaks[0].pods < e.Replicas:
		return e.shrink()
	case e.wanted < e.Replicas:
		return e.hold("CoolingDown", "%d pods would do, but all %d were needed within the last %s", e.wanted, e.Replicas, e.CoolDown)
	case e.unready() > 0:
		return e.hold("PodsStarting", "%d of %d pods are not ready yet", e.unready(), e.Replicas)
	}
	return e.hold("Steady", "keeping %d pods", e.Replicas)
}

// staleReason says why the data is stale, or returns "". If a few pods stay silent while the
// rest report, the fault is theirs, and the data is not stale.
func (e *evaluation) staleReason() string {
	silent, reporting := e.inState(Silent), e.inState(Serving, Held, Spare)
	if e.Stale != "" || len(silent) == 0 {
		e.silentSince = time.Time{}
	} else if e.silentSince.IsZero() {
		e.silentSince = e.now
	}
	switch {
	case e.Stale != "":
		return e.Stale
	case len(silent) > len(reporting) || len(silent) > 0 && e.now.Sub(e.silentSince) < silenceLimit:
		return fmt.Sprintf("%d ready pods, such as %s, do not report to Redis", len(silent), silent[0].Name)
	case len(reporting) == 0:
		return "no pod is ready"
	}
	return ""
}

// shrink begins the removal of a pod.
func (e *evaluation) shrink() Decision {
	p, found := e.emptiest()
	switch unready := e.unready(); {
	case e.removing():
		return e.hold("Settling", "waiting for Kubernetes to come down to %d pods", e.Replicas)
	case unready > 0: // Kubernetes removes unready pods first, whatever is marked.
		to := max(e.peaks[0].pods, e.Replicas-unready)
		return Decision{Action: Shrink, Replicas: to}.because("Shrinking", "shrinking from %d pods to %d, by pods that are not ready", e.Replicas, to)
	case !found:
		return e.hold("Steady", "keeping the last pod that takes rooms")
	}
	e.drainedAt, e.drainedFrom = e.now, e.Replicas
	return Decision{Action: Drain, Pod: p.Name}.because("Draining", "draining %s, the emptiest pod, as %d of %d have been enough for %s: %s",
		p.Name, e.peaks[0].pods, e.Replicas, e.CoolDown, e.describeDemand())
}

// retire takes the next step with a pod that the scaler has drained.
func (e *evaluation) retire(p Pod) Decision {
	switch {
	case e.drainedAt.IsZero():
		return e.undo(p, "StartedAfresh", "this scaler does not know why it was drained")
	case e.Rolling:
		return e.undo(p, "RollingOut", "a rollout has begun")
	case e.Replicas < e.drainedFrom && e.removing() && e.now.Sub(e.drainedAt) < drainLimit:
		return e.hold("Settling", "waiting for Kubernetes to remove %s", p.Name)
	case e.Replicas < e.drainedFrom:
		return e.undo(p, "OtherPodRemoved", "Kubernetes removed another pod in its place")
	case e.peaks[0].pods >= e.Replicas || e.Replicas > e.drainedFrom:
		return e.undo(p, "NeededAgain", "it may be needed after all: "+e.describeDemand())
	case p.Used > 0 && e.now.Sub(e.drainedAt) >= drainLimit:
		d := e.undo(p, "DrainStuck", fmt.Sprintf("%d of its seats are still in use after %s", p.Used, drainLimit))
		d.Warning = true
		return d
	case p.Used > 0:
		return e.hold("MovingRooms", "%s still has %d seats in use", p.Name, p.Used)
	case !p.Marked: // Marking is a step of its own, so that Kubernetes has seen the mark when it chooses.
		return Decision{Action: Mark, Pod: p.Name}.because("Marking", "%s is empty, and is the next to be removed", p.Name)
	}
	return Decision{Action: Shrink, Pod: p.Name, Replicas: e.Replicas - 1}.because("Shrinking", "shrinking from %d pods to %d, by %s", e.Replicas, e.Replicas-1, p.Name)
}

// undo also starts the cool-down afresh, so that what failed is not tried again at once.
func (e *evaluation) undo(p Pod, reason, why string) Decision {
	e.recordNeed(e.Replicas)
	return Decision{Action: Undo, Pod: p.Name}.because(reason, "keeping %s: %s", p.Name, why)
}

func (e *evaluation) hold(reason, format string, args ...any) Decision {
	return Decision{Action: Hold}.because(reason, "%s: %s", fmt.Sprintf(format, args...), e.describeDemand())
}

func (d Decision) because(reason, format string, args ...any) Decision {
	d.Reason, d.Message = reason, fmt.Sprintf(format, args...)
	return d
}

func (e *evaluation) describeDemand() string {
	total, used := e.Seats()
	return fmt.Sprintf("%d of %d seats are in use, the queues need %d, and the buffer is %d", used, total, e.Waiting, e.Buffer)
}

func (e *evaluation) clamp(pods int) int { return min(max(pods, e.MinPods), e.MaxPods) }

// recordNeed notes that so many pods are needed now. It forgets the peaks that are no
// higher, and those from before the cool-down.
func (e *evaluation) recordNeed(pods int) {
	obsolete := func(p peak) bool { return p.pods <= pods || e.now.Sub(p.at) > e.CoolDown }
	e.peaks = append(slices.DeleteFunc(slices.Clone(e.peaks), obsolete), peak{pods, e.now})
}
