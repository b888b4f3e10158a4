// Package gateway is the cluster's front door. It serves the lobby and the
// bundles, signs players in, takes their tickets, passes their WebRTC offers to
// the pods, and relays game packets for those who need it. It holds only its
// connections, so any gateway serves any player.
package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/protocol/control"
	"github.com/tickyard/tickyard/internal/transport/httpserver"
	"github.com/tickyard/tickyard/web"
)

type gateway struct {
	process.Env
	settings    Settings
	catalog     *catalog
	bundles     *bundleCache
	relays      *relays
	limits      *limits
	audience    *audience
	drop        func(reason string)
	connections prometheus.Gauge
	warnings    *rate.Limiter // an outage fails every request, and a few lines say as much

	// life ends when the gateway stops, which waits for its sockets to close.
	life    context.Context
	sockets sync.WaitGroup
}

// Run serves players until ctx ends.
func Run(ctx context.Context, env process.Env, settings Settings) error {
	lobby, err := bundle.ReadFiles(web.Files)
	if err != nil {
		return fmt.Errorf("reading the lobby: %w", err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	settings.MaxConnections = cmp.Or(settings.MaxConnections, DefaultMaxConnections)
	g := &gateway{
		limits: newLimits(cmp.Or(settings.MaxPerAddress, DefaultMaxPerAddress)), audience: newAudience(),
		Env: env, settings: settings, life: ctx, catalog: &catalog{store: env.Store},
		warnings:    rate.NewLimiter(1, 10),
		drop:        metric.DropCounter(env.Metrics, "gateway"),
		connections: metric.Gauge(env.Metrics, "gateway_connections", "Open WebSockets."),
	}
	g.bundles = &bundleCache{catalog: g.catalog, keys: env.Keys}
	g.relays = newRelays(ctx, env)

	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/guests", g.allow(g.limits.signIns, g.signIn))
	mux.HandleFunc("GET /v1/queues", g.allow(g.limits.requests, g.listQueues))
	mux.HandleFunc("GET /v1/queues/{queue}/leaderboard", g.allow(g.limits.requests, g.serveLeaderboard))
	mux.HandleFunc("GET /v1/results/{id}", g.allow(g.limits.requests, g.serveResult))
	mux.HandleFunc("GET /v1/connect", g.allow(g.limits.requests, g.connect))
	mux.HandleFunc("GET /readyz", g.serveReady)
	mux.HandleFunc("GET "+bundlesPath+"{hash}/{file...}", g.serveBundle)
	offerReload(mux, lobby, settings.Reload)
	mux.Handle("GET /{file...}", newSite(lobby, "no-cache"))

	g.sockets.Go(func() { g.catalog.keepFresh(ctx) })
	followNotices := process.FollowNotices(ctx, sched.Real{}, env.Store, env.Bus, g.audience.heed)
	g.sockets.Go(func() {
		if err := followNotices(); err != nil {
			env.Log.Error("cannot follow bans and announcements", "error", err)
		}
	})
	metric.Gauge(env.Metrics, "gateway_max_connections", "The gateway's --max-connections.").Set(float64(settings.MaxConnections))
	front := &door{Listener: settings.Listener, gateway: g, gauge: metric.Gauge(env.Metrics, "gateway_tcp_connections", "Open connections of any kind, which that limit counts.")}
	env.Log.Info("gateway is ready", "listen", settings.Listener.Addr())
	env.Ready()
	err = httpserver.Serve(ctx, httpserver.WithTLS(front, settings.TLS), g.checkOrigin(mux), env.Log)
	stop()
	g.sockets.Wait()
	g.relays.running.Wait()
	return err
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

// unavailable logs a failure within the cluster, and words it for a player,
// who has no use for its addresses.
func (g *gateway) unavailable(doing string, err error) *control.Problem {
	g.drop("unavailable")
	if g.warnings.Allow() {
		g.Log.Warn("could not "+doing, "error", err)
	}
	return control.Problemf(control.Unavailable, "the server could not %s just now; try again", doing)
}

// serveReady says whether a player could join a match.
func (g *gateway) serveReady(w http.ResponseWriter, r *http.Request) {
	view, _ := g.catalog.view(r.Context()) // without it there are no queues
	for _, q := range view.Queues {
		if _, ok := view.build(q.Game); ok {
			fmt.Fprintln(w, "ready")
			return
		}
	}
	http.Error(w, "no queue has a live pod yet", http.StatusServiceUnavailable)
}
