package roomd

import (
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
	"github.com/tickyard/tickyard/internal/files/statslog"
)

// A load is what a loop has to do. The loop writes it, and heartbeats read it.
type load struct {
	ticks, late             atomic.Int64 // the latter were stepped after the next was due
	rooms, direct, relayed  atomic.Int64
	turns, took             atomic.Int64
	slowestTurn, latestTurn atomic.Int64
}

// note takes how many of a room's ticks were due in one turn.
func (l *load) note(due int) {
	l.ticks.Add(int64(due))
	l.late.Add(int64(max(due-1, 0)))
}

func (l *load) noteTurn(took, late time.Duration) {
	l.turns.Add(1)
	l.took.Add(int64(took))
	l.slowestTurn.Store(max(l.slowestTurn.Load(), int64(took)))
	l.latestTurn.Store(max(l.latestTurn.Load(), int64(late)))
}

func (l *load) count(rooms []*room) {
	var direct, relayed int64
	for _, r := range rooms {
		for i := range r.seats {
			switch r.seats[i].link() {
			case statslog.WebRTC:
				direct++
			case statslog.WebSocket:
				relayed++
			}
		}
	}
	l.rooms.Store(int64(len(rooms)))
	l.direct.Store(direct)
	l.relayed.Store(relayed)
}

// takeLoad sums up the loops since it was last called.
func (p *pod) takeLoad() (sum cluster.Load) {
	for _, l := range p.loops {
		l := &l.load
		relayed := int(l.relayed.Load())
		sum.Rooms, sum.Players, sum.Relayed = sum.Rooms+int(l.rooms.Load()), sum.Players+int(l.direct.Load())+relayed, sum.Relayed+relayed
		sum.Tick = max(sum.Tick, time.Duration(l.took.Swap(0)/max(l.turns.Swap(0), 1)))
		sum.Slowest, sum.Late = max(sum.Slowest, time.Duration(l.slowestTurn.Swap(0))), max(sum.Late, time.Duration(l.latestTurn.Swap(0)))
	}
	p.metrics.direct.players.Set(float64(sum.Players - sum.Relayed))
	p.metrics.relayed.players.Set(float64(sum.Relayed))
	return sum
}

// overloaded reports whether a quarter of some loop's recent ticks were late. Each
// call halves what it remembers.
func (p *pod) overloaded() (yes bool) {
	for _, l := range p.loops {
		ticks, late := l.load.ticks.Load(), l.load.late.Load()
		l.load.ticks.Add(-(ticks + 1) / 2)
		l.load.late.Add(-(late + 1) / 2)
		yes = yes || (ticks > 0 && 4*late > ticks)
	}
	return yes
}
