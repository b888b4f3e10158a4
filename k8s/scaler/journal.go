package scaler

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	model "github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/store/decisions"
	"github.com/tickyard/tickyard/k8s/scaler/internal/policy"
)

// A journal explains decisions: in the log, in Events, in metrics and in Redis.
type journal struct {
	process.Env
	kube *kube
	// unsaved are the decisions that Redis does not have yet. The last one is the decision in
	// force, which stays here after it is saved.
	unsaved []model.Decision
	// recentHolds has the reasons for holding that were given since any other action. Wavering
	// demand goes back and forth between them, which is not worth announcing.
	recentHolds       []string
	saving, reporting process.FailureLog

	decisions             *prometheus.CounterVec
	failures              prometheus.Counter
	leader, stale, capped prometheus.Gauge
	replicas, wanted      prometheus.Gauge
	seats, used, waiting  prometheus.Gauge
}

func newJournal(env process.Env, k *kube, limits policy.Limits) *journal {
	metric.Gauge(env.Metrics, "scaler_max_pods", "The most pods that the scaler may ask for.").Set(float64(limits.MaxPods))
	return &journal{
		Env: env, kube: k,
		saving:    process.FailureLog{Log: env.Log, What: "recording decisions in Redis"},
		reporting: process.FailureLog{Log: env.Log, What: "writing Events"},
		decisions: promauto.With(env.Metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "tickyard_scaler_decisions_total", Help: "Decisions that differed from the one before.",
		}, []string{"action", "reason"}),
		failures: metric.Counter(env.Metrics, "scaler_failures_total", "Steps that Kubernetes or Redis refused, or did not answer."),
		leader:   metric.Gauge(env.Metrics, "scaler_leader", "1 on the scaler that decides. The others report no figures."),
		stale:    metric.Gauge(env.Metrics, "scaler_stale", "1 while the scaler holds still because its data is stale."),
		capped:   metric.Gauge(env.Metrics, "scaler_at_maximum", "1 while more pods are needed than the maximum allows."),
		replicas: metric.Gauge(env.Metrics, "scaler_replicas", "Pods that the Deployment asks for."),
		wanted:   metric.Gauge(env.Metrics, "scaler_wanted_pods", "Pods that the demand calls for, within the limits."),
		seats:    metric.Gauge(env.Metrics, "scaler_seats", "Seats of the pods that take rooms."),
		used:     metric.Gauge(env.Metrics, "scaler_used_seats", "Seats reserved for rooms."),
		waiting:  metric.Gauge(env.Metrics, "scaler_waiting_seats", "Seats that the queues need."),
	}
}

// setLeading begins or ends a term as the leader.
func (j *journal) setLeading(leading bool) {
	j.unsaved, j.recentHolds = nil, nil
	j.setGauges(model.Decision{})
	j.leader.Set(oneIf(leading))
}

// record takes each step's decision, and the error of acting on it. A decision that repeats the
// last one only updates its entry, and is not announced. The Deployment is nil if it could not
// be read.
func (j *journal) record(ctx context.Context, now time.Time, deployment *appsv1.Deployment, f policy.Fleet, d policy.Decision, failure error) {
	// The step was cut short, so it says nothing about the fleet.
	if errors.Is(ctx.Err(), context.Canceled) {
		return
	}
	entry := model.Decision{
		Since: now, At: now, Action: string(d.Action), Reason: d.Reason, Message: d.Message, Pod: d.Pod,
		Replicas: f.Replicas, Wanted: d.Wanted, Waiting: f.Waiting,
	}
	entry.Seats, entry.Used = f.Seats()
	if failure != nil {
		entry.Error = failure.Error()
		j.failures.Inc()
	}
	j.setGauges(entry)
	if last := len(j.unsaved) - 1; last >= 0 && (repeats(j.unsaved[last], entry) || slices.Contains(j.recentHolds, d.Reason) && d.Action == policy.Hold) {
		entry.Since = j.unsaved[last].Since
		j.unsaved[last] = entry
	} else {
		j.unsaved = append(j.unsaved[max(0, last+2-decisions.MaxKept):], entry)
		j.recentHolds = append(j.recentHolds, d.Reason)
		if d.Action != policy.Hold || d.Warning {
			j.recentHolds = nil
		}
		j.announce(ctx, deployment, entry, d.Warning)
	}
	j.saving.Note(ctx, j.save(ctx))
}

func repeats(a, b model.Decision) bool {
	return a.Action == b.Action && a.Reason == b.Reason && a.Pod == b.Pod && a.Replicas == b.Replicas && (a.Error == "") == (b.Error == "")
}

func (j *journal) announce(ctx context.Context, deployment *appsv1.Deployment, d model.Decision, warning bool) {
	level, kind, message := slog.LevelInfo, corev1.EventTypeNormal, d.Message
	if warning || d.Error != "" {
		level, kind = slog.LevelWarn, corev1.EventTypeWarning
	}
	if d.Error != "" {
		message += "; error: " + d.Error
	}
	j.decisions.WithLabelValues(d.Action, d.Reason).Inc()
	j.Log.Log(ctx, level, message, "action", d.Action, "reason", d.Reason)
	if deployment != nil {
		j.reporting.Note(ctx, j.kube.createEvent(ctx, deployment, kind, d.Reason, message))
	}
}

func (j *journal) save(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	for {
		if err := j.Store.Decisions.Record(ctx, j.unsaved[0]); err != nil || len(j.unsaved) == 1 {
			return err
		}
		j.unsaved = j.unsaved[1:]
	}
}

func (j *journal) setGauges(d model.Decision) {
	j.stale.Set(oneIf(d.Reason == policy.StaleData))
	j.capped.Set(oneIf(d.Reason == policy.AtMaximum))
	j.replicas.Set(float64(d.Replicas))
	j.wanted.Set(float64(d.Wanted))
	j.seats.Set(float64(d.Seats))
	j.used.Set(float64(d.Used))
	j.waiting.Set(float64(d.Waiting))
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
