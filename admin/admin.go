// Package admin is the operator's API and console. It reads what the other services
// leave in Redis, and so can show and steer a cluster whose pods are in trouble. Any
// number can run. With several regions, any admin sees and steers them all: it passes a request
// that is about another region to that region's admin.
package admin

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"golang.org/x/sync/errgroup"

	"github.com/tickyard/tickyard/admin/internal/peer"
	"github.com/tickyard/tickyard/internal/cluster/metric"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/transport/httpserver"
)

// requestTimeout bounds the work of one request. Moving a room takes the longest.
const requestTimeout = 15 * time.Second

type admin struct {
	process.Env
	running context.Context
	api     huma.API
	peers   *peer.Link
	tokens  []Token
	playURL string
	drop    func(reason string)
	history history
	streams chan struct{} // a semaphore with a slot for each follower of the events
}

// Run serves operators until ctx ends.
func Run(ctx context.Context, env process.Env, settings Settings) error {
	group, ctx := errgroup.WithContext(ctx)
	a := &admin{
		Env: env, running: ctx, peers: peer.NewLink(env), tokens: settings.Tokens, playURL: settings.PlayURL,
		drop: metric.DropCounter(env.Metrics, "admin"), streams: make(chan struct{}, maxStreams),
	}
	api := a.routeAPI()
	loops := []func(context.Context){a.recordHistory, a.keepErasing, a.keepLeaderboards}
	if env.Region != "" {
		loops = append(loops, a.keepShippingAudit, func(ctx context.Context) { a.peers.Run(ctx, a.servePeers(api)) })
	}
	for _, loop := range loops {
		group.Go(func() error {
			loop(ctx)
			return nil
		})
	}
	group.Go(func() error {
		return httpserver.Serve(ctx, httpserver.WithTLS(settings.Listener, settings.TLS), a.serveOperators(api), env.Log)
	})
	env.Log.Info("admin is ready", "listen", settings.Listener.Addr())
	env.Ready()
	return group.Wait()
}

// untilStopped returns a context that also ends when admin stops, for work that has no end of its own.
func (a *admin) untilStopped(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	detach := context.AfterFunc(a.running, cancel)
	return ctx, func() {
		detach()
		cancel()
	}
}

// routeAPI returns the API, for requests whose tokens have been checked.
func (a *admin) routeAPI() http.Handler {
	config := huma.DefaultConfig("Tickyard admin API", "1")
	config.Info.Description = "Every request needs a bearer token, and every POST an operator's. A POST that is sent again " +
		"with the same Idempotency-Key gets its first answer, and is not carried out twice."
	// huma's docs page would load scripts from another site.
	config.DocsPath = ""
	config.SchemasPath = ""
	config.CreateHooks = nil
	config.OnAddOperation = append(config.OnAddOperation, documentSelector)
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	api := http.NewServeMux()
	a.api = humago.New(router{api, a}, config)
	a.routeRegions()
	a.routeRooms()
	a.routePods()
	a.routeQueues()
	a.routePlayers()
	a.routePrivacy()
	a.routePolicy()
	a.routeReports()
	a.routeSupport()
	a.routeSeasons()
	a.routeMatches()
	a.routeRecords()
	a.routeChanges()
	a.routeEvents()
	get(a, "get-history", "/v1/history", "The cluster's last 15 minutes, as this process saw them", a.getHistory)
	get(a, "get-token", "/v1/token", "Whose token this is", a.getToken)
	api.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		writeProblem(w, http.StatusNotFound, "there is no route %.10s %.100q; /openapi.json lists them", r.Method, r.URL.Path)
	})
	return api
}

// serveOperators returns the handler for admin's port.
func (a *admin) serveOperators(api http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", console())
	mux.Handle("GET /console/", console())
	mux.Handle("/", a.authorize(api))
	return mux
}

// A router sends every request to its region, and puts every change through the audit log, so
// that no route can forget to.
type router struct {
	*http.ServeMux
	admin *admin
}

func (r router) HandleFunc(pattern string, handle func(http.ResponseWriter, *http.Request)) {
	r.ServeMux.HandleFunc(pattern, r.admin.located(pattern, r.admin.audited(handle)))
}

type body[T any] struct{ Body T }

func get[In, Out any](a *admin, id, path, summary string, handle func(context.Context, *In) (Out, error)) {
	route(a, huma.Operation{OperationID: id, Method: http.MethodGet, Path: path, Summary: summary}, handle)
}

func post[In, Out any](a *admin, id, path string, status int, summary string, handle func(context.Context, *In) (Out, error)) {
	route(a, huma.Operation{
		OperationID: id, Method: http.MethodPost, Path: path, Summary: summary, DefaultStatus: status, MaxBodyBytes: maxBody,
		Parameters: []*huma.Param{{Name: keyHeader, In: "header", Description: "Any text, new for each change, that makes a retry safe.", Schema: &huma.Schema{Type: "string"}}},
	}, handle)
}

// route registers an operation.
func route[In, Out any](a *admin, op huma.Operation, handle func(context.Context, *In) (Out, error)) {
	huma.Register(a.api, op, func(ctx context.Context, in *In) (*body[Out], error) {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		out, err := handle(ctx, in)
		if err != nil {
			return nil, asProblem(err)
		}
		return &body[Out]{out}, nil
	})
}
