package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/errgroup"

	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/transport/httpserver"
)

// Secrets have no flags, because any user of a machine can read a command line.
const (
	secretVariable    = "TICKYARD_SECRET"
	oldSecretVariable = "TICKYARD_OLD_SECRET"
)

// serviceFlags are those that every service takes.
type serviceFlags struct {
	Redis    string     `default:"redis://127.0.0.1:6379" placeholder:"URL" help:"Redis, which holds the cluster's state (${default})."`
	NATS     string     `name:"nats" default:"nats://127.0.0.1:4222" placeholder:"URL" help:"NATS, which carries control events (${default})."`
	LogLevel slog.Level `default:"info" placeholder:"LEVEL" help:"debug, info, warn or error (${default})."`
	connectFlags
	regionFlags
	opsFlag

	withoutRecords bool // The service has no use for the records store, whatever the flags say.
}

type opsFlag struct {
	OpsListen string `placeholder:"ADDR" help:"Serve /healthz, /readyz and /metrics here: HOST:PORT, or unix:PATH."`
	Pprof     bool   `help:"Serve Go's profiles there too, under /debug/pprof/."`
	logFormat

	inheritedOps net.Listener // It is set if a supervisor has already opened OpsListen.
}

// serve connects to Redis and NATS, and runs a service beside its ops port.
func (in *invocation) serve(flags serviceFlags, secret string, run func(context.Context, process.Env) error) error {
	env := process.Env{Log: in.log.logger(flags.LogLevel, flags.logFormat), Region: flags.Region}
	err := flags.checkName()
	if err != nil {
		return err
	}
	if env.Keys, err = token.NewKeys(secret); err != nil {
		return usageError{err}
	}
	if old := os.Getenv(oldSecretVariable); old != "" {
		if err := env.Keys.Accept(old); err != nil {
			return usageError{err}
		}
	}
	if flags.Pprof && flags.OpsListen == "" {
		return usagef("--pprof needs --ops-listen")
	}
	forStore, forBus, err := flags.connectOptions()
	if err != nil {
		return err
	}
	ops := flags.inheritedOps
	if ops == nil && flags.OpsListen != "" {
		if ops, err = listenOps(flags.OpsListen); err != nil {
			return err
		}
		defer ops.Close()
	}
	if env.Store, err = flags.openStore(in.ctx, env.Log, forStore); err != nil {
		return err
	}
	defer env.Store.Close()
	openBus := func() (*bus.Bus, error) { return bus.Open(flags.NATS, env.Log, forBus...) }
	if env.Bus, err = openWithin(in.ctx, flags.ConnectFor, env.Log, openBus, bus.ErrURL); err != nil {
		return flagError("--nats", err, bus.ErrURL)
	}
	defer env.Bus.Close()

	var ready atomic.Bool
	registry := prometheus.NewRegistry()
	env.Metrics = flags.labelled(registry)
	env.Metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	env.Metrics.MustRegister(in.log.dropCounter())
	env.Metrics.MustRegister(env.Store.SkipCounter())
	env.Ready = func() { ready.Store(true) }

	group, ctx := errgroup.WithContext(in.ctx)
	// The ops port outlives ctx, because a pod that is draining must still answer its probes.
	running, stopped := context.WithCancel(context.WithoutCancel(ctx))
	defer stopped()
	if ops != nil {
		handler := withPodMetrics(env, opsHandler(registry, &ready, flags.Pprof))
		group.Go(func() error { return httpserver.Serve(running, ops, handler, env.Log) })
	}
	if flags.sharesRecords() {
		group.Go(func() error { return watchRecords(running, env) })
	}
	group.Go(func() error {
		defer stopped()
		return run(ctx, env)
	})
	return group.Wait()
}

// flagError adds the name of a flag to an error. If the error is malformed, the result is a
// usage error.
func flagError(flag string, err, malformed error) error {
	if errors.Is(err, malformed) {
		return usagef("%s: %w", flag, err)
	}
	return fmt.Errorf("%w; check %s", err, flag)
}

// opsHandler never looks at Redis or NATS: restarting a service would not
// bring them back, and would end its matches.
func opsHandler(metrics prometheus.Gatherer, ready *atomic.Bool, profiles bool) http.Handler {
	mux := http.NewServeMux()
	if profiles {
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	}
	mux.Handle("GET /metrics", promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !ready.Load() {
			http.Error(w, "starting", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	})
	return mux
}

// listen opens the TCP address that a flag gives.
func listen(flag, address string) (net.Listener, error) {
	if _, err := net.ResolveTCPAddr("tcp", address); err != nil || address == "" {
		return nil, usagef("%s: %q is not an address to listen on; write HOST:PORT, as in 127.0.0.1:8080", flag, address)
	}
	l, err := net.Listen("tcp", address)
	if cause, ok := errors.AsType[*os.SyscallError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w; choose another %s", address, err, flag)
	}
	return l, nil
}
