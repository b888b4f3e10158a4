package roomd

import (
	"maps"
	"slices"
	"testing"

	"github.com/tickyard/tickyard/internal/engine/netcode"
	"github.com/tickyard/tickyard/internal/engine/sim"
)

func TestRoomsTickTogetherUntilTheyAreManyAndThenEvenlyApart(t *testing.T) {
	for _, c := range []struct{ rooms, turns, most int }{{25, 1, 25}, {26, 2, 25}, {100, 4, 25}, {400, 8, 50}} {
		l, turns := &loop{}, map[netcode.Time]int{}
		for i := range c.rooms {
			r := &room{loop: l, game: &sim.Game{TickRate: 50}, seats: make([]seat, 8)}
			l.now = netcode.Time(i) * 7 * netcode.Millisecond
			r.startCadence()
			if wait := r.dueAt() - l.now; wait <= 0 || wait > 20*netcode.Millisecond {
				t.Fatalf("room %d has its first tick in %d µs", i, wait)
			}
			l.rooms = append(l.rooms, r)
			turns[r.dueAt()%(20*netcode.Millisecond)]++
		}
		for i, at := range slices.Sorted(maps.Keys(turns)) {
			if len(turns) != c.turns || at != netcode.Time(i*20_000/c.turns) || turns[at] > c.most {
				t.Fatalf("%d rooms tick at %v", c.rooms, turns)
			}
		}
	}
}
