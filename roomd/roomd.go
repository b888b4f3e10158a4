// Package roomd is the pod: it runs rooms at a fixed tick, talks to their
// players, and serves its games' bundles to the gateways.
//
// A room, its seats and their links belong to one loop, and only that loop's
// goroutine touches them. All that can wait, such as Redis, NATS, signatures
// and handshakes, happens elsewhere and reaches the loop as a queued call. So
// a running match needs nothing but this process.
package roomd

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/files/statslog"
	"github.com/tickyard/tickyard/internal/transport/httpserver"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

type pod struct {
	process.Env
	self     cluster.Pod
	games    map[string]Game
	loops    []*loop
	metrics  metrics
	statsLog *statslog.Writer // or nil

	// afterlife outlasts the pod's own context by a moment, so that the last
	// outcomes are recorded and the players told.
	afterlife context.Context
	chores    chores
	replays   replays
	// It drains once it is stopping, and while it is ordered to.
	stopping, ordered         atomic.Bool
	insisted                  atomic.Bool // the order is an operator's
	acquiring                 singleflight.Group
	acquisitions, lostResults atomic.Int32
	ended                     *lru.Cache[string, ending]
	offerNow                  chan struct{}

	mu sync.Mutex
	// rooms holds a room from its start until its outcome is in Redis.
	rooms map[string]*room
}

// Run serves until ctx ends, and then drains.
func Run(ctx context.Context, env process.Env, settings Settings) error {
	afterlife, expire := context.WithCancel(context.WithoutCancel(ctx))
	defer expire()
	p := newPod(afterlife, env, settings)
	defer p.replays.finish()
	if err := p.openLoops(settings); err != nil {
		return err
	}
	loops, stopLoops := context.WithCancel(afterlife)
	var running sync.WaitGroup
	for _, l := range p.loops {
		running.Go(func() { l.run(loops) })
		running.Go(func() { p.keepWatch(loops, l, settings.Exit) })
	}

	err := p.serve(ctx, settings)

	stopLoops()
	running.Wait()
	if p.chores.finish(expire); err == nil && p.lostResults.Load() > 0 {
		err = fmt.Errorf("stopped while Redis was away, with results that only the log has: %d", p.lostResults.Load())
	}
	return err
}

func newPod(afterlife context.Context, env process.Env, settings Settings) *pod {
	env.Log = env.Log.With("pod", settings.ID)
	p := &pod{
		Env: env, afterlife: afterlife, statsLog: settings.StatsLog, replays: newReplays(env, settings), games: map[string]Game{}, rooms: map[string]*room{},
		offerNow: make(chan struct{}, 1),
		self:     cluster.Pod{ID: settings.ID, Instance: token.NewID(), Address: relayAddress(settings, env.Bus), MaxSeats: settings.MaxSeats},
		metrics:  newMetrics(env),
	}
	p.ended, _ = lru.New[string, ending](maxEnded) // the size is valid
	p.metrics.seats.Set(float64(settings.MaxSeats))
	p.chores.closing = make(chan struct{})
	for _, g := range settings.Games {
		p.games[g.Name] = g
		p.self.Builds = append(p.self.Builds, cluster.Build{Rules: queue.RulesOf(g.Game), Bundle: g.Bundle.Hash})
	}
	return p
}

// serve takes rooms and players until it is stopped and has drained.
func (p *pod) serve(stop context.Context, settings Settings) error {
	if err := p.register(stop); err != nil {
		return err
	}
	ctx, drained := context.WithCancel(p.afterlife)
	defer drained()
	defer p.chores.do(func() { _ = p.Store.Fleet.Resign(p.afterlife, p.self) }) // or the lease lapses

	stopStarts, err := bus.StartRoom.Serve(ctx, p.Bus, p.self.ID, p.answerStart)
	if err != nil {
		return err
	}
	defer stopStarts()
	stopSignals, err := bus.Signal.Serve(ctx, p.Bus, p.self.ID, p.answerOffer)
	if err != nil {
		return err
	}
	defer stopSignals()

	mux := http.NewServeMux()
	mux.HandleFunc("GET "+podlink.BundlePath+"{hash}", p.serveBundle)
	if metrics, ok := p.Metrics.(prometheus.Gatherer); ok { // unless it shares a process, and so a registry
		mux.Handle("GET "+podlink.MetricsPath, promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}))
	}
	calls := podlink.Handlers{}
	podlink.Alive.Handle(calls, p.answerAlive)
	podlink.Inherit.Handle(calls, p.inherit)
	podlink.CloseRoom.Handle(calls, p.answerClose)
	podlink.MoveRoom.Handle(calls, p.answerMove)
	callPrepare.Handle(calls, p.answerPrepare)
	callGather.Handle(calls, p.answerGather)
	callHandOver.Handle(calls, p.answerHandOver)
	podlink.Serve(p.afterlife, mux, server{calls, p})

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return httpserver.Serve(ctx, settings.Listener, process.OnlyServices(p.Keys, mux), p.Log)
	})
	group.Go(func() error { return p.keepLease(ctx, func() { stopStarts(); stopSignals() }) })
	group.Go(process.FollowNotices(ctx, sched.Real{}, p.Store, p.Bus, p.heed))
	group.Go(func() error { return p.keepOffers(ctx) })
	group.Go(func() error { return p.keepSaving(ctx) })
	group.Go(func() error { defer drained(); p.keepDraining(ctx, stop.Done(), settings.DrainFor); return nil })
	p.Log.Info("roomd is ready", "relay", p.self.Address, "udp", p.loops[0].endpoint.Addr(), "loops", len(p.loops), "webrtc", settings.WebRTC)
	p.announce("pod.started")
	defer p.announce("pod.stopped")
	p.Ready()
	return group.Wait()
}

func (p *pod) serveBundle(w http.ResponseWriter, r *http.Request) {
	for _, g := range p.games {
		if g.Bundle.Hash == r.PathValue("hash") {
			_ = g.Bundle.Pack(w) // the gateway checks what it got against the hash
			return
		}
	}
	http.Error(w, fmt.Sprintf("pod %s has no such bundle", p.self.ID), http.StatusNotFound)
}
