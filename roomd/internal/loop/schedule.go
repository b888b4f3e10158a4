package loop

import (
	"slices"

	"github.com/tickyard/tickyard/internal/engine/authority"
	"github.com/tickyard/tickyard/internal/engine/netcode"
)

// Matches that tick together share a wake-up and their system calls. But the last waits for
// all the others, and their inputs pile up in the socket. So a loop fills one phase of the
// tick before it opens the next, as far from the others as it can be.
var phases = [...]netcode.Time{0, 4, 2, 6, 1, 5, 3, 7} // in eighths

const seatsInAPhase = 200

// A schedule says when a match's ticks are due, on its loop's clock.
type schedule struct {
	cadence authority.Cadence
	phase   int          // an index of phases
	lead    netcode.Time // of the cadence's clock over the loop's
}

// newSchedule returns a schedule for a room, in the phase that suits the others on its loop.
func newSchedule(others []*Room, r *Room, now netcode.Time) schedule {
	phase := choosePhase(others, r.seats)
	lead := phases[phase] * netcode.Second / netcode.Time(len(phases)*r.tickRate)
	return schedule{cadence: authority.NewCadence(r.tickRate, now+lead), phase: phase, lead: lead}
}

func choosePhase(others []*Room, seats int) int {
	var taken [len(phases)]int
	for _, r := range others {
		taken[r.schedule.phase] += r.seats
	}
	if i := slices.IndexFunc(taken[:], func(n int) bool { return n+seats <= seatsInAPhase }); i >= 0 {
		return i
	}
	return slices.Index(taken[:], slices.Min(taken[:]))
}

func (s *schedule) next() netcode.Time { return s.cadence.Next() - s.lead }

// due returns how many ticks to step now, and how many are given up.
func (s *schedule) due(now netcode.Time) (steps, skipped int) { return s.cadence.Due(now + s.lead) }
