package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/process"
)

// CheckRegion returns a [process.ConfigError] if a matchmaker that is about to start would clash
// with those that are running, in its own region or another. What cannot be read just now passes, and
// a running matchmaker goes on checking it.
func CheckRegion(ctx context.Context, env Env, listsRegions bool) error {
	if env.Region == "" {
		return nil
	}
	return process.Confirm(ctx, env.Scheduler, func() error {
		running, _ := env.Store.Region.Name(ctx)
		if err := process.CheckSameRegion(env.Region, running); err != nil || !listsRegions {
			return err
		}
		clusterID, _ := env.Store.Region.Identity(ctx)
		listing, _ := env.Store.Records.Directory.Read(ctx)
		for _, r := range listing.Regions {
			if r.Live() && r.Name == env.Region && r.Cluster != clusterID {
				return nameTaken(env.Region)
			}
		}
		return process.CheckSecret(env.Region, env.Keys, listing.Regions)
	})
}

func nameTaken(region string) error {
	return fmt.Errorf("another cluster is already running as the region %s; give each cluster a --region of its own", region)
}

// A peerWatch tells operators which of the other regions are running, and which are misconfigured.
type peerWatch struct {
	env           Env
	silences      map[string]*process.FailureLog // by region
	faults        process.FailureLog
	up            *prometheus.GaugeVec
	misconfigured prometheus.Gauge
}

func newPeerWatch(env Env) *peerWatch {
	return &peerWatch{
		env:           env,
		silences:      map[string]*process.FailureLog{},
		faults:        process.FailureLog{Log: env.Log, What: "checking the regions' configuration"},
		up:            metric.Gauges(env.Metrics, "matchmaker_region_up", "1 while another region reports to the records store.", "peer"),
		misconfigured: metric.Gauge(env.Metrics, "matchmaker_region_misconfigured", "1 while regions disagree about a name, the secret or the list."),
	}
}

// review returns the other regions that players can be sent to.
func (w *peerWatch) review(ctx context.Context, config cluster.Config, regions []cluster.RegionStatus) (peers []cluster.RegionStatus) {
	running := slices.DeleteFunc(slices.Clone(regions), func(r cluster.RegionStatus) bool { return !r.Live() })
	var faults []error
	for _, r := range running {
		_, listed := config.Region(r.Name)
		switch {
		case r.Name == w.env.Region:
		case !listed:
			faults = append(faults, fmt.Errorf("the region %s is running, and is missing from this region's list; give every region the same list", r.Name))
		case !w.env.Keys.SharedWith(r.Name, r.Proof):
			faults = append(faults, process.OtherSecret(r.Name))
		default:
			peers = append(peers, r)
		}
	}
	w.noteFault(ctx, errors.Join(faults...))

	for name := range w.silences {
		if _, listed := config.Region(name); !listed {
			delete(w.silences, name)
			w.up.DeleteLabelValues(name)
		}
	}
	for _, name := range config.RegionNames() {
		if name != w.env.Region {
			w.notePeer(ctx, name, slices.ContainsFunc(running, func(r cluster.RegionStatus) bool { return r.Name == name }))
		}
	}
	return peers
}

var errSilent = errors.New("it is not reporting to the records store; it is down, or has another --records-redis")

func (w *peerWatch) notePeer(ctx context.Context, name string, running bool) {
	if w.silences[name] == nil {
		w.silences[name] = &process.FailureLog{Log: w.env.Log.With("peer", name), What: "hearing from a region"}
	}
	var err error
	if !running {
		err = errSilent
	}
	w.silences[name].Note(ctx, err)
	w.up.WithLabelValues(name).Set(metric.OneIf(running))
}

func (w *peerWatch) noteNameTaken(ctx context.Context) { w.noteFault(ctx, nameTaken(w.env.Region)) }

func (w *peerWatch) noteFault(ctx context.Context, fault error) {
	w.faults.Note(ctx, fault)
	w.misconfigured.Set(metric.OneIf(fault != nil))
}

// reset takes back the metrics, which are now another matchmaker's to report.
func (w *peerWatch) reset() {
	w.up.Reset()
	w.misconfigured.Set(0)
}
