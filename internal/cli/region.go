package cli

import (
	"cmp"
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// regionFlags make a cluster one of a game's several regions.
type regionFlags struct {
	Region       string `placeholder:"NAME" help:"The region that this cluster is, from the configuration's list of regions."`
	RecordsRedis string `name:"records-redis" placeholder:"URL" help:"The Redis that all regions share, for ratings, results, bans, profiles and the audit log. The default is the cluster's own."`
}

func (f regionFlags) checkName() error {
	if f.Region != "" && !control.ValidRegionName(f.Region) {
		return usagef("--region: %.40q is not a region's name; use %s", f.Region, control.RegionNameRule)
	}
	return nil
}

// labelled returns a registerer that puts the region's name on every metric.
func (f regionFlags) labelled(metrics prometheus.Registerer) prometheus.Registerer {
	if f.Region == "" {
		return metrics
	}
	return prometheus.WrapRegistererWith(prometheus.Labels{"region": f.Region}, metrics)
}

// inRegion runs a service only if its --region and its secret fit what the matchmakers have stored.
// A service that cannot read that just now runs all the same.
func inRegion(run func(context.Context, process.Env) error) func(context.Context, process.Env) error {
	return func(ctx context.Context, env process.Env) error {
		stored, _ := env.Store.Config.Get(ctx)
		if err := process.CheckListed(env.Region, stored.Config); err != nil {
			return usagef("the matchmakers' configuration: %w", err)
		}
		if env.Region == "" {
			return run(ctx, env)
		}
		err := process.Confirm(ctx, sched.Real{}, func() error {
			running, _ := env.Store.Region.Name(ctx)
			listing, _ := env.Store.Records.Directory.Read(ctx)
			return cmp.Or(process.CheckSameRegion(env.Region, running), process.CheckSecret(env.Region, env.Keys, listing.Regions))
		})
		if err != nil {
			return err
		}
		return run(ctx, env)
	}
}
