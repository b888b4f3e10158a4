package admin

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/tickyard/tickyard/admin/internal/part"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/protocol/adminapi"
)

const podReady = "ready"

func (a *admin) routePods() {
	get(a, "list-pods", "/v1/pods", "List the pods, by id", a.listPods)
	get(a, "get-pod", "/v1/pods/{id}", "Inspect a pod", a.getPod)
	post(a, "drain-pod", "/v1/pods/{id}/drain", http.StatusAccepted, "Have a pod move its rooms away and take no more", a.setDrain(true))
	post(a, "undrain-pod", "/v1/pods/{id}/undrain", http.StatusAccepted, "Have a drained pod take rooms again", a.setDrain(false))
	get(a, "list-scaling", "/v1/scaler", "List the scaler's latest decisions with their reasons, newest first", a.listScaling)
}

func (a *admin) listScaling(ctx context.Context, _ *struct{}) (adminapi.Page[adminapi.Decision], error) {
	decisions, err := a.Store.Decisions.Latest(ctx)
	page := adminapi.Page[adminapi.Decision]{Items: []adminapi.Decision{}}
	for _, d := range decisions {
		page.Items = append(page.Items, adminapi.Decision(d))
	}
	return page, err
}

// pods returns the pods by id. A missing one reads as the zero Pod, which is not live.
func (a *admin) pods(ctx context.Context) (map[string]cluster.Pod, error) {
	pods, err := a.Store.Fleet.Pods(ctx)
	byID := make(map[string]cluster.Pod, len(pods))
	for _, p := range pods {
		byID[p.ID] = p
	}
	return byID, err
}

func milliseconds(d time.Duration) float64 { return float64(d/(10*time.Microsecond)) / 100 }

func describePod(p cluster.Pod) adminapi.Pod {
	d := adminapi.Pod{
		ID: p.ID, State: podReady, Rooms: p.Load.Rooms, Players: p.Load.Players, Relayed: p.Load.Relayed, Seats: p.Used, MaxPlayers: p.MaxSeats,
		TickMS: milliseconds(p.Load.Tick), SlowestMS: milliseconds(p.Load.Slowest), LatenessMS: milliseconds(p.Load.Late),
		Address: p.Address, AgeS: int(p.Age.Seconds()), Builds: map[string]string{},
	}
	for _, b := range p.Builds {
		d.Builds[b.Game] = b.Build
	}
	if p.Used == 0 { // The count of reserved seats is newer than the pod's last heartbeat.
		d.Rooms = 0
		d.Players = 0
		d.Relayed = 0
	}
	switch {
	case !p.Live():
		d.State = "lost"
	case p.Draining && p.Used == 0:
		d.State = "drained"
	case p.Draining:
		d.State = "draining"
	case p.Overloaded:
		d.State = "overloaded"
	}
	return d
}

func (a *admin) listPods(ctx context.Context, in *struct {
	State string `query:"state" enum:"ready,overloaded,draining,drained,lost"`
	part.Paging
}) (adminapi.Page[adminapi.Pod], error) {
	pods, err := a.pods(ctx)
	return paginate(in.Paging, func(after string, _ int) (found []pageEntry[adminapi.Pod], _ error) {
		for _, id := range slices.Sorted(maps.Keys(pods)) {
			if id > after {
				d := describePod(pods[id])
				found = append(found, entryAt(id, d, passesFilter(in.State, d.State)))
			}
		}
		return found, err
	})
}

func (a *admin) getPod(ctx context.Context, in *part.Named) (adminapi.Pod, error) {
	pods, err := a.pods(ctx)
	if p, found := pods[in.ID]; found {
		return describePod(p), nil
	}
	return adminapi.Pod{}, cmp.Or(err, problem(http.StatusNotFound, "there is no pod %.64q", in.ID))
}

func (a *admin) setDrain(drain bool) func(context.Context, *part.Named) (adminapi.Pod, error) {
	return func(ctx context.Context, in *part.Named) (adminapi.Pod, error) {
		if _, err := a.Store.Fleet.Drain(ctx, in.ID, drain); err != nil {
			return adminapi.Pod{}, err
		}
		return a.getPod(ctx, in)
	}
}
