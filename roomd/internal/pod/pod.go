// Package pod connects a pod's parts. It performs the effects of the state machine in package
// ownership: on Redis, on other pods, and on the matches that its loops run. And it turns the
// requests of gateways, matchmakers and other pods into that machine's events.
//
// It opens no socket and has no clock of its own, so the cluster's simulation runs it as it is.
package pod

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/cluster/bus"
	"github.com/tickyard/tickyard/internal/cluster/process"
	"github.com/tickyard/tickyard/internal/cluster/queue"
	"github.com/tickyard/tickyard/internal/cluster/sched"
	"github.com/tickyard/tickyard/internal/cluster/store"
	"github.com/tickyard/tickyard/internal/cluster/token"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/files/statslog"
	"github.com/tickyard/tickyard/internal/transport/podlink"
	"github.com/tickyard/tickyard/internal/transport/rtc"
	"github.com/tickyard/tickyard/roomd/internal/loop"
	"github.com/tickyard/tickyard/roomd/internal/match"
	"github.com/tickyard/tickyard/roomd/internal/ownership"
)

// lastWriteTimeout is how long a pod that is about to exit waits for each of its last steps.
const lastWriteTimeout = 500 * time.Millisecond

// Config is what a pod runs on.
type Config struct {
	Scheduler sched.Scheduler
	Store     *store.Store
	Network   podlink.Network
	Hints     bus.Hints
	Keys      *token.Keys
	Log       *slog.Logger
	RulesLog  *slog.Logger // for the lines that games' rules log
	Metrics   *Metrics

	ID, Address string
	Revision    string
	Games       []Game
	MaxSeats    int
	// MaxMemory is what the process may use, in bytes, or 0 for no limit.
	MaxMemory int64
	DrainFor  time.Duration

	// Endpoints has one for each loop, and NewAlarm makes what a loop sleeps on.
	Endpoints []rtc.Endpoint
	NewAlarm  func() loop.Alarm

	// StoreReplay takes each recording, of up to ReplayLimit bytes. With a limit of 0 none is made.
	StoreReplay func(*match.Replay)
	ReplayLimit int
	// StatsLog is nil if there is no such log.
	StatsLog func(statslog.Line)
	// StopAccepting is called if another process takes the pod's id.
	StopAccepting func()
	// Abort ends the process when a loop is stuck, since nothing can stop a goroutine.
	Abort func(error)
}

// A Game is a game that a pod runs, and the hash of its client files.
type Game struct {
	*sim.Game
	Bundle string
	// KeepReports is set if the studio has a hook for the game's reports.
	KeepReports bool
	// HasResultHook is set if it has one for the game's results.
	HasResultHook bool
}

// hasResultHook reports whether the studio has a Result hook for a game.
func (c *Config) hasResultHook(game string) bool {
	return slices.ContainsFunc(c.Games, func(g Game) bool { return g.Name == game && g.HasResultHook })
}

// A Pod is one roomd process without its sockets.
type Pod struct {
	*shared
	server    *Server
	core      *ownership.Pod
	driver    *sched.Driver[ownership.Event, ownership.Effect]
	matches   *matches
	directory *directory

	exit   atomic.Pointer[ownership.Exit]
	exited *sched.Signal
}

// shared is what every part of a pod uses.
type shared struct {
	Config
	self     cluster.Pod
	loops    []*loop.Loop
	tasks    *tasks
	rulesLog *rulesLog
	// post gives the state machine an event.
	post func(ownership.Event)
	// obstructed is set while heartbeats fail, or say that a gateway cannot bring players here.
	obstructed atomic.Bool
}

// New returns a pod that has yet to register.
func New(c Config) *Pod {
	c.Log = c.Log.With("pod", c.ID)
	s := &shared{Config: c, self: describe(c), tasks: newTasks(c.Scheduler), rulesLog: newRulesLog(c)}
	p := &Pod{shared: s, exited: sched.NewSignal(c.Scheduler)}
	for _, endpoint := range c.Endpoints {
		s.loops = append(s.loops, loop.New(loop.Config{
			Endpoint: endpoint, Now: c.Scheduler.Now, Alarm: c.NewAlarm(), Observer: reporter{s},
			FlushRelays: func() { p.server.flushLinks() },
		}))
	}
	p.matches = newMatches(s)
	p.directory = newDirectory(s, p.matches)
	p.server = newServer(s, p.matches)
	p.core = ownership.NewPod(ownership.Config{Self: s.self, MemoryBudget: s.self.MaxMemory, DrainFor: c.DrainFor})
	p.driver = sched.NewDriver(c.Scheduler, p.core, p.perform)
	s.post = p.driver.Post
	c.Metrics.maxSeats.Set(float64(c.MaxSeats))
	return p
}

// describe returns the pod's entry in the fleet.
func describe(c Config) cluster.Pod {
	self := cluster.Pod{ID: c.ID, Instance: token.NewID(), Address: c.Address, Revision: c.Revision, MaxSeats: c.MaxSeats, OffersOnStream: true}
	// Go's collector lets the heap grow to twice what is in use.
	self.MaxMemory = c.MaxMemory / 2
	for _, g := range c.Games {
		build := cluster.Build{Rules: queue.RulesOf(g.Game), Bundle: g.Bundle}
		build.RoomMemory, build.SeatMemory = authority.Footprint(g.Game)
		build.DelayMemory = authority.DelayFootprint(g.Game)
		self.Builds = append(self.Builds, build)
	}
	return self
}

// Server returns what answers the pod's callers.
func (p *Pod) Server() *Server { return p.server }

// Register takes the pod's id. A pod that has restarted may have to wait for its own earlier
// lease to expire.
func (p *Pod) Register(ctx context.Context) error {
	deadline := p.Scheduler.Now().Add(cluster.PodLease + time.Second)
	for {
		_, err := p.Store.Fleet.Heartbeat(ctx, p.self)
		if !errors.Is(err, cluster.ErrPodTaken) {
			return err
		}
		if p.Scheduler.Now().After(deadline) || !p.Scheduler.Sleep(ctx, ownership.HeartbeatEvery/4) {
			return fmt.Errorf("cannot be pod %q: %w; choose another --id", p.self.ID, err)
		}
	}
}

// Stop has the pod drain, after which [Pod.Run] returns.
func (p *Pod) Stop() { p.post(ownership.StopAsked{}) }

// Suspend has [Pod.Run] return without moving or closing a room. The pod saves each room once
// more and gives up its lease, so that the next pod restores them.
func (p *Pod) Suspend() { p.post(ownership.SuspendAsked{}) }

// Run runs a pod that has registered, until it has been stopped or has lost its id. It calls
// ready once the pod takes rooms.
func (p *Pod) Run(ready func()) error {
	loops := newTasks(p.Scheduler)
	for _, l := range p.loops {
		loops.start(l.Run)
		p.tasks.start(func(ctx context.Context) { p.watch(ctx, l) })
	}
	p.tasks.start(p.rulesLog.run)
	followNotices := process.FollowNotices(p.tasks.ctx, p.Scheduler, p.Store, p.Hints, p.matches.expelPlayer)
	p.tasks.start(func(context.Context) {
		if err := followNotices(); err != nil {
			p.Log.Error("cannot follow kicks and bans", "error", err)
		}
	})
	p.post(ownership.Registered{})
	reporter{p.shared}.announcePod("pod.started")
	ready()

	for p.exit.Load() == nil {
		p.exited.Wait(context.Background(), time.Hour)
	}

	p.driver.Stop()
	p.matches.dropAll()
	loops.stop(lastWriteTimeout)
	p.server.closeLinks(lastWriteTimeout)
	p.tasks.stop(lastWriteTimeout) // A heartbeat that came later would undo the resignation.
	p.resign()
	reporter{p.shared}.announcePod("pod.stopped")
	return p.reportExit(p.exit.Load())
}

// resign has the matchmakers act at once. If it fails, they do when the lease expires.
func (p *Pod) resign() {
	ctx, cancel := p.Scheduler.WithTimeout(context.Background(), lastWriteTimeout)
	defer cancel()
	if p.Store.Fleet.Resign(ctx, p.self) == nil {
		p.Hints.Hint(bus.PodResigned)
	}
}

// reportExit logs what the pod could not record, and returns the error that it exits with.
func (p *Pod) reportExit(exit *ownership.Exit) error {
	for _, room := range exit.Unfinished {
		p.Log.Warn("stopping with a room that Redis may still list as running", "room", room)
	}
	for _, result := range exit.Unrecorded {
		text, _ := json.Marshal(result) // A result holds nothing that cannot be coded.
		p.Log.Error("stopping with a result that Redis has not taken", "room", result.Room, "result", string(text))
	}
	if exit.Err == nil && len(exit.Unrecorded) > 0 {
		return fmt.Errorf("stopped while Redis was away, with results that only the log has: %d", len(exit.Unrecorded))
	}
	return exit.Err
}

func (p *Pod) perform(effect ownership.Effect) {
	switch e := effect.(type) {
	case ownership.Answer:
		e.Caller(e.Err)
	case ownership.StopAccepting:
		p.tasks.start(func(context.Context) { p.StopAccepting() })
	case ownership.Exit:
		p.exit.Store(&e)
		p.exited.Raise()
	default:
		performed := p.matches.perform(e) || p.directory.perform(e) || peers{p.shared}.perform(e) || reporter{p.shared}.perform(e)
		if !performed {
			panic(fmt.Sprintf("no part of the pod performs a %T", e))
		}
	}
}

// watch fails the pod over if a loop is stuck. It gives up the lease, so that the rooms are
// restored elsewhere at once. But first it ends the room that the loop is stuck in, if any.
func (p *Pod) watch(ctx context.Context, l *loop.Loop) {
	room, stuck := loop.AwaitStuck(ctx, p.Scheduler, l)
	if !stuck {
		return
	}
	p.driver.Stop()
	cause := fmt.Errorf("a loop has made no progress for %s", loop.StuckFor)
	if h := p.matches.find(room); h != nil {
		record := h.record.Load()
		cause = fmt.Errorf("the code of %s has not returned for %s, in room %s", record.Queue.Game, loop.StuckFor, room)
		ctx, cancel := p.Scheduler.WithTimeout(ctx, ownership.ShutdownGrace)
		defer cancel()
		// If this write fails, the room is restored, hangs again, and is closed after a few such crashes.
		_ = p.Store.Rooms.End(ctx, record, cluster.Outcome{Reason: "the game's code hung on the server"})
	}
	p.resign()
	p.Abort(cause)
}

// A RoomView is one of a pod's rooms, as a test sees it.
type RoomView struct {
	ownership.RoomStatus
	// Playing is set while the pod steps the match.
	Playing bool
	Tick    sim.Tick
	// Players are the people who have seats, and have not finished.
	Players []string
}

// Rooms returns the pod's rooms. It is only for a scheduler that runs one task at a time.
func (p *Pod) Rooms() []RoomView {
	var views []RoomView
	for _, status := range p.core.Rooms() {
		view := RoomView{RoomStatus: status}
		if h := p.matches.find(status.ID); h != nil && h.Match.Playing() {
			view.Playing, view.Tick = true, h.Match.Frame().Tick()
			for _, occupant := range h.Match.Roster() {
				if occupant.Player != "" && !h.Match.Frame().Finished(occupant.Seat) {
					view.Players = append(view.Players, occupant.Player)
				}
			}
		}
		views = append(views, view)
	}
	return views
}
