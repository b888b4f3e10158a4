package roomd

import (
	"slices"

	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
)

// Rooms that tick together share a wake-up and their system calls, but the last waits
// for all the others, and their inputs pile up in the socket. So a loop fills one phase
// of the tick before it opens the next, as far from the others as it can be.
var phases = [...]netcode.Time{0, 4, 2, 6, 1, 5, 3, 7} // in eighths

const seatsInAPhase = 200

// choosePhase returns an index of phases for a room of so many seats.
func choosePhase(rooms []*room, seats int) int {
	var taken [len(phases)]int
	for _, r := range rooms {
		taken[r.phase] += len(r.seats)
	}
	if i := slices.IndexFunc(taken[:], func(n int) bool { return n+seats <= seatsInAPhase }); i >= 0 {
		return i
	}
	return slices.Index(taken[:], slices.Min(taken[:]))
}

// startCadence has the room's ticks fall in the phase that suits its loop.
func (r *room) startCadence() {
	r.phase = choosePhase(r.loop.rooms, len(r.seats))
	r.lead = phases[r.phase] * netcode.Second / netcode.Time(len(phases)*r.game.TickRate)
	r.cadence = authority.NewCadence(r.game.TickRate, r.loop.now+r.lead)
}

// dueAt returns the time of the room's next tick, on its loop's clock.
func (r *room) dueAt() netcode.Time { return r.cadence.Next() - r.lead }
