// Package scaler sizes the Deployment of roomd to its players. It is the only
// code that links client-go, and is on no player's path: while it is down, the
// fleet merely stays as it is.
//
// Once a second the leader observes, asks package policy for one step, takes it,
// and says why.
package scaler

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/k8s/scaler/internal/policy"
)

const (
	stepEvery = time.Second
	// stepTimeout ends a step well before the lease expires that was renewed at its start.
	stepTimeout = leaseSeconds * time.Second * 2 / 3
)

type scaler struct {
	process.Env
	kube       *kube
	deployment string
	limits     policy.Limits
	election   election
	journal    *journal

	leading bool
	memory  policy.Memory
}

func newScaler(env process.Env, k *kube, self, deployment string, limits policy.Limits) *scaler {
	return &scaler{
		Env: env, kube: k, deployment: deployment, limits: limits, journal: newJournal(env, k, limits),
		election: election{leases: k.leases, name: deployment + "-scaler", self: self},
	}
}

// run works until ctx ends. A lack of permissions is fatal only at the start.
func (s *scaler) run(ctx context.Context) error {
	if _, _, err := s.kube.read(ctx, s.deployment); apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
		return fmt.Errorf("the scaler's service account lacks a right: %w", err)
	}
	s.Log.Info("scaler is ready", "deployment", s.deployment, "min_pods", s.limits.MinPods, "max_pods", s.limits.MaxPods,
		"buffer", s.limits.Buffer, "cool_down", s.limits.CoolDown)
	s.Ready()
	failures := process.FailureLog{Log: s.Log, What: "electing a leader"}
	for delay := time.Duration(0); sched.Sleep(ctx, delay); delay = stepEvery {
		failures.Note(ctx, s.step(ctx, time.Now()))
	}
	if s.leading {
		shutdownCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
		defer cancel()
		failures.Note(shutdownCtx, s.election.resign(shutdownCtx))
	}
	return nil
}

// step makes one decision if this scaler leads. Its error is the election's.
func (s *scaler) step(ctx context.Context, now time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	leading, err := s.election.acquire(ctx)
	if errors.Is(err, context.Canceled) {
		return err
	}
	if leading != s.leading {
		s.Log.Info("the lead has changed", "leading", leading)
		s.leading, s.memory = leading, policy.Memory{} // Another leader may have acted meanwhile.
		s.journal.setLeading(leading)
	}
	if !leading {
		return err
	}

	deployment, pods, err := s.kube.read(ctx, s.deployment)
	if err != nil {
		s.memory = policy.Memory{}
		hold := policy.Decision{Action: policy.Hold, Reason: policy.StaleData, Message: "holding still: cannot read Kubernetes", Warning: true}
		s.journal.record(ctx, now, nil, policy.Fleet{}, hold, err)
		return nil
	}
	fleet := observe(ctx, s.Store, deployment, pods)
	var decision policy.Decision
	decision, s.memory = policy.Decide(s.limits, s.memory, fleet, now)
	// A conflict means that the Deployment has just changed. The next step sees how.
	if err := s.act(ctx, deployment, decision); !apierrors.IsConflict(err) {
		s.journal.record(ctx, now, deployment, fleet, decision, err)
	}
	return nil
}

func (s *scaler) act(ctx context.Context, deployment *appsv1.Deployment, d policy.Decision) error {
	switch d.Action {
	case policy.Grow, policy.Shrink:
		return s.kube.scale(ctx, deployment, d.Replicas)
	case policy.Drain:
		drained, err := s.Store.Fleet.DrainSpare(ctx, d.Pod, true)
		if err == nil && !drained {
			err = errors.New("it has just gone, or an operator has drained it")
		}
		return err
	case policy.Mark:
		return s.kube.mark(ctx, d.Pod, true)
	case policy.Undo:
		if _, err := s.Store.Fleet.DrainSpare(ctx, d.Pod, false); err != nil {
			return err
		}
		return s.kube.mark(ctx, d.Pod, false)
	}
	return nil
}
