package scaler

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	model "github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/k8s/scaler/internal/policy"
)

const (
	// redisTimeout leaves most of a step for reporting that Redis is unreachable.
	redisTimeout = 2 * time.Second
	// queuesStaleAfter is several times as long as the queues stall when a matchmaker dies.
	queuesStaleAfter = 10 * time.Second
)

// observe joins what Kubernetes says of the pods with what they say of themselves.
// Pods in Redis that are not the Deployment's are left out.
func observe(ctx context.Context, s *store.Store, d *appsv1.Deployment, pods []corev1.Pod) policy.Fleet {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	f := policy.Fleet{Replicas: int(*d.Spec.Replicas), Rolling: d.Status.UpdatedReplicas < d.Status.Replicas}
	live, drainers, err := readPods(ctx, s)
	perSeat := memoryPerSeat(live)
	var own []model.Pod
	for _, pod := range pods {
		if pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded {
			continue // It was evicted, for example, and has already been replaced.
		}
		report, reports := live[pod.Name]
		f.Pods = append(f.Pods, policy.Pod{
			Name: pod.Name, State: stateOf(&pod, reports, drainers[pod.Name]), Marked: pod.Annotations[corev1.PodDeletionCost] == markedCost,
			Seats: usableSeats(report, perSeat), Used: report.Used, Age: report.Age, Overloaded: report.Overloaded,
		})
		own = append(own, report)
	}
	if err == nil {
		err = readQueues(ctx, s, own, &f)
	}
	if err != nil {
		f.Stale = fmt.Sprint("cannot read Redis: ", err)
	}
	return f
}

func stateOf(pod *corev1.Pod, reports bool, drainer model.Drainer) policy.State {
	ready := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
	switch {
	case pod.DeletionTimestamp != nil:
		return policy.Stopping
	case drainer == model.Scaler:
		return policy.Spare
	case drainer == model.Operator:
		return policy.Held
	case reports: // A pod that reports gets rooms, even before its probe has passed.
		return policy.Serving
	case ready:
		return policy.Silent
	}
	return policy.Starting
}

// readPods returns the live pods by name, and who has drained them.
func readPods(ctx context.Context, s *store.Store) (map[string]model.Pod, map[string]model.Drainer, error) {
	pods, err := s.Fleet.Pods(ctx)
	if err != nil {
		return nil, nil, err
	}
	pods = slices.DeleteFunc(pods, func(p model.Pod) bool { return !p.Live() })
	live := map[string]model.Pod{}
	for _, p := range pods {
		live[p.ID] = p
	}
	drainers, err := s.Fleet.Drainers(ctx, pods)
	return live, drainers, err
}

// readQueues adds the demand of the queues. It ignores a queue that more pods would not help:
// one for another game, or with rooms larger than a pod.
func readQueues(ctx context.Context, s *store.Store, pods []model.Pod, f *policy.Fleet) error {
	config, err := s.Config.Get(ctx)
	if err != nil {
		return err
	}
	var served []string
	sinceSweep := time.Duration(math.MaxInt64)
	for _, q := range config.Queues {
		canServe := func(p model.Pod) bool {
			_, runs := p.Build(q.Game)
			return runs && q.Seats() <= p.MaxSeats
		}
		if slices.ContainsFunc(pods, canServe) {
			served = append(served, q.Name)
			f.Room = max(f.Room, q.Seats())
		}
		// One fresh queue is enough to show that a matchmaker is at work.
		if sinceSweep > queuesStaleAfter {
			if sinceSweep, err = s.Queues.Unattended(ctx, q.Name); err != nil {
				return err
			}
		}
	}
	if sinceSweep > queuesStaleAfter {
		f.Stale = "no matchmaker is working the queues"
	}
	statuses, err := s.Queues.Statuses(ctx, served)
	for _, status := range statuses {
		f.Waiting += max(status.Waiting, status.Unmet) // Unmet includes the seats of bots.
	}
	return err
}

// memoryPerSeat returns how many bytes a seat takes in the rooms that there are now, or 0 if
// no pod says.
func memoryPerSeat(pods map[string]model.Pod) int64 {
	var memory, seats int64
	for _, p := range pods {
		if p.MaxMemory > 0 {
			memory += max(p.UsedMemory, p.RoomsMemory)
			seats += int64(p.Used)
		}
	}
	if seats == 0 {
		return 0
	}
	return memory / seats
}

// usableSeats returns how many seats a pod can fill before it runs out of seats or of memory.
func usableSeats(p model.Pod, memoryPerSeat int64) int {
	if p.MaxMemory == 0 || memoryPerSeat == 0 {
		return p.MaxSeats
	}
	return int(min(int64(p.MaxSeats), p.MaxMemory/memoryPerSeat))
}
