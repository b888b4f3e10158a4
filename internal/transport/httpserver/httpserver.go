// Package httpserver serves HTTP with the limits that every service's port has.
package httpserver

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"time"
)

const (
	idleTimeout = 2 * time.Minute
	// A proxy must be the one to close an idle connection, or it may send a request on one that is
	// closing and answer 502. Google's load balancers keep theirs for 600 s, which cannot be changed.
	proxiedIdleTimeout = 620 * time.Second
)

// Serve serves until ctx ends, and then gives requests a second to finish. It does not close
// WebSockets, which their handlers must do.
func Serve(ctx context.Context, l net.Listener, h http.Handler, log *slog.Logger) error {
	return serve(ctx, l, h, log, idleTimeout)
}

// ServeBehindProxy is like [Serve], but keeps idle connections for longer than a proxy does.
func ServeBehindProxy(ctx context.Context, l net.Listener, h http.Handler, log *slog.Logger) error {
	return serve(ctx, l, h, log, proxiedIdleTimeout)
}

func serve(ctx context.Context, l net.Listener, h http.Handler, log *slog.Logger, idle time.Duration) error {
	server := &http.Server{
		Handler: reportPanics(h, log),
		// Any stranger can cause the server's own errors, so they are logged only for debugging.
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelDebug),
		MaxHeaderBytes:    16 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      5 * time.Minute,
		IdleTimeout:       idle,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// reportPanics logs a handler's panic as an error. The server itself would log it only at the
// debug level.
func reportPanics(next http.Handler, log *slog.Logger) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			cause := recover()
			if cause == nil {
				return
			}
			if cause != any(http.ErrAbortHandler) { // That is how a handler cuts its response short.
				log.Error("a request panicked", "route", r.Pattern, "panic", cause, "stack", string(debug.Stack()))
			}
			panic(http.ErrAbortHandler)
		}()
		next.ServeHTTP(w, r)
	})
}

// WithTLS returns a listener that speaks TLS, unless config is nil.
func WithTLS(l net.Listener, config *tls.Config) net.Listener {
	if config == nil {
		return l
	}
	return tls.NewListener(l, config)
}
