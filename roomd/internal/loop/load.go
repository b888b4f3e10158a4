package loop

import (
	"sync/atomic"
	"time"

	"github.com/tickyard/tickyard/internal/cluster"
)

// A load is what a loop has to do. The loop writes it, and heartbeats read it.
type load struct {
	// A tick is late if it is stepped after the next one was due.
	ticks, lateTicks          atomic.Int64
	rooms, webRTC, webSocket  atomic.Int64
	rounds, took              atomic.Int64
	slowestRound, latestRound atomic.Int64
}

// noteDue takes how many of a match's ticks were due in one turn.
func (l *load) noteDue(ticks int) {
	l.ticks.Add(int64(ticks))
	l.lateTicks.Add(int64(max(ticks-1, 0)))
}

func (l *load) noteRound(r round) {
	l.rounds.Add(1)
	l.took.Add(int64(r.took))
	l.slowestRound.Store(max(l.slowestRound.Load(), int64(r.took)))
	l.latestRound.Store(max(l.latestRound.Load(), int64(r.late)))
}

func (l *load) count(rooms []*Room) {
	var webRTC, webSocket int
	for _, r := range rooms {
		onWebRTC, onWebSocket := r.Match.CountLinks()
		webRTC += onWebRTC
		webSocket += onWebSocket
	}
	l.rooms.Store(int64(len(rooms)))
	l.webRTC.Store(int64(webRTC))
	l.webSocket.Store(int64(webSocket))
}

// TakeLoad sums up what some loops have had to do since it was last called. They are
// overloaded if a quarter of one loop's recent ticks were late. Each call halves the weight
// of the ticks before it.
func TakeLoad(loops []*Loop) (sum cluster.Load, overloaded bool) {
	for _, loop := range loops {
		l := &loop.load
		webSocket := int(l.webSocket.Load())
		sum.Rooms += int(l.rooms.Load())
		sum.Players += int(l.webRTC.Load()) + webSocket
		sum.Relayed += webSocket
		sum.Tick = max(sum.Tick, time.Duration(l.took.Swap(0)/max(l.rounds.Swap(0), 1)))
		sum.Slowest = max(sum.Slowest, time.Duration(l.slowestRound.Swap(0)))
		sum.Late = max(sum.Late, time.Duration(l.latestRound.Swap(0)))

		ticks, late := l.ticks.Load(), l.lateTicks.Load()
		l.ticks.Add(-(ticks + 1) / 2)
		l.lateTicks.Add(-(late + 1) / 2)
		overloaded = overloaded || (ticks > 0 && 4*late > ticks)
	}
	return sum, overloaded
}
