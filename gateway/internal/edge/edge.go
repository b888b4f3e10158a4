// Package edge is the part of a gateway that faces the internet: its routes, its limits for
// each address, its check of origins, its files and its WebSockets.
package edge

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"net"
	"net/http"
	"net/netip"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/gateway/internal/catalog"
	"github.com/tickyard/tickyard/gateway/internal/hub"
	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/files/website"
	"github.com/tickyard/tickyard/internal/transport/httpserver"
)

// Config is what a server runs on. The gateway's Settings explain the fields from TLS on.
type Config struct {
	Hub     *hub.Hub
	Store   *store.Store
	Keys    *token.Keys
	Metrics prometheus.Registerer

	TLS                           *tls.Config
	NoGuests                      bool
	Origins                       []string
	Policy                        string
	TrustedProxies, Unlimited     []netip.Prefix
	MaxConnections, MaxPerAddress int
	Website                       website.Source
	Reload                        Reloader
}

// A Server serves a gateway's port.
type Server struct {
	config  Config
	limits  *limits
	sockets *socketHandler
	handler http.Handler
	// tcpConnections counts what Config.MaxConnections bounds.
	tcpConnections prometheus.Gauge
}

// New returns a server, and registers its metrics.
func New(c Config) (*Server, error) {
	lobbyFiles, err := c.Website.Build()
	if err != nil {
		return nil, err
	}
	report := c.Hub.Report
	limits := newLimits(c)
	guests := guestHandler{catalog: c.Hub.Catalog, keys: c.Keys, report: report, noGuests: c.NoGuests}
	lookup := lookupHandler{catalog: c.Hub.Catalog, store: c.Store, report: report, noGuests: c.NoGuests}
	regions := regionHandler{catalog: c.Hub.Catalog, report: report}
	sockets := newSocketHandler(c.Hub, limits, c.Metrics)

	mux := http.NewServeMux()
	mux.Handle("POST /v1/guests", limits.limit(limits.signIns, guests.signIn))
	mux.Handle("GET /v1/queues", limits.limit(limits.requests, lookup.listQueues))
	mux.Handle("GET /v1/queues/{queue}/leaderboard", limits.limit(limits.requests, lookup.serveLeaderboard))
	mux.Handle("GET /v1/results/{id}", limits.limit(limits.requests, lookup.serveResult))
	mux.Handle("GET /v1/regions", limits.limit(limits.requests, regions.list))
	mux.HandleFunc("GET /v1/latency", regions.probe)
	mux.Handle("GET /v1/connect", limits.limit(limits.requests, sockets.connect))
	mux.Handle("GET /v1/profile", limits.limit(limits.requests, profileHandler{c.Hub, c.Store.Records}.serve))
	addRoutes(mux, c.Hub, limits)
	mux.HandleFunc("GET /readyz", lookup.serveReady)
	mux.Handle("GET "+catalog.BundlesPath+"{hash}/{file...}", newBundleCache(c))
	if c.Reload != nil {
		addReloader(mux, lobbyFiles, c.Reload)
	}
	mux.Handle("GET /{file...}", regions.preload(newSite(lobbyFiles, "no-cache")))

	metric.Gauge(c.Metrics, "gateway_max_connections", "The gateway's --max-connections.").Set(float64(c.MaxConnections))
	return &Server{
		config: c, limits: limits, sockets: sockets, handler: newOriginGuard(c, mux),
		tcpConnections: metric.Gauge(c.Metrics, "gateway_tcp_connections", "Open connections of any kind, which that limit counts."),
	}, nil
}

// Serve serves until ctx ends. It then stops the hub, and waits for the WebSockets to close.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	hubStopped := make(chan struct{})
	context.AfterFunc(ctx, func() {
		defer close(hubStopped)
		s.sockets.stopGreeting()
		s.config.Hub.Stop()
	})
	limited := &limitListener{
		Listener: s.sockets.server.Listen(l), limits: s.limits, gauge: s.tcpConnections,
		maxOpen: int64(s.config.MaxConnections), encrypted: s.config.TLS != nil,
	}
	serve := httpserver.Serve
	if len(s.config.TrustedProxies) > 0 {
		serve = httpserver.ServeBehindProxy
	}
	err := serve(ctx, httpserver.WithTLS(limited, s.config.TLS), s.handler, s.config.Hub.Report.Log)
	stop()
	<-hubStopped
	s.sockets.awaitClosed()
	return err
}

// reply answers a request with JSON.
func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}
