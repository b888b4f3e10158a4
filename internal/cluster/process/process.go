// Package process has what the command line gives a running service: its connections, its
// log and its metrics.
package process

import (
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/transport/podlink"
)

// Env is what a service runs on.
type Env struct {
	Store   *store.Store
	Bus     *bus.Bus
	Keys    *token.Keys
	Log     *slog.Logger
	Metrics prometheus.Registerer
	// Region is the name of this cluster among the game's regions, or empty.
	Region string
	// Ready is called once, when the service has started.
	Ready func()
}

// Network returns the network on which the service reaches pods.
func (e Env) Network() podlink.Network { return Network(e.Keys) }

// A ConfigError is an error that the configuration caused. The command line exits with status 2
// for it.
type ConfigError struct{ Err error }

func (e ConfigError) Error() string { return e.Err.Error() }
