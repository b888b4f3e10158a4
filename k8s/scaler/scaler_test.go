package scaler

import (
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	model "github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/store/queues"
	"github.com/tickyard/tickyard/k8s/scaler/internal/policy"
)

const coolDown = time.Minute

var eights = queue.Queue{Name: "eights", Game: "g", Teams: 2, TeamSize: 4}

// A cluster is a scaler with its Kubernetes and its Redis, in virtual time. The test
// plays the pods and the matchmaker.
type cluster struct {
	*scaler
	t       *testing.T
	api     *apiServer
	redis   *miniredis.Miniredis
	metrics *prometheus.Registry
	now     time.Time
	pods    map[string]model.Pod
	status  *queues.Status // or nil, with no matchmaker
}

// newCluster starts with pods a, b and so on, of 32 seats, that have so many rooms.
func newCluster(t *testing.T, rooms ...int) *cluster {
	c := &cluster{
		t: t, api: newAPIServer(t), redis: miniredis.RunT(t), metrics: prometheus.NewRegistry(),
		now: time.Now(), pods: map[string]model.Pod{}, status: &queues.Status{},
	}
	c.redis.SetTime(c.now)
	env := process.Env{Store: must(store.Open(t.Context(), "redis://"+c.redis.Addr())), Log: slog.New(slog.DiscardHandler), Metrics: c.metrics}
	t.Cleanup(env.Store.Close)
	c.scaler = newScaler(env, c.api.open(), "self", "roomd", policy.Limits{MinPods: 1, MaxPods: 5, Buffer: 8, CoolDown: coolDown})
	ok(c.Store.Config.Set(t.Context(), queue.Config{Queues: []queue.Queue{eights, {Name: "foreign", Game: "other", Teams: 1, TeamSize: 30}}}))
	*c.api.deployment().Spec.Replicas = int32(len(rooms))
	for i, n := range rooms {
		name := string(rune('a' + i))
		c.api.put("pods/"+name, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Status:     corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
		})
		c.runPod(name, n)
	}
	return c
}

func (c *cluster) runPod(name string, rooms int) {
	c.pods[name] = model.Pod{ID: name, Instance: "process of " + name, MaxSeats: 32, Builds: []model.Build{{Rules: queue.Rules{Game: "g"}}}}
	for room := range rooms {
		ok(c.Store.Fleet.Register(c.t.Context(), name, model.Match{Room: fmt.Sprint(name, room), Queue: eights}))
	}
}

// wait lets time pass, and has the scaler take a step.
func (c *cluster) wait(d time.Duration) {
	ctx := c.t.Context()
	c.now = c.now.Add(d)
	c.redis.SetTime(c.now)
	c.redis.FastForward(d)
	for _, p := range c.pods {
		_, _ = c.Store.Fleet.Heartbeat(ctx, p) // Redis may be down
	}
	if c.status != nil {
		if turn, _ := c.Store.Queues.TakeTurn(ctx, eights.Name, "m"); turn != nil {
			turn.Status = *c.status
			ok(turn.End(ctx))
		}
	}
	ok(c.step(ctx, c.now))
}

// expect takes a step after a while, and checks the decision that it recorded.
func (c *cluster) expect(after time.Duration, want string) model.Decision {
	c.t.Helper()
	c.wait(after)
	d := must(c.Store.Decisions.Latest(c.t.Context()))[0]
	if got := strings.TrimSpace(d.Reason + " " + d.Pod); got != want || !d.At.Equal(c.now) {
		c.t.Fatalf("decided %+v; want %s", d, want)
	}
	return d
}

// check compares the replicas, and what is odd about each pod, with some text.
func (c *cluster) check(want string) {
	c.t.Helper()
	var got string
	c.api.with(func() {
		got = fmt.Sprint(*c.api.deployment().Spec.Replicas)
		for _, p := range all[corev1.Pod](c.api) {
			if orders, _ := c.Store.Fleet.Heartbeat(c.t.Context(), c.pods[p.Name]); orders.Drain {
				got += " " + p.Name + ":drains"
			}
			if cost, has := p.Annotations[corev1.PodDeletionCost]; has {
				got += " " + p.Name + ":" + cost
			}
		}
	})
	if got != want {
		c.t.Fatalf("the cluster is %q; want %q", got, want)
	}
}

func (c *cluster) remove(pod string) {
	c.api.with(func() { c.api.objects["pods/"+pod].SetDeletionTimestamp(new(metav1.Now())) })
}

func (c *cluster) expectEvents(want ...string) {
	c.t.Helper()
	var got []string
	c.api.with(func() {
		for _, e := range all[corev1.Event](c.api) {
			if e.InvolvedObject.UID == c.api.deployment().UID && e.Message != "" {
				got = append(got, e.Type+" "+e.Reason)
			}
		}
	})
	if !slices.Equal(got, want) {
		c.t.Errorf("the Events are %q; want %q", got, want)
	}
}

func (c *cluster) metric(name string) (sum float64) {
	for _, family := range must(c.metrics.Gather()) {
		for _, m := range family.Metric {
			if family.GetName() == "tickyard_scaler_"+name {
				sum += m.GetGauge().GetValue() + m.GetCounter().GetValue()
			}
		}
	}
	return sum
}

func TestItGrowsForWaitingPlayersAndSaysWhy(t *testing.T) {
	c := newCluster(t, 3)
	c.runPod("of-another-deployment", 4)
	c.api.put("pods/evicted", &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodFailed}})
	c.expect(0, "Steady")
	c.expect(time.Second, "Steady")
	c.status = &queues.Status{Waiting: 12, Unmet: 40}
	d := c.expect(time.Second, "Growing")
	c.check("3")
	if want := "growing from 1 pods to 3: 24 of 32 seats are in use, the queues need 40, and the buffer is 8"; d.Message != want {
		t.Errorf("it said %q; want %q", d.Message, want)
	}
	for name, want := range map[string]float64{"leader": 1, "wanted_pods": 3, "seats": 32, "used_seats": 24, "waiting_seats": 40, "decisions_total": 2} {
		if got := c.metric(name); got != want {
			t.Errorf("%s is %v; want %v", name, got, want)
		}
	}
	c.expectEvents("Normal Steady", "Normal Growing")
}

func TestDemandThatWaversIsNoFloodOfEvents(t *testing.T) {
	c := newCluster(t, 3, 0)
	for range 3 {
		c.status.Waiting = 8
		c.expect(time.Second, "Steady")
		c.status.Waiting = 0
		c.expect(time.Second, "CoolingDown")
	}
	c.expectEvents("Normal Steady", "Normal CoolingDown")
}

// shrinking returns a cluster that has just asked Kubernetes to remove its pod b.
func shrinking(t *testing.T) *cluster {
	c := newCluster(t, 3, 1, 2)
	c.expect(0, "CoolingDown")
	c.expect(coolDown+time.Second, "Draining b")
	c.expect(time.Second, "MovingRooms")
	c.check("3 b:drains")
	c.runPod("c", 3)
	ok(c.Store.Fleet.Release(t.Context(), "b", "b0"))
	c.expect(time.Second, "Marking b")
	c.check("3 b:drains b:" + markedCost)
	c.expect(time.Second, "Shrinking b")
	c.check("2 b:drains b:" + markedCost)
	return c
}

func TestItDrainsThenMarksThenShrinks(t *testing.T) {
	c := shrinking(t)
	c.remove("b")
	c.expect(time.Second, "Steady")
	c.expectEvents("Normal CoolingDown", "Normal Draining", "Normal MovingRooms", "Normal Marking", "Normal Shrinking", "Normal Steady")
}

func TestIfKubernetesRemovesAnotherPodTheDrainIsUndone(t *testing.T) {
	c := shrinking(t)
	c.remove("a")
	c.expect(time.Second, "OtherPodRemoved b")
	c.check("2")
}

func TestADrainThatAnOperatorHasTakenOverStays(t *testing.T) {
	c := shrinking(t)
	must(c.Store.Fleet.Drain(t.Context(), "b", true))
	c.remove("a")
	c.expect(time.Second, "DrainEnded b")
	c.check("2 b:drains")
}

func TestItDoesNotShrinkDuringARollout(t *testing.T) {
	c := newCluster(t, 0, 0)
	c.api.deployment().Status.Replicas, c.api.deployment().Status.UpdatedReplicas = 2, 1
	c.expect(0, "RollingOut")
	c.expect(2*coolDown, "RollingOut")
	c.check("2")
}

func TestItHoldsStillWhileRedisIsDownAndRecordsThatLater(t *testing.T) {
	c := newCluster(t, 0, 0)
	c.expect(0, "CoolingDown")
	c.redis.SetError("ERR out of order")
	c.wait(coolDown)
	c.wait(coolDown)
	if c.metric("stale") != 1 {
		t.Error("the metric stale is not 1 while Redis is down")
	}
	c.redis.SetError("")
	c.expect(time.Second, "CoolingDown")
	c.check("2")
	if d := must(c.Store.Decisions.Latest(t.Context()))[1]; !strings.Contains(d.Message, "cannot read Redis: ERR out of order") || d.At.Sub(d.Since) != coolDown {
		t.Errorf("the outage is recorded as %+v", d)
	}
	c.expectEvents("Normal CoolingDown", "Warning StaleData", "Normal CoolingDown")
}

func TestEachKindOfStaleDataIsNamed(t *testing.T) {
	for want, spoil := range map[string]func(*cluster){
		"no matchmaker":          func(c *cluster) { c.status = nil },
		"do not report to Redis": func(c *cluster) { clear(c.pods) },
		"cannot read Kubernetes": func(c *cluster) { delete(c.api.objects, deploymentPath) },
	} {
		c := newCluster(t, 0, 0)
		c.expect(0, "CoolingDown")
		c.api.with(func() { spoil(c) })
		if d := c.expect(coolDown/2, "StaleData"); !strings.Contains(d.Message, want) {
			t.Errorf("it said %q; want %q", d.Message, want)
		}
	}
}

func TestARefusedStepIsReportedOnceAndTriedAgain(t *testing.T) {
	c, status := newCluster(t, 4), http.StatusForbidden
	c.api.refuse = func(request string) int { return map[string]int{"PUT deployments": status}[request] }
	c.expect(0, "Growing")
	if d := c.expect(time.Second, "Growing"); !strings.Contains(d.Error, "Forbidden") || c.metric("failures_total") != 2 {
		t.Errorf("it recorded %+v and %v failures, want Forbidden and 2", d, c.metric("failures_total"))
	}
	c.api.with(func() { status = 0 })
	c.expect(time.Second, "Growing")
	c.check("2")
	c.expectEvents("Warning Growing", "Normal Growing")
}

func TestOnlyTheLeaderActs(t *testing.T) {
	c := newCluster(t, 4)
	other := c.election
	other.self = "other"
	must(other.acquire(t.Context()))
	c.wait(time.Second)
	c.check("1")
	ok(other.resign(t.Context()))
	c.expect(time.Second, "Growing")
}

func TestAPodWhoseMemoryIsFullCountsAsFull(t *testing.T) {
	c := newCluster(t, 1)
	pod := c.pods["a"]
	pod.MaxMemory, pod.RoomsMemory = 100<<20, 90<<20
	c.pods["a"] = pod
	c.wait(time.Second)
	if d := must(c.Store.Decisions.Latest(t.Context()))[0]; d.Seats != 8 || d.Action != "grow" {
		t.Errorf("decided to %s with %d seats, want to grow, since only 8 of the 32 have memory", d.Action, d.Seats)
	}
}
