// Package roomd is the pod: it runs rooms at a fixed tick, talks to their players, and serves
// its games' bundles to the gateways.
//
// This package opens the pod's sockets. The rest is in its internal packages:
//
//   - match is one match: its seats, roster, spectators and standings.
//   - loop steps matches at their tick rates, and never waits for anything else.
//   - ownership is the state machine that starts, saves, moves, restores and ends rooms.
//   - pod performs that machine's effects, and answers gateways and other pods.
//
// All that can wait, such as Redis, NATS, signatures and handshakes, happens off the loops.
// So a running match needs nothing but this process.
package roomd

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/transport/httpserver"
	"github.com/tickyard/tickyard/internal/transport/podlink"
	"github.com/tickyard/tickyard/internal/transport/rawtcp"
	"github.com/tickyard/tickyard/roomd/internal/loop"
	"github.com/tickyard/tickyard/roomd/internal/pod"
)

// Run serves until stop ends, and then drains.
func Run(stop context.Context, env process.Env, settings Settings) error {
	log := env.Log.With("pod", settings.ID)
	// running outlasts stop, since a pod that drains still serves.
	running, exit := context.WithCancel(context.WithoutCancel(stop))
	defer exit()
	accepting, stopAccepting := context.WithCancel(running)
	defer stopAccepting()

	replays := newReplays(env.Metrics, log, settings)
	defer replays.finish()
	config := podConfig(env, settings, replays)
	config.StopAccepting = stopAccepting
	var err error
	config.Endpoints, err = openEndpoints(log, settings, config.Metrics.Drop)
	if err != nil {
		return err
	}
	p := pod.New(config)
	err = p.Register(stop)
	if err == nil {
		err = serveNATS(accepting, env.Bus, settings.ID, p.Server())
	}
	if err != nil {
		closeEndpoints(config.Endpoints)
		return err
	}

	served := make(chan error, 1)
	go func() {
		served <- httpserver.Serve(running, rawtcp.Listener(settings.Listener), routes(running, env, settings, p.Server()), log)
		p.Stop() // No gateway could reach the pod any more.
	}()
	defer context.AfterFunc(stop, p.Stop)()
	go func() {
		select {
		case <-settings.Suspend:
			p.Suspend()
		case <-running.Done():
		}
	}()
	err = p.Run(func() {
		log.Info("roomd is ready", "relay", config.Address, "udp", config.Endpoints[0].Addr(), "loops", len(config.Endpoints), "webrtc", settings.WebRTC)
		env.Ready()
	})
	exit()
	return errors.Join(err, <-served)
}

func podConfig(env process.Env, settings Settings, replays *replays) pod.Config {
	config := pod.Config{
		Scheduler: sched.Real{}, Store: env.Store, Network: env.Network(), Hints: env.Bus, Keys: env.Keys, Log: env.Log,
		Metrics: pod.NewMetrics(env.Metrics),
		ID:      settings.ID, Revision: settings.Revision, Address: advertisedAddress(settings, env.Bus),
		MaxSeats: settings.MaxSeats, MaxMemory: settings.MaxMemory, DrainFor: settings.DrainFor,
		NewAlarm:    loop.NewAlarm,
		StoreReplay: replays.store, ReplayLimit: replays.limit,
		RulesLog: cmp.Or(settings.RulesLog, env.Log),
		Abort:    settings.Exit,
	}
	if settings.StatsLog != nil {
		config.StatsLog = settings.StatsLog.Write
	}
	for _, g := range settings.Games {
		hooked := settings.Hooks.For(g.Name)
		config.Games = append(config.Games, pod.Game{Game: g.Game, Bundle: g.Bundle.Hash, KeepReports: hooked.Report != nil, HasResultHook: hooked.Result != nil})
	}
	return config
}

// serveNATS answers the requests that name the pod's id, until ctx ends.
func serveNATS(ctx context.Context, b *bus.Bus, id string, server *pod.Server) error {
	stopStarts, err := bus.StartRoom.Serve(ctx, b, id, server.StartRoom)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, stopStarts)
	stopSignals, err := bus.Signal.Serve(ctx, b, id, server.Signal)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, stopSignals)
	return nil
}

// routes returns what the pod serves to the cluster's other services.
func routes(ctx context.Context, env process.Env, settings Settings, server *pod.Server) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET "+podlink.BundlePath+"{hash}", bundleServer{log: env.Log, games: settings.Games, stored: settings.Replays})
	// A pod that shares a process with other services has no registry of its own to serve.
	if metrics, ok := env.Metrics.(prometheus.Gatherer); ok {
		mux.Handle("GET "+podlink.MetricsPath, promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}))
	}
	podlink.Serve(ctx, mux, server)
	return process.OnlyServices(env.Keys, mux)
}
