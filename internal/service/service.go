// Package service is what the services have in common: the connections they
// are given, their settings, and how they serve HTTP. The settings are here so
// that each service exports nothing but Run.
package service

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/internal/cluster/accounts"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/cluster/webhook"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/files/blobstore"
	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/files/statslog"
	"github.com/tickyard/tickyard/internal/transport/turn"
)

// Env is what a service runs on.
type Env struct {
	Store   *store.Store
	Bus     *bus.Bus
	Keys    *token.Keys
	Log     *slog.Logger
	Metrics prometheus.Registerer
	// Ready is called once, when the service has started.
	Ready func()
}

// Gateway is a gateway's settings.
type Gateway struct {
	Listener net.Listener
	TURN     turn.Servers
	// Accounts checks the tokens of a studio's own players. It is nil if there are only guests.
	Accounts *accounts.Verifier
	NoGuests bool

	TLS *tls.Config // or nil
	// Origins are the pages, besides its own, that may use it. Each is "*", "null", or
	// SCHEME://HOST[:PORT], where * stands for any part of the host, or any port.
	Origins []string
	// Policy is the lobby's content security policy, or empty for the usual one.
	Policy string
	// TrustedProxies say who their clients are, and Unlimited clients have no limits of their own.
	TrustedProxies, Unlimited []netip.Prefix
	// The most connections in all, and from one address. 0 stands for the default.
	MaxConnections, MaxPerAddress int
	// Reload is nil, except in a dev that follows its source.
	Reload Reloader
}

// A Reloader keeps open pages up to date with the source.
type Reloader interface {
	http.Handler
	// Head returns the markup that a page needs for that, given the path of the handler.
	Head(under string) string
}

// The defaults of a gateway's limits. A whole school can be behind one address.
const (
	DefaultMaxConnections = 20_000
	DefaultMaxPerAddress  = 2_000
)

// Admin is the admin API's settings.
type Admin struct {
	Listener net.Listener
	TLS      *tls.Config // or nil
	Tokens   []AdminToken
	PlayURL  string // of the lobby, for links that watch a room, or empty
}

// An AdminToken lets its holder use the admin API.
type AdminToken struct {
	Name     string // for the audit log
	Secret   string
	Operator bool // or it only reads
}

// Matchmaker is a matchmaker's settings.
type Matchmaker struct {
	// ReadConfig returns the configuration's text as it is now, or nil for a queue
	// named after each of Games.
	ReadConfig func() ([]byte, error)
	ConfigName string
	Games      []queue.Rules   // the program's own
	Webhook    *webhook.Sender // nil without a secret
}

// A ConfigError is the fault of the configuration.
type ConfigError struct{ Err error }

func (e ConfigError) Error() string { return e.Err.Error() }

// Roomd is a pod's settings.
type Roomd struct {
	ID       string
	Listener net.Listener
	// Address is where gateways reach Listener. If it is empty the pod works it out.
	Address string
	// UDP is the first loop's address. The ports of the rest count up, unless it is 0.
	UDP netip.AddrPort
	// LastUDPPort, unless it is 0, has the loops pass over taken ports as far as this one.
	LastUDPPort uint16
	// PublicIPs are told to players in place of the addresses that UDP binds.
	PublicIPs []netip.Addr
	WebRTC    string // "fast" or "pion"
	Loops     int
	MaxSeats  int
	Games     []Game
	// Exit ends the process, when a game's code will not return.
	Exit func(error)
	// Replays, unless it is nil, gets a recording of each match, of up to MaxReplay bytes.
	Replays   blobstore.Shelf
	MaxReplay int
	// DrainFor is how long a stopping pod has to move or finish its matches.
	DrainFor time.Duration
	StatsLog *statslog.Writer // or nil
}

// A Game is a game with its client files.
type Game struct {
	*sim.Game
	Bundle *bundle.Bundle
}

// Sleep waits, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Trouble logs a failure that may go on for a while once, and its end once.
// It serves one goroutine.
type Trouble struct {
	Log     *slog.Logger
	What    string // such as "reading Redis"
	failing bool
}

// Note takes the result of one more try, and reports whether it went well.
func (t *Trouble) Note(ctx context.Context, err error) bool {
	switch {
	case ctx.Err() != nil:
	case err == nil && t.failing:
		t.Log.Info(t.What + " works again")
		t.failing = false
	case err != nil && !t.failing:
		t.Log.Warn(t.What+" failed", "error", err)
		t.failing = true
	}
	return err == nil
}
