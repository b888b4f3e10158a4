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
	game       *sim.Game
	core       *netcode.Room
	cadence    netcode.Cadence
	seats      []seat
	began      netcode.Time
	attended   bool               // somebody has joined
	departures int                // so far
	leavers    []control.Standing // of a rated match
	changes    int                // counts the changes of who has a seat
	outcome    *store.Outcome     // nil until the room ends

	settled int // the changes that Redis has; the pod's keepOffers owns it
}

// begin starts the match. Its people count as away until they join.
func (r *room) begin() {
	r.pod.metrics.rooms.Inc()
	defer r.survivePanic()
	if err := r.setUp(); err != nil {
		r.end(store.Outcome{Reason: "the match could not start: " + err.Error()})
		return
	}
	r.began = r.loop.now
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
	r.seats = make([]seat, q.Seats())
	for i := range r.seats {
		r.seats[i] = seat{room: r, Occupant: control.Occupant{Seat: i, Team: i % q.Teams}}
	}
	for _, planned := range r.record.Seats {
		r.seats[planned.Seat].holdFor(planned.Member)
	}
	for i := range r.seats {
		if q.Bots && r.seats[i].Player == "" {
			r.seats[i].giveToBot()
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

// playerData resolves what a player joins with. The gateway checked it, but
// perhaps against another build; to go without some is better than no match.
func (r *room) playerData(m store.Member) []byte {
	data, _ := r.game.ResolvePlayerData(nil)
	for _, text := range []json.RawMessage{m.Data, m.Granted} {
		var settings any
		_ = json.Unmarshal(text, &settings) // no text leaves it nil
		filled := slices.Clone(data)
		if err := r.game.PlayerData.Fill(filled, settings); err != nil {
			r.log.Warn("a player's data does not fit this build", "player", m.ID, "error", err)
		} else {
			data = filled
		}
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
			r.end(store.Outcome{Result: r.result(r.record.Room, r.standings())})
		}
	}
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
		r.end(r.deserted())
		return
	}
	r.changes++
	r.pod.offersChanged(r)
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
