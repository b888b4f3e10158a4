package scaler

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
)

// leaseSeconds is how long a scaler that has died keeps the others from leading.
const leaseSeconds = 15

// An election chooses one leader through a Lease. It follows the rules of client-go's package
// leaderelection, which cannot be used because it imports the whole clientset. Each write names
// the version that it read, so of two candidates one loses. No clocks are compared: a lease has
// expired when this process has seen it go unchanged for its duration.
type election struct {
	leases     coordination.LeaseInterface
	name, self string

	version string    // of the Lease when last read
	since   time.Time // when that version was first seen
}

// acquire takes or renews the lease, and reports whether this process then holds it. If so, it
// holds it for leaseSeconds, counted from before the call.
func (e *election) acquire(ctx context.Context) (bool, error) {
	lease, err := e.leases.Get(ctx, e.name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		lease = &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: e.name}}
		_, err = e.leases.Create(ctx, e.claim(lease), metav1.CreateOptions{})
	case err != nil:
	case e.heldByAnother(lease):
		return false, nil
	default:
		_, err = e.leases.Update(ctx, e.claim(lease), metav1.UpdateOptions{})
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return false, nil
	}
	return err == nil, err
}

func (e *election) heldByAnother(lease *coordinationv1.Lease) bool {
	if lease.ResourceVersion != e.version {
		e.version, e.since = lease.ResourceVersion, time.Now()
	}
	return holder(lease) != "" && holder(lease) != e.self && time.Since(e.since) < leaseSeconds*time.Second
}

func (e *election) claim(lease *coordinationv1.Lease) *coordinationv1.Lease {
	now := metav1.NowMicro()
	if holder(lease) != e.self {
		lease.Spec.HolderIdentity, lease.Spec.AcquireTime = &e.self, &now
	}
	lease.Spec.RenewTime, lease.Spec.LeaseDurationSeconds = &now, new(int32(leaseSeconds))
	return lease
}

// resign lets another lead without waiting for the lease to expire.
func (e *election) resign(ctx context.Context) error {
	lease, err := e.leases.Get(ctx, e.name, metav1.GetOptions{})
	if err == nil && holder(lease) == e.self {
		lease.Spec.HolderIdentity = nil
		_, err = e.leases.Update(ctx, lease, metav1.UpdateOptions{})
	}
	return err
}

func holder(lease *coordinationv1.Lease) string {
	if lease.Spec.HolderIdentity == nil {
		return ""
	}
	return *lease.Spec.HolderIdentity
}
