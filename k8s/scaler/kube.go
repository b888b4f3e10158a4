package scaler

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	apps "k8s.io/client-go/kubernetes/typed/apps/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/tickyard/tickyard/internal/cli"
)

const (
	program        = "tickyard-scaler"
	requestTimeout = 5 * time.Second
	// markedCost is the deletion cost of the pod that is to go. Others have 0, unless
	// somebody gave them one.
	markedCost = "-1000000"
)

// kube is the Kubernetes API within one namespace. It has only the clients that it
// needs, since the whole clientset takes minutes to compile.
type kube struct {
	deployments apps.DeploymentInterface
	pods        core.PodInterface
	events      core.EventInterface
	secrets     core.SecretInterface
	leases      coordination.LeaseInterface
}

type kubeFlags struct {
	Namespace  string `required:"" placeholder:"NS" help:"The Kubernetes namespace."`
	Kubeconfig string `placeholder:"FILE" help:"Reach Kubernetes as this file says, in place of with the pod's service account."`
}

func (f kubeFlags) open() (*kube, error) {
	if err := checkName("--namespace", f.Namespace); err != nil {
		return nil, err
	}
	config, err := f.config()
	if err != nil {
		return nil, err
	}
	config.UserAgent = program
	config.Timeout = requestTimeout
	config.QPS = 20
	config.Burst = 40
	a, appsErr := apps.NewForConfig(config)
	c, coreErr := core.NewForConfig(config)
	l, leasesErr := coordination.NewForConfig(config)
	if err := cmp.Or(appsErr, coreErr, leasesErr); err != nil {
		return nil, cli.Usagef("cannot make a Kubernetes client: %w", err)
	}
	return &kube{a.Deployments(f.Namespace), c.Pods(f.Namespace), c.Events(f.Namespace), c.Secrets(f.Namespace), l.Leases(f.Namespace)}, nil
}

func (f kubeFlags) config() (*rest.Config, error) {
	if f.Kubeconfig != "" {
		config, err := clientcmd.BuildConfigFromFlags("", f.Kubeconfig)
		if err != nil {
			return nil, cli.Usagef("--kubeconfig: %w", err)
		}
		return config, nil
	}
	config, err := rest.InClusterConfig()
	switch {
	case errors.Is(err, rest.ErrNotInCluster):
		return nil, cli.Usagef("this is not a Kubernetes pod; give --kubeconfig")
	case err != nil:
		return nil, cli.Usagef("the pod has no service account (see automountServiceAccountToken): %w", err)
	}
	return config, nil
}

// read returns a Deployment and its pods.
func (k *kube) read(ctx context.Context, name string) (*appsv1.Deployment, []corev1.Pod, error) {
	d, err := k.deployments.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, nil, err
	}
	selector, err := metav1.LabelSelectorAsSelector(d.Spec.Selector)
	if err != nil {
		return nil, nil, fmt.Errorf("the selector of %s: %w", name, err)
	}
	pods, err := k.pods.List(ctx, metav1.ListOptions{LabelSelector: selector.String()})
	if err != nil {
		return nil, nil, err
	}
	return d, pods.Items, nil
}

// scale fails if the Deployment has changed since it was read.
func (k *kube) scale(ctx context.Context, d *appsv1.Deployment, replicas int) error {
	_, err := k.deployments.UpdateScale(ctx, d.Name, &autoscalingv1.Scale{
		ObjectMeta: metav1.ObjectMeta{Name: d.Name, Namespace: d.Namespace, ResourceVersion: d.ResourceVersion},
		Spec:       autoscalingv1.ScaleSpec{Replicas: int32(replicas)},
	}, metav1.UpdateOptions{})
	return err
}

// mark makes a pod the first to be removed, or undoes that.
func (k *kube) mark(ctx context.Context, pod string, marked bool) error {
	costs := map[string]any{corev1.PodDeletionCost: nil}
	if marked {
		costs[corev1.PodDeletionCost] = markedCost
	}
	// Maps of strings cannot fail to encode.
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"annotations": costs}})
	_, err := k.pods.Patch(ctx, pod, types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}

// createEvent adds an Event to those that kubectl describe shows for a Deployment.
func (k *kube) createEvent(ctx context.Context, d *appsv1.Deployment, kind, reason, message string) error {
	now := metav1.Now()
	_, err := k.events.Create(ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Name: fmt.Sprintf("%s.%x", d.Name, now.UnixNano())},
		InvolvedObject: corev1.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: d.Namespace, Name: d.Name, UID: d.UID},
		Source:         corev1.EventSource{Component: program},
		Type:           kind, Reason: reason, Message: message, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}, metav1.CreateOptions{})
	return err
}
