package process

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/token"
)

// CheckListed reports why a cluster cannot be a region of a configuration. With no list of
// regions, a name is only a label.
func CheckListed(region string, config queue.Config) error {
	_, listed := config.Region(region)
	names := strings.Join(config.RegionNames(), ", ")
	switch {
	case listed || len(config.Regions) == 0:
		return nil
	case region == "":
		return fmt.Errorf("it lists the regions %s; say with --region which of them this cluster is", names)
	default:
		return fmt.Errorf("--region is %s, which is missing from its list of regions (%s); correct the flag, or add the region to the list", region, names)
	}
}

// CheckSameRegion reports a service whose region is not that of the matchmakers on its Redis.
func CheckSameRegion(region, running string) error {
	if region == "" || running == "" || region == running {
		return nil
	}
	return fmt.Errorf("--region is %s, and the matchmakers on this --redis are of the region %s; each region needs a Redis of its own", region, running)
}

// CheckSecret reports a service that shares its secret with none of the running regions. Its own
// region counts even if it has stopped, so that a region with a wrong secret cannot keep another
// from restarting.
func CheckSecret(region string, keys *token.Keys, regions []cluster.RegionStatus) (err error) {
	for _, r := range regions {
		shared := keys.SharedWith(r.Name, r.Proof)
		switch {
		case shared && (r.Live() || r.Name == region):
			return nil
		case r.Live():
			err = OtherSecret(r.Name)
		}
	}
	return err
}

// OtherSecret words the fault of a region that does not share this service's secret.
func OtherSecret(region string) error {
	return fmt.Errorf("the region %s has another TICKYARD_SECRET, so a player's token would not hold in both; give every service of every region the same", region)
}

// Confirm returns a [ConfigError] if a check fails, and fails again when the leases that it may have
// seen are over. What a process left behind when it stopped then counts for nothing.
func Confirm(ctx context.Context, clock sched.Scheduler, check func() error) error {
	if check() == nil || !clock.Sleep(ctx, cluster.RegionLease+100*time.Millisecond) {
		return nil
	}
	if err := check(); err != nil {
		return ConfigError{Err: err}
	}
	return nil
}
