package admin

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

const (
	// recordsTimeout bounds a call to the records store that a region can be steered without.
	recordsTimeout = 2 * time.Second
	// publishWait is how long closing a region waits for its matchmakers to tell the other regions.
	publishWait = 3 * time.Second
	publishPoll = 100 * time.Millisecond
)

func (a *admin) routeRegions() {
	get(a, "list-regions", "/v1/regions", "List the regions, with their states and loads", a.listRegions)
	post(a, "close-region", "/v1/regions/{id}/close", http.StatusOK, "Have a region start no matches, and send its players to the others; running matches play on", a.setClosed(true))
	post(a, "open-region", "/v1/regions/{id}/open", http.StatusOK, "Have a closed region start matches again", a.setClosed(false))
}

// A regionView is what this admin knows of the regions at one moment.
type regionView struct {
	own       string
	config    cluster.Config
	published map[string]cluster.RegionStatus
	// unreadable is set, and nothing is published, if the records store did not answer.
	unreadable error
}

// viewRegions fails only if the region's own Redis does.
func (a *admin) viewRegions(ctx context.Context) (regionView, error) {
	if a.Region == "" {
		return regionView{}, nil
	}
	config, err := a.Store.Config.Get(ctx)
	view := regionView{own: a.Region, config: config, published: map[string]cluster.RegionStatus{}}
	if err != nil {
		return view, err
	}
	ctx, cancel := context.WithTimeout(ctx, recordsTimeout)
	defer cancel()
	listing, err := a.Store.Records.Directory.Read(ctx)
	view.unreadable = err
	for _, status := range listing.Regions {
		view.published[status.Name] = status
	}
	return view, nil
}

// names returns the listed regions, and then any others that run. Until a matchmaker has stored the
// configuration, it returns those that have stopped too, since the list may have them.
func (v regionView) names() []string {
	listed, isStored := v.config.RegionNames(), len(v.config.Queues) > 0
	var unlisted []string
	for name, status := range v.published {
		if (status.Live() || !isStored) && !slices.Contains(listed, name) {
			unlisted = append(unlisted, name)
		}
	}
	slices.Sort(unlisted)
	return append(listed, unlisted...)
}

// others returns the other regions that may have something about a player.
func (v regionView) others() []string {
	return slices.DeleteFunc(v.names(), func(name string) bool { return name == v.own || v.state(name) == adminapi.RegionNeverSeen })
}

func (v regionView) state(name string) string {
	_, listed := v.config.Region(name)
	status, seen := v.published[name]
	closed := status.Closed
	if name == v.own {
		closed = v.config.Closed
	}
	switch {
	case !listed:
		return adminapi.RegionUnlisted
	case v.unreadable != nil && name != v.own:
		return adminapi.RegionUnknown
	case v.unreadable == nil && !seen:
		return adminapi.RegionNeverSeen
	case seen && !status.Live():
		return adminapi.RegionSilent
	case closed:
		return adminapi.RegionClosed
	case seen && isFull(status):
		return adminapi.RegionFull
	}
	return adminapi.RegionOpen
}

func isFull(status cluster.RegionStatus) bool {
	return len(status.Queues) > 0 && !slices.ContainsFunc(status.Queues, func(q cluster.QueueState) bool { return q.HasSeats })
}

func (v regionView) describe(name string) adminapi.Region {
	listed, _ := v.config.Region(name)
	r := adminapi.Region{Name: name, URL: listed.URL, State: v.state(name), Own: name == v.own}
	switch status, seen := v.published[name]; {
	case seen && status.Live():
		r.Load = new(adminapi.RegionLoad(status.Load))
	case seen:
		r.SilentS = int(status.Age.Seconds())
	}
	return r
}

// closingWarning says why the players of this region may have nowhere to go, or returns "".
func (v regionView) closingWarning() string {
	anyOtherIs := func(state string) bool {
		return slices.ContainsFunc(v.others(), func(name string) bool { return v.state(name) == state })
	}
	switch {
	case anyOtherIs(adminapi.RegionOpen):
		return ""
	case anyOtherIs(adminapi.RegionUnknown):
		return "the records store does not answer, so it is not known whether another region is open"
	case anyOtherIs(adminapi.RegionFull):
		return "every region that is still open is full, so no match can start until one has seats"
	}
	return "no other region is open, so no match can start anywhere"
}

func (a *admin) listRegions(ctx context.Context, _ *struct{}) (adminapi.Regions, error) {
	view, err := a.viewRegions(ctx)
	regions := adminapi.Regions{Items: []adminapi.Region{}}
	for _, name := range view.names() {
		regions.Items = append(regions.Items, view.describe(name))
	}
	if view.unreadable != nil {
		regions.Warning = fmt.Sprintf("the other regions cannot be seen or steered from here: %v", view.unreadable)
	}
	return regions, err
}

// setClosed runs in the region that it closes or opens.
func (a *admin) setClosed(closed bool) func(context.Context, *part.Named) (adminapi.RegionChange, error) {
	return func(ctx context.Context, _ *part.Named) (change adminapi.RegionChange, _ error) {
		config, err := a.Store.Config.Get(ctx)
		if err != nil {
			return change, err
		}
		if _, listed := config.Region(a.Region); !listed {
			return change, problem(http.StatusConflict, "the configuration of %s does not list it among the regions, so it is neither open nor closed", a.Region)
		}
		if err := a.Store.Config.SetClosed(ctx, closed); err != nil {
			return change, err
		}
		view, err := a.awaitPublished(ctx)
		change.Region = view.describe(a.Region)
		if closed {
			change.Warning = view.closingWarning()
		}
		return change, err
	}
}

// awaitPublished waits a moment for the directory to say whether this region is closed. So of two
// regions that are closed one after the other, or even together, one knows that it was the last.
func (a *admin) awaitPublished(ctx context.Context) (regionView, error) {
	deadline := time.Now().Add(publishWait)
	for {
		view, err := a.viewRegions(ctx)
		own, seen := view.published[a.Region]
		isStale := seen && own.Live() && own.Closed != view.config.Closed
		if err != nil || !isStale || time.Now().After(deadline) || !sched.Sleep(ctx, publishPoll) {
			return view, err
		}
	}
}
