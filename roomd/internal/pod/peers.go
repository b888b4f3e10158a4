package pod

import (
	"context"
	"slices"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/transport/podlink"
	"github.com/tickyard/tickyard/roomd/internal/match"
	"github.com/tickyard/tickyard/roomd/internal/ownership"
)

// The calls of a move. Pods of two releases make them of each other.
var (
	callPrepare  = podlink.Call[match.Arrival]{Name: "prepare", Timeout: 2 * time.Second}
	callGather   = podlink.Call[gatherRequest]{Name: "gather", Timeout: ownership.GatherFor + time.Second}
	callHandOver = podlink.Call[match.Arrival]{Name: "hand-over", Timeout: time.Second}
)

type gatherRequest struct {
	Room   string `json:"room"`
	Urgent bool   `json:"urgent"`
}

// slowestReplay is the lowest rate, in bytes a second, at which a recording can be sent to a
// move's target without the call timing out.
const slowestReplay = 2 << 20

// peers performs the effects that call other pods.
type peers struct{ *shared }

// perform reports whether the effect is one of those.
func (p peers) perform(effect ownership.Effect) bool {
	switch e := effect.(type) {
	case ownership.Probe:
		p.tasks.start(func(ctx context.Context) { p.post(e.Reply(p.probe(ctx, e.Record))) })
	case ownership.CallPrepare:
		p.call(e.Request, func(ctx context.Context) error {
			arrival, call := e.Export.Arrival(e.Next, nil), callPrepare
			call.Timeout += time.Duration(len(arrival.Replay)) * time.Second / slowestReplay
			return call.Ask(ctx, p.Network, e.Address, arrival)
		})
	case ownership.CallGather:
		p.call(e.Request, func(ctx context.Context) error {
			return callGather.Ask(ctx, p.Network, e.Address, gatherRequest{Room: e.Room, Urgent: e.Urgent})
		})
	case ownership.CallHandOver:
		p.call(e.Request, func(ctx context.Context) error {
			return callHandOver.Ask(ctx, p.Network, e.Address, e.Export.Arrival(e.Next, e.Earlier))
		})
	default:
		return false
	}
	return true
}

func (p peers) call(request ownership.Request[ownership.Done], call func(context.Context) error) {
	p.tasks.start(func(ctx context.Context) { p.post(request.Reply(ownership.Done{}, call(ctx))) })
}

// probe reports whether another pod's process owns a room and still answers.
func (p peers) probe(ctx context.Context, record *cluster.Room) (bool, error) {
	ctx, cancel := p.Scheduler.WithTimeout(ctx, redisTimeout)
	defer cancel()
	pods, err := p.Store.Fleet.CachedPods(ctx)
	i := slices.IndexFunc(pods, func(owner cluster.Pod) bool { return owner.Instance == record.Instance && owner.ID != p.ID })
	if i < 0 {
		return false, err
	}
	return podlink.Alive.Ask(ctx, p.Network, pods[i].Address, record.Instance) == nil, nil
}
