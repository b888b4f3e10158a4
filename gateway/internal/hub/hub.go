// Package hub runs a gateway's sessions. It drives each one's state machine, and passes on
// the cluster's notices to them. It has no socket of its own, and takes its time from a
// [sched.Scheduler], so it runs unchanged in the cluster's simulation.
package hub

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickyard/tickyard/gateway/internal/catalog"
	"github.com/tickyard/tickyard/gateway/internal/lobby"
	"github.com/tickyard/tickyard/gateway/internal/report"
	"github.com/tickyard/tickyard/gateway/internal/seat"
	"github.com/tickyard/tickyard/gateway/internal/session"
	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/accounts"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/hooks"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/transport/podlink"
	"github.com/tickyard/tickyard/internal/transport/turn"
)

// unwindTimeout is how long a stopping hub waits for its cancelled tasks to return.
const unwindTimeout = 5 * time.Second

// Config is what a hub runs on.
type Config struct {
	Scheduler sched.Scheduler
	Store     *store.Store
	Network   podlink.Network
	Hints     bus.Hints
	// Signal takes offers to the pods that do not take them on their streams.
	Signal seat.Signaller
	Keys   *token.Keys
	Log    *slog.Logger
	// Drop counts something that was refused or discarded.
	Drop func(reason string)

	Region string // or empty

	TURN     turn.Servers
	Accounts *accounts.Verifier // nil if there are only guests
	NoGuests bool

	Studio  hooks.Studio
	Metrics prometheus.Registerer // or nil
}

// A Hub is all of a gateway's sessions. It is safe for concurrent use.
type Hub struct {
	Catalog *catalog.Catalog
	Report  *report.Reporter
	Hooks   *hooks.Runner

	config  Config
	life    context.Context
	endLife context.CancelFunc
	tasks   *sched.Group // It is the scheduler of everything that the hub starts.
	lobby   *lobby.Services
	pods    *seat.Pods

	unclosed *sched.Group // It counts the sessions.
	mu       sync.Mutex
	sessions map[string][]*Session // by player
	stopping bool
}

// New returns a hub that has no sessions.
func New(c Config) *Hub {
	h := &Hub{
		config: c, tasks: sched.NewGroup(c.Scheduler), unclosed: sched.NewGroup(c.Scheduler),
		sessions: map[string][]*Session{},
	}
	h.life, h.endLife = c.Scheduler.WithCancel(context.Background())
	h.Report = report.New(c.Log, c.Drop, c.Scheduler.Now)
	h.Catalog = catalog.New(h.life, h.tasks, c.Store, h.Report, c.Region)
	h.lobby = &lobby.Services{
		Scheduler: h.tasks, Store: c.Store, Hints: c.Hints, Keys: c.Keys,
		Catalog: h.Catalog, Bans: lobby.NewBans(c.Store), Report: h.Report, Region: c.Region,
		Redirects: lobby.NewRedirectCounter(c.Metrics),
	}
	// A hook that hangs is not among the hub's tasks, since a stopping hub would wait for it.
	h.Hooks = hooks.NewRunner(c.Studio, c.Scheduler, c.Store.Records.Profiles, c.Log, c.Metrics)
	h.lobby.Records = lobby.NewRecords(h.lobby)
	h.lobby.Admission = lobby.NewAdmission(h.lobby, h.Hooks)
	h.lobby.Moderator = lobby.NewModerator(h.lobby, h.Hooks)
	h.pods = seat.NewPods(h.life, &seat.Services{
		Scheduler: h.tasks, Store: c.Store, Network: c.Network, Hints: c.Hints, Signal: c.Signal,
		Catalog: h.Catalog, Report: h.Report,
	})
	return h
}

// Start begins the hub's background work. It waits for one reply from Redis, after which no
// notice is missed.
func (h *Hub) Start() {
	h.tasks.Go(h.Catalog.KeepFresh)
	h.tasks.Go(func() { reportHealth(h.life, h.tasks, h.config.Store.Fleet.Gateways, h.pods) })
	followNotices := process.FollowNotices(h.life, h.tasks, h.config.Store, h.config.Hints, h.notify)
	h.tasks.Go(func() {
		if err := followNotices(); err != nil {
			h.config.Log.Error("cannot follow bans and announcements", "error", err)
		}
	})
}

// FlushPackets sends on the game packets that the sessions have received.
func (h *Hub) FlushPackets() { h.pods.Flush() }

// Stop closes every session and then the links to the pods, and waits for both. The players
// keep their seats, tickets and parties, for when they come back through another gateway.
func (h *Hub) Stop() {
	h.mu.Lock()
	h.stopping = true
	h.mu.Unlock()
	h.post("", session.Stopping{})
	h.unclosed.WaitAtMost(session.CloseTimeout + unwindTimeout)
	h.pods.Close()
	h.endLife()
	h.tasks.WaitAtMost(unwindTimeout)
}

// register lists a session and starts it. It is listed before its ban is looked for, so that
// no ban falls between the two.
func (h *Hub) register(s *Session) {
	h.mu.Lock()
	defer h.mu.Unlock()
	player := s.visitor.Member.ID
	h.sessions[player] = append(h.sessions[player], s)
	h.unclosed.Add()
	s.driver.Post(session.Connected{})
	if h.stopping {
		s.driver.Post(session.Stopping{})
	}
}

func (h *Hub) unregister(s *Session) {
	h.mu.Lock()
	defer h.mu.Unlock()
	player := s.visitor.Member.ID
	h.sessions[player] = slices.DeleteFunc(h.sessions[player], func(other *Session) bool { return other == s })
	if len(h.sessions[player]) == 0 {
		delete(h.sessions, player)
	}
	h.unclosed.Done()
}

func (h *Hub) notify(n cluster.Notice) {
	h.lobby.Bans.Note(n)
	h.lobby.Records.Note(n)
	switch {
	case n.Ban != nil:
		h.post(n.Player, session.Banned{Why: n.Ban.Problem()})
	case n.Kick && n.Room == "": // A kick from a room is for its pod to carry out.
		h.post(n.Player, session.Kicked{Why: n.Expulsion()})
	case n.Announce:
		h.post(n.Player, session.Announced{Room: n.Room, Text: n.Text})
	case n.Arranged:
		h.post(n.Player, session.Arranged{Room: n.Room})
	}
}

// post gives an event to a player's sessions, or to every session if player is empty.
func (h *Hub) post(player string, event session.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	players := []string{player}
	if player == "" {
		players = slices.Sorted(maps.Keys(h.sessions))
	}
	for _, id := range players {
		for _, s := range h.sessions[id] {
			s.driver.Post(event)
		}
	}
}
