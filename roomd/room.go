package roomd

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"

	"github.com/tickyard/tickyard/internal/control"
	"github.com/tickyard/tickyard/internal/netcode"
	"github.com/tickyard/tickyard/internal/sim"
	"github.com/tickyard/tickyard/internal/store"
	"github.com/tickyard/tickyard/internal/wire"
)

// A room joins the netcode's room to its players' links and to the directory.
type room struct {
	pod    *pod
	loop   *loop
	record *store.Room
	log    *slog.Logger

	// Only the loop touches these.
	game    *sim.Game
	core    *netcode.Room
	cadence netcode.Cadence
	seats   []seat
	outcome *store.Outcome // nil until the room ends
}

// begin starts the match. Its people count as away until they join.
func (r *room) begin() {
	r.pod.metrics.rooms.Inc()
	defer r.survivePanic()
	if err := r.setUp(); err != nil {
		r.end(store.Outcome{Reason: "the match could not start: " + err.Error()})
		return
	}
	r.cadence = netcode.NewCadence(r.game.TickRate, r.loop.now)
	r.loop.rooms = append(r.loop.rooms, r)
	r.log.Info("room started", "queue", r.record.Queue.Name, "seats", len(r.seats))
}

func (r *room) setUp() error {
	q := r.record.Queue
	build, _ := r.pod.self.Build(q.Game)
	if err := q.Check(build.Rules); err != nil {
		return err
	}
	r.game = r.pod.games[q.Game].Game
	options, err := r.game.ResolveOptions(q.Options)
	if err != nil {
		return err
	}
	r.core = netcode.NewRoom(netcode.RoomConfig{
		Game: r.game, Seed: r.record.Seed, Options: options, Epoch: wire.Epoch(r.record.Epoch),
		SnapshotEvery: r.game.TickRate / q.SnapshotRate,
		Send:          func(seat int, via netcode.Links, packet []byte) { r.seats[seat].send(via, packet) },
		Desynced:      r.desynced,
	})
	r.seats = make([]seat, len(r.record.Seats))
	for i, planned := range r.record.Seats {
		r.seats[i] = seat{room: r, Occupant: control.Occupant{Seat: i, Team: planned.Team}}
		if planned.Ticket == nil {
			r.seats[i].giveToBot()
		} else {
			r.seats[i].holdFor(planned.Ticket.Player, r.playerData(planned.Ticket.Data))
		}
	}
	return nil
}

// desynced reports a client that computed another frame than the room did. It is
// only the client's word, and the match goes on.
func (r *room) desynced(seat int, d netcode.Desync) {
	r.pod.metrics.desyncs.Inc()
	r.log.Warn("a client computed a different state, so Step may not be deterministic",
		"game", r.game.Name, "player", r.seats[seat].Player, "tick", d.Tick, "field", d.Field)
}

// playerData resolves a ticket's data. The gateway checked it, but perhaps
// against another build; the defaults are better than no match.
func (r *room) playerData(text json.RawMessage) []byte {
	var settings any
	_ = json.Unmarshal(text, &settings) // a ticket without data leaves it nil
	data, err := r.game.ResolvePlayerData(settings)
	if err != nil {
		r.log.Warn("a player's data does not fit this build", "error", err)
		data, _ = r.game.ResolvePlayerData(nil)
	}
	return data
}

// survivePanic ends the room, and nothing else, when the game's code panics.
func (r *room) survivePanic() {
	if cause := recover(); cause != nil {
		r.log.Error("the game panicked", "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
		r.end(store.Outcome{Reason: "the game's code failed on the server"})
	}
}

// advance steps the ticks that are due.
func (r *room) advance() {
	defer r.survivePanic()
	step, skipped := r.cadence.Due(r.loop.now)
	if skipped > 0 {
		r.pod.metrics.skippedTicks.Add(float64(skipped))
	}
	for i := range r.seats {
		r.seats[i].checkHold()
		r.seats[i].diary.tend()
	}
	for ; step > 0 && r.outcome == nil; step-- {
		if r.core.Tick(); r.core.Frame().Header().Ended {
			r.end(store.Outcome{Result: r.result()})
		}
	}
}

func (r *room) result() *control.Result {
	result := &control.Result{Ticks: int(r.core.Frame().Tick())}
	for _, s := range r.core.Standings() {
		result.Standings = append(result.Standings,
			control.Standing{Occupant: r.seats[s.Seat].Occupant, Rank: s.Rank, Points: s.Points, Figures: s.Figures})
	}
	return result
}

// end tells the players and the directory. The loop drops the room after its
// next turn.
func (r *room) end(outcome store.Outcome) {
	if r.outcome != nil {
		return
	}
	r.outcome = &outcome
	last := outcome.Message(r.record.Room)
	for i := range r.seats {
		r.seats[i].dismiss(last)
	}
	r.pod.metrics.rooms.Dec()
	if outcome.Result != nil {
		r.log.Info("match finished", "ticks", outcome.Result.Ticks)
	} else {
		r.log.Info("room closed", "reason", outcome.Reason)
	}
	r.pod.record(r, outcome)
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
	if !slices.ContainsFunc(r.seats, func(s seat) bool { return s.Player != "" }) {
		r.end(store.Outcome{Reason: "everybody left"})
		return
	}
	news := control.Message{Type: control.Roster, Room: r.record.Room, Roster: r.roster()}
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
