package roomd

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
	"github.com/tickyard/tickyard/internal/engine/wire"
	"github.com/tickyard/tickyard/internal/protocol/control"
)

// A room joins the netcode's room to its players' links and to the directory.
type room struct {
	pod    *pod
	loop   *loop
	record *cluster.Room // as it was when the room came here
	log    *slog.Logger

	// listing is the room under its present owner, which a move changes. A move
	// holds passing throughout, so that nothing is written under the wrong one.
	listing atomic.Pointer[cluster.Room]
	passing sync.Mutex

	// Only the loop touches these.
	game       *sim.Game
	core       *authority.Room
	tape       recording
	cadence    authority.Cadence
	phase      int
	lead       netcode.Time // of the cadence's clock over the loop's
	seats      []seat
	spectators []*spectator // only while it is ticking
	expected   []savedSeat  // on the pod that is about to hand it over
	restores   int
	ticking    bool               // it is neither waiting for a handover nor in one
	began      netcode.Time       // of the match, which may have been elsewhere
	arrived    netcode.Time       // on this pod
	attended   bool               // somebody has joined
	departures int                // so far
	leavers    []control.Standing // of a rated match
	changes    int                // counts the changes of who has a seat
	unticked   bool               // the frame does not show the last of them yet
	saveAt     netcode.Time
	strain     time.Duration    // how much longer than their share its ticks have taken
	outcome    *cluster.Outcome // nil until the room ends, or is no longer this pod's
	dropped    bool             // the latter

	// Each of these belongs to one of the pod's goroutines.
	settled            int       // keepOffers: the changes that Redis has
	captured           *capture  // keepSaving
	warnedIn, closesAt time.Time // keepDraining: the drain in which an arena was warned, and when it ends
}

// begin starts the match. Its people count as away until they join.
func (r *room) begin() {
	r.loop.watch.enter(r)
	defer r.survivePanic()
	config, err := r.configure()
	if err != nil {
		r.end(cluster.Outcome{Reason: "the match could not start: " + err.Error()})
		return
	}
	r.core = authority.NewRoom(config)
	for _, planned := range r.record.Seats {
		r.seats[planned.Seat].holdFor(planned.Member)
	}
	for i := range r.seats {
		if r.record.Queue.Bots && r.seats[i].Player == "" {
			r.seats[i].giveToBot()
		}
	}
	r.began = r.loop.now
	r.run()
	r.announce("room.started", roomEvent{})
	r.log.Info("room started", "queue", r.record.Queue.Name, "seats", len(r.seats))
}

// configure gives the room its game and its empty seats, and returns what its core
// is made from.
func (r *room) configure() (authority.Config, error) {
	q := r.record.Queue
	build, _ := r.pod.self.Build(q.Game)
	if err := q.Check(build.Rules); err != nil {
		return authority.Config{}, err
	}
	if r.game = r.pod.games[q.Game].Game; r.seats == nil {
		r.seats, r.arrived = make([]seat, q.Seats()), r.loop.now
		for i := range r.seats {
			r.seats[i] = seat{room: r, Occupant: control.Occupant{Seat: i, Team: i % q.Teams}}
		}
	}
	options, err := r.game.ResolveOptions(q.Options)
	return authority.Config{
		Game: r.game, Seed: r.record.Seed, Options: options, Epoch: wire.Epoch(r.epoch()),
		SnapshotEvery: r.game.TickRate / q.SnapshotRate,
		Send:          r.send,
		Desynced:      r.desynced,
		Recorded:      r.recorded,
	}, err
}

// epoch is what clients know the room by. Unlike its owner's, a move keeps it.
func (r *room) epoch() int { return 1 + r.restores }

// run has the loop step the room from now on.
func (r *room) run() {
	r.startRecording()
	r.startCadence()
	r.ticking = true
	r.loop.rooms = append(r.loop.rooms, r)
	r.pod.metrics.rooms.Inc()
}

func (r *room) pause() {
	if r.dismissSpectators(r.detached()); r.ticking {
		r.ticking, r.loop.rooms = false, slices.DeleteFunc(r.loop.rooms, func(other *room) bool { return other == r })
		r.pod.metrics.rooms.Dec()
	}
}

// desynced reports a client that computed another frame than the room did. It is
// only the client's word, and the match goes on.
func (r *room) desynced(seat int, d authority.Desync) {
	if seat >= len(r.seats) {
		return // a spectator's word is not worth an alert
	}
	r.pod.metrics.desyncs.Inc()
	r.log.Warn("a client computed a different state, so Step may not be deterministic",
		"game", r.game.Name, "player", r.seats[seat].Player, "tick", d.Tick, "field", d.Field)
}

// playerData resolves what a player joins with: their client's data, and over it
// their token's. The gateway checked both, but perhaps against another build; the
// defaults are better than no match, and than a client's word against its token's.
func (r *room) playerData(m cluster.Member) []byte {
	build, _ := r.pod.self.Build(r.game.Name)
	data, err := r.game.ResolvePlayerData(nil)
	for _, settings := range m.Settings(build.PlayerData) {
		err = errors.Join(err, r.game.PlayerData.Fill(data, settings))
	}
	if err != nil {
		r.log.Warn("a player's data does not fit this build", "player", m.ID, "error", err)
		data, _ = r.game.ResolvePlayerData(nil)
	}
	return data
}

// survivePanic ends the room, and nothing else, when the game's code panics.
func (r *room) survivePanic() {
	r.loop.watch.leave()
	if cause := recover(); cause != nil {
		r.log.Error("the game panicked", "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
		r.fail("the game's code failed on the server")
	}
}

// advance steps the ticks that are due.
func (r *room) advance() {
	defer r.survivePanic()
	step, skipped := r.cadence.Due(r.loop.now + r.lead)
	r.loop.load.note(step + skipped)
	if skipped > 0 {
		r.pod.metrics.skippedTicks.Add(float64(skipped))
	}
	for i := range r.seats {
		r.seats[i].checkHold()
		r.seats[i].measure()
	}
	r.loop.watch.enter(r)
	for ; step > 0 && r.outcome == nil; step-- {
		began := time.Now()
		r.core.Tick()
		for i := range r.seats {
			r.seats[i].noteTick()
		}
		if r.unticked = false; r.core.Frame().Header().Ended {
			r.finish()
		} else if r.hogs(time.Since(began)) {
			r.log.Error("the game's Step takes more than half of each tick")
			r.fail("the game's code was too slow for the server")
		}
	}
}

// fail ends a room for a fault of the game's code.
func (r *room) fail(reason string) { r.endAs(endedByFault, cluster.Outcome{Reason: reason}) }

// end tells the players and the directory.
func (r *room) end(outcome cluster.Outcome) {
	if outcome.Result != nil {
		r.endAs(endedWithResult, outcome)
	} else {
		r.endAs(endedOtherwise, outcome)
	}
}

func (r *room) endAs(kind string, outcome cluster.Outcome) {
	if r.outcome != nil {
		return
	}
	r.pod.metrics.ended.WithLabelValues(kind).Inc()
	r.announce("room.ended", roomEvent{Reason: outcome.Reason})
	r.close(outcome, outcome.Message(r.record.Room))
	if outcome.Result != nil {
		r.log.Info("match finished", "ticks", outcome.Result.Ticks)
	} else {
		r.log.Info("room closed", "reason", outcome.Reason)
	}
	r.keepReplay(outcome.Reason)
	r.pod.record(r, outcome)
}

// drop lets go of a room that is another pod's, and writes nothing about it.
func (r *room) drop(last control.Message) {
	if r.outcome == nil {
		r.dropped = true
		r.close(cluster.Outcome{}, last)
		r.pod.forget(r)
	}
}

func (r *room) close(outcome cluster.Outcome, last control.Message) {
	r.outcome = &outcome
	for i := range r.seats {
		r.seats[i].dismiss(last)
	}
	if r.dismissSpectators(last); r.ticking { // the loop takes it off its list after the turn
		r.ticking = false
		r.pod.metrics.rooms.Dec()
	}
}

// detached has a client look for its room again.
func (r *room) detached() control.Message {
	return control.Message{Type: control.Detached, Room: r.record.Room}
}

func (r *room) joined(token string) control.Message {
	return control.Message{
		Type: control.Joined, Room: r.record.Room, Epoch: r.epoch(), Host: r.pod.self.Instance, Token: token,
		TickRate: r.game.TickRate, SnapshotRate: r.record.Queue.SnapshotRate, Roster: r.roster(),
	}
}

func (r *room) roster() []control.Occupant {
	var roster []control.Occupant
	for _, s := range r.seats {
		if s.Bot || s.Player != "" {
			roster = append(roster, s.Occupant)
		}
	}
	return roster
}

// rosterChanged tells the players, or closes the room if none is left.
func (r *room) rosterChanged() {
	if r.endIfDeserted(); r.outcome != nil {
		return
	}
	r.changes, r.saveAt = r.changes+1, 0
	r.pod.offersChanged(r)
	news := control.Message{Type: control.Roster, Room: r.record.Room, Roster: r.roster()}
	r.tellAll(news)
	for _, s := range r.spectators {
		s.stream.tell(news)
	}
}

func (r *room) tellAll(news control.Message) {
	for _, s := range r.seats {
		if s.stream != nil {
			s.stream.tell(news)
		}
	}
}

// seatOf returns the seat that a player holds at an index, or nil.
func (r *room) seatOf(player string, index int) *seat {
	if r.outcome != nil || index < 0 || index >= len(r.seats) || r.seats[index].Player != player {
		return nil
	}
	return &r.seats[index]
}
