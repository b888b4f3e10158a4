package roomd

import (
	"log/slog"
	"net"
	"net/netip"
	"time"

	"github.com/tickyard/tickyard/internal/cluster/hooks"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/files/blobstore"
	"github.com/tickyard/tickyard/internal/files/bundle"
	"github.com/tickyard/tickyard/internal/files/statslog"
)

// Settings are a pod's settings.
type Settings struct {
	ID string
	// Revision names the deploy that started the pod. It may be empty.
	Revision string
	Listener net.Listener
	// Address is where gateways reach Listener. If it is empty the pod works it out.
	Address string
	// UDP is the first loop's address. The ports of the rest count up, unless it is 0.
	UDP netip.AddrPort
	// LastUDPPort, unless it is 0, has the loops skip ports that are taken, up to this one.
	LastUDPPort uint16
	// PublicIPs are told to players in place of the addresses that UDP binds.
	PublicIPs []netip.Addr
	WebRTC    string // "fast" or "pion"
	Loops     int
	MaxSeats  int
	// MaxMemory is the bytes of memory that the pod has, or 0 if that is not known.
	MaxMemory int64
	Games     []Game
	// Exit ends the process, when a game's code will not return.
	Exit func(error)
	// Replays, unless it is nil, gets a recording of each match, of up to MaxReplay bytes.
	Replays   blobstore.Store
	MaxReplay int
	// DrainFor is how long a stopping pod has to move or finish its matches.
	DrainFor time.Duration
	// Suspend, unless it is nil, stops the pod without a drain when it is closed. The rooms stay
	// in Redis, for another pod to restore from their checkpoints.
	Suspend  <-chan struct{}
	StatsLog *statslog.Writer // or nil
	// RulesLog takes the lines that games' rules log. If it is nil, the service's log does.
	RulesLog *slog.Logger
	// Hooks are the program's own. A pod calls none, and keeps only the reports that have one.
	Hooks hooks.Set
}

// A Game is a game with its client files.
type Game struct {
	*sim.Game
	Bundle *bundle.Bundle
}
