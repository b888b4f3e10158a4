// Package gateway is the cluster's front door. It serves the lobby and the bundles, signs
// players in, takes their tickets, passes their WebRTC offers to the pods, and relays game
// packets for those who need it. It holds only its connections, so any gateway serves any
// player.
//
// Its parts are under internal. Package edge has HTTP and the WebSockets, session decides what
// is done for each connection, and hub drives the sessions. They reach Redis and the pods
// through packages lobby and seat.
package gateway

import (
	"cmp"
	"context"

	"github.com/tickyard/tickyard/gateway/internal/edge"
	"github.com/tickyard/tickyard/gateway/internal/hub"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
)

// Run serves players until ctx ends.
func Run(ctx context.Context, env process.Env, settings Settings) error {
	signal := func(ctx context.Context, pod string, offer bus.SignalRequest) (bus.SignalReply, error) {
		return bus.Signal.Ask(ctx, env.Bus, pod, offer)
	}
	sessions := hub.New(hub.Config{
		Scheduler: sched.Real{}, Store: env.Store, Network: env.Network(), Hints: env.Bus, Signal: signal,
		Keys: env.Keys, Log: env.Log, Drop: metric.DropCounter(env.Metrics, "gateway"),
		TURN: settings.TURN, Accounts: settings.Accounts, NoGuests: settings.NoGuests,
		Studio: settings.Studio, Metrics: env.Metrics, Region: env.Region,
	})
	server, err := edge.New(edge.Config{
		Hub: sessions, Store: env.Store, Keys: env.Keys, Metrics: env.Metrics,
		TLS: settings.TLS, NoGuests: settings.NoGuests, Origins: settings.Origins, Policy: settings.Policy,
		TrustedProxies: settings.TrustedProxies, Unlimited: settings.Unlimited, Reload: settings.Reload, Website: settings.Website,
		MaxConnections: cmp.Or(settings.MaxConnections, DefaultMaxConnections),
		MaxPerAddress:  cmp.Or(settings.MaxPerAddress, DefaultMaxPerAddress),
	})
	if err != nil {
		return err
	}
	sessions.Start()
	env.Log.Info("gateway is ready", "listen", settings.Listener.Addr())
	env.Ready()
	return server.Serve(ctx, settings.Listener)
}
